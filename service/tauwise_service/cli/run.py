"""The commands that run the service."""

import gc
import os
import signal
import sys
from contextlib import ExitStack
from ipaddress import ip_address
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

if TYPE_CHECKING:
    from tauwise_service.settings import Settings


def serve(
    host: Annotated[
        str | None, typer.Option(help="The address to listen on.  [default: 127.0.0.1]")
    ] = None,
    port: Annotated[int | None, typer.Option(help="The port.  [default: 8000]")] = None,
    workers: Annotated[int | None, typer.Option(help="Server processes.  [default: 1]")] = None,
) -> None:
    """Serve the API. Other settings come from TAUWISE_* variables."""
    gc.disable()  # Until the application is loaded: imports make much, and none of it garbage.
    import uvicorn

    from tauwise_service.scratch import find_temporary_folder, server_folder

    # Worker processes read their settings from the environment, so the options go there.
    for name, value in {"HOST": host, "PORT": port, "WORKERS": workers}.items():
        if value is not None:
            os.environ[f"TAUWISE_{name}"] = str(value)
    # They start as `python -c`, which would otherwise import from the working directory first.
    os.environ["PYTHONSAFEPATH"] = "1"
    settings = _start_up()
    if not (settings.api_keys or settings.allow_anonymous or _is_loopback(settings.host)):
        _stop(
            f"Listening on {settings.host} would let in anyone who can reach it. Set "
            "TAUWISE_API_KEYS, or TAUWISE_ALLOW_ANONYMOUS=true if something else guards it."
        )
    # Before there is anything to clean up, so that Ctrl-C can stop it; and once for all workers.
    compile_kernels()
    # uvicorn raises the signal again once it has stopped, which by default would skip clean-up.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit())
    if not find_temporary_folder():
        _stop("The server needs a temporary folder. Set TMPDIR to one that it may write to.")
    with ExitStack() as stack:
        if settings.workers > 1:
            gc.enable()
            folder = str(stack.enter_context(server_folder()))
            os.environ["TAUWISE_SHARED_FOLDER"] = os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        uvicorn.run(
            "tauwise_api.app:create_server_app",
            factory=True,
            http="tauwise_api.protocol:Protocol",
            host=settings.host,
            port=settings.port,
            workers=settings.workers,
            lifespan="on",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            # Longer than clients and load balancers keep an idle connection, so that none is
            # closed just as a request sets out on it.
            timeout_keep_alive=75,
            timeout_graceful_shutdown=60,
        )


def worker() -> None:
    """Run jobs from the Redis at TAUWISE_REDIS_URL. Start as many as you like."""
    settings = _start_up()
    if settings.redis_url is None:
        _stop("A worker needs TAUWISE_REDIS_URL. Without Redis, `tauwise serve` runs jobs itself.")
    from tauwise_service.jobs.worker import work

    work(settings.redis_url.get_secret_value())


def compile_kernels() -> None:
    """Compile the solver's kernels now, to make the next start quick."""
    from tauwise_solver.warmup import warm_up

    warm_up()


def _start_up() -> "Settings":
    from tauwise_service import logs
    from tauwise_service.settings import load_settings

    try:
        settings = load_settings()
    except ValueError as error:
        _stop(str(error))
    logs.configure(settings.log_level)
    return settings


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _stop(message: str) -> NoReturn:
    typer.echo(f"Error: {message}", err=True)
    raise typer.Exit(2)

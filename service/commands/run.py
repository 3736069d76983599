"""The commands that run the service."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from service.settings import Settings


def serve(
    host: Annotated[
        str | None, typer.Option(help="The address to listen on.  [default: 127.0.0.1]")
    ] = None,
    port: Annotated[int | None, typer.Option(help="The port.  [default: 8000]")] = None,
    workers: Annotated[int | None, typer.Option(help="Server processes.  [default: 1]")] = None,
) -> None:
    """Serve the API. Other settings come from TAUWISE_* variables."""
    import uvicorn

    # Worker processes read their settings from the environment, so the options go there.
    for name, value in {"HOST": host, "PORT": port, "WORKERS": workers}.items():
        if value is not None:
            os.environ[f"TAUWISE_{name}"] = str(value)
    settings = _settings()
    _compile_if_needed()
    uvicorn.run(
        "api.app:create_app",
        factory=True,
        host=settings.host,
        port=settings.port,
        workers=settings.workers,
        access_log=False,
        server_header=False,
    )


def compile_kernels() -> None:
    """Compile the solver's kernels and exit, so that the next start is quick."""
    _compile_if_needed()


def _compile_if_needed() -> None:
    from solver.kernel.compilation import is_compiled

    if not is_compiled():
        typer.echo("Compiling the solver's kernels. This happens once.", err=True)
        from solver.warmup import warm_up

        warm_up()


def _settings() -> "Settings":
    from service.settings import SettingsError, load_settings

    try:
        return load_settings()
    except SettingsError as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(2) from None

"""Assembles the web application."""

import gc
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import cache

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from tauwise_api.catalogue import all_routes, route_modules
from tauwise_api.gateway import Gateway
from tauwise_api.openapi import document
from tauwise_api.problems import HttpError
from tauwise_api.route import Route
from tauwise_service import logs
from tauwise_service.resources import Resources, open_resources
from tauwise_service.settings import Settings, load_settings
from tauwise_solver.warmup import warm_up


def create_app(settings: Settings, *, may_fork: bool = False) -> FastAPI:
    """`may_fork` moves heavy work to other processes. It is unsafe in a program with threads."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Resources]]:
        async with open_resources(settings, may_fork=may_fork) as resources:
            yield {"resources": resources}

    app: FastAPI = FastAPIOffline(
        title="tauwise",
        lifespan=lifespan,
        redoc_url=None,
        static_url="/docs/assets",
        # By default the page sends the API's address to an outside validator.
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.openapi = cache(document)  # type: ignore[method-assign]
    by_path: dict[str, dict[str, Route]] = {}
    for route in all_routes():
        by_path.setdefault(route.path, {})[route.method] = route
    for path, by_method in by_path.items():
        app.add_route(path, _dispatcher(path, by_method), list(by_method), include_in_schema=False)
    for module in route_modules():
        if hasattr(module, "mount"):
            module.mount(app)
    app.add_exception_handler(HTTPException, _send_routing_problem)
    app.add_middleware(Gateway, settings=settings)
    return app


def create_server_app() -> FastAPI:
    """The application of a `tauwise serve` worker, which has its process to itself."""
    settings = load_settings()
    logs.configure(settings.log_level)
    # While a thread runs Python, the event loop waits this long each time it wants the lock.
    sys.setswitchinterval(0.0005)
    app = create_app(settings, may_fork=True)
    warm_up()
    # A full collection would otherwise walk all of numba's objects, with the event loop stopped.
    gc.freeze()
    gc.enable()
    return app


def _dispatcher(path: str, by_method: dict[str, Route]) -> Callable[[Request], Awaitable[Response]]:
    """One endpoint for all of a path's methods, so that a 405 lists them all in `Allow`."""

    async def dispatch(request: Request) -> Response:
        request.scope["route_name"] = path
        method = "GET" if request.method == "HEAD" else request.method
        return await by_method[method].handle(request)

    return dispatch


async def _send_routing_problem(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    code = {404: "not_found", 405: "method_not_allowed"}.get(error.status_code, "bad_request")
    detail = f"{error.detail}. /docs lists the routes and their methods."
    problem = HttpError(error.status_code, code, detail, headers=dict(error.headers or {}))
    return problem.response()

"""Assembles the web application."""

import gc
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, partial

from fastapi import FastAPI
from fastapi.routing import APIRoute
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

import tauwise
from tauwise_api.gateway import Gateway
from tauwise_api.openapi import INTRODUCTION, document, operation_id
from tauwise_api.problems import problem_response
from tauwise_api.protocol import Protocol
from tauwise_api.routers import explorer, jobs, operations, query, questions, uploads
from tauwise_service import logs
from tauwise_service.resources import Resources, open_resources
from tauwise_service.settings import Settings, load_settings
from tauwise_solver.refusal import Refusal
from tauwise_solver.warmup import warm_up

ROUTERS = [part.router for part in (questions, query, uploads, jobs, operations, explorer)]


def create_app(settings: Settings, *, may_fork: bool = False) -> FastAPI:
    """`may_fork` moves heavy work to other processes, where it can be stopped."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Resources]]:
        async with open_resources(settings, may_fork=may_fork) as resources:
            yield {"resources": resources}

    app: FastAPI = FastAPIOffline(
        title="tauwise",
        version=tauwise.__version__,
        description=INTRODUCTION,
        license_info={"name": "MIT", "identifier": "MIT"},
        generate_unique_id_function=operation_id,
        lifespan=lifespan,
        redoc_url=None,
        static_url="/docs/assets",
        # By default the page sends the API's address to an outside validator.
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.openapi = cache(partial(document, app))  # type: ignore[method-assign]
    for router in ROUTERS:
        app.include_router(router)
    app.mount("/explorer", explorer.files)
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
    Protocol.hang_up_on_interrupt()
    # A full collection would otherwise walk all of numba's objects, with the event loop stopped.
    gc.freeze()
    gc.enable()
    return app


async def _send_routing_problem(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    code = {404: "not_found", 405: "method_not_allowed"}.get(error.status_code, "bad_request")
    detail = f"{error.detail}. /docs lists the routes and their methods."
    response = problem_response(Refusal(code, "", detail))
    response.headers.update(error.headers or {})
    if isinstance(matched := request.scope.get("route"), APIRoute) and "Allow" in response.headers:
        response.headers["Allow"] = _methods_at(matched.path)
    return response


def _methods_at(path: str) -> str:
    """FastAPI names only those of the first route that has the path."""
    routes = [route for router in ROUTERS for route in router.routes if isinstance(route, APIRoute)]
    methods = {method for route in routes if route.path == path for method in route.methods or ()}
    return ", ".join(sorted(methods | {"HEAD"} if "GET" in methods else methods))

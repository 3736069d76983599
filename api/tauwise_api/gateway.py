"""The one middleware: a request id, the guard, a bound on requests in flight, metrics and a log.

It is plain ASGI, since Starlette's `BaseHTTPMiddleware` costs more than a whole cached request.
"""

import asyncio
import re
from random import randbytes
from time import perf_counter
from typing import Any

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tauwise.routes.probes import PROBES
from tauwise.routes.problems import EXPECTED
from tauwise_api.guard import Guard, Headers
from tauwise_api.problems import problem_response
from tauwise_service import logs, metrics
from tauwise_service.executors import Allowance, Share
from tauwise_service.settings import Settings

MAX_IN_FLIGHT = 1024
CALLERS_ID = re.compile(rb"[\w.:-]{1,64}")
METHODS = ("GET", "HEAD", "POST", "DELETE")
SAFETY_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"x-frame-options", b"DENY")]
CALLER_GONE = 499
"""The status that nginx made usual for this. It is counted and logged, and never sent."""


def abandon(scope: Scope) -> None:
    """Stop work on a request whose caller has gone."""
    if task := scope.pop("task", None):
        task.cancel()


class Gateway:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._guard = Guard(settings)
        self._in_flight = Allowance("requests", MAX_IN_FLIGHT)
        self._logs_requests = settings.log_level in ("debug", "info")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        start, status = perf_counter(), 0
        path, headers = scope["path"].removeprefix(scope["root_path"]), dict(scope["headers"])
        request_id = _request_id(headers)
        logs.request_id.set(request_id)

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                marks = (b"x-request-id", request_id.encode()), *SAFETY_HEADERS
                message["headers"] = [*message.get("headers", ()), *marks]
            await send(message)

        scope["task"] = asyncio.current_task()
        try:
            scope["owner"] = self._guard.admit(path, headers)
            with Share(self._in_flight, 1 if path.startswith("/v1") else 0):
                await self._app(scope, receive, send_marked)
        except asyncio.CancelledError:
            if "task" in scope:
                raise
            status = CALLER_GONE
        except Exception as error:
            if not isinstance(error, EXPECTED):
                logs.log.exception("A request failed")
            if not status:
                await problem_response(error)(scope, receive, send_marked)
        scope.pop("task", None)
        self._record(scope, status, perf_counter() - start)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        # Only names that the server chose become labels, so callers cannot add series or log text.
        method = scope["method"] if scope["method"] in METHODS else "OTHER"
        matched: Any = scope.get("route")
        route = matched.path if getattr(matched, "include_in_schema", False) else "other"
        metrics.count_request(method, route, status, seconds)
        if self._logs_requests and route not in PROBES:
            ms = round(seconds * 1000, 3)
            logs.write("info", "request", method=method, route=route, status=status, ms=ms)


def _request_id(headers: Headers) -> str:
    given = headers.get(b"x-request-id")
    return given.decode() if given and CALLERS_ID.fullmatch(given) else randbytes(8).hex()

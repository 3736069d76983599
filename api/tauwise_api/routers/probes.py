"""Probes for whatever supervises the server. They need no key."""

from dataclasses import dataclass
from typing import Literal

from starlette.requests import Request
from starlette.responses import Response

from tauwise_api.negotiation import JSON
from tauwise_api.route import PlainRoute, resources_of
from tauwise_service.cache.tiers import to_json


@dataclass
class Health:
    """The process is alive."""

    status: Literal["ok"]


@dataclass
class Readiness:
    """The server can answer questions."""

    status: Literal["ok", "degraded"]
    """`degraded` when Redis is away: answers still come, but jobs do not."""
    redis: Literal["ok", "unavailable", "not_configured"]


async def health(_: Request) -> Response:
    return Response(to_json(Health("ok")), media_type=JSON)


async def readiness(request: Request) -> Response:
    shared = resources_of(request).shared_cache
    if shared is None:
        answer = Readiness("ok", "not_configured")
    else:
        answer = Readiness("ok", "ok") if shared.available else Readiness("degraded", "unavailable")
    return Response(to_json(answer), media_type=JSON)


ROUTES = [
    PlainRoute(
        method="GET",
        path="/healthz",
        tag="Operations",
        summary="Liveness",
        description="Answers as long as the process does, whatever its load.",
        answer=Health,
        handler=health,
    ),
    PlainRoute(
        method="GET",
        path="/readyz",
        tag="Operations",
        summary="Readiness",
        description="Answers 200 once the solver is loaded, and says whether Redis is there.",
        answer=Readiness,
        handler=readiness,
    ),
]

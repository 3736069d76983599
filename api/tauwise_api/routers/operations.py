"""For whatever supervises the server. None of these needs a key."""

import asyncio
from contextlib import suppress

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse

from tauwise.routes.probes import Health, Readiness
from tauwise_api.openapi import described
from tauwise_api.requests import resources_of
from tauwise_service.metrics import exposition
from tauwise_solver.refusal import Refusal

router = APIRouter(tags=["Operations"])


@router.get("/healthz", summary="Liveness", response_model=described(Health))
async def health() -> Health:
    """Answers as long as the process does, whatever its load."""
    return Health()


@router.get("/readyz", summary="Readiness", response_model=described(Readiness))
async def readiness(request: Request) -> Readiness:
    """Answers 200 once the solver is loaded, and says whether Redis can be used."""
    if (redis := resources_of(request).cache.redis) is None:
        return Readiness()
    await redis.check()
    return Readiness("ok" if redis.state == "ok" else "degraded", redis.state)


@router.get("/metrics", summary="Prometheus metrics", response_class=PlainTextResponse)
async def metrics(request: Request) -> PlainTextResponse:
    """Summed over all of this server's workers."""
    resources, unfinished = resources_of(request), None
    with suppress(Refusal):
        unfinished = await resources.jobs.count_unfinished()
    redis_up = None if (redis := resources.cache.redis) is None else redis.state != "unavailable"
    text = await asyncio.to_thread(exposition, redis_up, unfinished)
    return PlainTextResponse(text, media_type="text/plain; version=0.0.4")

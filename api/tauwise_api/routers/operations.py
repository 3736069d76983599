"""For whatever supervises the server. None of these needs a key."""

import asyncio
from contextlib import suppress
from typing import Literal

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel

from tauwise_api.dependencies import Running
from tauwise_service.executors import Overloaded
from tauwise_service.jobs.records import JobsUnavailable
from tauwise_service.metrics import Moment, exposition

router = APIRouter(tags=["Operations"])


class Health(BaseModel):
    """The process is alive."""

    status: Literal["ok"]


class Readiness(BaseModel, use_attribute_docstrings=True):
    """The server can answer questions."""

    status: Literal["ok", "degraded"]
    """`degraded` when Redis is away or full: answers still come, but no job can start."""
    redis: Literal["ok", "full", "unavailable", "not_configured"]


@router.get("/healthz", summary="Liveness")
async def health() -> Health:
    """Answers as long as the process does, whatever its load."""
    return Health(status="ok")


@router.get("/readyz", summary="Readiness")
async def readiness(resources: Running) -> Readiness:
    """Answers 200 once the solver is loaded, and says whether Redis can be used."""
    if resources.redis is None:
        return Readiness(status="ok", redis="not_configured")
    await resources.redis.check()
    state = resources.redis.state
    return Readiness(status="ok" if state == "ok" else "degraded", redis=state)


@router.get("/metrics", summary="Prometheus metrics", response_class=PlainTextResponse)
async def metrics(resources: Running) -> PlainTextResponse:
    """Summed over all of this server's workers."""
    moment = Moment(redis_up=None, unfinished_jobs=None)
    with suppress(JobsUnavailable, Overloaded):
        moment.unfinished_jobs = await resources.jobs.count_unfinished()
    if resources.redis:
        moment.redis_up = resources.redis.state != "unavailable"
    text = await asyncio.to_thread(exposition, moment)
    return PlainTextResponse(text, media_type="text/plain; version=0.0.4")

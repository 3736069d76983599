"""/metrics, for Prometheus."""

import asyncio
from contextlib import suppress

from starlette.requests import Request
from starlette.responses import Response

from tauwise_api.route import Route, resources_of
from tauwise_service.executors import Overloaded
from tauwise_service.jobs.records import JobsUnavailable
from tauwise_service.metrics import Moment, exposition


class MetricsRoute(Route):
    @property
    def media_types(self) -> tuple[str, ...]:
        return ("text/plain",)

    async def handle(self, request: Request) -> Response:
        resources = resources_of(request)
        shared = resources.shared_cache
        moment = Moment(redis_up=shared.available if shared else None, unfinished_jobs=None)
        with suppress(JobsUnavailable, Overloaded):
            moment.unfinished_jobs = await resources.jobs.count_unfinished()
        text = await asyncio.to_thread(exposition, moment)
        return Response(text, media_type="text/plain; version=0.0.4")


ROUTES = [
    MetricsRoute(
        method="GET",
        path="/metrics",
        tag="Operations",
        summary="Prometheus metrics",
        description="Summed over all of this server's workers. It needs no key.",
        answer=str,
    )
]

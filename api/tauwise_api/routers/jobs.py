"""/v1/jobs/{id}: follow or cancel a job."""

from collections.abc import Awaitable, Callable

from starlette.requests import Request
from starlette.responses import Response

from tauwise_api.job_state import Job, reported
from tauwise_api.problems import HttpError
from tauwise_api.route import PlainRoute, resources_of
from tauwise_service.jobs.service import Report


async def show(request: Request) -> Response:
    return await _respond(request, resources_of(request).jobs.report)


async def cancel(request: Request) -> Response:
    return await _respond(request, resources_of(request).jobs.cancel)


async def _respond(
    request: Request, action: Callable[[str, str], Awaitable[Report | None]]
) -> Response:
    job_id = request.path_params["id"]
    if report := await action(job_id, request.scope["owner"]):
        return reported(job_id, report)
    detail = "No such job. It may have expired, or belong to another API key."
    raise HttpError(404, "job_not_found", detail, field="id")


ROUTES = [
    PlainRoute(
        method="GET",
        path="/v1/jobs/{id}",
        tag="Jobs",
        summary="A job's status, progress and result",
        description="Only the key that made a job sees it. By default it is kept for an hour.",
        answer=Job,
        handler=show,
    ),
    PlainRoute(
        method="DELETE",
        path="/v1/jobs/{id}",
        tag="Jobs",
        summary="Cancel a job",
        description="Its running parts stop within a second. A job that has ended stays as it is.",
        answer=Job,
        handler=cancel,
    ),
]

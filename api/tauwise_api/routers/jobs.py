"""Follow or cancel a job."""

from fastapi import APIRouter, Request, Response

from tauwise.routes.answering import JSON
from tauwise.routes.jobs import Job
from tauwise_api.openapi import PROBLEMS, described
from tauwise_api.requests import resources_of
from tauwise_solver.encoding import to_json

router = APIRouter(prefix="/v1/jobs", tags=["Jobs"], responses=PROBLEMS)


@router.get("/{id}", summary="A job's status, progress and result", response_model=described(Job))
async def show(id: str, request: Request) -> Response:
    """Only the key that made a job sees it. By default it is kept for an hour."""
    job = await resources_of(request).jobs.report(id, request.scope["owner"])
    return Response(to_json(job), headers={"Cache-Control": "no-store"}, media_type=JSON)


@router.delete("/{id}", summary="Cancel a job", response_model=described(Job))
async def cancel(id: str, request: Request) -> Response:
    """Its running parts stop within a second. A job that has ended stays as it is."""
    await resources_of(request).jobs.cancel(id, request.scope["owner"])
    return await show(id, request)

"""Jobs: start a simulation, and follow or cancel any job."""

from typing import Annotated

from fastapi import APIRouter, Response

from tauwise.charts.representations import JSON
from tauwise_api.dependencies import Owner, Running
from tauwise_api.openapi import PROBLEMS, DescribedAs, accepted_as_job, described, with_examples
from tauwise_api.problems import HttpError
from tauwise_api.route import QuestionRoute, accepted
from tauwise_service.jobs.state import Job
from tauwise_solver.ask import SIMULATIONS
from tauwise_solver.encoding import to_json
from tauwise_solver.requests.simulation import SimulationRequest
from tauwise_solver.simulation.answer import Simulation

router = APIRouter(prefix="/v1", tags=["Jobs"], responses=PROBLEMS)

EXAMPLES = {
    "Twenty hard-margin fits": {
        "dataset": {"n": 400, "d": 200, "pi": 0.15, "signal": 1.75},
        "repeats": 20,
        "seed": 1,
    }
}


async def simulate(
    body: Annotated[bytes, DescribedAs(SimulationRequest), with_examples(EXAMPLES)],
    resources: Running,
    owner: Owner,
) -> Response:
    """Starts a job that draws Gaussian datasets of the requested size and really fits the
    learner to each, with its τ, class weights and offsets. The result has the means and
    their standard errors beside the theory, as trained and with each recommended repair.
    For a profile, the rows are drawn from its fitted spectrum.

    A job that would need too much memory or time is refused with `job_too_large`.
    """
    return await accepted(resources, SIMULATIONS, body, owner)


router.add_api_route(
    f"/{SIMULATIONS}",
    simulate,
    methods=["POST"],
    name=SIMULATIONS,
    summary="Check a forecast by experiment",
    status_code=202,
    responses=accepted_as_job(Simulation),
    route_class_override=QuestionRoute,
)


@router.get(
    "/jobs/{id}", summary="A job's status, progress and result", response_model=described(Job)
)
async def show(id: str, resources: Running, owner: Owner) -> Response:
    """Only the key that made a job sees it. By default it is kept for an hour."""
    return _reported(await resources.jobs.report(id, owner))


@router.delete("/jobs/{id}", summary="Cancel a job", response_model=described(Job))
async def cancel(id: str, resources: Running, owner: Owner) -> Response:
    """Its running parts stop within a second. A job that has ended stays as it is."""
    return _reported(await resources.jobs.cancel(id, owner))


def _reported(job: Job | None) -> Response:
    if job is None:
        detail = "No such job. It may have expired, or belong to another API key."
        raise HttpError(404, "job_not_found", detail, field="id")
    return Response(to_json(job), headers={"Cache-Control": "no-store"}, media_type=JSON)

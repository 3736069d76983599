"""/v1/simulations: check a forecast by experiment."""

import math
from typing import Annotated

import orjson
from pydantic import Field

from tauwise_api.route import BodyRoute
from tauwise_api.validation import parse_json
from tauwise_service.cache.tiers import to_json
from tauwise_service.jobs.records import MAX_PARTS, Cost, Work
from tauwise_solver.requests.base import Whole
from tauwise_solver.requests.study import StudyRequest
from tauwise_solver.simulation.answer import Simulation
from tauwise_solver.simulation.experiment import Experiment, conclude, design

SECONDS_PER_PART = 0.5
"""Long beside the cost of starting a part, and short enough for progress to show."""


class SimulationRequest(StudyRequest):
    """The body of `/v1/recommend`, with `n` and `d` rather than `delta`."""

    repeats: Whole[Annotated[int, Field(ge=1, le=10_000)]] = 20
    """How many datasets to draw and fit."""
    seed: Whole[Annotated[int, Field(ge=0, le=2**53 - 1)]] = 0
    """The same seed gives the same result, however many workers share the repeats."""

    def question(self) -> Experiment:
        return Experiment(self.study(), self.repeats, self.seed)


class SimulationRoute(BodyRoute):
    def work(self, body: bytes) -> Work:
        experiment = parse_json(SimulationRequest, body).question()
        plan, repeats = design(experiment), experiment.repeats

        def compute(part: int, parts: int) -> bytes:
            # Only workers fit models, so only they pay for SciPy's linear algebra.
            from tauwise_solver.simulation.trial import run_trial

            own = range(repeats * part // parts, repeats * (part + 1) // parts)
            return to_json([run_trial(plan, repeat) for repeat in own])

        def combine(parts: list[bytes]) -> bytes:
            return to_json(conclude(plan, [t for part in parts for t in orjson.loads(part)]))

        cost = Cost(
            parts=min(repeats, MAX_PARTS, math.ceil(plan.seconds / SECONDS_PER_PART)),
            result_bytes=500 * repeats + 100 * len(plan.dataset.components),
            seconds=plan.seconds,
            memory_bytes=plan.memory_bytes,
        )
        return Work(cost, compute, combine)


ROUTES = [
    SimulationRoute(
        path="/v1/simulations",
        tag="Jobs",
        summary="Check a forecast by experiment",
        description="""
            Starts a job that draws Gaussian datasets of the requested size and really fits the
            learner to each, with its τ, class weights and offsets. The result has the means and
            their standard errors beside the theory, as trained and with each recommended repair.
            For a profile, the rows are drawn from its fitted spectrum.

            A job that would need too much memory or time is refused with `job_too_large`.
        """,
        request=SimulationRequest,
        answer=Simulation,
        status=202,
        as_job=True,
        examples={
            "Twenty hard-margin fits": {
                "dataset": {"n": 400, "d": 200, "pi": 0.15, "signal": 1.75},
                "repeats": 20,
                "seed": 1,
            }
        },
    )
]

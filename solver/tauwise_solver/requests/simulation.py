"""The body that asks for a forecast to be checked by experiment."""

from typing import Annotated

from pydantic import Field

from tauwise_solver.requests.base import Whole
from tauwise_solver.requests.study import StudyRequest
from tauwise_solver.simulation.experiment import Experiment


class SimulationRequest(StudyRequest):
    """The body of `/v1/recommend`, with `n` and `d` rather than `delta`."""

    repeats: Whole[Annotated[int, Field(ge=1, le=10_000)]] = 20
    """How many datasets to draw and fit."""
    seed: Whole[Annotated[int, Field(ge=0, le=2**53 - 1)]] = 0
    """The same seed gives the same result, however many workers share the repeats."""

    def question(self) -> Experiment:
        return Experiment(self.study(), self.repeats, self.seed)

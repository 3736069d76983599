"""The body that asks for the distributions of training and test scores."""

from typing import Annotated

from pydantic import Field

from tauwise_solver.cost import CostClass
from tauwise_solver.questions.logits import LogitsQuestion, ObservedScores
from tauwise_solver.requests.base import Model
from tauwise_solver.requests.study import StudyRequest

ScoreList = Annotated[
    list[Annotated[float, Field(ge=-1e12, le=1e12)]], Field(min_length=1, max_length=100_000)
]


class ObservedInput(Model):
    """A fitted model's `decision_function` on its own training rows, or a random sample of them.

    Scores rise toward the minority: where that is `classes_[0]`, negate them.
    """

    minority: ScoreList
    majority: ScoreList


class LogitsRequest(StudyRequest):
    """A learner trained on a dataset, and optionally the scores that it really gave."""

    max_bytes = 6 * 2**20

    observed: ObservedInput | None = None
    """Training scores to compare with the forecast, up to 100,000 for each class."""

    def question(self) -> LogitsQuestion:
        sent = self.observed
        return LogitsQuestion(
            self.study(), ObservedScores(sent.minority, sent.majority) if sent else None
        )


def cost_class(question: LogitsQuestion) -> CostClass:
    sent = question.observed
    many = sent is not None and len(sent.minority) + len(sent.majority) > 20_000
    return CostClass.HEAVY if many else CostClass.LIGHT

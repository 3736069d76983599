"""/v1/logits: the distributions of training and test scores."""

from typing import Annotated

from pydantic import Field

from api.route import QuestionRoute
from api.schemas.base import Model
from api.schemas.study import StudyRequest
from service.charts.drawing import figures
from service.charts.scores import training_and_test_scores
from service.lanes import Weight
from service.settings import MIB
from solver.logits import Logits, LogitsQuestion, ObservedScores, logits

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

    observed: ObservedInput | None = None
    """Training scores to compare with the forecast, up to 100,000 for each class."""

    def question(self) -> LogitsQuestion:
        sent = self.observed
        return LogitsQuestion(
            self.study(), ObservedScores(sent.minority, sent.majority) if sent else None
        )


def weigh(question: LogitsQuestion) -> Weight:
    sent = question.observed
    many = sent is not None and len(sent.minority) + len(sent.majority) > 20_000
    return Weight.HEAVY if many else Weight.LIGHT


ROUTES = [
    QuestionRoute(
        path="/v1/logits",
        summary="Forecast the distributions of training and test scores",
        description="""
            On new data each class's scores are Gaussian. Training pushes its own rows toward their
            margin, which is what overfitting looks like. This gives both distributions, the map
            between them, the share of support vectors and the training errors.

            Send a fitted model's training scores as `observed` to see whether the theory
            describes it.
        """,
        request=LogitsRequest,
        answer=Logits,
        solve=logits,
        representations=figures(training_and_test_scores),
        weight=weigh,
        max_body_bytes=6 * MIB,
        examples={
            "Figure 1 of Lyu, Zhou and Zhong": {
                "dataset": {"n": 10000, "d": 4000, "pi": 0.15, "signal": 1.75}
            },
            "With a sample of a model's training scores": {
                "dataset": {"n": 1000, "d": 200, "pi": 0.2, "signal": 1.0},
                "learner": {"kind": "logistic", "C": 0.1},
                "observed": {"minority": [-0.6, 0.7, 1.4, 2.9], "majority": [-7.1, -4.3, -1.8]},
            },
        },
    )
]

"""/v1/logits: the distributions of training and test scores."""

from typing import Annotated

from pydantic import Field

from tauwise_api.route import QuestionRoute
from tauwise_service.charts.drawing import figures
from tauwise_service.charts.scores import training_and_test_scores
from tauwise_service.executors import CostClass
from tauwise_service.settings import MIB
from tauwise_solver.questions.logits import Logits, LogitsQuestion, ObservedScores, logits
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

    observed: ObservedInput | None = None
    """Training scores to compare with the forecast, up to 100,000 for each class."""

    def question(self) -> LogitsQuestion:
        sent = self.observed
        return LogitsQuestion(
            self.study(), ObservedScores(sent.minority, sent.majority) if sent else None
        )


def weigh(question: LogitsQuestion) -> CostClass:
    sent = question.observed
    many = sent is not None and len(sent.minority) + len(sent.majority) > 20_000
    return CostClass.HEAVY if many else CostClass.LIGHT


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

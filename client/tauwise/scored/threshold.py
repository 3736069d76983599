"""The decision for any classifier, from its scores of labelled rows that it was not trained on."""

import json
from dataclasses import dataclass
from typing import Any

from tauwise._typing import Array, Json
from tauwise.charts import planes, scores
from tauwise.data.dataset import Dataset
from tauwise.scored.bodies import Labelled, LabelledRequest, Scores, asked_of, table_in
from tauwise.summary.summarize import given_scores, summary_of
from tauwise_solver.answers.recommendation import Recommendation
from tauwise_solver.multiclass.answer import MulticlassForecast
from tauwise_solver.multiclass.fitted import forecast_fitted
from tauwise_solver.questions.recommend import recommend_for_scores
from tauwise_solver.study import ScoresStudy
from tauwise_solver.summaries.multiclass import HeldOutLogits
from tauwise_solver.summaries.scores import HeldOutScores


class ThresholdRequest(LabelledRequest):
    """A classifier's scores of rows that it was not trained on, and those rows' labels."""

    scores: Scores
    """For each row a number, which rises toward the label that sorts last; or a list, with a logit
    or a probability for each class in sorted label order. Of two logits the threshold applies to
    the second less the first, and of two probabilities to the second."""

    def question(self) -> tuple[Array, Labelled]:
        return table_in("scores", self.scores), self.labelled({"scores": self.scores})


@dataclass
class TwoClassDecision(Recommendation):
    """The answer of `/v1/recommend`, for the summary of the scores."""

    summary: HeldOutScores
    """Keep it as the `dataset` of `/v1/monitor`, or of `/v1/recommend` with another objective."""


@dataclass
class ManyClassDecision(MulticlassForecast):
    """The answer of `/v1/multiclass`, for the summary of the scores."""

    summary: HeldOutLogits
    """Keep it as the `dataset` of `/v1/monitor`, or of `/v1/multiclass` with another objective."""


def threshold(question: tuple[Array, Labelled]) -> TwoClassDecision | ManyClassDecision:
    table, rows = question
    return decision_for(table, rows.dataset(), json.loads(rows.objective))


def decision_for(
    table: Array, data: Dataset, objective: Any
) -> TwoClassDecision | ManyClassDecision:
    # The answer holds the summary as it was written, of which the solver's record is only a part.
    summary: Any = summary_of(data, given_scores(table, data))
    if isinstance(asked := asked_of(summary, objective), ScoresStudy):
        return TwoClassDecision(**vars(recommend_for_scores(asked)), summary=summary)
    return ManyClassDecision(**vars(forecast_fitted(asked)), summary=summary)


def chart(question: tuple[Array, Labelled], answer: Any) -> Json:
    asked: Any = asked_of(answer.summary, json.loads(question[1].objective))
    draw = scores.scores_on_new_data if isinstance(asked, ScoresStudy) else planes.many_classes
    return draw(asked, answer)

"""The chart of `tauwise advise --plot`, whose advice is JSON since a service may have given it."""

from typing import Any

from pydantic import TypeAdapter

from tauwise.charts.classes import error_against_size
from tauwise.charts.parts import Spec
from tauwise.charts.scores import scores_and_thresholds
from tauwise_solver.answers.recommendation import Recommendation
from tauwise_solver.multiclass.answer import MulticlassForecast
from tauwise_solver.summaries.scores import HeldOutScores


def chart_of(advice: dict[str, Any]) -> Spec:
    if "counts" in advice:
        forecast = TypeAdapter(MulticlassForecast).validate_python(advice | {"logits": None})
        return error_against_size(None, forecast)
    dataset = advice["question"]["dataset"]
    held_out = HeldOutScores(**dataset).dataset() if dataset["kind"] == "scores" else None
    answer = TypeAdapter(Recommendation).validate_python(advice | {"learner": None})
    return scores_and_thresholds(answer, held_out, advice["recommended"]["threshold"]["printed"])

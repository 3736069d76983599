"""The chart of `tauwise advise --plot`, whose advice is JSON since a service may have given it."""

from typing import Any

from pydantic import TypeAdapter

from service.charts.parts import Spec
from service.charts.planes import joint_logits
from service.charts.scores import bell_curves
from solver.answer import Recommendation
from solver.multiclass.answer import MulticlassForecast


def chart_of(advice: dict[str, Any]) -> Spec:
    if "logits" in advice:
        return joint_logits(None, TypeAdapter(MulticlassForecast).validate_python(advice))
    return bell_curves(None, TypeAdapter(Recommendation).validate_python(advice))

"""The curves of a fitted model's held-out rows, each with the point at which it operates."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_auc_score, roc_curve

from tauwise._typing import Array
from tauwise.charts.parts import Chart, Spec, beside, evenly, line, number

_POINTS, _BINS = 300, 10
_SIZE = {"width": 340, "height": 300}
_POINT = "The point is the forecast, with its 90% intervals."


def roc(positive: Array, scores: Array, weights: Array, expected: Mapping[str, Any]) -> Spec:
    flagged, found, _ = roc_curve(positive, scores, sample_weight=weights)
    chart = _curve("False-positive rate", "Recall", flagged, found, [0, 1])
    _add_point(chart, expected["false_positive_rate"], expected["recall"])
    area = roc_auc_score(positive, scores, sample_weight=weights)
    return chart.spec(f"ROC curve, with an area of {area:.3f}", _POINT, **_SIZE)


def precision_recall(
    positive: Array, scores: Array, weights: Array, expected: Mapping[str, Any]
) -> Spec:
    precision, recall, _ = precision_recall_curve(positive, scores, sample_weight=weights)
    chart = _curve("Recall", "Precision", recall[:-1], precision[:-1], [precision[0]] * 2)
    _add_point(chart, expected["recall"], expected["precision"])
    return chart.spec("Precision against recall", _POINT, **_SIZE)


def calibration(hits: Array, chances: Array, weights: Array, threshold: float | None) -> Spec:
    """Bins are of equal rows at the low end, and of equal hits where those are many."""
    order = np.argsort(chances)
    mass = np.cumsum((weights / weights.sum() + weights * chances / (weights @ chances))[order]) / 2
    edges = chances[order][mass.searchsorted(np.arange(1, _BINS) / _BINS)]
    bins = np.unique(edges.searchsorted(chances), return_inverse=True)[1]
    x, y = (np.bincount(bins, weights * v) / np.bincount(bins, weights) for v in (chances, hits))
    chart = _curve("Predicted probability", "Observed share", x, y, [0, 1])
    chart.add("circle", "x y", "bins", line(x.tolist(), y.tolist()), color="majority", opacity=1)
    if threshold is not None:
        at = {"value": threshold, "low": threshold, "high": threshold}
        _add_point(chart, at, at)
    return chart.spec("Calibration", "Probabilities that are true lie on the diagonal.", **_SIZE)


def _curve(x_title: str, y_title: str, x: Array, y: Array, reference: list[float]) -> Chart:
    whole = {"scale": {"domain": [0, 1]}, "axis": {"format": ".0%", "tickCount": 5}}
    chart = Chart(number("x", title=x_title, **whole), number("y", title=y_title, **whole))
    rows = [{"x": x[at], "y": y[at], "order": at} for at in evenly(len(x), _POINTS)]
    faint = {"color": "muted", "strokeDash": "dotted", "strokeWidth": 1}
    chart.add("line", "x y", "reference", line([0, 1], reference), **faint)
    chart.add("line", "x y order", "curve", rows, color="majority")
    return chart


def _add_point(chart: Chart, x: Mapping[str, Any], y: Mapping[str, Any]) -> None:
    if None in (x["low"], y["low"]):  # a model that flags nothing has no precision
        return
    side = 1 if x["value"] < 0.6 else -1
    point = {"x": x["value"], "y": y["value"], "text": "Threshold", "side": side}
    across, up = point | {"x": x["low"], "x2": x["high"]}, point | {"y": y["low"], "y2": y["high"]}
    chart.add("rule", "x x2 y", "across", [across], color="advice")
    chart.add("rule", "x y y2", "up", [up], color="advice")
    chart.add("circle", "x y", "point", [point], size=90, color="advice", opacity=1)
    chart.add("text", "x y text", "point", [point], color="advice", dy=12, **beside(8))

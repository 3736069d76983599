"""Three or more classes: a shift for each."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special
from sklearn.utils.class_weight import compute_class_weight

from tauwise._client import Client
from tauwise._errors import UnsupportedEstimator
from tauwise.sklearn._training import Training
from tauwise.summary.centred import Array
from tauwise.summary.linear import linear_model_of
from tauwise.summary.summarize import summarize


@dataclass(frozen=True)
class MulticlassFit:
    estimator: Any
    summary: dict[str, Any]
    forecast: dict[str, Any]
    shifts: Array
    slope: float
    offsets: Array


def choose_for_classes(
    X: Any, y: Any, service: Client, *, sample_weight: Any = None, groups: Any = None
) -> tuple[float, Any]:
    return 1.0, None


def fit_multiclass(training: Training) -> MulticlassFit:
    if training.objective and dict(training.objective) != {"kind": "balanced_error"}:
        message = "More than two classes aim at the balanced error. Leave out `objective`."
        raise UnsupportedEstimator("unsupported_objective", "objective", message)
    model, y = training.fit(), training.y
    view = training.linear_view(model)
    linear = view and linear_model_of(view[1], np.shape(view[0])[1])
    if not (view and linear and linear.loss == "logistic" and linear.penalty):
        message = "Only binary classification is supported for this estimator."
        raise UnsupportedEstimator("unsupported_estimator", "estimator", message)
    profile = summarize(view[0], y)
    weights = compute_class_weight(linear.class_weight, classes=np.unique(y), y=y)
    forecast = training.service.multiclass(profile, C=1 / linear.penalty, class_weight=weights)
    shifts = np.array(forecast["recommended"]["shifts"])
    covariance = np.mean([logits["covariance"] for logits in forecast["logits"]["classes"]], axis=0)
    lead_spread = math.sqrt(covariance.trace() - 2 * covariance[0, 1])
    slope = _typical_distance(forecast["recommended"]["confusion"]) / lead_spread
    offsets = slope * shifts + np.log(profile["counts"])
    return MulticlassFit(model, profile, forecast, shifts, slope, offsets)


def _typical_distance(confusion: list[list[float]]) -> float:
    """The standard deviations between two classes, weighted toward the pairs that get confused."""
    shares = np.maximum(confusion, 1e-12)
    error = shares / (shares + shares.diagonal()[:, None])
    pairs = np.triu_indices(len(shares), 1)
    distances = -2 * special.ndtri((error + error.T)[pairs] / 2)
    return max(0.0, float(np.average(distances, weights=(shares + shares.T)[pairs])))

"""From a fitted model's held-out scores to its decisions and probabilities, by the service."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import logit

from tauwise._client import Client
from tauwise._errors import DataError, UnsupportedEstimator
from tauwise._typing import Array, Json
from tauwise.data.labels import for_json
from tauwise.results.answers import Answer

BEYOND_ALL_SCORES = 1e9
"""Stands for an infinite threshold, since scikit-learn's metrics reject infinite scores."""

_FOR_MANY_CLASSES = None, "balanced_error", "cost", "accuracy"
_SCORERS = {"balanced_accuracy": "balanced_error", "matthews_corrcoef": "mcc"}


@dataclass(frozen=True)
class Decision:
    """With s the model's scores, s + shift is the decision function, and slope·s + offset are the
    log-odds of the later of two classes, or the logits of many."""

    forecast: Any
    shift: Any
    slope: float
    offset: Any


def objective_among(objective: Any, pos_label: Any, labels: Array) -> Json:
    """As the service takes it."""
    if isinstance(objective, str):
        objective = {"kind": _SCORERS.get(objective, objective)}
    objective = dict(objective or {})
    if pos_label is not None:
        if not (named := [label for label in labels.tolist() if label == pos_label]):
            message = f"pos_label={pos_label!r} is not among the labels {labels}."
            raise DataError("unknown_label", "pos_label", message)
        objective["positive"] = for_json(named[0])
    is_of_two = "positive" in objective or objective.get("kind") not in _FOR_MANY_CLASSES
    if is_of_two and len(labels) > 2:
        message = (
            "More than two classes have no positive one. They aim at the balanced error, at an "
            'accuracy, or at the least cost, as in objective={"costs": {label: 5}, "priors": {…}}.'
        )
        raise UnsupportedEstimator("unsupported_objective", "objective", message)
    return dict(objective)


def forecast_of(summary: Json, objective: Mapping[str, Any], service: Client) -> Answer:
    ask = service.multiclass if summary["kind"] == "multiclass_scores" else service.recommend
    return ask(summary, objective=objective)


def decide(summary: Json, objective: Mapping[str, Any], service: Client) -> Decision:
    forecast = forecast_of(summary, objective, service)
    if line := forecast.get("calibration"):
        shifts = np.array(forecast["recommended"]["shifts"])
        return Decision(forecast, shifts, line["slope"], np.array(line["offsets"]))

    calibration = service.calibration(summary, objective=objective)
    # The calibration gives the minority's log-odds, whichever way the score rises.
    sign = 1 if summary["above"] == "minority" else -1
    slope, offset = (sign * calibration["recalibration"][name] for name in ("slope", "offset"))
    threshold = forecast["recommended"]["threshold"]
    if (value := threshold["value"]) is None:
        reach = max(abs(s) for role in ("minority", "majority") for s in summary[role]["scores"])
        beyond = max(BEYOND_ALL_SCORES, 1000 * reach)
        value = -beyond if threshold["always"] == summary["above"] else beyond
    elif forecast["objective"]["kind"] == "balanced_error":
        # At this threshold a row is as likely a minority one as any row is. The service's line
        # passes close by, and through it the probabilities never contradict the predictions.
        offset = sign * logit(calibration["prevalence"]) - slope * value
    return Decision(forecast, -value, slope, float(offset))

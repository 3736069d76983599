"""Two classes: from a fitted model to its threshold and probabilities."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from scipy import special

from tauwise._typing import Json
from tauwise.data.groups import units_to_leave_out
from tauwise.data.labels import classes_of
from tauwise.sklearn._scores import gives_probabilities, scores_of
from tauwise.sklearn._training import Training
from tauwise.summary.scores import pack_scores
from tauwise.summary.summarize import summarize

BEYOND_ALL_SCORES = 1e9
"""Stands for an infinite threshold, since scikit-learn's metrics reject infinite scores."""


@dataclass(frozen=True)
class Cut:
    """The later label is predicted above `threshold`, and its log-odds are slope·score + offset."""

    threshold: float
    slope: float
    offset: float


def summary_of(training: Training, model: Any) -> Json:
    """The fitted model's held-out scores: from that one fit if it can be trusted, or by folds."""
    y, groups, weights = training.y, training.groups, training.sample_weight
    if view := training.linear_view(model):
        return dict(summarize(view[0], y, model=view[1], groups=groups, sample_weight=weights))
    classes = classes_of(y, len(y))
    units = units_to_leave_out(classes, groups, training.copies(), weights)
    return pack_scores(
        training.out_of_fold(model, units),
        classes,
        method="out_of_fold",
        groups=units,
        weights=weights,
        fitted=scores_of(model, training.X),
        probabilities=gives_probabilities(model),
    )


def cut_of(
    answer: Mapping[str, Any], calibration: Mapping[str, Any], summary: Mapping[str, Any]
) -> Cut:
    """From the answers of /v1/recommend and /v1/calibration for a summary of scores."""
    # The calibration gives the minority's log-odds, whichever way the score rises.
    sign = 1 if summary["above"] == "minority" else -1
    slope, offset = (sign * calibration["recalibration"][name] for name in ("slope", "offset"))
    threshold = answer["recommended"]["threshold"]
    if (value := threshold["value"]) is None:
        reach = max(abs(s) for role in ("minority", "majority") for s in summary[role]["scores"])
        beyond = max(BEYOND_ALL_SCORES, 1000 * reach)
        value = -beyond if threshold["always"] == summary["above"] else beyond
    elif answer["objective"]["kind"] == "balanced_error":
        # At this threshold a row is as likely a minority one as any row is. The service's line
        # passes close by, and through it the probabilities never contradict the predictions.
        offset = sign * special.logit(calibration["prevalence"]) - slope * value
    return Cut(value, slope, float(offset))

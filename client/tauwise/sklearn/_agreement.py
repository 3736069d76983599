"""Whether a fitted two-class model behaves, on its own training rows, as it was forecast to.

Training moves each row's score toward its own class. So the training rows should lie at least as
far apart as new rows will, and be misjudged no more often. If they fall well short of that, this
sample is not the typical one that the forecast describes.
"""

import math
from collections.abc import Mapping
from typing import Any

from tauwise._errors import UnsupportedEstimator
from tauwise.sklearn._learners import Learner
from tauwise.summary.centred import Array

# Skewed features alone can take a sound hinge's class means to 0.55 of their forecast distance.
_LEAST_SHARE_OF_DISTANCE = 0.4
# Beyond the interval's upper end and the sampling error. Sound fits come within 0.07 of that end.
_MAX_EXCESS_ERROR = 0.1

_HINGE_REMEDY = (
    "The hinge collapses toward ignoring the features when one class far outweighs the other. "
    'Set class_weight="balanced", or use LogisticRegression.'
)
_SHAPE_REMEDY = (
    "Its scores are far from bell-shaped. Remove outliers, and take the logarithm of skewed "
    "features. With only a few discrete ones, use TunedThresholdClassifierCV instead."
)


def require_agreement(
    forecast: Mapping[str, Any], learner: Learner, minority: Array, majority: Array, cut: float
) -> None:
    """Raise UnsupportedEstimator unless each class's training scores bear out the forecast.

    The scores and the cut are in the forecast's units, and rise toward the minority.
    """
    hinge, expected = learner.kind == "hinge", forecast["scores"]
    distance = expected["minority"]["mean"] - expected["majority"]["mean"]
    if hinge and (found := minority.mean() - majority.mean()) < _LEAST_SHARE_OF_DISTANCE * distance:
        fault = f"its classes' mean scores lie {found:.2g} apart, not {distance:.2g}"
        raise _refusal(fault, _HINGE_REMEDY)
    if learner.kind == "square" and abs(cut) >= 1:
        return  # least squares pulls scores back to ±1, which is across such a cut

    errors = forecast["recommended"]["threshold"]["errors"]
    for name, wrong in (("minority", minority <= cut), ("majority", majority > cut)):
        high = errors["interval"][name][1]
        sampling_error = 2 * math.sqrt(high * (1 - high) / len(wrong))
        if wrong.mean() > high + sampling_error + _MAX_EXCESS_ERROR:
            fault = (
                f"it misjudges {wrong.mean():.0%} of the {name}'s training rows at the threshold, "
                f"not {errors[name]:.0%}"
            )
            raise _refusal(fault, _HINGE_REMEDY if hinge else _SHAPE_REMEDY)


def _refusal(fault: str, remedy: str) -> UnsupportedEstimator:
    message = f"The fitted model is not the one that was forecast: {fault}. {remedy}"
    return UnsupportedEstimator("unlike_forecast", "estimator", message)

"""From held-out scores to all that an answer needs of them, in one call."""

import math

from tauwise_solver import constants
from tauwise_solver.estimation.smoothing.model import (
    Model,
    Placements,
    Uncertainty,
    error_limit,
    errors_at,
    model_of,
    placement_for_bound,
    placements,
)
from tauwise_solver.estimation.smoothing.sample import Sample, area_under_curve
from tauwise_solver.estimation.smoothing.scale import score_at
from tauwise_solver.estimation.smoothing.threshold import (
    EXACT,
    ROUGH,
    Z_90,
    best_threshold,
    searched_range,
    threshold_interval,
)
from tauwise_solver.kernel.compilation import compiled, jitable
from tauwise_solver.kernel.decision import Criterion
from tauwise_solver.kernel.problem import Array, Pair

Forecast = tuple[Pair, Pair, Pair, Pair]
"""The two errors, then the intervals of the minority's, the majority's and their mean."""
Findings = tuple[float, Pair, Forecast, Forecast, float, float]
"""The threshold and its interval; the forecasts there and at 0; the AUC; and the significance."""


@compiled(allowance=300)  # Interpreting that many calls takes about as long as compiling.
def evaluate_scores(
    minority: Array,
    majority: Array,
    rows: Pair,
    uncertainty: tuple[float, ...],
    objective: tuple[float, ...],
    curves: Array,
) -> Findings:
    """The records come and go as plain tuples, which cross from Python far faster than named ones.

    Each class is a row of scores over a row of positions. The three rows of `curves`, which may be
    empty, are filled with thresholds and the two errors at them.
    """
    upper = Sample(minority[0], minority[1], rows[0])
    lower = Sample(majority[0], majority[1], rows[1])
    auc, criterion = area_under_curve(upper, lower), Criterion(*objective)
    model = model_of(upper, lower, auc, Uncertainty(*uncertainty))

    # The threshold takes it that there is a signal, since without one all thresholds are alike.
    # The forecast takes the prior's word for that only as far as the rows bear it out.
    evidence = 1 - math.exp(-(max(model.significance, 0.0) ** 2) / constants.SIGNAL_EVIDENCE)
    judged, expected = placements(model, 1.0, 1.0), placements(model, evidence, 0.0)
    low, high = searched_range(expected)
    for k in range(curves.shape[1]):
        curves[0, k] = score_at(model.scale, low + (high - low) * k / (curves.shape[1] - 1))
        curves[1, k], curves[2, k] = errors_at(model, expected, curves[0, k])
    if criterion.bounded:  # so that the forecast keeps the bound too
        judged = expected = placement_for_bound(model, 0), placement_for_bound(model, 1)
    halvings = EXACT if criterion.bounded else ROUGH
    best = best_threshold(model, judged, criterion, criterion.caution, halvings)
    return (
        best,
        threshold_interval(model, expected, criterion, best)
        if math.isfinite(best)
        else (best, best),
        _forecast(model, expected, best),
        _forecast(model, expected, 0.0),
        auc,
        model.significance,
    )


@jitable
def _forecast(model: Model, expected: Placements, threshold: float) -> Forecast:
    errors = errors_at(model, expected, threshold)
    if math.isinf(threshold):
        return errors, (errors[0], errors[0]), (errors[1], errors[1]), (0.5, 0.5)
    up = errors_at(model, expected, threshold + Z_90 * model.uncertainty.shift)
    down = errors_at(model, expected, threshold - Z_90 * model.uncertainty.shift)
    minority = _interval(model, 0, errors[0], (errors[0], errors[0]))
    majority = _interval(model, 1, errors[1], (errors[1], errors[1]))
    # A shift trades one class's error for the other's, so it mostly cancels in their sum.
    total = errors[0] + errors[1]
    changes = up[0] + up[1] - total, down[0] + down[1] - total
    below = math.hypot(errors[0] - minority[0], errors[1] - majority[0])
    above = math.hypot(minority[1] - errors[0], majority[1] - errors[1])
    below = math.hypot(below, min(changes[0], changes[1], 0.0))
    above = math.hypot(above, max(changes[0], changes[1], 0.0))
    return (
        errors,
        _interval(model, 0, errors[0], (down[0], up[0])),
        _interval(model, 1, errors[1], (up[1], down[1])),
        (max(total - below, 0.0) / 2, min(total + above, 2.0) / 2),
    )


@jitable
def _interval(model: Model, side: int, error: float, shifted: Pair) -> Pair:
    low = error_limit(model, side, error, shifted[0], -Z_90, model.uncertainty.test_noise)
    high = error_limit(model, side, error, shifted[1], Z_90, model.uncertainty.test_noise)
    # If none of n rows is misclassified, the upper limit is still about 3/n (the rule of three).
    rows = model.classes[side].sample.rows
    unseen = -math.expm1(math.log(0.05) / rows)
    # An error of under a tenth of a row cannot be told from 0.
    low, high = (0.0 if low < 0.1 / rows else low), (1.0 if high > 1 - 0.1 / rows else high)
    return min(low, error, 1 - unseen), max(high, error, unseen)

"""From held-out scores to the best threshold, its errors and their intervals, in one call."""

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
from tauwise_solver.estimation.smoothing.scale import (
    Sample,
    area_under_curve,
    between_ties,
    latent_at,
    score_at,
)
from tauwise_solver.kernel.compilation import compiled, declare
from tauwise_solver.kernel.decision import best_constant, objective_value
from tauwise_solver.kernel.problem import Array, Criterion, Pair

Forecast = tuple[Pair, Pair, Pair, Pair]
"""The two errors, then the intervals of the minority's, the majority's and their mean."""
Findings = tuple[float, Pair, Forecast, Forecast, float, float]
"""The threshold and its interval; the forecasts there and at 0; the AUC; and the significance."""
Z_90 = 1.6449
"""Standard errors to either end of a 90% interval."""

ROUGH, EXACT = 11, 26
"""Halvings of a search's step: to a thousandth of a spread or so, and to a bound's last digits."""

_SCAN = 64
_FARTHEST = 6.0  # standard deviations from a class's mean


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
    # The forecast must be true of weak models too, so it takes less of the prior, and that only as
    # far as the rows show a signal. It is also cautious about a class that is not Gaussian.
    shown = 1 - math.exp(-(max(model.significance, 0.0) ** 2) / constants.SHRINKAGE_ONSET)
    judged = placements(model, 1.0, False)
    expected = placements(model, constants.FORECAST_SHRINKAGE * shown, True)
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


def _interval(model: Model, side: int, error: float, shifted: Pair) -> Pair:
    low = error_limit(model, side, error, shifted[0], -Z_90, model.uncertainty.test_noise)
    high = error_limit(model, side, error, shifted[1], Z_90, model.uncertainty.test_noise)
    # If none of n rows is misclassified, the upper limit is still about 3/n (the rule of three).
    rows = model.classes[side].sample.rows
    unseen = -math.expm1(math.log(0.05) / rows)
    # An error of under a tenth of a row cannot be told from 0.
    low, high = (0.0 if low < 0.1 / rows else low), (1.0 if high > 1 - 0.1 / rows else high)
    return min(low, error, 1 - unseen), max(high, error, unseen)


def best_threshold(
    model: Model, placed: Placements, criterion: Criterion, caution: float, halvings: int
) -> float:
    """A scan, then a search by halving steps, which also closes on a bound from the safe side."""
    low, high = searched_range(placed)
    # A bound on one error leaves a single valley.
    scan = _SCAN // 8 if criterion.bounded and not criterion.slope else _SCAN
    step, best, least = (high - low) / scan, low, math.inf
    for k in range(scan + 1 + 2 * halvings):
        if k > scan:
            step *= -1 if (k - scan) % 2 == 0 else 0.5
        latent = best + step if k > scan else low + k * step
        threshold = between_ties(model.scale, score_at(model.scale, latent))
        value = objective_value(criterion, _cautious(model, placed, criterion, threshold, caution))
        if value < least:
            best, least = latent, value
    constant, value = best_constant(criterion)
    if value < least * (1 + 1e-6):
        return constant
    return between_ties(model.scale, score_at(model.scale, best))


def threshold_interval(model: Model, placed: Placements, criterion: Criterion, best: float) -> Pair:
    """For a bound, the thresholds that may just keep it. Otherwise, those that may be the best."""
    low, high = searched_range(placed)
    ends = [best, best]
    for end in range(2):
        if criterion.bounded:
            ends[end] = best_threshold(model, placed, criterion, Z_90 if end else -Z_90, ROUGH)
        else:
            reach = _farthest_tie(model, placed, criterion, best, high if end else low) - best
            ends[end] += math.copysign(math.hypot(reach, Z_90 * model.uncertainty.shift), end - 0.5)
    return (
        min(best, max(min(ends[0], ends[1]), score_at(model.scale, low))),
        max(best, min(max(ends[0], ends[1]), score_at(model.scale, high))),
    )


def searched_range(placed: Placements) -> Pair:
    """In latent units."""
    upper, lower = placed
    return (
        min(upper.mean - _FARTHEST * upper.std, lower.mean - _FARTHEST * lower.std),
        max(upper.mean + _FARTHEST * upper.std, lower.mean + _FARTHEST * lower.std),
    )


def _cautious(
    model: Model, placed: Placements, criterion: Criterion, threshold: float, caution: float
) -> Pair:
    """The errors to judge a threshold by, with a bounded one `caution` standard errors worse."""
    shift, noise = model.uncertainty.shift, model.uncertainty.overfit
    if shift and not criterion.bounded:
        up = errors_at(model, placed, threshold + shift)
        down = errors_at(model, placed, threshold - shift)
        return (up[0] + down[0]) / 2, (up[1] + down[1]) / 2
    errors = errors_at(model, placed, threshold)
    if not criterion.bounded:
        return errors
    side, shift = int(criterion.bounded < 0), criterion.bounded * caution * shift
    shifted = errors_at(model, placed, threshold + shift) if shift else errors
    worse = error_limit(model, side, errors[side], shifted[side], caution, noise)
    if criterion.slope:
        # The allowance rests on the other class's error, whose standard error adds in quadrature.
        other, z = errors[1 - side], caution if criterion.slope > 0 else -caution
        moved = criterion.slope * (error_limit(model, 1 - side, other, other, z, noise) - other)
        worse = errors[side] + math.copysign(math.hypot(worse - errors[side], moved), caution)
    return (errors[0], worse) if side else (worse, errors[1])


def _farthest_tie(
    model: Model, placed: Placements, criterion: Criterion, best: float, limit: float
) -> float:
    """The farthest threshold toward `limit` that chance in the rows between could make better."""
    own = errors_at(model, placed, best)
    least, near = objective_value(criterion, own), latent_at(model.scale, best)
    rows = model.classes[0].sample.rows, model.classes[1].sample.rows
    step, z = (limit - near) / 2, constants.THRESHOLD_TIE
    for _ in range(ROUGH):
        errors = errors_at(model, placed, score_at(model.scale, near + step))
        optimistic = (
            max(errors[0] - z * math.sqrt(abs(errors[0] - own[0]) / rows[0]), 0.0),
            max(errors[1] - z * math.sqrt(abs(errors[1] - own[1]) / rows[1]), 0.0),
        )
        if objective_value(criterion, optimistic) <= least:
            near += step
        step /= 2
    return score_at(model.scale, near)


# These keep no array, and counting references to the model's would take most of their time.
for _function in (best_threshold, _forecast, _farthest_tie):
    declare(_function, _nrt=False)

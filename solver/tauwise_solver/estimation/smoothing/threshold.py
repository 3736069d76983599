"""The best threshold for any objective, and the interval in which the truly best one should lie."""

import math

from tauwise_solver import constants
from tauwise_solver.estimation.smoothing.model import Model, Placements, error_limit, errors_at
from tauwise_solver.estimation.smoothing.scale import between_ties, latent_at, score_at
from tauwise_solver.kernel.compilation import jitable
from tauwise_solver.kernel.decision import Criterion, best_constant, objective_value
from tauwise_solver.kernel.problem import Pair

Z_90 = 1.6449
"""Standard errors to either end of a 90% interval."""

ROUGH, EXACT = 11, 26
"""Halvings of a search's step: to a thousandth of a spread or so, and to a bound's last digits."""

_SCAN = 64
_FARTHEST = 6.0  # standard deviations from a class's mean


@jitable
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


@jitable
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


@jitable
def searched_range(placed: Placements) -> Pair:
    """In latent units."""
    upper, lower = placed
    return (
        min(upper.mean - _FARTHEST * upper.std, lower.mean - _FARTHEST * lower.std),
        max(upper.mean + _FARTHEST * upper.std, lower.mean + _FARTHEST * lower.std),
    )


@jitable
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


@jitable
def _farthest_tie(
    model: Model, placed: Placements, criterion: Criterion, best: float, limit: float
) -> float:
    """The farthest threshold toward `limit` that chance in the rows between could make better."""
    own = errors_at(model, placed, best)
    least, near = objective_value(criterion, own), latent_at(model.scale, best)
    rows = model.classes[0].sample.rows, model.classes[1].sample.rows
    step, luck = (limit - near) / 2, constants.THRESHOLD_LUCK
    for _ in range(ROUGH):
        errors = errors_at(model, placed, score_at(model.scale, near + step))
        lucky = (
            max(errors[0] - luck * math.sqrt(abs(errors[0] - own[0]) / rows[0]), 0.0),
            max(errors[1] - luck * math.sqrt(abs(errors[1] - own[1]) / rows[1]), 0.0),
        )
        if objective_value(criterion, lucky) <= least:
            near += step
        step /= 2
    return score_at(model.scale, near)

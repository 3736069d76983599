"""The best cut for any goal, and the stretch in which the truly best one should lie."""

import math

from tauwise_solver.estimation.smoothing.model import (
    Model,
    Pair,
    Placements,
    error_reached,
    errors_at,
    placements,
    tail_placements,
)
from tauwise_solver.estimation.smoothing.scale import latent_at, score_at, settled
from tauwise_solver.estimation.smoothing.settings import Settings
from tauwise_solver.kernel.compilation import jitable
from tauwise_solver.kernel.decision import Aim, Goal, is_bound, objective_value

REACH = 1.6449
"""Standard errors to either end of a 90% interval."""

ROUGH, EXACT = 11, 26
"""Halvings of a search's step: to a thousandth of a spread or so, and to a bound's last digits."""

_SCAN = 64
_FARTHEST = 6.0  # standard deviations from a class's mean
_NEGLIGIBLE = 1e-12


@jitable
def best_cut(model: Model, goal: Goal, caution: float, halvings: int, settings: Settings) -> float:
    """A scan, then a search by halving steps, which also closes on a bound from the safe side."""
    placed = judged(model, goal, settings)
    low, high = searched_range(placed)
    # A bound on one error leaves a single valley.
    scan = _SCAN // 8 if is_bound(goal) and goal.aim != Aim.PRECISION else _SCAN
    step, best, least = (high - low) / scan, low, math.inf
    for k in range(scan + 1 + 2 * halvings):
        if k > scan:
            step *= -1 if (k - scan) % 2 == 0 else 0.5
        latent = best + step if k > scan else low + k * step
        cut = settled(model.scale, score_at(model.scale, latent))
        value = objective_value(goal, _guarded(model, placed, goal, cut, caution, settings))
        if value < least:
            best, least = latent, value
    cut = settled(model.scale, score_at(model.scale, best))
    for always, errors in ((math.inf, (1.0, 0.0)), (-math.inf, (0.0, 1.0))):
        if objective_value(goal, errors) < least * (1 + 1e-6):
            cut, least = always, objective_value(goal, errors)
    return cut


@jitable
def cut_interval(
    model: Model, placed: Placements, goal: Goal, cut: float, settings: Settings
) -> Pair:
    """For a bound, the cuts that may just keep it. Else those that the counts cannot tell apart."""
    low, high = searched_range(placed)
    ends = [cut, cut]
    for end in range(2):
        if is_bound(goal):
            ends[end] = best_cut(model, goal, REACH if end else -REACH, ROUGH, settings)
        else:
            reach = _last_rival(model, placed, goal, cut, high if end else low, settings) - cut
            ends[end] += math.copysign(math.hypot(reach, REACH * model.doubt.shift), end - 0.5)
    return (
        min(cut, max(min(ends[0], ends[1]), score_at(model.scale, low))),
        max(cut, min(max(ends[0], ends[1]), score_at(model.scale, high))),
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
def judged(model: Model, goal: Goal, settings: Settings) -> Placements:
    """Goals other than bounds take it that there is a signal: without one all cuts are alike."""
    if not is_bound(goal):
        return placements(model, 1.0, 1.0)
    tail = goal.level
    if goal.aim == Aim.PRECISION:  # the share that may be flagged, at a recall of a half
        tail = goal.odds * (1 - goal.level) / (2 * goal.level + _NEGLIGIBLE)
    return tail_placements(model, min(tail, 0.5), settings)


@jitable
def _guarded(
    model: Model, placed: Placements, goal: Goal, cut: float, caution: float, settings: Settings
) -> Pair:
    """The errors to judge a cut by: those that a bound watches, `caution` standard errors worse."""
    shift = model.doubt.shift * (caution if is_bound(goal) else 1.0)
    if not is_bound(goal) and shift == 0:
        return errors_at(model, placed, cut)
    up, down = errors_at(model, placed, cut + shift), errors_at(model, placed, cut - shift)
    if not is_bound(goal):
        return (up[0] + down[0]) / 2, (up[1] + down[1]) / 2
    errors = errors_at(model, placed, cut) if shift else up
    side = int((goal.aim == Aim.RECALL) != (goal.positive > 0))
    worse = error_reached(
        model,
        side,
        errors[side],
        down[1] if side else up[0],
        caution,
        model.doubt.overfit,
        settings,
    )
    if goal.aim == Aim.PRECISION:
        # The odds of a flagged row are a ratio, whose two relative errors add in quadrature.
        missed, flagged = errors[1 - side], errors[side] + _NEGLIGIBLE
        more_missed = error_reached(
            model, 1 - side, missed, missed, caution, model.doubt.overfit, settings
        )
        spread = math.hypot(
            math.log((worse + _NEGLIGIBLE) / flagged),
            math.log((1 - more_missed + _NEGLIGIBLE) / (1 - missed + _NEGLIGIBLE)),
        )
        worse = flagged * math.exp(math.copysign(spread, caution))
    return (errors[0], worse) if side else (worse, errors[1])


@jitable
def _last_rival(
    model: Model, placed: Placements, goal: Goal, cut: float, limit: float, settings: Settings
) -> float:
    """The farthest cut toward `limit` that chance in the rows between could make the better."""
    own = errors_at(model, placed, cut)
    least, near = objective_value(goal, own), latent_at(model.scale, cut)
    rows = model.minority.sample.rows, model.majority.sample.rows
    step = (limit - near) / 2
    for _ in range(ROUGH):
        errors = errors_at(model, placed, score_at(model.scale, near + step))
        luck = settings.rival_luck
        lucky = (
            max(errors[0] - luck * math.sqrt(abs(errors[0] - own[0]) / rows[0]), 0.0),
            max(errors[1] - luck * math.sqrt(abs(errors[1] - own[1]) / rows[1]), 0.0),
        )
        if objective_value(goal, lucky) <= least:
            near += step
        step /= 2
    return score_at(model.scale, near)

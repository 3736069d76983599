"""Where to cut a score, and how good a cut is."""

import math
from enum import IntEnum
from typing import NamedTuple

from tauwise_solver.kernel.bracket import Bracket, bracket_of, narrow, propose, width
from tauwise_solver.kernel.compilation import jitable
from tauwise_solver.kernel.gaussian import cdf
from tauwise_solver.kernel.problem import Scores
from tauwise_solver.kernel.skew import from_normal, log_density, to_normal

_SCAN_STEPS = 13  # each way from a class's median, of half a normal deviate


class Aim(IntEnum):
    COST = 0
    RECALL = 1
    FALSE_POSITIVE_RATE = 2
    F1 = 3


class Goal(NamedTuple):
    aim: Aim
    level: float
    """By aim: the odds of the two class errors' costs; the greatest minority error; the greatest
    majority error; the odds of the minority."""
    quantile: float
    """Φ⁻¹(level), where that is a greatest error."""


@jitable
def is_bound(goal: Goal) -> bool:
    """Whether the goal bounds one class's error, and minimises the other's."""
    return goal.aim in (Aim.RECALL, Aim.FALSE_POSITIVE_RATE)


@jitable
def errors_at(scores: Scores, cut: float) -> tuple[float, float]:
    """The minority's and the majority's error, for a cut measured from the scores' midpoint."""
    return (
        cdf(to_normal((cut - scores.shift) / scores.std_minority, scores.skew_minority)),
        cdf(-to_normal((cut + scores.shift) / scores.std_majority, scores.skew_majority)),
    )


@jitable
def objective_value(goal: Goal, errors: tuple[float, float]) -> float:
    """The objective, as a number to minimise: at most 1, unless a constraint is broken."""
    missed, flagged = errors
    if goal.aim == Aim.COST:
        return (goal.level * missed + flagged) / (goal.level + 1)
    if goal.aim == Aim.F1:
        return (goal.level * missed + flagged) / (goal.level * (2 - missed) + flagged)
    bounded, free = (missed, flagged) if goal.aim == Aim.RECALL else (flagged, missed)
    return free if bounded <= goal.level * (1 + 1e-8) else 1 + bounded


@jitable
def best_threshold(goal: Goal, scores: Scores) -> float:
    """The best cut, measured from the scores' midpoint. It may be infinite."""
    if goal.aim == Aim.RECALL:
        return scores.shift + from_normal(goal.quantile, scores.skew_minority) * scores.std_minority
    if goal.aim == Aim.FALSE_POSITIVE_RATE:
        return (
            from_normal(-goal.quantile, scores.skew_majority) * scores.std_majority - scores.shift
        )
    if goal.aim == Aim.COST:
        return _cheapest_cut(goal.level, scores)
    # Dinkelbach's iteration: the best F1 is reached by the cheapest cut at costs that it sets.
    cut, f1 = -math.inf, 0.0
    for _ in range(100):
        missed, flagged = errors_at(scores, cut)
        previous, f1 = f1, 2 * goal.level * (1 - missed) / (goal.level * (2 - missed) + flagged)
        cut = _cheapest_cut(goal.level * (2 - f1) / f1, scores)
        if f1 - previous < 1e-13 * f1:
            break
    return cut


@jitable
def _cheapest_cut(odds: float, scores: Scores) -> float:
    """The cut that minimises odds·(minority error) + (majority error)."""
    if scores.skew_minority != 0 or scores.skew_majority != 0:
        return _cheapest_skewed_cut(odds, scores)
    shift, ratio = scores.shift / scores.std_majority, scores.std_majority / scores.std_minority
    # In the majority's standard deviations, the weighted densities cross at a·t² + 2b·t + c = 0.
    a, b = 1 - ratio * ratio, shift * (1 + ratio * ratio)
    c = a * shift * shift + 2 * math.log(odds * ratio)
    if c == 0:
        return 0.0
    always = -math.inf if odds > 1 else math.inf
    if b * b <= a * c:
        return always
    cut = -c / (b + math.sqrt(b * b - a * c)) * scores.std_majority
    missed, flagged = errors_at(scores, cut)
    return cut if a == 0 or odds * missed + flagged <= min(odds, 1.0) else always


@jitable
def _cheapest_skewed_cut(odds: float, scores: Scores) -> float:
    """The cheapest of the cuts where the minority's weighted density overtakes the majority's."""
    best, least = (-math.inf, 1.0) if odds > 1 else (math.inf, odds)
    # Along each class's own quantiles, so that no stretch where either has its rows is skipped.
    for mean, std, skew in (
        (scores.shift, scores.std_minority, scores.skew_minority),
        (-scores.shift, scores.std_majority, scores.skew_majority),
    ):
        point = lead = math.nan
        for step in range(-_SCAN_STEPS, _SCAN_STEPS + 1):
            last_point, last_lead = point, lead
            point = mean + std * from_normal(0.5 * step, skew)
            lead = _log_density_ratio(odds, scores, point)
            if last_lead < 0 <= lead:
                cut = _crossing(odds, scores, bracket_of(last_point, last_lead, point, lead))
                missed, flagged = errors_at(scores, cut)
                if odds * missed + flagged < least:
                    best, least = cut, odds * missed + flagged
    return best


@jitable
def _crossing(odds: float, scores: Scores, bracket: Bracket) -> float:
    tolerance = 1e-12 * width(bracket) + 1e-15 * abs(bracket.a)
    while width(bracket) > 4 * tolerance:
        cut = propose(bracket, tolerance)
        bracket = narrow(bracket, cut, _log_density_ratio(odds, scores, cut))
    return bracket.a


@jitable
def _log_density_ratio(odds: float, scores: Scores, cut: float) -> float:
    minority = log_density((cut - scores.shift) / scores.std_minority, scores.skew_minority)
    majority = log_density((cut + scores.shift) / scores.std_majority, scores.skew_majority)
    if minority == majority == -math.inf:
        return cut  # Neither class reaches here, so the nearer one has it.
    return math.log(odds * scores.std_majority / scores.std_minority) + minority - majority

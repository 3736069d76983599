"""Where to cut a score, and how good a cut is.

Pairs of errors are the minority's and the majority's. `missed` and `flagged` are the same two
from the side of the positive class, whose scores the private functions take to be the higher.
"""

import math
from enum import IntEnum
from typing import NamedTuple

from tauwise_solver.kernel.bracket import Bracket, bracket_of, narrow, propose, width
from tauwise_solver.kernel.compilation import jitable
from tauwise_solver.kernel.gaussian import cdf
from tauwise_solver.kernel.problem import Scores
from tauwise_solver.kernel.skew import from_normal, log_density, to_normal

_SCAN_STEPS = 13  # each way from a class's median, of half a normal deviate
_ROUNDING = 1e-8  # a bound that is broken by less than this share of itself is kept


class Aim(IntEnum):
    COST = 0
    RECALL = 1
    FALSE_POSITIVE_RATE = 2
    PRECISION = 3
    F_SCORE = 4
    CORRELATION = 5


class Goal(NamedTuple):
    aim: Aim
    odds: float
    """Of the positive class in deployment. For `COST`, times the ratio of the costs."""
    level: float = 0.0
    """By aim: the greatest share missed; the greatest share flagged; the least precision; β²."""
    quantile: float = 0.0
    """Φ⁻¹(level), for a bound."""
    positive: float = 1.0
    """+1 if the positive class is the minority, and −1 if it is the majority."""
    caution: float = 0.0
    """Φ⁻¹ of the chance with which a bound should hold, where the scores are estimated."""


@jitable
def is_bound(goal: Goal) -> bool:
    """Whether the goal keeps a bound, and minimises one class's error within it."""
    return goal.aim in (Aim.RECALL, Aim.FALSE_POSITIVE_RATE, Aim.PRECISION)


@jitable
def errors_at(scores: Scores, cut: float) -> tuple[float, float]:
    """The minority's and the majority's error, for a cut measured from the scores' midpoint."""
    return (
        cdf(to_normal((cut - scores.shift) / scores.std_minority, scores.skew_minority)),
        cdf(-to_normal((cut + scores.shift) / scores.std_majority, scores.skew_majority)),
    )


@jitable
def objective_value(goal: Goal, errors: tuple[float, float]) -> float:
    """The objective, as a number to minimise: at most 1, unless a bound is broken."""
    minority, majority = errors
    return _value(goal, (minority, majority) if goal.positive > 0 else (majority, minority))


@jitable
def correlation(odds: float, missed: float, flagged: float) -> float:
    """Matthews's. It is 0 where every row goes to one class, as in scikit-learn."""
    spread = (odds * (1 - missed) + flagged) * (odds * missed + 1 - flagged)
    return (1 - missed - flagged) * math.sqrt(odds / spread) if spread > 1e-300 else 0.0


@jitable
def best_threshold(goal: Goal, scores: Scores) -> float:
    """The best cut, measured from the scores' midpoint. It may be infinite."""
    if goal.positive < 0:
        midpoint, shift, std_minority, std_majority, skew_minority, skew_majority = scores
        scores = Scores(
            -midpoint, shift, std_majority, std_minority, -skew_majority, -skew_minority
        )
    return goal.positive * _best_cut(goal, scores)


@jitable
def _value(goal: Goal, errors: tuple[float, float]) -> float:
    missed, flagged = errors
    odds, level = goal.odds, goal.level
    if goal.aim == Aim.COST:
        return (odds * missed + flagged) / (odds + 1)
    if goal.aim == Aim.F_SCORE:
        return (level * odds * missed + flagged) / (odds * (1 + level - missed) + flagged)
    if goal.aim == Aim.CORRELATION:
        return 1 - max(correlation(odds, missed, flagged), 0.0)
    if goal.aim == Aim.PRECISION:
        found = odds * (1 - missed + 1e-15)  # 1 − missed is no more accurate than that
        kept = level * flagged <= (1 - level) * found * (1 + _ROUNDING)
        return missed if kept else 1 + flagged / (found + flagged)
    bounded, free = (missed, flagged) if goal.aim == Aim.RECALL else (flagged, missed)
    return free if bounded <= level * (1 + _ROUNDING) else 1 + bounded


@jitable
def _best_cut(goal: Goal, scores: Scores) -> float:
    if goal.aim == Aim.RECALL:
        return scores.shift + from_normal(goal.quantile, scores.skew_minority) * scores.std_minority
    if goal.aim == Aim.FALSE_POSITIVE_RATE:
        return (
            from_normal(-goal.quantile, scores.skew_majority) * scores.std_majority - scores.shift
        )
    if goal.aim == Aim.COST:
        return _cheapest_cut(goal.odds, scores)
    if goal.aim != Aim.F_SCORE:
        return _scanned_cut(goal, scores)
    # Dinkelbach's iteration: the best F score is reached by the cheapest cut at costs that it sets.
    cut, score, total = -math.inf, 0.0, 1 + goal.level
    for _ in range(100):
        missed, flagged = errors_at(scores, cut)
        previous = score
        score = total * goal.odds * (1 - missed) / (goal.odds * (total - missed) + flagged)
        cut = _cheapest_cut(goal.odds * (total - score) / score, scores)
        if score - previous < 1e-13 * score:
            break
    return cut


@jitable
def _cheapest_cut(odds: float, scores: Scores) -> float:
    """The cut that minimises odds·missed + flagged."""
    if scores.skew_minority != 0 or scores.skew_majority != 0:
        return _scanned_cut(Goal(Aim.COST, odds, 0.0, 0.0, 1.0, 0.0), scores)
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
def _scanned_cut(goal: Goal, scores: Scores) -> float:
    """The best of the cuts where `_lead` turns positive, and of the two infinite ones."""
    best, least = math.inf, _value(goal, (1.0, 0.0))
    if _value(goal, (0.0, 1.0)) < least:
        best, least = -math.inf, _value(goal, (0.0, 1.0))
    point = lead = math.nan
    # Along each class's own quantiles, so that no stretch where either has its rows is skipped.
    for mean, std, skew in (
        (-scores.shift, scores.std_majority, scores.skew_majority),
        (scores.shift, scores.std_minority, scores.skew_minority),
    ):
        for step in range(-_SCAN_STEPS, _SCAN_STEPS + 1):
            last_point, last_lead = point, lead
            point = mean + std * from_normal(0.5 * step, skew)
            lead = _lead(goal, scores, point)
            if last_lead < 0 <= lead and last_point < point:
                cut = _crossing(goal, scores, bracket_of(last_point, last_lead, point, lead))
                value = _value(goal, errors_at(scores, cut))
                if value < least - 1e-12 * least:
                    best, least = cut, value
    return best


@jitable
def _crossing(goal: Goal, scores: Scores, bracket: Bracket) -> float:
    tolerance = 1e-12 * width(bracket) + 1e-15 * abs(bracket.a)
    while width(bracket) > 4 * tolerance:
        cut = propose(bracket, tolerance)
        bracket = narrow(bracket, cut, _lead(goal, scores, cut))
    return bracket.a if bracket.f_a >= 0 else bracket.b


@jitable
def _lead(goal: Goal, scores: Scores, cut: float) -> float:
    """Negative where the cut should rise: to gain on the objective, or to reach its bound."""
    odds = goal.odds
    if goal.aim != Aim.COST:
        missed, flagged = errors_at(scores, cut)
        called = odds * (1 - missed) + flagged
        if goal.aim == Aim.PRECISION:
            return odds * (1 - missed) / called - goal.level
        # Near this cut, the correlation trades one error for the other as these costs do.
        pull = 0.5 * (1 - missed - flagged) * (1 / called - 1 / (odds * missed + 1 - flagged))
        odds = max(1 - odds * pull, 0.0) / max(1 + pull, 0.0)
    minority = log_density((cut - scores.shift) / scores.std_minority, scores.skew_minority)
    majority = log_density((cut + scores.shift) / scores.std_majority, scores.skew_majority)
    if minority == majority == -math.inf:
        return cut  # Neither class reaches here, so the nearer one has it.
    return math.log(odds * scores.std_majority / scores.std_minority) + minority - majority

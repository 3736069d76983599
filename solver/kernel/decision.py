"""Where to cut a score, and how good a cut is."""

import math
from enum import IntEnum
from typing import NamedTuple

from solver.kernel.compilation import jitable
from solver.kernel.gaussian import cdf
from solver.kernel.problem import Scores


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
        cdf((cut - scores.shift) / scores.std_minority),
        cdf((-cut - scores.shift) / scores.std_majority),
    )


@jitable
def badness(goal: Goal, errors: tuple[float, float]) -> float:
    """The objective, as a number to minimise: at most 1, unless a constraint is broken."""
    missed, flagged = errors
    if goal.aim == Aim.COST:
        return (goal.level * missed + flagged) / (goal.level + 1)
    if goal.aim == Aim.F1:
        return (goal.level * missed + flagged) / (goal.level * (2 - missed) + flagged)
    bounded, free = (missed, flagged) if goal.aim == Aim.RECALL else (flagged, missed)
    return free if bounded <= goal.level * (1 + 1e-8) else 1 + bounded


@jitable
def best_cut(goal: Goal, scores: Scores) -> float:
    """The best cut, measured from the scores' midpoint. It may be infinite."""
    if goal.aim == Aim.RECALL:
        return scores.shift + goal.quantile * scores.std_minority
    if goal.aim == Aim.FALSE_POSITIVE_RATE:
        return -scores.shift - goal.quantile * scores.std_majority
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

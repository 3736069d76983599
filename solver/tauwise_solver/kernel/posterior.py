"""Allow for what a profile cannot know about the scores, having only a sample to go on.

The class means are estimates, so the distance between the mean scores is one too, and with 15
minority rows its error is the main source of regret. Both readings below are posterior ones.
"""

import math

from tauwise_solver.kernel.compilation import jitable
from tauwise_solver.kernel.decision import Aim, Goal, is_bound
from tauwise_solver.kernel.problem import Array, Scores
from tauwise_solver.kernel.skew import skew_with
from tauwise_solver.kernel.spectrum import spread_values

# The columns of `spreads` from which on the prior is held.
_PRIOR = 9
# A floor on precision is met where about this deviate of the other class is flagged.
_PRECISE_DEVIATE = 2.0


@jitable
def readings(spreads: Array, z: float, goal: Goal, scores: Scores) -> tuple[Scores, Scores]:
    """The scores to expect, and the scores to choose a cut by. For exact data both are `scores`.

    The second reading takes it that there is a signal, since without one all cuts are alike. For
    a bound it is instead as gloomy about the bounded class as the goal's caution asks.
    """
    if len(spreads) == 0:
        return scores, scores
    usual, log_variance = spreads[0, _PRIOR], spreads[0, _PRIOR + 1]
    minority, majority = spread_values(spreads, 1.0, z), spread_values(spreads, -1.0, z)
    unit = 0.5 * (scores.std_minority + scores.std_majority)
    distance = 2 * scores.shift / unit
    inflation = mean_inflation(distance)
    doubt_minority = inflation / minority.rows * scores.std_minority**2
    doubt_majority = inflation / majority.rows * scores.std_majority**2
    doubt = (doubt_minority + doubt_majority) / unit**2
    likely = posterior_distance(distance, doubt, usual, log_variance)

    # The less certain mean makes more of the move. With no evidence of a signal there is none.
    lean = (doubt_minority - doubt_majority) / (doubt_minority + doubt_majority)
    move = 0.5 * (likely - distance) * unit
    evidence = evidence_of(distance / math.sqrt(doubt))
    std_minority = math.sqrt(scores.std_minority**2 + doubt_minority)
    std_majority = math.sqrt(scores.std_majority**2 + doubt_majority)
    seen = min(max(2 - 2 * distance / spreads[0, _PRIOR + 2], 0.0), 1.0)
    shape = (
        std_minority,
        std_majority,
        skew_with(seen * minority.skewness * (scores.std_minority / std_minority) ** 3),
        skew_with(seen * majority.skewness * (scores.std_majority / std_majority) ** 3),
    )
    expected = Scores(
        scores.midpoint + lean * evidence * move, scores.shift + evidence * move, *shape
    )
    if is_bound(goal):
        lean = goal.positive if goal.aim == Aim.RECALL else -goal.positive
        rows, std = (minority.rows, std_minority) if lean > 0 else (majority.rows, std_majority)
        deviate = _PRECISE_DEVIATE if goal.aim == Aim.PRECISION else min(abs(goal.quantile), 4.0)
        move = -0.5 * goal.caution * std * math.sqrt((inflation + deviate * deviate / 2) / rows)
    return expected, Scores(scores.midpoint + lean * move, scores.shift + move, *shape)


@jitable
def mean_inflation(distance: float) -> float:
    """The variance of a class's mean held-out score, over that of a mean of independent scores.

    It is 1 for a score that follows the signal, and 2 for one that follows the noise of the very
    rows that were averaged.
    """
    return 1 + 4 / (4 + distance * distance)


@jitable
def evidence_of(significance: float) -> float:
    """From 0 to 1: how sure a distance of this many standard errors makes a signal."""
    return 1 - math.exp(-(max(significance, 0.0) ** 2) / 4)


@jitable
def posterior_distance(
    estimate: float, variance: float, usual: float, log_variance: float
) -> float:
    """The posterior's mode in the logarithm, by Newton's method from above.

    The prior is log-normal about `usual`. Its tails are heavy, so clear evidence overrules it.
    """
    pull = variance / log_variance
    distance = max(estimate, usual)
    for _ in range(50):
        excess = distance * (distance - estimate) + pull * math.log(distance / usual)
        step = excess / (distance * (2 * distance - estimate) + pull)
        distance *= math.exp(-step)
        if not abs(step) > 1e-8:
            break
    return distance

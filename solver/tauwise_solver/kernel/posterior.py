"""Allow for what a profile cannot know about the scores, having only a sample to go on.

The class means are estimates, so the distance between the mean scores is one too, and with 15
minority rows its error is the main source of regret. Both readings below are posterior ones.
"""

import math

from tauwise_solver.kernel.compilation import jitable
from tauwise_solver.kernel.decision import Goal, is_bound
from tauwise_solver.kernel.problem import Array, Scores
from tauwise_solver.kernel.skew import skew_with
from tauwise_solver.kernel.spectrum import Spread, spread_values

# The log-normal prior on that distance, in standard deviations: a balanced error of 24% at the
# median, and from 5% to 38% nine times in ten. Its tails are heavy, so clear evidence overrules it.
_USUAL_DISTANCE, _LOG_DISTANCE_VARIANCE = 1.4, 0.25
_FARTHEST_SKEWED = 6.0


@jitable
def readings(spreads: Array, z: float, goal: Goal, scores: Scores) -> tuple[Scores, Scores]:
    """The scores to expect, and the scores to choose a cut by. For exact data both are `scores`.

    The second reading takes it that there is a signal, since without one all cuts are alike.
    """
    if len(spreads) == 0:
        return scores, scores
    minority, majority = spread_values(spreads, 1.0, z), spread_values(spreads, -1.0, z)
    unit = 0.5 * (scores.std_minority + scores.std_majority)
    distance = 2 * scores.shift / unit
    doubt_minority = _mean_doubt(distance, minority) * scores.std_minority**2
    doubt_majority = _mean_doubt(distance, majority) * scores.std_majority**2
    doubt = (doubt_minority + doubt_majority) / unit**2
    likely = _posterior_distance(distance, doubt)

    # The less certain mean makes more of the move. With no evidence of a signal there is none.
    lean = (doubt_minority - doubt_majority) / (doubt_minority + doubt_majority)
    move = 0.5 * (likely - distance) * unit
    evidence = 1 - math.exp(-distance * distance / (4 * doubt))
    std_minority = math.sqrt(scores.std_minority**2 + doubt_minority)
    std_majority = math.sqrt(scores.std_majority**2 + doubt_majority)
    # Between classes far apart lie tails that the sample never reached, whatever its skewness.
    seen = min(max(_FARTHEST_SKEWED - distance, 0.0) / 3, 1.0)
    skew_minority = skew_with(seen * minority.skewness * (scores.std_minority / std_minority) ** 3)
    skew_majority = skew_with(seen * majority.skewness * (scores.std_majority / std_majority) ** 3)
    expected = Scores(
        scores.midpoint + lean * evidence * move,
        scores.shift + evidence * move,
        std_minority,
        std_majority,
        skew_minority,
        skew_majority,
    )
    if is_bound(goal):
        return expected, expected

    # Spread beyond what a class's overall scale explains is partly the discriminant's own doing.
    excess = (minority.std**2 / minority.prox / (majority.std**2 / majority.prox)) ** 0.125
    return expected, Scores(
        scores.midpoint + lean * move,
        scores.shift + move,
        math.sqrt((scores.std_minority / excess) ** 2 + doubt_minority),
        math.sqrt((scores.std_majority * excess) ** 2 + doubt_majority),
        skew_minority,
        skew_majority,
    )


@jitable
def _mean_doubt(distance: float, spread: Spread) -> float:
    """The variance of a class's estimated mean score, as a share of its scores' variance.

    It is 1/n for a score that follows the signal, and twice that for one that follows the noise
    of the very rows that were averaged.
    """
    return (1 + 4 / (4 + distance * distance)) / spread.rows


@jitable
def _posterior_distance(estimate: float, variance: float) -> float:
    """The posterior's mode in the logarithm, by Newton's method from above."""
    pull = variance / _LOG_DISTANCE_VARIANCE
    distance = max(estimate, _USUAL_DISTANCE)
    for _ in range(50):
        excess = distance * (distance - estimate) + pull * math.log(distance / _USUAL_DISTANCE)
        step = excess / (distance * (2 * distance - estimate) + pull)
        distance *= math.exp(-step)
        if not abs(step) > 1e-8:
            break
    return distance

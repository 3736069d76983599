"""How far a profile's forecast may be off, as standard errors in units of the scores' spread.

Terms in 1/rows are sampling error. The others are the misfit of the theory to real data, whose
sizes were set so that the intervals cover on real data.
"""

import math
from dataclasses import dataclass

from tauwise_solver.estimation.shape import Shape
from tauwise_solver.kernel.batch import Outcome
from tauwise_solver.per_class import PerClass
from tauwise_solver.study import Learner
from tauwise_solver.summaries import Profile

# When β collapses, all the scores gather at one point, which may lie on either side of a threshold.
_COLLAPSED_INTERCEPT = 4.0


@dataclass
class ClassDoubt:
    rows: float
    """Distinct ones."""
    skew: float
    """Of the scores, signed so that the class's errors lie in the lower tail."""
    mean: float
    log_std: float
    tail: float
    """Of the coefficient of (x² − 1) in the quantile at x."""
    optimism: float
    """How far the mean may be overstated, one way only, because of copied rows."""


@dataclass
class Doubt:
    minority: ClassDoubt
    majority: ClassDoubt
    intercept: float
    """Of a shift that both classes share."""
    threshold: float
    """Of the best cut, beyond what the classes' moments explain."""


def doubt_of(
    profile: Profile, shape: Shape, fit: Outcome, learner: Learner, may_collapse: bool
) -> Doubt:
    rows, kurtosis, repeated = profile.distinct_rows, shape.kurtosis, shape.repeated
    shift = 2 * fit.shift / (fit.std_minority + fit.std_majority)
    wider = math.log(fit.std_minority / fit.std_majority)
    skewed, loose = min(shape.skewness**2, 1), _looseness(fit, learner)

    def of_class(n: float, skew: float, excess: float, wider: float, copied: float) -> ClassDoubt:
        # Outliers in either class distort the covariance that both are judged by.
        oddness = min(max(abs(excess), kurtosis.minority - 20, kurtosis.majority - 20), 100)
        sampling = (0.9 + 1.2 * min(shift * shift, 2)) / n
        # The more one class outspreads the other, the less a common spectrum describes it.
        misfit = 0.0015 + 0.0005 * oddness + (0.2 if wider > 0 else 0.02) * wider * wider
        return ClassDoubt(
            n,
            skew,
            mean=math.sqrt(sampling + misfit),
            log_std=math.sqrt(0.5 / (n + 30) + 0.002),
            tail=math.sqrt(0.001 + 0.001 * oddness + 0.01 * skewed),
            optimism=2 * shift * copied,
        )

    # The weaker the signal, the more the fit follows this sample's own noise.
    intercept = (0.02 + 0.025 / (shift * shift + 0.03)) / rows.minority
    intercept += 0.002 * skewed + 0.008 * loose + _COLLAPSED_INTERCEPT**2 * may_collapse
    # The best cut wanders where the error is flat, and where only far tails decide it.
    threshold = (0.0025 + 0.03 / rows.minority) / (shift * shift + 0.05)
    threshold += 0.03 * max(shift - 1.2, 0) ** 2 + 0.02 * skewed + 0.025 * loose
    return Doubt(
        of_class(rows.minority, fit.skew_minority, kurtosis.minority, wider, repeated.minority),
        of_class(rows.majority, -fit.skew_majority, kurtosis.majority, -wider, repeated.majority),
        math.sqrt(intercept),
        math.sqrt(threshold + intercept / 3),
    )


def _looseness(fit: Outcome, learner: Learner) -> float:
    """Near 1 where only a weak penalty holds the scale of a logistic fit, and 0 where none need."""
    if learner.kind != "logistic" or not isinstance(learner.class_weight, PerClass):
        return 0.0
    push = fit.prox_parameter * learner.class_weight.majority
    return push / (push + 300)

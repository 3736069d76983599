"""90% intervals for what a profile forecasts.

Each source of error is independent of the others, and is measured in standard deviations of the
score. The class means' errors follow from the counts. The rest are the misfit of the theory to real
data, whose sizes were set so that the intervals cover on real data.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

from solver.answer import Bounds, ErrorIntervals, Errors, Recommendation
from solver.kernel.advise import Outcome
from solver.kernel.decision import Aim, Goal, best_cut
from solver.kernel.gaussian import cdf
from solver.kernel.problem import Scores
from solver.profile.shape import Shape
from solver.study import Learner, PerClass, Profile

_NORMAL = NormalDist()
_REACH = _NORMAL.inv_cdf(0.95)
_SMALLEST_ERROR = 1e-15
# The class means are never taken to be nearer than this when the threshold is perturbed.
_LEAST_SHIFT = 0.4
# A class's doubt is sized for its error rate. The cut that balances two errors feels less of it.
_PASSED_ON = 0.75


@dataclass
class ClassDoubt:
    """Standard errors for one class's scores."""

    mean: float
    log_std: float
    tail: float
    """Of the coefficient of (x² − 1) in the quantile at x, which is 0 for a Gaussian."""
    optimism: float
    """How far the mean may be overstated, one way only, because of copied rows."""
    rows: float


@dataclass
class Doubt:
    minority: ClassDoubt
    majority: ClassDoubt
    threshold: float
    """The standard error of the best cut that is not explained by the two classes' moments."""


def add_intervals(answer: Recommendation, doubt: Doubt, fit: Outcome, goal: Goal) -> None:
    threshold = answer.recommended.threshold
    for errors in (answer.errors, threshold.errors, answer.recommended.tau.errors):
        errors.interval = _error_intervals(errors, doubt)
    if threshold.value is not None:
        below, above = _threshold_reach(fit, goal, doubt)
        threshold.interval = (threshold.value - below, threshold.value + above)


def doubt_of(profile: Profile, shape: Shape, fit: Outcome, learner: Learner) -> Doubt:
    n_minority = profile.n_minority * (1 - profile.copies_minority)
    n_majority = profile.n_majority * (1 - profile.copies_majority)
    skewed, loose = min(shape.skewness**2, 1), _looseness(fit, learner)
    intercept = 0.045 / n_minority + 0.002 * skewed + 0.008 * loose
    shift = 2 * fit.shift / (fit.std_minority + fit.std_majority)
    log_ratio = math.log(fit.std_minority / fit.std_majority)

    def of_class(rows: float, kurtosis: float, wider: float, repeated: float) -> ClassDoubt:
        oddness = min(abs(kurtosis), 30)
        sampling = (0.9 + 1.2 * min(shift * shift, 2)) / rows
        # The more one class outspreads the other, the less a common spectrum describes it.
        misfit = 0.0015 + 0.0005 * oddness + (0.2 if wider > 0 else 0.02) * wider * wider
        return ClassDoubt(
            math.sqrt(sampling + misfit + intercept),
            math.sqrt(0.5 / (rows + 30) + 0.002),
            math.sqrt(0.001 + 0.001 * oddness + 0.01 * skewed),
            2 * shift * repeated,
            rows,
        )

    return Doubt(
        of_class(n_minority, shape.kurtosis.minority, log_ratio, shape.repeated.minority),
        of_class(n_majority, shape.kurtosis.majority, -log_ratio, shape.repeated.majority),
        math.sqrt(
            (0.0025 + 0.03 / n_minority) / (shift * shift + 0.05) + 0.02 * skewed + 0.025 * loose
        ),
    )


def _looseness(fit: Outcome, learner: Learner) -> float:
    """Near 1 where only a weak penalty holds the scale of a logistic fit, and 0 where none need."""
    if learner.kind != "logistic" or not isinstance(learner.class_weight, PerClass):
        return 0.0
    push = fit.prox_parameter * learner.class_weight.majority
    return push / (push + 300)


def _error_intervals(errors: Errors, doubt: Doubt) -> ErrorIntervals:
    minority = _class_bounds(errors.minority, doubt.minority)
    majority = _class_bounds(errors.majority, doubt.majority)
    down = math.hypot(errors.minority - minority[0], errors.majority - majority[0])
    up = math.hypot(minority[1] - errors.minority, majority[1] - errors.majority)
    return ErrorIntervals(
        minority, majority, (errors.balanced - down / 2, errors.balanced + up / 2)
    )


def _class_bounds(error: float, doubt: ClassDoubt) -> Bounds:
    x = _NORMAL.inv_cdf(min(max(error, _SMALLEST_ERROR), 1 - _SMALLEST_ERROR))
    outward = _REACH * math.hypot(doubt.mean, x * doubt.log_std)
    # Real tails are heavier than a Gaussian's, hardly ever lighter.
    inward = math.hypot(outward, _REACH * min(max(x * x - 1, 0) * doubt.tail, 0.3 * abs(x)))
    down, up = (outward, inward) if x < 0 else (inward, outward)
    low, high = cdf(x - down), cdf(x + up + doubt.optimism)
    # A sample says nothing of tails that hold less than a row of it.
    unseen = 0.5 / max(doubt.rows, 500)
    return (
        0.0 if low < unseen else min(low, 1 - unseen),
        1.0 if high > 1 - unseen else max(high, unseen),
    )


def _threshold_reach(fit: Outcome, goal: Goal, doubt: Doubt) -> tuple[float, float]:
    """How far below and above the best cut moves when each source errs by its 90% amount."""
    unit = (fit.std_minority + fit.std_majority) / 2
    shift = max(fit.shift, _LEAST_SHIFT * unit)

    def cut(up: float = 0, down: float = 0, wider: float = 0, narrower: float = 0) -> float:
        """With the minority's mean moved up and spread widened, and the majority's the reverse."""
        up, down = up * fit.std_minority, down * fit.std_majority
        stds = fit.std_minority * math.exp(wider), fit.std_majority * math.exp(-narrower)
        best = best_cut(goal, Scores(0.0, max(shift + (up + down) / 2, 0.1 * unit), *stds))
        return (up - down) / 2 + min(max(best, -shift - 6 * unit), shift + 6 * unit)

    centre = cut()
    minority, majority = doubt.minority, doubt.majority
    below = above = (_REACH * doubt.threshold * unit) ** 2
    steps = (
        (_PASSED_ON * _REACH, -_PASSED_ON * _REACH) if goal.aim == Aim.COST else (_REACH, -_REACH)
    )
    for moves in (
        [cut(up=step * minority.mean) - centre for step in steps],
        [cut(down=step * majority.mean) - centre for step in steps],
        [cut(wider=step * minority.log_std) - centre for step in steps],
        [cut(narrower=step * majority.log_std) - centre for step in steps],
    ):
        below += min(*moves, 0) ** 2
        above += max(*moves, 0) ** 2
    return (
        math.sqrt(below) + minority.optimism * unit / 2,
        math.sqrt(above) + majority.optimism * unit / 2,
    )

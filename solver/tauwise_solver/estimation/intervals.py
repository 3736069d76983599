"""90% intervals for what a profile forecasts. Independent sources of error add in quadrature."""

import math
from statistics import NormalDist

from tauwise_solver.answers.recommendation import Bounds, ErrorIntervals, Errors, Recommendation
from tauwise_solver.estimation.uncertainty import ClassDoubt, Doubt
from tauwise_solver.kernel.batch import Outcome
from tauwise_solver.kernel.decision import Aim, Goal, best_threshold
from tauwise_solver.kernel.gaussian import cdf
from tauwise_solver.kernel.problem import Scores
from tauwise_solver.kernel.skew import from_normal, to_normal

_NORMAL = NormalDist()
_REACH = _NORMAL.inv_cdf(0.95)
_SMALLEST_ERROR = 1e-15
# The class means are never taken to be nearer than this when the threshold is perturbed.
_LEAST_SHIFT = 0.4
# A class's doubt is sized for its error rate. The cut that balances two errors feels less of it.
_PASSED_ON = 0.75


def add_intervals(answer: Recommendation, doubt: Doubt, fit: Outcome, goal: Goal) -> None:
    threshold = answer.recommended.threshold
    for errors in (answer.errors, threshold.errors, answer.recommended.tau.errors):
        errors.interval = _error_intervals(errors, doubt)
    if threshold.value is not None:
        below, above = _threshold_reach(fit, goal, doubt)
        threshold.interval = (threshold.value - below, threshold.value + above)


def _error_intervals(errors: Errors, doubt: Doubt) -> ErrorIntervals:
    classes = (errors.minority, doubt.minority), (errors.majority, doubt.majority)
    (low, high), (other_low, other_high) = (_class_bounds(*each, 0.0) for each in classes)
    # A shared shift trades one class's error for the other's, so it mostly cancels in their sum.
    shifts = [
        _error_after(*classes[0], step) + _error_after(*classes[1], -step) - 2 * errors.balanced
        for step in (_REACH * doubt.intercept, -_REACH * doubt.intercept)
    ]
    down = math.hypot(errors.minority - low, errors.majority - other_low, min(*shifts, 0))
    up = math.hypot(high - errors.minority, other_high - errors.majority, max(*shifts, 0))
    return ErrorIntervals(
        _class_bounds(*classes[0], doubt.intercept),
        _class_bounds(*classes[1], doubt.intercept),
        (max(errors.balanced - down / 2, 0), min(errors.balanced + up / 2, 1)),
    )


def _cut_giving(error: float, doubt: ClassDoubt) -> float:
    """In standard deviations from the class's mean."""
    deviate = _NORMAL.inv_cdf(min(max(error, _SMALLEST_ERROR), 1 - _SMALLEST_ERROR))
    return from_normal(deviate, doubt.skew)


def _error_after(error: float, doubt: ClassDoubt, move: float) -> float:
    return cdf(to_normal(_cut_giving(error, doubt) + move, doubt.skew))


def _class_bounds(error: float, doubt: ClassDoubt, intercept: float) -> Bounds:
    x = _cut_giving(error, doubt)
    # Training anchors a class near its margin, so the misfit grows from there toward its bulk.
    bulk = 0.16 * min(max(x + 0.7, 0), 1.5)
    outward = _REACH * math.hypot(doubt.mean, x * doubt.log_std, bulk, intercept)
    # Real tails are heavier than forecast, hardly ever lighter.
    inward = math.hypot(outward, _REACH * min(max(x * x - 1, 0) * doubt.tail, 0.3 * abs(x)))
    down, up = (outward, inward) if x < 0 else (inward, outward)
    low, high = (cdf(to_normal(end, doubt.skew)) for end in (x - down, x + up + doubt.optimism))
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
        best = best_threshold(
            goal, Scores(0.0, max(shift + (up + down) / 2, 0.1 * unit), *stds, 0.0, 0.0)
        )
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

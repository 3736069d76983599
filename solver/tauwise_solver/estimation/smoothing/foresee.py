"""The held-out scores of a model that has not been trained: the theory's, and the quantiles'."""

import math

import numpy as np

from tauwise_solver.estimation.smoothing.discriminant import Training, trained_line
from tauwise_solver.estimation.smoothing.sample import Sample, interpolated, quantile_of
from tauwise_solver.estimation.smoothing.scale import deviate_of
from tauwise_solver.kernel.compilation import compiled, jitable
from tauwise_solver.kernel.gaussian import cdf
from tauwise_solver.kernel.problem import Array, Loss, Scores, Side
from tauwise_solver.kernel.skew import from_normal

POINTS = 41
_LOSSES = tuple(Loss)


@compiled(allowance=300)
def foresee(
    theory: tuple[float, ...],
    rows: tuple[float, float],
    weight: float,
    learner: tuple[float, ...],
    minority: Array,
    majority: Array,
    ridge: float,
    points: Array,
) -> tuple[float, float, float, float]:
    """Fill `points`, for each class, with the scores of a sample of its rows over their positions.

    Args:
        theory: the fields of `Scores`.
        rows: of each class in the profile.
        weight: of the quantiles, from 0 to 1.
        learner: the loss, the penalty on the slope, then the fields of each class's `Side`.
        minority: its `table` of quantiles, and `majority` likewise. See `summaries.Quantiles`.
        ridge: which of the tables' ridges to read. It need not be whole.
        points: of shape (2, 2, POINTS).

    Returns:
        The weight that the quantiles got, the majority's spread, the gap between the medians,
        and how far the quantiles put the medians from the theory's.
    """
    scores = Scores(*theory)
    _typical(points[0], rows[0], scores.shift, scores.std_minority, scores.skew_minority)
    _typical(points[1], rows[1], -scores.shift, scores.std_majority, scores.skew_majority)
    slope = intercept = 0.0
    if weight > 0:
        sides = Side(*learner[2:7]), Side(*learner[7:12])
        training = Training(_LOSSES[int(learner[0])], learner[1], *sides)
        slope, intercept = trained_line(training, _at(minority, 1, ridge), _at(majority, 1, ridge))
    if not 0 < slope < 1e50 or not abs(intercept) < 1e50:
        weight = 0.0
    dissent = 0.0
    for side, table in enumerate((minority, majority)):
        for k in range(POINTS):
            points[side, 0, k] += scores.midpoint
        if weight > 0:
            before = points[side, 0, POINTS // 2]
            _blend(points[side], _at(table, 2, ridge), slope, intercept, weight)
            dissent = math.hypot(dissent, (points[side, 0, POINTS // 2] - before) / weight)
    lower = Sample(points[1, 0], points[1, 1], rows[1])
    spread = (quantile_of(lower, 0.84) - quantile_of(lower, 0.16)) / 2
    return weight, spread, points[0, 0, POINTS // 2] - points[1, 0, POINTS // 2], dissent


@jitable
def _typical(points: Array, rows: float, mean: float, std: float, skew: float) -> None:
    """A sample with no luck in it, as far into the tails as this many rows reach."""
    reach = -deviate_of(0.5 / rows)
    for k in range(POINTS):
        deviate = reach * (2 * k / (POINTS - 1) - 1)
        points[0, k], points[1, k] = mean + std * from_normal(deviate, skew), cdf(deviate)


@jitable
def _at(table: Array, first: int, ridge: float) -> Sample:
    """From the table's fitted scores, whose first row is 1, or its left-out ones, from row 2."""
    row, share = first + 2 * int(ridge), ridge - math.floor(ridge)
    scores = np.empty(table.shape[1])
    for i in range(len(scores)):
        scores[i] = table[row, i] + share * (table[min(row + 2, len(table) - 1), i] - table[row, i])
    return Sample(scores, table[0], 0.0)


@jitable
def _blend(points: Array, measured: Sample, slope: float, intercept: float, weight: float) -> None:
    """Quantiles are linear in the normal deviate between the measured ones, and beyond them."""
    scores, known = measured.scores, np.empty(len(measured.scores))
    for i in range(len(known)):
        known[i] = deviate_of(measured.positions[i])
    rise = (scores[-1] - scores[0]) / max(known[-1] - known[0], 1e-9)
    for k in range(POINTS):
        deviate = deviate_of(points[1, k])
        below = scores[0] + rise * (deviate - known[0])
        above = scores[-1] + rise * (deviate - known[-1])
        score = slope * interpolated(known, scores, deviate, below, above) + intercept
        points[0, k] += weight * (score - points[0, k])

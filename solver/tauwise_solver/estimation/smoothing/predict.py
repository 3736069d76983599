"""The held-out scores of a model that has not been trained: the theory's, and the quantiles'.

Where a model has few degrees of freedom, its scores keep the skew, the clusters and the outliers of
the features, and the Gaussian theory misplaces them. But such a model points nearly the same way as
one of the ridge discriminants, so it is trained along that one direction.
"""

import math
from typing import NamedTuple

import numpy as np

from tauwise_solver import constants
from tauwise_solver.estimation.smoothing.scale import (
    Sample,
    interpolated,
    quantile_of,
    share_of_row,
)
from tauwise_solver.kernel.compilation import compiled
from tauwise_solver.kernel.derivatives import loss_derivatives
from tauwise_solver.kernel.gaussian import cdf, pdf, rough_quantile
from tauwise_solver.kernel.problem import Array, Loss, Pair, Scores, Side
from tauwise_solver.kernel.sides import margin, total_weight

POINTS = 41
_MEDIAN, _LOSSES = POINTS // 2, tuple(Loss)

Quantiles = tuple[Array, Array, Array]
"""A profile's positions, fitted scores and left-out scores, for one class."""
_NEWTON_STEPS, _LEAST_RIDGE_STEP = 60, 0.2


@compiled(allowance=300)
def predict_scores(
    theory: tuple[float, ...],
    skewness: Pair,
    rows: Pair,
    learner: tuple[float, ...],
    quantiles: tuple[Quantiles, Quantiles],
    penalties: Array,
    ridge: float,
    weight: float,
    df: float,
    points: Array,
) -> tuple[float, float, float]:
    """Fill `points`, for each class, with the scores of a sample of its rows over their positions.

    Args:
        theory: the fields of `Scores`.
        rows: of each class in the profile.
        learner: the loss, then the fields of each class's `Side`.
        penalties: on the slope along the discriminant of each of the quantiles' ridges.
        ridge: the place among those ridges that has the model's freedom. It need not be whole.
        weight: of the quantiles, from 0 to 1.
        df: the model's degrees of freedom.
        points: of shape (2, 2, POINTS).

    Returns:
        The weight that the quantiles got, the majority's spread, and the gap between the medians.
    """
    midpoint, shift, std_minority, std_majority = Scores(*theory)
    _typical(points[0], rows[0], midpoint + shift, std_minority, skewness[0])
    _typical(points[1], rows[1], midpoint - shift, std_majority, skewness[1])
    slope = intercept = 0.0
    if weight > 0:
        sides = Side(*learner[1:6]), Side(*learner[6:11])
        problem = LineProblem(_LOSSES[int(learner[0])], 0.0, *sides)
        ridge, slope, intercept = _best_line(problem, quantiles, penalties, ridge)
    if 0 < slope < 1e50 and abs(intercept) < 1e50:
        for side in range(2):
            _blend(points[side], _at(quantiles[side], True, ridge), slope, intercept, weight)
    else:
        weight = 0.0
    lower = Sample(points[1, 0], points[1, 1], rows[1])
    spread = (quantile_of(lower, 0.84) - quantile_of(lower, 0.16)) / 2
    gap = points[0, 0, _MEDIAN] - points[1, 0, _MEDIAN]
    # One of the degrees of freedom lies along the discriminant, and the others across it. The
    # quantiles overstate the gap where a few stray rows hold the real model's slope down.
    across = weight * (1 - 1 / max(df, 1.0))
    for side in range(2 if across else 0):
        _widen(points[side], math.sqrt(across * constants.SHIFT_BY_GAP) * abs(min(gap, 2 * shift)))
    return weight, spread, gap


def _typical(points: Array, rows: float, mean: float, std: float, skewness: float) -> None:
    """Quantiles of the log-normal with these three moments, as far out as so many rows reach."""
    variation = 2 * math.sinh(math.asinh(skewness / 2) / 3)
    sigma = math.copysign(math.sqrt(math.log1p(variation * variation)), skewness)
    reach = -rough_quantile(0.5 / rows)
    for k in range(POINTS):
        z = reach * (2 * k / (POINTS - 1) - 1)
        standard = math.expm1(sigma * (z - sigma / 2)) / variation if sigma else z
        points[0, k], points[1, k] = mean + std * standard, cdf(z)


def _at(quantiles: Quantiles, left_out: bool, ridge: float) -> Sample:
    positions, table = quantiles[0], quantiles[2] if left_out else quantiles[1]
    scores, share = np.empty(len(positions)), ridge - math.floor(ridge)
    here, there = len(scores) * math.floor(ridge), len(scores) * math.ceil(ridge)
    for i in range(len(scores)):
        scores[i] = table[here + i] + share * (table[there + i] - table[here + i])
    return Sample(scores, positions, 0.0)


def _blend(points: Array, measured: Sample, slope: float, intercept: float, weight: float) -> None:
    """Quantiles are linear in the probit between the measured ones, and beyond them."""
    scores, known = measured.scores, np.empty(len(measured.scores))
    for i in range(len(known)):
        known[i] = rough_quantile(measured.positions[i])
    rise = (scores[-1] - scores[0]) / max(known[-1] - known[0], 1e-9)
    for k in range(POINTS):
        z = rough_quantile(points[1, k])
        below, above = scores[0] + rise * (z - known[0]), scores[-1] + rise * (z - known[-1])
        score = slope * interpolated(known, scores, z, below, above) + intercept
        points[0, k] += weight * (score - points[0, k])


def _widen(points: Array, std: float) -> None:
    """As if each score gained independent noise, which is exact for a Gaussian.

    No direction has less spread for its gap than the discriminant, so a model that points a little
    aside has more. That is slight unless the classes are far apart, and then it is most of it.
    """
    median = points[0, _MEDIAN]
    for k in range(POINTS):
        noise = std * rough_quantile(points[1, k])
        points[0, k] = median + math.copysign(math.hypot(points[0, k] - median, noise), k - _MEDIAN)


class LineProblem(NamedTuple):
    loss: Loss
    penalty: float
    """The objective gains penalty·slope²/2."""
    minority: Side
    majority: Side


def _best_line(
    problem: LineProblem, quantiles: tuple[Quantiles, Quantiles], penalties: Array, start: float
) -> tuple[float, float, float]:
    """The ridge, from `start` up, along which training reaches the least objective, and that line.

    The real model has the least over all directions. Equal freedom alone misleads where a column
    hardly varies within the classes, such as a flag of the minority: the discriminant leans on that
    column alone, while the loss is ruled by the rows that lack the flag.
    """
    places = np.arange(float(len(penalties)))
    best, least, step = (start, 0.0, 0.0), math.inf, 0.0
    while not step or abs(step) > _LEAST_RIDGE_STEP:
        ridge = min(max(best[0] + step, start), places[-1])
        penalty = interpolated(places, penalties, ridge, penalties[0], penalties[-1])
        along = LineProblem(problem.loss, penalty, problem.minority, problem.majority)
        fitted = _at(quantiles[0], False, ridge), _at(quantiles[1], False, ridge)
        value, slope, intercept = _trained_line(along, *fitted)
        if value < least:
            best, least = (ridge, slope, intercept), value
        else:
            step /= -2
        step = step or 1.0
    return best


def _trained_line(
    problem: LineProblem, minority: Sample, majority: Sample
) -> tuple[float, float, float]:
    """The objective, which is infinite where there is no line, the slope and the intercept."""
    upper, lower = problem.minority, problem.majority
    if problem.loss == Loss.MAX_MARGIN:
        gap = minority.scores[0] - majority.scores[-1]
        if gap < constants.CLEAR_GAP:
            return math.inf, 0.0, 0.0
        slope = (margin(upper) + margin(lower)) / gap
        return problem.penalty * slope**2 / 2, slope, margin(upper) - slope * minority.scores[0]

    # Between the margins, nearer the heavier class's: a fair start for every loss.
    share = total_weight(upper) / (total_weight(upper) + total_weight(lower))
    slope, intercept = 0.0, share * margin(upper) - (1 - share) * margin(lower)
    classes = (minority.scores, _shares(minority)), (majority.scores, _shares(majority))
    least, up, along = math.inf, 0.0, 0.0
    for _ in range(_NEWTON_STEPS):
        value, step, promised = _newton(problem, classes, slope + up, intercept + along)
        if not value < least:
            up, along = up / 4, along / 4
            continue
        slope, intercept, least = slope + up, intercept + along, value
        up, along = step
        if promised <= 1e-6 * least:
            return least, slope + up, intercept + along
    return math.inf, 0.0, 0.0


def _shares(sample: Sample) -> Array:
    """The trapezoid rule in the probit, which unlike the position's adds no spread."""
    positions, last = sample.positions, len(sample.positions) - 1
    shares, inner = np.empty(last + 1), 1e-300
    shares[0], shares[last] = share_of_row(sample, 0), share_of_row(sample, last)
    for i in range(1, last):
        width = rough_quantile(positions[i + 1]) - rough_quantile(positions[i - 1])
        shares[i] = pdf(rough_quantile(positions[i])) * max(width, 0.0)
        inner += shares[i]
    for i in range(1, last):
        shares[i] *= (1 - shares[0] - shares[last]) / inner
    return shares


def _newton(
    problem: LineProblem, classes: tuple[tuple[Array, Array], ...], slope: float, intercept: float
) -> tuple[float, tuple[float, float], float]:
    """The objective, the step toward its minimum, and the decrease that the step promises."""
    total, by_slope, aa = problem.penalty * slope**2 / 2, problem.penalty * slope, problem.penalty
    by_intercept = ab = bb = 0.0
    for side, (scores, shares) in ((problem.minority, classes[0]), (problem.majority, classes[1])):
        for i in range(len(scores)):
            x, weight = scores[i], side.rows * side.weight * shares[i]
            t = (side.sign * (slope * x + intercept) - side.offset) / side.scale
            value, first, second = loss_derivatives(problem.loss, t)
            gradient = weight * first * side.sign / side.scale
            curvature = weight * (second + 1e-6) / side.scale**2
            total += weight * value
            by_slope, by_intercept = by_slope + gradient * x, by_intercept + gradient
            aa, ab, bb = aa + curvature * x * x, ab + curvature * x, bb + curvature
    determinant = max(aa * bb - ab * ab, 1e-12 * aa * bb)
    up = (ab * by_intercept - bb * by_slope) / determinant
    along = (ab * by_slope - aa * by_intercept) / determinant
    return total, (up, along), -(up * by_slope + along * by_intercept)

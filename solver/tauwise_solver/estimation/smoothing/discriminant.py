"""Train a learner along one direction: a profile's ridge discriminant.

Where a model has few degrees of freedom, its scores keep the skew, the clusters and the outliers of
the features, and the Gaussian theory misplaces them. But such a model points nearly the same way
as the ridge discriminant of equal freedom, so its scores are close to a line in the discriminant's.
"""

import math
from typing import NamedTuple

import numpy as np

from tauwise_solver import constants
from tauwise_solver.estimation.smoothing.sample import Sample, share_of_row
from tauwise_solver.kernel.compilation import jitable
from tauwise_solver.kernel.derivatives import loss_derivatives
from tauwise_solver.kernel.gaussian import pdf, rough_quantile
from tauwise_solver.kernel.problem import Array, Loss, Side, margin, total_weight

_NEWTON_STEPS = 60


class LineProblem(NamedTuple):
    loss: Loss
    penalty: float
    """The objective gains penalty·slope²/2."""
    minority: Side
    majority: Side


@jitable
def trained_line(problem: LineProblem, minority: Sample, majority: Sample) -> tuple[float, float]:
    """The slope and the intercept. A slope that is not positive means that there is no line."""
    upper, lower = problem.minority, problem.majority
    if problem.loss == Loss.MAX_MARGIN:
        gap = minority.scores[0] - majority.scores[-1]
        slope = (margin(upper) + margin(lower)) / gap if gap >= constants.CLEAR_GAP else 0.0
        return slope, margin(upper) - slope * minority.scores[0]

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
            return slope + up, intercept + along
    return 0.0, 0.0


@jitable
def _shares(sample: Sample) -> Array:
    """The trapezoid rule in the normal deviate, which unlike the position's adds no spread."""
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


@jitable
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

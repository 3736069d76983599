"""The scores of a learner, read off those of a profile's ridge discriminant.

Where a model has few degrees of freedom, its scores keep the skew, the clusters and the outliers of
the features, and the Gaussian theory misplaces them. But such a model points nearly the same way
as the ridge discriminant of equal freedom. So the learner is trained along that one direction, on
the discriminant's own scores, and the line that results is applied to the left-out ones.
"""

import math

import numpy as np

from tauwise_solver.estimation.held_out import shares_of
from tauwise_solver.estimation.smoothing.model import Pair
from tauwise_solver.kernel.problem import Array
from tauwise_solver.losses import LOSSES, LossFunction
from tauwise_solver.per_class import PerClass
from tauwise_solver.study import Learner
from tauwise_solver.summaries import Profile, Quantiles

_NEWTON_STEPS = 40
# The hinge's corner is rounded off over about this share of the margin.
_ROUNDED = 0.05
# Of the distance between the class means. Across a narrower gap than this, a slightly different
# direction has a far wider margin.
_CLEAR_GAP = 0.25


def left_out_scores(
    profile: Profile, quantiles: Quantiles, place: float, learner: Learner, rows: Pair
) -> tuple[Array, Array] | None:
    """At the positions of `quantiles`, in the units of a resolved learner trained on `rows`.

    `place`, which need not be whole, is that of the learner's own ridge in the profile's grid.
    None where training along the discriminant gives no slope to go by.
    """
    ridges = quantiles.ridges
    place = min(max(place, ridges[0]), ridges[-1])
    length = _squared_length(profile, place)
    if length is None:
        return None
    classes = quantiles.minority, quantiles.majority
    row = float(np.interp(place, ridges, range(len(ridges))))
    fitted = [_between_rows(of.fitted, len(of.positions), row) for of in classes]
    counts = [n * shares_of(np.array(of.positions)) for n, of in zip(rows, classes, strict=True)]
    if LOSSES[learner.kind].hard:
        line = _widest_margin(fitted, learner)
    else:
        line = _trained_line(fitted, counts, length / (learner.C or math.inf), learner)
    if line is None:
        return None
    left_out = [_between_rows(of.left_out, len(of.positions), row) for of in classes]
    return line[0] * left_out[0] + line[1], line[0] * left_out[1] + line[1]


def _between_rows(table: tuple[float, ...], width: int, row: float) -> Array:
    first, share = int(row) * width, row % 1
    before = np.array(table[first : first + width])
    if share:
        before += share * (table[first + width : first + 2 * width] - before)
    before.sort()
    return before


def _squared_length(profile: Profile, place: float) -> float | None:
    """Of the discriminant that puts the class means 1 apart: −Q′/Q², for the separation Q."""
    before = min(int(place), len(profile.ridge) - 2)
    if not min(profile.separation[before : before + 2]) > 0:
        return None
    low, high = profile.ridge[before : before + 2]
    here, there = profile.separation[before : before + 2]
    fall = math.log(here / there) / math.log(high / low)
    ridge = low * (high / low) ** (place - before)
    return float(min(max(fall, 0.0), 1.0) / (here * (low / ridge) ** fall) / ridge)


def _widest_margin(fitted: list[Array], learner: Learner) -> tuple[float, float] | None:
    upper, lower = learner.tau + learner.offsets.minority, -1 - learner.offsets.majority
    lowest = float(fitted[0][0])
    gap = lowest - float(fitted[1][-1])
    if gap < _CLEAR_GAP or upper <= lower:
        return None
    slope = (upper - lower) / gap
    return slope, upper - slope * lowest


def _trained_line(
    fitted: list[Array], counts: list[Array], penalty: float, learner: Learner
) -> tuple[float, float] | None:
    """The slope and intercept that minimise the learner's loss plus penalty·slope²/2."""
    assert isinstance(learner.class_weight, PerClass)
    loss, offsets, sizes = LOSSES[learner.kind], learner.offsets, [len(of) for of in fitted]
    weights = np.concatenate(
        [counts[0] * learner.class_weight.minority, counts[1] * learner.class_weight.majority]
    )
    signs, shifts = np.repeat(
        [[1 / learner.tau, -1], [offsets.minority / learner.tau, offsets.majority]], sizes, axis=1
    )
    design = np.array([signs * np.concatenate(fitted), signs])

    def newton(slope: float, intercept: float) -> tuple[float, float, float, float]:
        """The objective, the step toward its minimum, and the fall that the step promises."""
        value, first, second = _derivatives(loss, np.dot((slope, intercept), design) - shifts)
        by_slope, by_intercept = (design @ (weights * first)).tolist()
        (aa, ab), (_, bb) = (design * (weights * (second + 1e-6)) @ design.T).tolist()
        by_slope, aa = by_slope + penalty * slope, aa + penalty
        determinant = max(aa * bb - ab * ab, 1e-12 * aa * bb, 1e-300)
        up = (ab * by_intercept - bb * by_slope) / determinant
        along = (ab * by_slope - aa * by_intercept) / determinant
        total = float(weights @ value) + penalty * slope * slope / 2
        return total, up, along, -(up * by_slope + along * by_intercept)

    # The best constant score for the square loss is a fair start for every loss.
    share = float(weights[: sizes[0]] @ signs[: sizes[0]]) / float(weights @ np.abs(signs))
    slope, intercept = 0.0, 2 * share - 1 + (offsets.minority - offsets.majority) / 2
    least, up, along, promised = newton(slope, intercept)
    for _ in range(_NEWTON_STEPS):
        if promised <= 1e-4 * least:
            slope, intercept = slope + up, intercept + along
            return (slope, intercept) if 0 < slope < math.inf else None
        trial = newton(slope + up, intercept + along)
        if trial[0] < least:
            slope, intercept = slope + up, intercept + along
            least, up, along, promised = trial
        else:
            up, along = up / 4, along / 4
    return None


def _derivatives(loss: LossFunction, margins: Array) -> tuple[Array, Array, Array]:
    if not loss.kinked:
        return loss.derivatives(margins)
    # A softplus, which tends to the hinge.
    value, first, second = LOSSES["logistic"].derivatives((margins - 1) / _ROUNDED)
    return value * _ROUNDED, first, second / _ROUNDED

"""A profile and a learner's fit, as the held-out scores that the real model should give."""

import math
from bisect import bisect_right
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from tauwise_solver.estimation.constants import CONSTANTS, Constants
from tauwise_solver.estimation.reading import Evidence
from tauwise_solver.estimation.smoothing.foresee import POINTS, foresee
from tauwise_solver.estimation.smoothing.model import Doubt, Pair
from tauwise_solver.kernel.fit import Fit
from tauwise_solver.kernel.problem import Array, Side
from tauwise_solver.per_class import PerClass
from tauwise_solver.study import Learner
from tauwise_solver.summaries import Profile

_NO_TABLE: Array = np.empty((0, 0))


@dataclass
class Shape:
    """How far the rows stray from two Gaussian clouds of independent rows, as a fit sees them."""

    place: float
    """Of the fit's ridge in the profile's grid, between the whole places."""
    df: float
    """The degrees of freedom that the fit spends."""
    kurtosis: Pair
    """The excess kurtosis of each class's scores."""
    repeated: Pair
    """From 0 to 1: how much of the apparent separation may come of copied or invented rows."""


def shape_of(profile: Profile, z: float) -> Shape:
    place = _place_of(profile, z)
    at = round(place)
    df = profile.df_minority[at] + profile.df_majority[at]

    def repeated(rows: int, distinct: float) -> float:
        # Copies mislead only as far as the model has the freedom to memorise rows.
        return math.sqrt(1 - distinct / rows) * min(df / distinct, 1)

    distinct = profile.distinct_rows
    return Shape(
        place,
        df,
        (profile.kurtosis_minority[at], profile.kurtosis_majority[at]),
        (
            repeated(profile.n_minority, distinct.minority),
            repeated(profile.n_majority, distinct.majority),
        ),
    )


def evidence_of(
    profile: Profile,
    fit: Fit,
    learner: Learner,
    may_collapse: bool,
    constants: Constants = CONSTANTS,
    trained_on: Pair | None = None,
) -> Evidence:
    """`learner` is resolved, with the fit's own τ and weights. It is `trained_on` so many rows
    of each class, by default the profile's.

    The more freedom the model has for each minority row, the more its scores are sums of many
    small terms, and the better the theory describes them. With little, the profile's quantiles do.
    """
    shape, solved, rows = shape_of(profile, fit.z), fit.solved, profile.distinct_rows
    freedom = shape.df / rows.minority
    even = min(constants.theory_freedom * rows.minority, constants.theory_df)
    weight = min(max(1.5 - shape.df / even, 0.0), 1.0)
    tables, ridge, length = _quantiles_at(profile, shape.place)
    counts = float(profile.n_minority), float(profile.n_majority)
    points = np.empty((2, 2, POINTS))
    weight, spread, gap, dissent = foresee(
        (*solved[:4], fit.scores.skew_minority, fit.scores.skew_majority),
        counts,
        0.0 if math.isnan(length) else weight,
        _training(fit, learner, trained_on or counts, length),
        *tables,
        ridge,
        points,
    )
    # One of the degrees of freedom lies along the discriminant, and the others across it. The
    # quantiles overstate the gap where a few stray rows hold the real model's slope down.
    across = weight * (1 - 1 / max(shape.df, 1.0))
    _widen(points, math.sqrt(across * constants.shift_by_gap) * min(gap, 2 * solved.shift))
    # The theory's misfit grows with the tails that it ignores.
    oddness = math.log1p(max(abs(shape.kurtosis[0]), abs(shape.kurtosis[1])))
    by_tails = math.sqrt(constants.shift_by_tails) * oddness * spread
    by_gap = math.sqrt(weight * constants.shift_by_gap) * gap
    by_dissent = math.sqrt(weight * (1 - weight) * constants.shift_by_dissent) * dissent
    shift = math.hypot(by_tails, by_gap, by_dissent)
    distance = 4 * solved.shift / (solved.std_minority + solved.std_majority)
    optimism = constants.copied_optimism * distance
    overfit = freedom**2 / (freedom**2 + constants.overfit_freedom**2)
    doubt = Doubt(
        overfit,
        weight * constants.spread_prior_rows,
        overfit,  # with little freedom, the shift leaves room enough for a second count
        shift,
        optimism * shape.repeated[0],
        optimism * shape.repeated[1],
    )
    independent = float(rows.minority), float(rows.majority)
    return Evidence(
        points[0], points[1], independent, doubt, may_collapse * constants.collapse_chance
    )


def _widen(points: Array, std: float) -> None:
    """As if each score gained independent noise, which is exact for a bell curve.

    No direction has less spread for its gap than the discriminant, so a model that points a little
    aside has more. That is slight unless the classes are far apart, and then it is most of it.
    """
    medians = points[:, 0, POINTS // 2, None]
    noise = abs(std) * ndtri(points[:, 1])
    offsets = points[:, 0] - medians
    points[:, 0] = medians + np.copysign(np.hypot(offsets, noise), noise)


def _place_of(profile: Profile, z: float) -> float:
    """A ridge t on the sample acts like t/K on the population, where K is the freedom unspent."""
    before, freedom = 0.0, profile.n - 2
    for at, ridge in enumerate(profile.ridge):
        here = ridge / max(freedom - profile.df_minority[at] - profile.df_majority[at], 1e-9)
        if here >= z:
            return at - math.log(here / z) / math.log(here / before) if before else at
        before = here
    return len(profile.ridge) - 1


def _quantiles_at(profile: Profile, place: float) -> tuple[tuple[Array, Array], float, float]:
    """Each class's table, the ridge to read in it, and the squared length of the discriminant that
    puts the class means 1 apart. That is −Q′/Q² for the separation Q, or NaN if there is none."""
    quantiles = profile.quantiles
    if quantiles is None:
        return (_NO_TABLE, _NO_TABLE), 0.0, math.nan
    ridges, tables = quantiles.ridges, (quantiles.minority, quantiles.majority)
    place = min(max(place, ridges[0]), ridges[-1])
    row = bisect_right(ridges, place) - 1
    ridge = (
        row + (place - ridges[row]) / (ridges[row + 1] - ridges[row]) if place < ridges[-1] else row
    )

    before = min(int(place), len(profile.ridge) - 2)
    low, high = profile.ridge[before : before + 2]
    here, there = profile.separation[before : before + 2]
    if not min(here, there) > 1e-100:
        return tables, 0.0, math.nan
    step = math.log(high) - math.log(low)
    fall = min(max(math.log(here / there) / max(step, 1e-9), 0.0), 1.0)
    return tables, float(ridge), fall / here / low * math.exp((fall - 1) * step * (place - before))


def _training(fit: Fit, learner: Learner, rows: Pair, length: float) -> tuple[float, ...]:
    """As `foresee` takes it."""
    weights, offsets = learner.class_weight, learner.offsets
    assert isinstance(weights, PerClass)
    minority = Side(1.0, rows[0], weights.minority, learner.tau, offsets.minority)
    majority = Side(-1.0, rows[1], weights.majority, 1.0, offsets.majority)
    return tuple(map(float, (fit.loss, length / (learner.C or math.inf), *minority, *majority)))

"""A profile and a learner's fit, as the held-out scores that the real model should give."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import ndtr, ndtri

from tauwise_solver.estimation.constants import CONSTANTS, Constants
from tauwise_solver.estimation.discriminant import left_out_scores
from tauwise_solver.estimation.reading import Evidence
from tauwise_solver.estimation.smoothing.model import Doubt, Pair
from tauwise_solver.kernel.fit import Fit
from tauwise_solver.kernel.problem import Array
from tauwise_solver.study import Learner
from tauwise_solver.summaries import Profile

_POINTS = 41
_LOW, _MIDDLE, _HIGH = 0.16, 0.5, 0.84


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
    minority = _typical(
        profile.n_minority,
        solved.midpoint + solved.shift,
        solved.std_minority,
        fit.scores.skew_minority,
    )
    majority = _typical(
        profile.n_majority,
        solved.midpoint - solved.shift,
        solved.std_majority,
        fit.scores.skew_majority,
    )
    trained_on = trained_on or (profile.n_minority, profile.n_majority)
    freedom = shape.df / rows.minority
    weight = min(max(1.5 - freedom / constants.theory_freedom, 0.0), 1.0)
    quantiles = profile.quantiles
    measured = (
        quantiles
        and weight
        and left_out_scores(profile, quantiles, shape.place, learner, trained_on)
    )
    if quantiles and measured:
        kept = quantiles.minority.positions, quantiles.majority.positions
        for points, positions, scores in zip((minority, majority), kept, measured, strict=True):
            points[0] += weight * (_along(points[1], positions, scores) - points[0])
    else:
        weight = 0.0

    low, lower, high = np.interp((_LOW, _MIDDLE, _HIGH), majority[1], majority[0]).tolist()
    spread, gap = (high - low) / 2, float(minority[0, _POINTS // 2]) - lower
    # The theory's misfit grows with the tails that it ignores.
    oddness = math.log1p(max(abs(shape.kurtosis[0]), abs(shape.kurtosis[1])))
    variance = constants.shift_by_tails * oddness * oddness
    shift = math.sqrt(variance * spread * spread + weight * constants.shift_by_gap * gap * gap)
    distance = 4 * solved.shift / (solved.std_minority + solved.std_majority)
    optimism = constants.copied_optimism * distance
    doubt = Doubt(
        freedom**2 / (freedom**2 + constants.overfit_freedom**2),
        weight * constants.spread_prior_rows,
        shift,
        constants.profile_misfit,
        optimism * shape.repeated[0],
        optimism * shape.repeated[1],
    )
    independent = float(rows.minority), float(rows.majority)
    return Evidence(
        minority, majority, independent, doubt, may_collapse * constants.collapse_chance
    )


def _place_of(profile: Profile, z: float) -> float:
    """A ridge t on the sample acts like t/K on the population, where K is the freedom unspent."""
    before, freedom = 0.0, profile.n - 2
    for at, ridge in enumerate(profile.ridge):
        here = ridge / max(freedom - profile.df_minority[at] - profile.df_majority[at], 1e-9)
        if here >= z:
            return at - math.log(here / z) / math.log(here / before) if before else at
        before = here
    return len(profile.ridge) - 1


@lru_cache(maxsize=64)
def _grid(rows: int) -> Array:
    """Normal deviates as far out as this many rows reach, over their positions."""
    deviates = np.linspace(-1, 1, _POINTS) * -ndtri(0.5 / rows)
    return np.array([deviates, ndtr(deviates)])


def _typical(rows: int, mean: float, std: float, skew: float) -> Array:
    """The scores of a sample with no luck in it, over their positions. See `kernel.skew`."""
    points = _grid(rows).copy()
    if abs(skew) > 1e-6:
        points[0] = np.expm1(skew * points[0] - skew * skew / 2)
        std /= math.copysign(math.sqrt(math.expm1(skew * skew)), skew)
    points[0] = mean + std * points[0]
    return points


def _along(wanted: Array, positions: tuple[float, ...], scores: Array) -> Array:
    """Quantiles, linear in the normal deviate between the measured ones and a Gaussian's beyond."""
    deviates, known = ndtri(wanted), ndtri(positions)
    slope = (scores[-1] - scores[0]) / (known[-1] - known[0])
    beyond = deviates - deviates.clip(known[0], known[-1])
    return np.asarray(np.interp(deviates, known, scores) + slope * beyond)

"""From a profile and a learner's fit to the held-out scores that the real model should give."""

import math
from typing import Any

import numpy as np

from tauwise_solver import constants
from tauwise_solver.caveats import caveats
from tauwise_solver.estimation.estimate import ScoreDistributions
from tauwise_solver.estimation.smoothing.model import Uncertainty
from tauwise_solver.estimation.smoothing.predict import POINTS, predict_scores
from tauwise_solver.kernel.batch import Fit
from tauwise_solver.kernel.problem import Array, Pair, Side
from tauwise_solver.summaries.profile import Profile

NO_QUANTILES = ((np.empty(0),) * 3,) * 2


def predicted_scores(
    profile: Profile, fit: Fit, sides: tuple[Side, Side], C: float
) -> ScoreDistributions:
    """The more freedom the model has for each minority row, the more its scores are sums of many
    small terms, and the better the theory describes them. With little, the profile's quantiles do.
    """
    curve = profile.df_minority + profile.df_majority
    # A ridge t on the sample acts like z = t/K on the population, where K is the freedom unspent.
    log_z = np.log(np.maximum.accumulate(profile.ridge / np.maximum(profile.n - 2 - curve, 1e-9)))
    place = float(np.interp(math.log(fit.z + 1e-300), log_z, np.arange(len(log_z))))
    at, rows = round(place), profile.distinct_rows
    df, counts = curve.item(at), (float(profile.n_minority), float(profile.n_majority))

    quantiles, ridge, length = _quantiles_at(profile, place)
    even = min(constants.THEORY_FREEDOM * rows[0], constants.THEORY_DF)
    points = np.empty((2, 2, POINTS))
    weight, spread, gap = predict_scores(
        (fit.midpoint, fit.shift, fit.std_minority, fit.std_majority),
        _skewness(profile, at, df),
        counts,
        tuple(map(float, (fit.loss, length / C, *sides[0], *sides[1]))),
        quantiles,
        ridge,
        0.0 if math.isnan(length) else min(max(1.5 - df / even, 0.0), 1.0),
        df,
        points,
    )
    # The theory's misfit grows with the tails that it ignores.
    kurtosis = profile.kurtosis_minority.item(at), profile.kurtosis_majority.item(at)
    by_tails = math.sqrt(constants.SHIFT_BY_TAILS) * math.log1p(max(map(abs, kurtosis))) * spread
    # Copies mislead only as far as the model has the freedom to memorise rows.
    repeated = [math.sqrt(1 - rows[i] / counts[i]) * min(df / rows[i], 1) for i in (0, 1)]
    optimism = constants.COPIED_OPTIMISM * 4 * fit.shift / (fit.std_minority + fit.std_majority)
    overfit = df**2 / (df**2 + (constants.OVERFIT_FREEDOM * rows[0]) ** 2)
    uncertainty = Uncertainty(
        overfit,
        weight * constants.SPREAD_PRIOR_ROWS,
        overfit,  # with little freedom, the shift leaves room enough for a test set's noise
        math.hypot(by_tails, math.sqrt(weight * constants.SHIFT_BY_GAP) * gap),
        optimism * repeated[0],
        optimism * repeated[1],
    )
    clustered = any(
        excess < constants.CLUSTERED_KURTOSIS and count >= constants.ROWS_TO_SEE_CLUSTERS
        for excess, count in zip(kurtosis, counts, strict=True)
    )
    warnings = caveats(
        not_gaussian=clustered or max(kurtosis) > constants.HEAVY_KURTOSIS,
        repeated_rows=max(repeated) > constants.NOTICEABLY_REPEATED,
    )
    return ScoreDistributions(points[0], points[1], rows, uncertainty, warnings)


def _skewness(profile: Profile, at: int, df: float) -> Pair:
    """What a fitted model's scores would show. Skewness that chance explains counts as none."""
    kept = 1 - (1 - constants.SKEWNESS_KEPT) * min(2 * df / profile.n_minority, 1)

    def shrunk(curve: Array, rows: int) -> float:
        measured = min(max(curve.item(at), -constants.MOST_SKEWNESS), constants.MOST_SKEWNESS)
        chance = constants.CHANCE_SKEWNESS / rows
        return measured * kept * (1 - chance / max(measured**2, chance))

    majority = shrunk(profile.skewness_majority, profile.n_majority)
    minority = shrunk(profile.skewness_minority, profile.n_minority)
    return minority, max(majority, majority * constants.SKEWNESS_KEPT)


def _quantiles_at(profile: Profile, place: float) -> tuple[Any, float, float]:
    """Each class's quantiles, the ridge to read in them, and the squared length of the discriminant
    that puts the class means 1 apart. That is −Q′/Q² for the separation Q, or NaN with none."""
    ridges = profile.quantile_ridges
    if profile.version == 1 or ridges is None:
        return NO_QUANTILES, 0.0, math.nan
    place = min(max(place, ridges[0]), ridges[-1])
    before = min(int(place), len(profile.ridge) - 2)
    low, high = profile.ridge[before : before + 2].tolist()
    here, there = profile.separation[before : before + 2].tolist()
    if not min(here, there) > 1e-100:
        return NO_QUANTILES, 0.0, math.nan
    step = math.log(high) - math.log(low)
    decay = min(max(math.log(here / there) / max(step, 1e-9), 0.0), 1.0)
    length = decay / here / low * math.exp((decay - 1) * step * (place - before))
    quantiles = (
        (profile.positions_minority, profile.fitted_minority, profile.left_out_minority),
        (profile.positions_majority, profile.fitted_majority, profile.left_out_majority),
    )
    return quantiles, float(np.interp(place, ridges, np.arange(len(ridges)))), length

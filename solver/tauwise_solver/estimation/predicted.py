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
from tauwise_solver.kernel.problem import Array, Loss, Pair, Side
from tauwise_solver.kernel.sides import margin
from tauwise_solver.summaries.profile import Profile

NO_QUANTILES = ((np.empty(0),) * 3,) * 2


class Discriminants:
    """What a profile's ridge discriminants say of any model that is trained on its rows."""

    def __init__(self, profile: Profile) -> None:
        self.profile, self.df = profile, profile.df_minority + profile.df_majority
        ridge, separation = profile.ridge, profile.separation
        # A ridge t on the sample acts like z = t/K on the population; K is the freedom unspent.
        spare = np.maximum(profile.n - 2 - self.df, 1e-9)
        self.log_z = np.log(np.maximum.accumulate(ridge / spare))
        self.places = np.array(profile.quantile_ridges or [0])
        self.quantiles: Any = NO_QUANTILES
        self.lengths: Array = np.empty(0)
        """Squared, of each discriminant that puts the class means 1 apart: −Q′/Q² for the
        separation Q."""
        if profile.version > 1 and separation.min() > 1e-100:
            self.quantiles = (
                (profile.positions_minority, profile.fitted_minority, profile.left_out_minority),
                (profile.positions_majority, profile.fitted_majority, profile.left_out_majority),
            )
            at = self.places
            below, above = np.maximum(at - 1, 0), np.minimum(at + 1, len(ridge) - 1)
            step = np.log(ridge[above]) - np.log(ridge[below])
            decay = np.log(separation[below] / separation[above]) / np.maximum(step, 1e-9)
            self.lengths = decay.clip(0, 1) / separation[at] / ridge[at]


def predicted_scores(
    of: Discriminants, fit: Fit, sides: tuple[Side, Side], C: float, bounded: bool
) -> ScoreDistributions:
    """The more freedom the model has for each minority row, the more its scores are sums of many
    small terms, and the better the theory describes them. With little, the profile's quantiles do,
    unless the scores are Gaussian anyway.
    """
    profile, lengths = of.profile, of.lengths
    place = float(np.interp(math.log(fit.z + 1e-300), of.log_z, np.arange(len(of.log_z))))
    at, rows = round(place), profile.distinct_rows
    df, counts = of.df.item(at), (float(profile.n_minority), float(profile.n_majority))
    even = min(constants.THEORY_FREEDOM * rows[0], constants.THEORY_DF)
    points = np.empty((2, 2, POINTS))
    weight, spread, gap = predict_scores(
        (fit.midpoint, fit.shift, fit.std_minority, fit.std_majority),
        _skewness(profile, at, df),
        counts,
        tuple(map(float, (fit.loss, *sides[0], *sides[1]))),
        of.quantiles,
        lengths if fit.loss == Loss.MAX_MARGIN else lengths / C,
        float(np.interp(place, of.places, np.arange(len(of.places)))),
        min(max(1.5 - df / even, 0.0), 1.0) * _misfit(profile, at) if len(lengths) else 0.0,
        df,
        points,
    )
    # The theory's misfit grows with the tails that it ignores.
    kurtosis = profile.kurtosis_minority.item(at), profile.kurtosis_majority.item(at)
    by_tails = math.sqrt(constants.SHIFT_BY_TAILS) * math.log1p(max(map(abs, kurtosis))) * spread
    # Copies mislead only as far as the model has the freedom to memorise rows.
    repeated = [math.sqrt(1 - rows[i] / counts[i]) * min(df / rows[i], 1) for i in (0, 1)]
    optimism = constants.COPIED_OPTIMISM * 4 * fit.shift / (fit.std_minority + fit.std_majority)
    aside = constants.DISCRIMINANT_OPTIMISM * weight * df * bounded
    overfit = df**2 / (df**2 + (constants.OVERFIT_FREEDOM * rows[0]) ** 2)
    uncertainty = Uncertainty(
        overfit,
        weight * constants.SPREAD_PRIOR_ROWS,
        overfit,  # with little freedom, the shift leaves room enough for a test set's noise
        math.hypot(by_tails, math.sqrt(weight * constants.SHIFT_BY_GAP) * gap),
        optimism * repeated[0] + aside / rows[0],
        optimism * repeated[1] + aside / rows[1],
    )
    clustered = any(
        excess < constants.CLUSTERED_KURTOSIS and count >= constants.ROWS_TO_SEE_CLUSTERS
        for excess, count in zip(kurtosis, counts, strict=True)
    )
    warnings = caveats(
        not_gaussian=clustered or max(kurtosis) > constants.HEAVY_KURTOSIS,
        repeated_rows=max(repeated) > constants.NOTICEABLY_REPEATED,
    )
    # A hinge near collapse has little slope left, and the real one may have a fraction of that.
    narrow = constants.COLLAPSE_GAP * max(margin(sides[0]) + margin(sides[1]), 1e-9)
    collapse_chance = math.exp(-(min(abs(gap) / narrow, 30.0) ** 2)) if fit.fragile else 0.0
    return ScoreDistributions(points[0], points[1], rows, uncertainty, warnings, collapse_chance)


def _misfit(profile: Profile, at: int) -> float:
    """From 0 to 1: how clearly the scores are not those of two Gaussians of equal variance, by
    Jarque and Bera's statistic and the squared log of the variances' ratio.

    If they are, the theory does better than one direction can. It knows that a model which nearly
    separates its rows by their noise grows far steeper.
    """
    rows = [min(n, constants.SAMPLED_ROWS) for n in (profile.n_minority, profile.n_majority)]
    classes = (
        (rows[0], profile.skewness_minority, profile.kurtosis_minority),
        (rows[1], profile.skewness_majority, profile.kurtosis_majority),
    )
    statistic = sum(n * (s.item(at) ** 2 / 6 + k.item(at) ** 2 / 24) for n, s, k in classes)
    own, other = profile.variance_minority.item(at), profile.variance_majority.item(at)
    log_ratio = math.log(own + 1e-300) - math.log(other + 1e-300)
    statistic += log_ratio**2 / (2 / rows[0] + 2 / rows[1])
    return float(min(max(statistic / constants.CHANCE_OF_GAUSSIANS - 1, 0.0), 1.0))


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

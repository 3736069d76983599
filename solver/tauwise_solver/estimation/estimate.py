"""Estimate the population behind a profile.

A ridge t on the sample's scatter acts like a ridge z = t/K on the true covariance, where K is the
degrees of freedom that the ridge leaves unspent. That turns the profile's columns into the sums
T(z) and A(z) of the equations, to which a spectrum is then fitted.
"""

from functools import lru_cache

import numpy as np

from tauwise_solver.estimation.blocks import fit_dimensions, fit_non_negative
from tauwise_solver.estimation.constants import CONSTANTS
from tauwise_solver.kernel.problem import Array
from tauwise_solver.refusal import Refusal
from tauwise_solver.summaries import Profile

# A class's score variance is shrunk toward what its overall scale predicts, with this weight.
_VARIANCE_PRIOR_ROWS = 30
# The ridge discriminant whitens by the majority alone. Where it has the freedom to, that makes its
# scores more skewed than a fitted model's, which keep about this share.
_SKEWNESS_KEPT = 0.5
# Skewness beyond this comes of a few far rows, which say nothing of the short tail.
_MOST_SKEWNESS = 1.5
# Neither class is taken to be this many times tighter than the two together, even one of copies.
_TIGHTEST = 1e-3
# With fewer rows than columns, small ridges all give nearly the same z.
_LEAST_LOG_STEP = 0.25


@lru_cache(maxsize=256)
def estimate(profile: Profile) -> tuple[Array, Array]:
    """The blocks and the spreads, as `kernel.problem.Problem` holds them."""
    try:
        with np.errstate(all="raise", under="ignore"):
            return _estimate(profile)
    except (FloatingPointError, ValueError, RuntimeError):
        message = "No dataset has these statistics. Send the profile as `summarize` returned it."
        raise Refusal("invalid_value", "dataset", message) from None


def _estimate(profile: Profile) -> tuple[Array, Array]:
    rows = np.array([[profile.n_minority], [profile.n_majority]], dtype=float)
    freedom = rows - 1
    class_df = np.array([profile.df_minority, profile.df_majority])
    df = class_df.sum(axis=0)
    spare = freedom.sum() - df
    z = np.array(profile.ridge) / spare
    leverage = class_df / (freedom - class_df)

    # The noise in the class means passes for separation. What is left over is signal.
    separation, noise = np.array(profile.separation), (leverage / rows).sum(axis=0)
    d = dimensions_of(profile)
    variances, dimensions = fit_dimensions(z, df, d, profile.trace / freedom.sum() / d)
    weights = 1 / (spare * np.maximum(separation, noise))
    design = weights[:, None] / (variances + z[:, None])
    signals = fit_non_negative(design, weights * spare * (separation - noise) / 4)
    blocks = np.column_stack([variances, dimensions, signals])[(dimensions > 0) | (signals > 0)]

    prox = np.maximum(leverage * spare / df, _TIGHTEST)
    variance = _score_variances(profile, prox, rows, freedom - class_df)
    skewness = _skewness(profile, rows, df)
    distinct = np.array([[profile.distinct_rows.minority], [profile.distinct_rows.majority]])
    by_class = np.stack([np.log(prox), np.log(variance), skewness, distinct + 0 * z], axis=1)
    smoothing = CONSTANTS.smoothing
    prior = smoothing.usual_distance, smoothing.log_distance_variance, CONSTANTS.farthest_skewed
    spreads = np.column_stack(
        [np.log(z), *by_class.reshape(-1, len(z)), np.tile(prior, (len(z), 1))]
    )
    return blocks, spreads[_spaced(spreads[:, 0])]


def dimensions_of(profile: Profile) -> int:
    """The columns that count: a rank well short of the rows shows constant or duplicated ones."""
    distinct = profile.distinct_rows.minority + profile.distinct_rows.majority
    return profile.rank if profile.rank < 0.9 * (distinct - 2) else profile.d


def _score_variances(profile: Profile, prox: Array, rows: Array, spare: Array) -> Array:
    """Each class's score variance, relative to that of the covariance that the blocks describe."""
    freedom = rows - 1
    # Leaving a row out also moves its class's mean, which the profile's scores do not count.
    measured = np.array([profile.variance_minority, profile.variance_majority]) * rows / freedom
    predicted = prox * (freedom * measured / prox).sum(axis=0) / freedom.sum()
    ratio = np.divide(measured, predicted, out=np.ones_like(prox), where=predicted > 0)
    variance = prox * np.maximum(ratio, _TIGHTEST) ** (freedom / (freedom + _VARIANCE_PRIOR_ROWS))
    return np.asarray(variance * spare.sum(axis=0) / (spare * variance).sum(axis=0))


def _skewness(profile: Profile, rows: Array, df: Array) -> Array:
    """What a fitted model's scores would show. Skewness that chance explains counts as none."""
    measured = np.array([profile.skewness_minority, profile.skewness_majority])
    measured = measured.clip(-_MOST_SKEWNESS, _MOST_SKEWNESS)
    chance = 9 / rows  # one and a half times the variance of a Gaussian sample's skewness
    kept = 1 - (1 - _SKEWNESS_KEPT) * np.minimum(2 * df / profile.n_minority, 1)
    skewness = measured * kept * (1 - chance / np.maximum(measured**2, chance))
    # A long lower tail in the majority says little of its upper one, where the false positives are.
    skewness[1] = np.maximum(skewness[1], skewness[1] / 2)
    return np.asarray(skewness)


def _spaced(log_z: Array) -> list[int]:
    """Points far enough apart to interpolate between."""
    kept = [0]
    for i, value in enumerate(log_z.tolist()):
        if value >= log_z[kept[-1]] + _LEAST_LOG_STEP:
            kept.append(i)
    return kept

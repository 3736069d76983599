"""Estimate the population behind a profile.

A ridge t on the sample's scatter acts like a ridge z = t/K on the true covariance, where K is the
degrees of freedom that the ridge leaves unspent. That turns the profile's columns into the sums
T(z) and A(z) of the equations, to which a spectrum is then fitted.
"""

from functools import lru_cache

import numpy as np

from tauwise_solver.estimation.blocks import fit_dimensions, fit_non_negative
from tauwise_solver.estimation.constants import CONSTANTS, Constants
from tauwise_solver.kernel.problem import Array
from tauwise_solver.refusal import Refusal
from tauwise_solver.summaries import Profile

# Neither class is taken to be this many times tighter than the two together, even one of copies.
_TIGHTEST = 1e-3
# With fewer rows than columns, small ridges all give nearly the same z.
_LEAST_LOG_STEP = 0.25
_CURVES = (
    "ridge",
    "separation",
    "df_minority",
    "df_majority",
    "variance_minority",
    "variance_majority",
    "skewness_minority",
    "skewness_majority",
)


@lru_cache(maxsize=256)
def estimate(profile: Profile, constants: Constants = CONSTANTS) -> tuple[Array, Array]:
    """The blocks and the spreads, as `kernel.problem.Problem` holds them."""
    try:
        with np.errstate(all="raise", under="ignore"):
            return _estimate(profile, constants)
    except (FloatingPointError, ValueError, RuntimeError):
        message = "No dataset has these statistics. Send the profile as `summarize` returned it."
        raise Refusal("invalid_value", "dataset", message) from None


def _estimate(profile: Profile, constants: Constants) -> tuple[Array, Array]:
    rows = np.array([[profile.n_minority], [profile.n_majority]], dtype=float)
    freedom = rows - 1
    curves = np.array([getattr(profile, name) for name in _CURVES])
    spare = freedom.sum() - curves[2] - curves[3]
    kept = _spaced(np.log(curves[0] / spare))
    curves, spare = curves[:, kept], spare[kept]
    z, separation, class_df = curves[0] / spare, curves[1], curves[2:4]
    df = class_df[0] + class_df[1]
    leverage = class_df / (freedom - class_df)

    # The noise in the class means passes for separation. What is left over is signal.
    noise = (leverage / rows).sum(axis=0)
    d = dimensions_of(profile)
    variances, dimensions = fit_dimensions(z, df, d, profile.trace / freedom.sum() / d)
    weights = 1 / (spare * np.maximum(separation, noise))
    design = weights[:, None] / (variances + z[:, None])
    signals = fit_non_negative(design, weights * spare * (separation - noise) / 4)
    blocks = np.column_stack([variances, dimensions, signals])[(dimensions > 0) | (signals > 0)]

    prox = np.maximum(leverage * spare / df, _TIGHTEST)
    variance = _score_variances(curves[4:6], prox, rows, freedom - class_df, constants)
    skewness = _skewness(curves[6:], rows, df, constants)
    distinct, smoothing = profile.distinct_rows, constants.smoothing
    spreads = np.empty((12, len(z)))
    spreads[0], spreads[1:9:4], spreads[2:9:4] = np.log(z), np.log(prox), np.log(variance)
    spreads[3:9:4], spreads[4], spreads[8] = skewness, distinct.minority, distinct.majority
    spreads[9], spreads[10] = smoothing.usual_distance, smoothing.log_distance_variance
    spreads[11] = constants.farthest_skewed
    return blocks, spreads.T.copy()


def dimensions_of(profile: Profile) -> int:
    """The columns that count: a rank well short of the rows shows constant or duplicated ones."""
    distinct = profile.distinct_rows.minority + profile.distinct_rows.majority
    return profile.rank if profile.rank < 0.9 * (distinct - 2) else profile.d


def _score_variances(
    measured: Array, prox: Array, rows: Array, spare: Array, constants: Constants
) -> Array:
    """Each class's score variance, relative to that of the covariance that the blocks describe."""
    freedom = rows - 1
    # Leaving a row out also moves its class's mean, which the profile's scores do not count.
    measured = measured * rows / freedom
    predicted = prox * (freedom * measured / prox).sum(axis=0) / freedom.sum()
    ratio = np.divide(measured, predicted, out=np.ones_like(prox), where=predicted > 0)
    variance = prox * np.maximum(ratio, _TIGHTEST) ** (
        freedom / (freedom + constants.variance_prior_rows)
    )
    return np.asarray(variance * spare.sum(axis=0) / (spare * variance).sum(axis=0))


def _skewness(measured: Array, rows: Array, df: Array, constants: Constants) -> Array:
    """What a fitted model's scores would show. Skewness that chance explains counts as none."""
    measured = measured.clip(-constants.most_skewness, constants.most_skewness)
    chance = 9 / rows  # one and a half times the variance of a Gaussian sample's skewness
    kept = 1 - (1 - constants.skewness_kept) * np.minimum(2 * df / rows[0], 1)
    skewness = measured * kept * (1 - chance / np.maximum(measured**2, chance))
    # A long lower tail in the majority says little of its upper one, where the false positives are.
    skewness[1] = np.maximum(skewness[1], skewness[1] / 2)
    return np.asarray(skewness)


def _spaced(log_z: Array) -> list[int]:
    """Points far enough apart to interpolate between, and to count as separate evidence."""
    kept = [0]
    for i, value in enumerate(log_z.tolist()):
        if value >= log_z[kept[-1]] + _LEAST_LOG_STEP:
            kept.append(i)
    return kept

"""Estimate the spectrum behind a profile.

A ridge t on the sample's scatter acts like a ridge z = t/K on the true covariance, where K is the
degrees of freedom that the ridge leaves unspent. That turns the profile's columns into the sums
T(z) and A(z) of the equations, to which a spectrum is then fitted.
"""

import numpy as np
import scipy

from tauwise_solver import constants
from tauwise_solver.kernel.problem import Array
from tauwise_solver.requests.base import invalid
from tauwise_solver.summaries.profile import Profile

_BLOCKS = 24
_STEPS = np.linspace(0, 1, _BLOCKS)
# Neither class is taken to be this many times tighter than the two together, even one of copies.
_TIGHTEST = 1e-3
# With fewer rows than columns, small ridges all give nearly the same z.
_LEAST_LOG_STEP = 0.25


def estimate_spectrum(profile: Profile) -> tuple[Array, Array]:
    """The blocks and the spreads, as `kernel.problem.Problem` holds them."""
    try:
        with np.errstate(all="raise", under="ignore"):
            return _estimate(profile)
    except (FloatingPointError, ValueError, RuntimeError):
        message = "No dataset has these statistics. Send the profile as `summarize` returned it."
        raise invalid("dataset", message) from None


def _estimate(profile: Profile) -> tuple[Array, Array]:
    rows = np.array([[profile.n_minority], [profile.n_majority]], dtype=float)
    freedom, df = rows - 1, profile.df_minority + profile.df_majority
    spare = profile.n - 2 - df
    log_z = np.log(profile.ridge / spare)
    kept = np.array(_spaced(log_z.tolist()))
    log_z, df, spare, separation = np.array([log_z, df, spare, profile.separation])[:, kept]
    z, class_df = np.exp(log_z), np.array([profile.df_minority, profile.df_majority])[:, kept]
    class_spare = freedom - class_df
    leverage = class_df / class_spare

    # The noise in the class means passes for separation. What is left over is signal.
    noise = (1 / rows[:, 0]) @ leverage
    is_short = profile.rank < constants.FULL_RANK * (sum(profile.distinct_rows) - 2)
    d = profile.rank if is_short else profile.d
    variances, dimensions = fit_dimensions(z, df, d, profile.trace / (profile.n - 2) / d)
    size = np.maximum(separation, noise)
    design = 1 / ((spare * size)[:, None] * (variances + z[:, None]))
    signals = _fit_non_negative(design, (separation - noise) / (4 * size))
    blocks = np.array([variances, dimensions, signals]).T[dimensions + signals > 0]

    # Each class's score variance is shrunk toward what its prox parameter predicts. Leaving a row
    # out also moves its class's mean, which the profile's scores do not count.
    prox = np.maximum(leverage * (spare / df), _TIGHTEST)
    measured = np.array([profile.variance_minority, profile.variance_majority])[:, kept]
    measured *= rows / freedom / prox
    predicted = freedom[:, 0] @ measured / (profile.n - 2)
    ratio = np.divide(measured, predicted, out=np.ones_like(prox), where=predicted > 0)
    shrinkage = freedom / (freedom + constants.VARIANCE_PRIOR_ROWS)
    variance = prox * np.maximum(ratio, _TIGHTEST) ** shrinkage
    variance *= spare / (class_spare * variance).sum(axis=0)
    spreads = np.empty((len(z), 5))
    spreads[:, 0], spreads[:, 1::2], spreads[:, 2::2] = log_z, np.log(prox.T), np.log(variance.T)
    return blocks, spreads


def fit_dimensions(z: Array, df: Array, d: float, mean_variance: float) -> tuple[Array, Array]:
    """Variances on a grid, and how many dimensions each has, so that Σ k·s/(s+z) follows `df`.

    The dimensions add up to about `d`, and k·s to about d·`mean_variance`. Many are zero.
    """
    least = min(z.min(), mean_variance) / 10
    variances = least * (z.max() / 20 / least) ** _STEPS
    design, target = np.empty((len(z) + 2, _BLOCKS)), np.ones(len(z) + 2)
    design[:-2] = variances / (variances + z[:, None]) / df[:, None]
    design[-2] = variances / (d * mean_variance)
    design[-1], target[-1] = 0.1 / d, 0.1
    return variances, _fit_non_negative(design, target)


def _fit_non_negative(design: Array, target: Array) -> Array:
    """Non-negative least squares, with the columns scaled alike so that units do not matter."""
    lengths = np.sqrt(np.vecdot(design.T, design.T))
    solution: Array = scipy.optimize.nnls(design / lengths, target, maxiter=100 * _BLOCKS)[0]
    return np.asarray(solution / lengths)


def _spaced(log_z: list[float]) -> list[int]:
    """Points far enough apart to interpolate between, and to count as separate evidence."""
    kept = [0]
    for i, value in enumerate(log_z):
        if value >= log_z[kept[-1]] + _LEAST_LOG_STEP:
            kept.append(i)
    return kept

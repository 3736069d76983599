"""How much more real classes overlap than Gaussian ones with a common covariance would.

Real classes have hard rows, and spread most toward their neighbours. The profile measures the
errors of the ridge discriminant on rows left out of it, and the theory says what those would be for
Gaussian classes. Any linear model is taken to miss the same further share of the rows.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

from tauwise_solver import constants
from tauwise_solver.kernel.problem import Array
from tauwise_solver.multiclass.model import Mixture, normal_points, square_root
from tauwise_solver.multiclass.pooling import Pooled, pool
from tauwise_solver.summaries.multiclass import MulticlassProfile

_POINTS = 1024
# A profile counts the errors on at least this many rows of a class that has them.
_COUNTED_ROWS = 500
_GREATEST_EXCESS = 100.0


@dataclass(frozen=True)
class Overlap:
    """What to change in a Gaussian forecast."""

    excess: float
    """The factor on the variance of the logits that accounts for the further errors."""
    odds: Array
    """The factor on the odds of each class's error."""
    measured: Pooled | None

    def correct(self, confusion: Array, counts: Array) -> tuple[Array, Pooled]:
        """A Gaussian confusion matrix with each class's own evidence, and its uncertainty."""
        gaussian = 1 - confusion.diagonal()
        factors = self.odds / (1 - gaussian + self.odds * gaussian)
        errors = (factors * gaussian).clip(0, 1)
        confusion = confusion * factors[:, None]
        np.fill_diagonal(confusion, 1 - errors)
        if self.measured is None:
            unmeasured = pool(errors, counts, counts)
            return confusion, unmeasured.about(errors, constants.UNMEASURED_OVERLAP_ERROR)
        method_error = constants.MEASURED_OVERLAP_ERROR * max(1 - 2 * errors.mean(), 0.25)
        return confusion, self.measured.about(errors, method_error)


def overlap_of(
    profile: MulticlassProfile, mixture: Mixture, z: float, errors_at: Callable[[float], Array]
) -> Overlap:
    """Judged at the ridge that acts as `z` does, or at the best one if that is larger.

    `errors_at` gives the shifted model's class errors, at so many times its logits' variance.
    """
    counts = mixture.counts
    if profile.errors is None:
        return Overlap(1.0, np.ones(len(counts)), None)
    ridges = profile.ridge / (counts.sum() - len(counts) - np.sum(profile.df, axis=0))
    # Neighbours are averaged, so that the best of many noisy errors is not too optimistic.
    padded = np.pad(profile.errors, ((0, 0), (1, 1)), mode="edge")
    errors = np.lib.stride_tricks.sliding_window_view(padded, 3, axis=1).mean(axis=2)
    best = len(ridges) - 1 - (np.sqrt(counts) @ errors)[::-1].argmin()
    at = max(best, np.abs(np.log(ridges / z)).argmin())
    seen = errors[:, at]
    measured = pool(seen, np.minimum(counts, _COUNTED_ROWS), counts)
    # Classes count by what their rows can tell, so that two rows do not decide.
    weights = measured.own_weights
    expected = _gaussian_errors(mixture, ridges[at])
    hard = weights @ (seen - expected) / max(weights @ (1 - expected), 1e-9)
    wanted = hard + (1 - hard) * weights @ errors_at(1.0) / weights.sum()

    def surplus(log_excess: float) -> float:
        return float(weights @ errors_at(np.exp(log_excess)) / weights.sum() - wanted)

    most, excess = np.log(_GREATEST_EXCESS), 1.0
    if hard > 1e-6 and surplus(0) < 0:
        root = scipy.optimize.brentq(surplus, 0, most, xtol=0.02) if surplus(most) > 0 else most
        excess = np.exp(root)
    forecast = errors_at(excess).clip(2e-3, 1 - 2e-3)
    residuals = seen - expected - (forecast - errors_at(1.0))
    residuals -= np.average(residuals, weights=weights)
    likely = (forecast + constants.CARRIED_OVER * weights * residuals).clip(forecast / 10, 1 - 2e-3)
    return Overlap(float(excess), likely / (1 - likely) * (1 - forecast) / forecast, measured)


def _gaussian_errors(mixture: Mixture, z: float) -> Array:
    """Of each class, under the discriminant that is fitted without the row in question."""
    counts, variances = mixture.counts, mixture.variances
    gains = 1 / (variances + z)
    products = np.tensordot(gains, mixture.grams, 1)
    means = products - products.diagonal() / 2
    signal = np.tensordot(variances * gains**2, mixture.grams, 1)
    freedom = mixture.dimensions @ (variances * gains) ** 2
    inflation = 1 / max(1 - freedom / (counts.sum() - len(counts)), 0.05)

    points = normal_points(_POINTS, len(counts)).T
    errors = np.empty(len(counts))
    for k, spread in enumerate(mixture.spreads):
        rows = counts - np.eye(len(counts))[k]
        covariance = signal * (1 + 1 / rows[k]) + np.diag(freedom / rows)
        scores = means[k, :, None] + square_root(spread * inflation * covariance) @ points
        errors[k] = np.mean(scores.argmax(axis=0) != k)
    return errors

"""The Gaussian classes behind a multiclass profile, and how much more the real ones overlap.

Real classes have hard rows, and spread most toward their neighbours. The profile measures the
errors of the ridge discriminant on rows left out of it, and the theory says what those would be for
Gaussian classes. Any linear model is taken to miss the same further share of the rows.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy
from scipy.special import fdtri

from tauwise_solver import constants
from tauwise_solver.estimation.spectrum import fit_dimensions
from tauwise_solver.kernel.problem import Array
from tauwise_solver.multiclass import model
from tauwise_solver.multiclass.pooling import Pooled, pool
from tauwise_solver.summaries.multiclass import MulticlassProfile

ADMM_STEPS, ADMM_PENALTY = 100, 1e-2
_POINTS = 1024
# A profile counts the errors on at least this many rows of a class that has them.
_COUNTED_ROWS = 500
_GREATEST_EXCESS = 100.0


def estimate(profile: MulticlassProfile) -> model.Mixture:
    """As for two classes, with a K × K table of inner products in place of one separation."""
    counts, class_df = profile.counts, np.array(profile.df)
    freedom = counts[:, None] - 1
    df = class_df.sum(axis=0)
    spare = freedom.sum() - df
    z = profile.ridge / spare
    leverage = class_df / (freedom - class_df)
    mean_variance = profile.trace / freedom.sum() / profile.d
    variances, dimensions = fit_dimensions(z, df, profile.d, mean_variance)

    basis = model.sum_zero_basis(len(counts))
    observed = spare[:, None, None] * (basis.T @ np.array(profile.gram) @ basis)
    # Each sample mean carries its own noise, which lengthens it and no other.
    noise = np.einsum("t,kt,ka,kb->tab", spare, leverage / counts[:, None], basis, basis)
    grams = _fit_grams(1 / (variances + z[:, None]), observed - noise, observed + noise)

    t = np.abs(df - df[0] / 2).argmin()
    spreads = _shrink(leverage[:, t] * spare[t] / df[t], counts)
    differ = _means_differ(counts, np.array(profile.gram[t]), leverage[:, t], df[t], spare[t])
    return model.Mixture(counts, spreads, variances, dimensions, basis @ grams @ basis.T, differ)


def _means_differ(counts: Array, gram: Array, leverage: Array, df: float, spare: float) -> bool:
    """An F test, at the 5% level, of the scatter between the classes against that of noise."""
    shares = counts / counts.sum()
    between = counts @ (np.diag(gram) - gram @ shares)
    noise = (1 - shares) @ leverage
    return bool(between > noise * fdtri((len(counts) - 1) * df, spare * max(df, 1), 0.95))


def _shrink(spreads: Array, counts: Array) -> Array:
    """Keep large differences of spread and drop small ones, in the manner of James and Stein.

    A spread is an average over all directions, and says little of the few that the logits use.
    """
    prior, usual = constants.CLASS_SPREAD_PRIOR_ROWS, constants.CLASS_SPREAD_SCATTER**2
    logarithms = np.log((((counts - 1) * spreads + prior) / (counts - 1 + prior)).clip(0.01))
    return np.asarray(np.exp(logarithms * (1 - usual / max(np.mean(logarithms**2), usual))))


def _fit_grams(design: Array, targets: Array, sizes: Array) -> Array:
    """Positive semidefinite Γ_j for which Σ_j design[t, j]·Γ_j follows targets[t], by ADMM.

    Misfit is measured relative to `sizes`, so that every ridge value and every contrast counts.
    """
    middle = sizes[len(sizes) // 2]
    whitener = model.on_eigenvalues(lambda values: values.clip(1e-9 * values[-1]) ** -0.5, middle)
    weights = 1 / np.linalg.trace(whitener @ sizes @ whitener)
    design = weights[:, None] * design
    lengths = np.linalg.norm(design, axis=0)
    design /= lengths
    projected = np.tensordot(design.T * weights, whitener @ targets @ whitener, 1)
    inverse = np.linalg.inv(design.T @ design + ADMM_PENALTY * np.eye(len(lengths)))
    grams = dual = np.zeros_like(projected)
    for _ in range(ADMM_STEPS):
        free = np.tensordot(inverse, projected + ADMM_PENALTY * (grams - dual), 1)
        grams = model.on_eigenvalues(lambda values: values.clip(0), free + dual)
        dual = dual + free - grams
    root = np.linalg.inv(whitener)
    fitted: Array = root @ grams @ root / lengths[:, None, None]
    return fitted


@dataclass(frozen=True)
class Overlap:
    """What to change in a Gaussian forecast."""

    excess: float
    """The factor on the variance of the logits that accounts for the further errors."""
    odds: Array
    """The factor on the odds of each class's error."""
    measured: Pooled | None

    def correct(self, confusion: Array, counts: Array) -> tuple[Array, Pooled]:
        """A Gaussian confusion matrix, corrected by the measured errors, and its uncertainty."""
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
    profile: MulticlassProfile,
    mixture: model.Mixture,
    z: float,
    errors_at: Callable[[float], Array],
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


def _gaussian_errors(mixture: model.Mixture, z: float) -> Array:
    """Of each class, under the discriminant that is fitted without the row in question."""
    counts, variances = mixture.counts, mixture.variances
    gains = 1 / (variances + z)
    products = np.tensordot(gains, mixture.grams, 1)
    means = products - products.diagonal() / 2
    signal = np.tensordot(variances * gains**2, mixture.grams, 1)
    freedom = mixture.dimensions @ (variances * gains) ** 2
    inflation = 1 / max(1 - freedom / (counts.sum() - len(counts)), 0.05)

    points = model.normal_points(_POINTS, len(counts)).T
    errors = np.empty(len(counts))
    for k, spread in enumerate(mixture.spreads):
        rows = counts - np.eye(len(counts))[k]
        covariance = signal * (1 + 1 / rows[k]) + np.diag(freedom / rows)
        scores = means[k, :, None] + model.square_root(spread * inflation * covariance) @ points
        errors[k] = np.mean(scores.argmax(axis=0) != k)
    return errors

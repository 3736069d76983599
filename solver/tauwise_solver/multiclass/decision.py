"""Errors of predicting the largest logit, and the shifts that make the balanced error least."""

import numpy as np
import scipy

from tauwise_solver.kernel.problem import Array
from tauwise_solver.multiclass.model import Limit, normal_points, square_root

COUNTING_POINTS = 16384
SEARCH_POINTS = 2048
SMOOTHING = 0.15
"""The temperature of the softmax that stands in for the maximum, in standard deviations."""


def confusion(limit: Limit, spreads: Array, shifts: Array, points: int = COUNTING_POINTS) -> Array:
    classes = len(spreads)
    noise = normal_points(points, classes) @ square_root(limit.covariance)
    predictions = [
        (mean + shifts + np.sqrt(spread) * noise).argmax(axis=1)
        for mean, spread in zip(limit.means, spreads, strict=True)
    ]
    return np.array([np.bincount(each, minlength=classes) for each in predictions]) / len(noise)


def best_shifts(limit: Limit, spreads: Array) -> Array:
    """Descend the smoothed balanced error, from the shifts that best suit each pair of classes."""
    classes = len(spreads)
    deviations = np.sqrt(_pair_differences(limit.covariance).clip(0))
    start = _pairwise_shifts(limit, spreads, deviations)
    unit = deviations[~np.eye(classes, dtype=bool)].min()
    noise = square_root(limit.covariance) @ normal_points(SEARCH_POINTS, classes).T
    logits = (limit.means + start)[..., None] + np.sqrt(spreads)[:, None, None] * noise
    logits /= SMOOTHING * unit

    def error_and_gradient(change: Array) -> tuple[float, Array]:
        shifted = logits + change[:, None] / SMOOTHING
        odds = np.exp((shifted - shifted.max(axis=1, keepdims=True)).clip(-50))
        odds /= odds.sum(axis=1, keepdims=True)
        right = np.einsum("kkn->kn", odds)
        gradient = np.matvec(odds, right).sum(axis=0) - right.sum(axis=1)
        return classes - right.sum() / SEARCH_POINTS, gradient / (SEARCH_POINTS * SMOOTHING)

    # Below this gradient too few points are misclassified to improve on the start.
    options = {"gtol": 2e-3, "maxiter": 30}
    search = scipy.optimize.minimize(
        error_and_gradient, np.zeros(classes), jac=True, method="L-BFGS-B", options=options
    )
    shifts: Array = start + unit * search.x
    return shifts - float(shifts.mean())


def slope_of(limit: Limit, spreads: Array) -> float:
    """How fast two classes' log-odds rise with their logit margin, over the confused pairs."""
    margins = np.diag(limit.means)[:, None] - limit.means
    pairs = np.triu_indices(len(margins), 1)
    distances = (margins + margins.T)[pairs]
    variances = (_pair_differences(limit.covariance) * np.add.outer(spreads, spreads) / 2)[pairs]
    closeness = -(distances**2) / variances / 8
    weights = np.exp(closeness - closeness.max())
    return float(max(weights @ distances, 1e-3 * weights @ variances**0.5) / (weights @ variances))


def _pairwise_shifts(limit: Limit, spreads: Array, deviations: Array) -> Array:
    """Each pair's boundary where its two errors are equal, reconciled by weighted least squares."""
    classes = len(spreads)
    margins = np.diag(limit.means)[:, None] - limit.means
    widths = np.sqrt(spreads)[:, None] * (deviations + np.eye(classes))
    separations = (margins + margins.T) / (widths + widths.T)
    wanted = separations * widths - margins
    closeness = -(separations**2) / 2
    np.fill_diagonal(closeness, -np.inf)
    weights = np.exp((closeness - closeness.max()).clip(-20))
    laplacian = np.diag(weights.sum(axis=1)) - weights
    shifts: Array = np.linalg.lstsq(laplacian, np.vecdot(weights, wanted))[0]
    return shifts


def _pair_differences(covariance: Array) -> Array:
    """The variance of the difference of each two logits."""
    variances = np.diag(covariance)
    differences: Array = np.add.outer(variances, variances) - 2 * covariance
    return differences

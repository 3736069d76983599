"""Each class's error, from its own rows' mistakes and from those of classes of like size.

Two rows say little of their class. So the errors are taken to scatter, as a beta distribution,
about a curve in the class's size, and each class's rows update that (empirical Bayes).
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betaincinv, expit

from tauwise_solver import constants
from tauwise_solver.kernel.problem import Array
from tauwise_solver.multiclass.answer import MulticlassErrors, MulticlassIntervals
from tauwise_solver.multiclass.model import ClassObjective
from tauwise_solver.softmax import fit_logistic
from tauwise_solver.summaries.multiclass import Indices

TAILS = np.array([0.05, 0.95])


@dataclass(frozen=True)
class Pooled:
    """The classes' errors, with what it takes to give the variance of any mean of them."""

    errors: Array
    variances: Array
    """Of each, were the curve known."""
    loadings: Array
    """(K, 3) How each moves with three independent standard normal errors in the curve."""
    own_weights: Array
    """The shrinkage weight of each class's own rows, against the curve."""
    slopes: Array
    """Of the curve's log-odds, in the two `_sizes`."""
    inflation: float = 1.0
    """Of a mean's variance, by groups that span classes."""
    method_error: float = 0.0
    """The standard error that the method itself adds to the log-odds of an error."""

    def about(self, errors: Array, method_error: float) -> "Pooled":
        """Other errors of the same classes, which are known from the same rows."""
        ratio = (errors * (1 - errors) / (self.errors * (1 - self.errors)).clip(1e-12)).clip(0.5)
        variances, loadings = self.variances * ratio, self.loadings * np.sqrt(ratio)[:, None]
        changed = replace(self, errors=errors, variances=variances, loadings=loadings)
        return replace(changed, method_error=method_error)

    def gains(self, counts: Array, more: Array) -> Array:
        """How far each error's log-odds would fall with more rows, if the curve in the classes'
        sizes is read as a learning curve."""
        return np.asarray(np.maximum(self.slopes @ (_sizes(counts) - _sizes(more)), 0))

    def interval(self, weights: Array) -> tuple[float, float]:
        """For the mean error with these weights, which add up to 1."""
        variance = weights**2 @ self.variances + np.sum((weights @ self.loadings) ** 2)
        return self._bounds(np.array([weights @ self.errors]), variance * self.inflation)[0]

    def answer(self, objective: ClassObjective) -> MulticlassErrors:
        each = self._bounds(self.errors, self.variances + (self.loadings**2).sum(axis=1))
        equal = np.full(len(self.errors), 1 / len(self.errors))
        intervals = MulticlassIntervals(each, self.interval(equal), self.interval(objective.priors))
        return errors_of(self.errors, objective, intervals)

    def _bounds(self, means: Array, variances: Array) -> list[tuple[float, float]]:
        """The 90% intervals of the beta distributions with these moments, rounded outward."""
        variances = variances + (self.method_error * means * (1 - means)) ** 2
        means = means.clip(1e-9, 1 - 1e-9)
        size = (means * (1 - means) / variances.clip(1e-30) - 1).clip(0.5, 1e9)
        low, high = betaincinv(means * size, (1 - means) * size, TAILS[:, None])
        # No test set tells one row in a thousand from none.
        low, high = np.where(low < 1e-3, 0, low), np.where(high > 1 - 1e-3, 1, high)
        low, high = np.floor(np.minimum(low, means) * 1e6), np.ceil(np.maximum(high, means) * 1e6)
        return list(zip((low / 1e6).tolist(), (high / 1e6).tolist(), strict=True))


def errors_of(
    errors: Array, objective: ClassObjective, intervals: MulticlassIntervals | None
) -> MulticlassErrors:
    balanced, priors, costs = float(errors.mean()), objective.priors, objective.costs
    value = balanced if costs is None else float(costs * priors @ errors)
    return MulticlassErrors(
        errors.round(6).tolist(), balanced, float(priors @ errors), value, intervals
    )


def pool_rows(
    mistakes: Array, classes: Indices, shares: Array, groups: Indices | None, counts: Array
) -> Pooled:
    """From each row's chance of a mistake, its class, its share of that class, and its group."""
    count = len(counts)
    seen = _sums(classes, shares * mistakes, count)
    variance = _sums(classes, shares**2, count)
    if groups is None:
        return pool(seen, _reciprocal(variance), counts)

    cells, of_row = np.unique(groups * count + classes, return_inverse=True)
    by_cell = _sums(cells % count, _sums(of_row, shares) ** 2, count)
    residuals = mistakes - pool(seen, _reciprocal(by_cell), counts).errors[classes]
    within = _correlation(residuals, of_row)
    pooled = pool(seen, _reciprocal((1 - within) * variance + within * by_cell), counts)
    parts = residuals * shares * pooled.own_weights[classes]
    apart = float(np.sum(_sums(of_row, parts) ** 2))
    inflation = max(float(np.sum(_sums(groups, parts) ** 2)) / max(apart, 1e-30), 1)
    return replace(pooled, inflation=inflation)


def pool(seen: Array, rows: Array, counts: Array) -> Pooled:
    """From each class's share of mistakes among so many independent rows, and its size."""
    # Held-out rows are judged against one another, so two rows tell of only one difference.
    rows = np.maximum(rows - 1, rows / 2)
    sizes = _sizes(counts)
    design = np.vstack([np.ones(len(counts)), sizes - sizes.mean(axis=1, keepdims=True)])
    dispersion, precision = constants.CLASS_DISPERSION, np.full(3, constants.CURVE_PRIOR**-2)
    effective = rows / (1 + (rows - 1).clip(0) * dispersion)
    wrong, right = effective * seen, effective * (1 - seen)
    line, information = fit_logistic(design, wrong, right, precision, np.zeros(3), 1e-3)
    curve = expit(line @ design).clip(1e-6, 1 - 1e-6)

    size = rows + 1 / dispersion - 1
    own_weights = rows / size
    errors = (curve + own_weights * (seen - curve)).clip(0, 1)
    root = np.linalg.cholesky(np.linalg.inv(information))
    loadings = ((1 - own_weights) * curve * (1 - curve) * design).T @ root
    variances = errors * (1 - errors) * (1 / (size + 1) + constants.UNSEEN_VARIANCE / counts)
    return Pooled(errors, variances, loadings, own_weights, line[1:])


def _sizes(counts: Array) -> Array:
    return np.array([np.log(counts), counts**-0.5])


def _correlation(residuals: Array, cells: Indices) -> float:
    """Between the mistakes of two rows of one class and group. One pair is added that agrees."""
    sizes, square = np.bincount(cells), max(float(residuals @ residuals) / len(cells), 1e-30)
    products = np.sum(np.bincount(cells, residuals) ** 2) - residuals @ residuals
    return float(np.clip((products / square + 2) / (sizes @ (sizes - 1) + 2), 0, 1))


def _sums(places: Indices, values: Array, count: int = 0) -> Array:
    return np.asarray(np.bincount(places, values, count), dtype=float)


def _reciprocal(variances: Array) -> Array:
    """The rows that a class is worth, of which one with no rows in the sample has none."""
    return np.asarray(np.divide(1, variances, out=np.zeros(len(variances)), where=variances > 0))

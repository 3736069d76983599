"""Each class's error, from its own rows' mistakes and from those of classes of like size.

Two rows say little of their class. So the errors are taken to scatter, as a beta distribution,
about a curve in the class's size, and each class's rows update that.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betaincinv, expit

from tauwise_solver.multiclass.answer import MulticlassErrors, MulticlassIntervals
from tauwise_solver.multiclass.question import Aim, Array, Places

TAILS = np.array([0.05, 0.95])
# The share of a mistake's variance that lies between classes, before the rows have spoken, and
# the number of classes that this guess is worth.
_USUAL_SCATTER, _GUESSED_CLASSES = 0.1, 10
# Prior standard deviations of the curve's log-odds, and of their slopes in log n and 1/√n.
_CURVE_PRIOR = np.array([5.0, 2.0, 5.0])
# No row shows how far its class's sample lies from the class, which sways the error too. This is
# the variance that it adds, as a share of that of counting mistakes.
_UNSEEN = 0.15
# Held-out logits are approximate. This is their error, as a standard deviation of log-odds.
_APPROXIMATION = 0.05


@dataclass(frozen=True)
class Pooled:
    """The classes' errors, with what it takes to give the variance of any mean of them."""

    errors: Array
    variances: Array
    """Of each, were the curve known."""
    leaning: Array
    """(K, 3) How each moves with three independent standard normal errors in the curve."""
    trust: Array
    """The weight of each class's own rows."""
    inflation: float = 1.0
    """Of a mean's variance, by groups that span classes."""
    doubt: float = _APPROXIMATION
    """The error of the method itself, as a standard deviation of a mean's log-odds."""

    def about(self, errors: Array, doubt: float) -> "Pooled":
        """Other errors of the same classes, which are known from the same rows."""
        bell = (self.errors * (1 - self.errors)).clip(1e-12)
        ratio = np.maximum(errors * (1 - errors) / bell, 0.5)
        leaning = self.leaning * np.sqrt(ratio)[:, None]
        return replace(
            self, errors=errors, variances=self.variances * ratio, leaning=leaning, doubt=doubt
        )

    def interval(self, weights: Array) -> tuple[float, float]:
        """For the mean error with these weights, which add up to 1."""
        mean = weights @ self.errors
        variance = weights**2 @ self.variances + np.sum((weights @ self.leaning) ** 2)
        variance = variance * self.inflation + (self.doubt * mean * (1 - mean)) ** 2
        low, high = beta_bounds(np.array([mean]), np.array([variance]))[0]
        return low, high

    def answer(self, aim: Aim) -> MulticlassErrors:
        bounds = beta_bounds(
            self.errors,
            self.variances
            + (self.leaning**2).sum(axis=1)
            + (self.doubt * self.errors * (1 - self.errors)) ** 2,
        )
        equal = np.full(len(self.errors), 1 / len(self.errors))
        intervals = MulticlassIntervals(bounds, self.interval(equal), self.interval(aim.priors))
        return errors_of(self.errors, aim, intervals)


def errors_of(errors: Array, aim: Aim, intervals: MulticlassIntervals | None) -> MulticlassErrors:
    balanced = float(errors.mean())
    objective = balanced if aim.costs is None else float(aim.costs * aim.priors @ errors)
    overall = float(aim.priors @ errors)
    return MulticlassErrors(errors.round(6).tolist(), balanced, overall, objective, intervals)


def beta_bounds(means: Array, variances: Array) -> list[tuple[float, float]]:
    """The 90% intervals of the beta distributions with these moments, rounded outward."""
    means = means.clip(1e-9, 1 - 1e-9)
    size = (means * (1 - means) / variances.clip(1e-30) - 1).clip(0.5, 1e9)
    low, high = betaincinv(means * size, (1 - means) * size, TAILS[:, None])
    # No test set tells one row in a thousand from none.
    low, high = np.where(low < 1e-3, 0, low), np.where(high > 1 - 1e-3, 1, high)
    low, high = np.floor(np.minimum(low, means) * 1e6), np.ceil(np.maximum(high, means) * 1e6)
    return list(zip((low / 1e6).tolist(), (high / 1e6).tolist(), strict=True))


def pool_rows(
    mistakes: Array, classes: Places, shares: Array, groups: Places | None, counts: Array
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
    parts = residuals * shares * pooled.trust[classes]
    apart = float(np.sum(_sums(of_row, parts) ** 2))
    inflation = max(float(np.sum(_sums(groups, parts) ** 2)) / max(apart, 1e-30), 1)
    return replace(pooled, inflation=inflation)


def pool(seen: Array, rows: Array, counts: Array) -> Pooled:
    """From each class's share of mistakes among so many independent rows, and its size."""
    # Held-out rows are judged against one another, so two rows tell of only one difference.
    rows = np.maximum(rows - 1, rows / 2)
    sizes = np.column_stack([np.log(counts), counts**-0.5])
    design = np.column_stack([np.ones(len(counts)), sizes - sizes.mean(axis=0)])
    scatter, line = _USUAL_SCATTER, np.zeros(3)
    for _ in range(2):
        worth = rows / (1 + (rows - 1).clip(0) * scatter)
        line, covariance = _curve(design, seen, worth, line)
        curve = expit(design @ line).clip(1e-6, 1 - 1e-6)
        bell = curve * (1 - curve)
        # By the method of moments, with each class weighted by what it can show.
        room = (1 - 1 / rows.clip(1)) * bell
        weights = worth**2 * room / (bell + bell.mean()) ** 2
        excess = (seen - curve) ** 2 - bell / rows.clip(1)
        measured = weights @ excess / max(weights @ room, 1e-30)
        telling = np.sum(room / bell * worth * scatter)
        scatter = (telling * measured + _GUESSED_CLASSES * _USUAL_SCATTER) / (
            telling + _GUESSED_CLASSES
        )
        scatter = float(np.clip(scatter, 0.01, 0.7))

    size = rows + 1 / scatter - 1
    trust = rows / size
    errors = (curve + trust * (seen - curve)).clip(0, 1)
    leaning = ((1 - trust) * bell)[:, None] * design @ np.linalg.cholesky(covariance)
    variances = errors * (1 - errors) * (1 / (size + 1) + _UNSEEN / counts)
    return Pooled(errors, variances, leaning, trust)


def _curve(design: Array, seen: Array, worth: Array, line: Array) -> tuple[Array, Array]:
    """A logistic regression's coefficients and their covariance."""
    precision = _CURVE_PRIOR**-2
    for _ in range(30):
        curve = expit(design @ line)
        information = (design.T * worth * curve * (1 - curve)) @ design + np.diag(precision)
        step = np.linalg.solve(information, design.T @ (worth * (seen - curve)) - precision * line)
        line = line + step / max(1, np.abs(step).max())
        if np.abs(step).max() < 0.05:  # which leaves an error of about its square
            break
    return line, np.linalg.inv(information)


def _correlation(residuals: Array, cells: Places) -> float:
    """Between the mistakes of two rows of one class and group. One pair is added that agrees."""
    sizes, square = np.bincount(cells), max(float(residuals @ residuals) / len(cells), 1e-30)
    products = np.sum(np.bincount(cells, residuals) ** 2) - residuals @ residuals
    return float(np.clip((products / square + 2) / (sizes @ (sizes - 1) + 2), 0, 1))


def _sums(places: Places, values: Array, count: int = 0) -> Array:
    return np.asarray(np.bincount(places, values, count), dtype=float)


def _reciprocal(variances: Array) -> Array:
    """The rows that a class is worth, of which one with no rows in the sample has none."""
    return np.asarray(np.divide(1, variances, out=np.zeros(len(variances)), where=variances > 0))

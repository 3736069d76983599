"""Weighing candidates by their paired held-out losses, and allowing for having done so."""

import numpy as np

from tauwise._typing import Array, Codes
from tauwise.data.groups import sums_by

_DRAWS = 8000


def influences_of(losses: Array, of_row: Codes, weights: Array, groups: Codes | None) -> Array:
    """(groups, M) What each group adds to the error of each candidate's mean loss.

    `losses` are (rows, M), and `weights` add up to 1. The classes are strata, and the groups are
    clusters. The Gram matrix is the sandwich covariance, which for an AUC's placements is DeLong's.
    """
    totals, sizes = np.bincount(of_row, weights), np.bincount(of_row)
    means = sums_by(of_row, losses * weights[:, None]) / totals.clip(1e-300)[:, None]
    unbiased = weights * np.sqrt(sizes / (sizes - 1).clip(1))[of_row]
    return sums_by(groups, (losses - means[of_row]) * unbiased[:, None])


def difference_errors(influences: Array) -> Array:
    """(M, M) The standard error of the difference between two candidates' mean losses."""
    covariance = influences.T @ influences
    variances = covariance.diagonal()
    return np.asarray(np.sqrt((variances + variances[:, None] - 2 * covariance).clip(0)))


def simultaneous_reach(influences: Array) -> Array:
    """(M, M) Half the widths of intervals that hold for all differences at once, nine times in ten.

    This is Tukey's method, with the quantile simulated. Of two candidates it is Student's interval.
    """
    errors, noise = difference_errors(influences), _noise(influences)
    scales = np.where(errors > 1e-6 * errors.max(), errors, np.inf)
    by_candidate = [((noise - noise[:, [k]]) / scale).max(axis=1) for k, scale in enumerate(scales)]
    # Satterthwaite's degrees of freedom: the number of Gaussian groups that would vary as much.
    squares = (influences - influences.mean(axis=1, keepdims=True)) ** 2 + 1e-100
    freedom = min(3 * np.sum(squares.sum(axis=0) ** 2) / np.sum(squares**2), len(squares) - 1)
    variances = np.random.default_rng(1).chisquare(max(freedom, 1), _DRAWS) / max(freedom, 1)
    return np.asarray(np.quantile(np.max(by_candidate, axis=0) / np.sqrt(variances), 0.9) * errors)


def optimism_of_choice(means: Array, influences: Array) -> float:
    """How much lower the least of these mean losses is than that candidate's will be on new rows.

    With noise like the means' own, means + noise and means − noise are independent. So one can
    choose, and the other judge the choice, like a bootstrap sample and the rows that it leaves out
    (Tsamardinos, Greasidou and Borboudakis, Machine Learning 107, 2018).
    """
    noise = _noise(influences)
    judged = np.take_along_axis(means - noise, (means + noise).argmin(axis=1)[:, None], axis=1)
    return max(float(judged.mean() - means.min()), 0.0)


def _noise(influences: Array) -> Array:
    """(draws, M) Gaussian errors of the means, in opposite pairs so that they add up to 0."""
    values, vectors = np.linalg.eigh(influences.T @ influences)
    half = np.random.default_rng(0).standard_normal((_DRAWS // 2, len(values)))
    half = half * np.sqrt(values.clip(0)) @ vectors.T
    return np.vstack([half, -half])


def means_without_each_group(
    losses: Array, of_row: Codes, weights: Array, groups: Codes | None
) -> Array:
    """(rows, M) For each row, the mean losses had its group not been there.

    A choice that is made from these, and judged on that row, is nested cross-validation at no
    further fit. The rest of each class takes on the weight of the rows that are left out.
    """
    groups = np.arange(len(of_row)) if groups is None else groups
    totals = np.bincount(of_row, weights)
    means = sums_by(of_row, losses * weights[:, None]) / totals.clip(1e-300)[:, None]
    cells = np.unique(groups * len(totals) + of_row, return_inverse=True)[1]
    left = 1 - np.bincount(cells, weights)[cells] / totals[of_row]
    changes = (losses - means[of_row]) * (weights / np.where(left > 1e-9, left, np.inf))[:, None]
    return np.asarray(weights @ losses - sums_by(groups, changes)[groups])


def evidence_weights(means: Array, errors: Array, temperature: float) -> Array:
    """exp(−z²/temperature), normalised along the last axis, where z is a candidate's excess loss
    over the best's in standard errors. With a temperature near 0, the best has it all."""
    excess = means - means.min(axis=-1, keepdims=True)
    weights = np.exp(-((excess / errors[means.argmin(axis=-1)].clip(1e-12)) ** 2) / temperature)
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))

"""Weighing candidates by their paired held-out losses, and allowing for having done so."""

import numpy as np

from tauwise._typing import Array, Codes


def difference_errors(losses: Array, of_row: Codes, weights: Array, groups: Codes | None) -> Array:
    """(M, M) The standard error of the difference between two candidates' mean losses.

    `losses` are (rows, M), and `weights` add up to 1. The classes are strata, and the groups are
    clusters: this is the sandwich estimate, which for an AUC's placements is DeLong's.
    """
    totals, sizes = np.bincount(of_row, weights), np.bincount(of_row)
    means = _summed(losses * weights[:, None], of_row) / totals.clip(1e-300)[:, None]
    parts = (losses - means[of_row]) * (weights * np.sqrt(sizes / (sizes - 1).clip(1))[of_row])[
        :, None
    ]
    parts = _summed(parts, groups)
    covariance = parts.T @ parts
    variances = covariance.diagonal()
    return np.asarray(np.sqrt((variances + variances[:, None] - 2 * covariance).clip(0)))


def means_without_each_group(
    losses: Array, of_row: Codes, weights: Array, groups: Codes | None
) -> Array:
    """(rows, M) For each row, the mean losses had its group not been there.

    A choice that is made from these, and judged on that row, is nested cross-validation at no
    further fit. The rest of each class takes on the weight of the rows that are left out.
    """
    groups = np.arange(len(of_row)) if groups is None else groups
    totals = np.bincount(of_row, weights)
    means = _summed(losses * weights[:, None], of_row) / totals.clip(1e-300)[:, None]
    cells = np.unique(groups * len(totals) + of_row, return_inverse=True)[1]
    left = 1 - np.bincount(cells, weights)[cells] / totals[of_row]
    changes = (losses - means[of_row]) * (weights / np.where(left > 1e-9, left, np.inf))[:, None]
    return np.asarray(weights @ losses - _summed(changes, groups)[groups])


def evidence_weights(means: Array, errors: Array, temperature: float) -> Array:
    """exp(−z²/temperature), normalised along the last axis, where z is a candidate's excess loss
    over the best's in standard errors. With a temperature near 0, the best has it all."""
    excess = means - means.min(axis=-1, keepdims=True)
    weights = np.exp(-((excess / errors[means.argmin(axis=-1)].clip(1e-12)) ** 2) / temperature)
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def _summed(values: Array, codes: Codes | None) -> Array:
    if codes is None:
        return values
    return np.column_stack([np.bincount(codes, column) for column in values.T])

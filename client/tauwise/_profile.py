"""The statistics in a profile: a few columns along a grid of ridge values t.

S is the scatter of the rows r about their class means, and Δ the minority's mean less the
majority's. In the eigenbasis of S, (S + t)⁻¹ is a division by (eigenvalue + t).
"""

from typing import Any

import numpy as np

from tauwise._centred import Array
from tauwise._geometry import Geometry
from tauwise._labels import Label

VERSION = 1
GRID_POINTS = 32


def ridge_grid(eigenvalues: Array) -> Array:
    """From a hundredth of the lower-decile eigenvalue to 30 times the largest."""
    lower_decile = eigenvalues[len(eigenvalues) // 10]
    return np.geomspace(lower_decile / 100, 30 * eigenvalues[-1], GRID_POINTS)


def binary_profile(geometry: Geometry, labels: list[Label]) -> dict[str, Any]:
    """The profile of two classes. Of two equal ones the later label is the minority."""
    minority, majority = (0, 1) if geometry.counts[0] < geometry.counts[1] else (1, 0)
    ridge = ridge_grid(geometry.eigenvalues)
    resolvent = 1 / (geometry.eigenvalues[:, None] + ridge)
    gram = _gram_of_means(geometry, ridge, resolvent)
    df = geometry.scatter @ resolvent

    discriminant = (geometry.means[minority] - geometry.means[majority])[:, None] * resolvent
    minority_scores = _left_out_scores(geometry, minority, +1, discriminant, ridge, resolvent)
    majority_scores = _left_out_scores(geometry, majority, -1, discriminant, ridge, resolvent)
    return {
        "kind": "profile",
        "version": VERSION,
        "labels": {"minority": labels[minority], "majority": labels[majority]},
        "n_minority": int(geometry.counts[minority]),
        "n_majority": int(geometry.counts[majority]),
        "d": geometry.d,
        "trace": float(geometry.eigenvalues.sum()),
        "ridge": ridge.tolist(),
        "separation": (gram[:, 0, 0] + gram[:, 1, 1] - 2 * gram[:, 0, 1]).tolist(),
        "df_minority": df[minority].tolist(),
        "df_majority": df[majority].tolist(),
        "variance_minority": minority_scores.var(axis=0, ddof=1).tolist(),
        "variance_majority": majority_scores.var(axis=0, ddof=1).tolist(),
    }


def multiclass_profile(geometry: Geometry, labels: list[Label]) -> dict[str, Any]:
    """The profile of three or more classes, in sorted label order."""
    ridge = ridge_grid(geometry.eigenvalues)
    resolvent = 1 / (geometry.eigenvalues[:, None] + ridge)
    return {
        "kind": "multiclass_profile",
        "version": VERSION,
        "labels": labels,
        "counts": geometry.counts.tolist(),
        "d": geometry.d,
        "trace": float(geometry.eigenvalues.sum()),
        "ridge": ridge.tolist(),
        "df": (geometry.scatter @ resolvent).tolist(),
        "gram": _gram_of_means(geometry, ridge, resolvent).tolist(),
    }


def _gram_of_means(geometry: Geometry, ridge: Array, resolvent: Array) -> Array:
    """(t, K, K): inner products of the centred class means under (S + t)⁻¹."""
    inside = (geometry.means * resolvent.T[:, None, :]) @ geometry.means.T
    gram = inside + geometry.outside / ridge[:, None, None]
    return np.asarray((gram + gram.transpose(0, 2, 1)) / 2)


def _left_out_scores(
    geometry: Geometry, k: int, sign: int, discriminant: Array, ridge: Array, resolvent: Array
) -> Array:
    """(rows, t): each row's score along the ridge discriminant fitted without it.

    With h = rᵀ(S + t)⁻¹r and n rows in the class, it is
    (rᵀ(S + t)⁻¹Δ − sign·h/(n − 1)) / (1 − h·n/(n − 1)).
    """
    rows, n = geometry.rows[k], geometry.counts[k]
    leverage = rows**2 @ resolvent
    # A row that alone spans a direction leaves a denominator near 0, where rounding could turn
    # its sign. It is never less than this.
    least = ridge * resolvent[-1]
    slack = np.maximum(1 - leverage * n / (n - 1), least)
    return np.asarray((rows @ discriminant - sign * leverage / (n - 1)) / slack)

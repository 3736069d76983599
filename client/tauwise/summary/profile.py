"""The statistics in a profile: a few columns along a grid of ridge values t.

S is the scatter of the rows r about their class means, and Δ the minority's mean less the
majority's. In the eigenbasis of S, (S + t)⁻¹ is a division by (eigenvalue + t).
"""

from typing import Any

import numpy as np

from tauwise.summary.centred import Array
from tauwise.summary.copies import share_of_copies
from tauwise.summary.geometry import Geometry
from tauwise.summary.labels import Label

VERSION = 1
GRID_POINTS = 32
# Scores further from the median than this many 90% ranges: 8 standard deviations of a Gaussian.
_WILD = 2.5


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
    profile = {
        "kind": "profile",
        "version": VERSION,
        "labels": {"minority": labels[minority], "majority": labels[majority]},
        "d": geometry.d,
        "rank": len(geometry.eigenvalues),
        "trace": float(geometry.eigenvalues.sum()),
        "ridge": ridge.tolist(),
        "separation": (gram[:, 0, 0] + gram[:, 1, 1] - 2 * gram[:, 0, 1]).clip(0).tolist(),
    }
    for name, k, sign in (("minority", minority, +1), ("majority", majority, -1)):
        scores = _left_out_scores(geometry, k, sign, discriminant, ridge, resolvent)
        variance, skewness, kurtosis = _moments(scores)
        profile |= {
            f"n_{name}": int(geometry.counts[k]),
            f"copies_{name}": share_of_copies(geometry, k),
            f"df_{name}": df[k].tolist(),
            f"variance_{name}": variance.tolist(),
            f"skewness_{name}": skewness.tolist(),
            f"kurtosis_{name}": kurtosis.tolist(),
        }
    return profile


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


def _moments(scores: Array) -> tuple[Array, Array, Array]:
    """Each column's variance and skewness, with wild scores drawn in, and its excess kurtosis with
    them left alone. One outlier's left-out score can outweigh all the others together."""
    ordered = np.sort(scores, axis=0)
    low, middle, high = (ordered[round(q * (len(scores) - 1))] for q in (0.05, 0.5, 0.95))
    reach = np.where(high > low, _WILD * (high - low), np.inf)
    std, tamed = _standardised(scores.clip(middle - reach, middle + reach))
    squares = _standardised(scores)[1] ** 2
    return (
        std**2 * len(scores) / (len(scores) - 1),
        (tamed * tamed * tamed).mean(axis=0),
        (squares * squares).mean(axis=0) - 3 * (std > 0),
    )


def _standardised(scores: Array) -> tuple[Array, Array]:
    deviations = scores - scores.mean(axis=0)
    std = np.sqrt((deviations * deviations).mean(axis=0))
    return std, deviations / np.where(std > 0, std, 1)

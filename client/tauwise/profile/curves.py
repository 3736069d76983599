"""What a profile is made from: forms in (S + t)⁻¹ along a grid of ridge values t.

S is the scatter of the rows r about their class means. In its eigenbasis (S + t)⁻¹ is a division
by (eigenvalue + t). Data too large to decompose reach the same curves by iteration.
"""

from dataclasses import dataclass

import numpy as np

from tauwise._typing import Array
from tauwise.profile.geometry import Geometry

GRID_POINTS = 32


@dataclass(frozen=True)
class Curves:
    """K classes, in sorted label order, at t ridge values."""

    d: int
    counts: Array
    """(K,) The rows in each class."""
    rank: int
    trace: float
    largest: float
    """The largest eigenvalue of S."""
    ridge: Array
    """(t,) Ascending."""
    gram: Array
    """(t, K, K) Inner products under (S + t)⁻¹ of the class means, less their unweighted mean."""
    df: Array
    """(K, t) The sum of rᵀ(S + t)⁻¹r over each class."""
    leverage: list[Array]
    """For each of two classes, (rows, t): rᵀ(S + t)⁻¹r. A large class is a fixed random sample.
    Empty for more classes."""
    projection: list[Array]
    """For the same rows, rᵀ(S + t)⁻¹Δ, where Δ is the second class's mean less the first's."""
    shape: Geometry
    """The rows themselves, or a random projection of them, in which to look for copies."""


def ridge_grid(lowest: float, largest: float) -> Array:
    """From `lowest` to where the ridge swamps the largest eigenvalue."""
    return np.geomspace(lowest, 30 * largest, GRID_POINTS)


def curves_of(geometry: Geometry) -> Curves:
    """The exact curves, from a hundredth of the lower-decile eigenvalue upward."""
    eigenvalues, means = geometry.eigenvalues, geometry.means
    ridge = ridge_grid(eigenvalues[len(eigenvalues) // 10] / 100, eigenvalues[-1])
    resolvent = 1 / (eigenvalues[:, None] + ridge)
    gram = (means * resolvent.T[:, None, :]) @ means.T + geometry.outside / ridge[:, None, None]
    discriminant = (means[1] - means[0])[:, None] * resolvent
    rows = geometry.rows if len(means) == 2 else []
    return Curves(
        d=geometry.d,
        counts=geometry.counts,
        rank=len(eigenvalues),
        trace=float(eigenvalues.sum()),
        largest=float(eigenvalues[-1]),
        ridge=ridge,
        gram=(gram + gram.transpose(0, 2, 1)) / 2,
        df=geometry.scatter @ resolvent,
        leverage=[_product(part * part, resolvent) for part in rows],
        projection=[_product(part, discriminant) for part in rows],
        shape=geometry,
    )


def _product(rows: Array, weights: Array) -> Array:
    return np.asarray(rows @ weights.astype(rows.dtype), float)

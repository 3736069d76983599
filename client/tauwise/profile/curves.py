"""What a profile is made from: forms in (S + t)⁻¹ along a grid of ridge values t.

S is the scatter of the rows r about their class means. In its eigenbasis (S + t)⁻¹ is a division
by (eigenvalue + t). Data too large to decompose reach the same curves by iteration.
"""

from dataclasses import dataclass

import numpy as np

from tauwise._typing import Array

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
    eigenvalues: Array
    """(r,) The nonzero ones of S, ascending. Iterated curves have those of a random projection."""
    means: Array
    """(K, r) The class means along their eigenvectors."""
    rows: list[Array]
    """For each class, (rows, r): the same sample of r along them, in float32 where it suffices."""


def ridge_grid(lowest: float, largest: float) -> Array:
    """From `lowest` to where the ridge swamps the largest eigenvalue."""
    return np.geomspace(lowest, 30 * largest, GRID_POINTS)


def curves_of(
    counts: Array, eigenvalues: Array, means: Array, beyond: Array, rows: list[Array]
) -> Curves:
    """The exact curves, from a hundredth of the lower-decile eigenvalue upward.

    `beyond` (K, d) are the parts of the class means that lie outside the span of S.
    """
    ridge = ridge_grid(eigenvalues[len(eigenvalues) // 10] / 100, eigenvalues[-1])
    resolvent = 1 / (eigenvalues[:, None] + ridge)
    gram = (means * resolvent.T[:, None, :]) @ means.T + beyond @ beyond.T / ridge[:, None, None]
    discriminant = (means[1] - means[0])[:, None] * resolvent
    pair = rows if len(means) == 2 else []
    return Curves(
        d=beyond.shape[1],
        counts=counts,
        rank=len(eigenvalues),
        trace=float(eigenvalues.sum()),
        largest=float(eigenvalues[-1]),
        ridge=ridge,
        gram=(gram + gram.mT) / 2,
        df=_by_class(eigenvalues, rows, counts) @ resolvent,
        leverage=[_product(part * part, resolvent) for part in pair],
        projection=[_product(part, discriminant) for part in pair],
        eigenvalues=eigenvalues,
        means=means,
        rows=rows,
    )


def _product(rows: Array, weights: Array) -> Array:
    return np.asarray(rows @ weights.astype(rows.dtype), float)


def _by_class(eigenvalues: Array, rows: list[Array], counts: Array) -> Array:
    """(K, r) Each class's part of each eigenvalue. Sampled classes share what whole ones leave."""
    scatter = np.array([np.einsum("ij,ij->j", part, part) for part in rows], float)
    kept = np.array([len(part) for part in rows])
    sampled = kept < counts
    left = np.maximum(eigenvalues - scatter[~sampled].sum(axis=0), 0)
    # One average row is added to each sample, for a direction that no sampled row reaches.
    estimate = (scatter + eigenvalues / counts.sum())[sampled] * (counts / kept)[sampled, None]
    scatter[sampled] = left * estimate / estimate.sum(axis=0)
    return scatter

"""The covariance Σ of all the rows, as a few leading directions and many of one variance.

Rows with a summed curvature `mass` add mass·Σ to the Hessian, so what is needed of Σ is the inverse
of λ + mass·Σ.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from tauwise._typing import Array

_LEADING_DIRECTIONS = 24
_FEWEST_ROWS = 64


@dataclass(frozen=True)
class LowRankCovariance:
    """Σ, from a sample of the rows."""

    centre: Array
    directions: Array
    """(d, r) The leading ones."""
    variances: Array
    """(r + 1,) Along those, and last along each of the others."""
    totals: Array
    """The same, but the last is summed over the others."""

    def leverage_amid(self, penalty: Array, curvature: Array, squares: Array) -> Array:
        """The mean of xᵀ(λ + mass·Σ)⁻¹x for each of some outputs, from the sum and the summed
        squares of its rows' curvature. A row's curvature h counts as h/(1 + leverage·h)."""
        mass = total = curvature.clip(1e-12)
        for _ in range(8):
            leverage = self.totals @ (1 / (penalty + np.outer(self.variances, mass)))
            mass = total / (1 + leverage * squares / total)
        return np.asarray(leverage)

    def kernel(self, rows: Any, penalty: float, mass: float, vector: Array) -> tuple[Array, Array]:
        """Under (λ + mass·Σ)⁻¹, the centred rows' products with one another and with a vector."""
        inverse = 1 / (penalty + mass * self.variances)
        leading, other = inverse[:-1], inverse[-1]
        if sparse.issparse(rows):
            rows = rows.astype(float)
            along = rows @ self.directions - self.centre @ self.directions
            plain = _centred_products(rows, self.centre), rows @ vector - self.centre @ vector
        else:
            rows = rows - self.centre
            along, plain = rows @ self.directions, (rows @ rows.T, rows @ vector)
        extra = along * (leading - other)
        with_vector = other * plain[1] + extra @ (vector @ self.directions)
        return other * plain[0] + extra @ along.T, with_vector


def covariance_of(X: Any, centre: Array, groups: Array) -> LowRankCovariance:
    n, d = X.shape
    size = min(n, 160 + n // 12, 2048, max(groups.max() + 1, _FEWEST_ROWS))
    # Each group gives a first row before any gives a second, since its second is not a new row.
    order = np.argsort(groups, kind="stable")
    turn = np.arange(n) - np.searchsorted(groups[order], groups[order])
    some = X[order[np.lexsort((np.random.default_rng(0).random(n), turn))[:size]]].astype(float)
    if size > d:
        centred = (some.toarray() if sparse.issparse(some) else some) - centre
        values, vectors = np.linalg.eigh(centred.T @ centred)
    else:
        values, vectors = np.linalg.eigh(_centred_products(some, centre))
    real = values > 1e-13 * abs(values[-1])
    values, vectors = values[real][::-1], vectors[:, real][:, ::-1]
    # Directions that a sample barely shows would be fitted to its own rows.
    rank = d if 4 * d <= size and d <= 256 else min(_LEADING_DIRECTIONS, size // 8 + 1)
    directions, tail = vectors[:, :rank], values[rank:] / size
    if size <= d:
        directions = some.T @ directions - np.outer(centre, directions.sum(axis=0))
        directions /= np.sqrt(values[:rank])
    # They lean toward the sample's own rows, which lie further along them than new rows would
    # (Lee, Zou and Wright, 2010). So they are shortened until the rows lie as far as new ones.
    sampling = tail.sum() / (size - rank)
    of_new = (1 - sampling * size / values[:rank]) ** 2
    directions = directions * np.sqrt(of_new / (size / n + (1 - size / n) * of_new))

    others = X[:: -(-n // 2048)]
    variances = (others @ directions - centre @ directions).var(axis=0)
    rest, each = 0.0, variances.min() if len(variances) else 0.0
    if len(tail):
        rest = max(values.sum() / size - variances.sum(), tail.sum())
        # The others' variance is tr Σ²/tr Σ, less the tr Σ/rows that sampling adds to that ratio.
        each = max(tail @ tail / tail.sum() - sampling, rest / (d - rank))
    totals = np.append(variances, rest)
    return LowRankCovariance(centre, directions, np.append(variances, each), totals)


def _centred_products(rows: Any, centre: Array) -> Array:
    """The inner products of some rows, measured from the centre."""
    if not sparse.issparse(rows):
        rows = rows - centre
        return np.asarray(rows @ rows.T)
    along = rows @ centre
    return np.asarray((rows @ rows.T).toarray() - along - along[:, None] + centre @ centre)

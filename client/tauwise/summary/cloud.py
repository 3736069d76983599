"""The covariance Σ of all the rows, in enough detail to say how it resists a change of weights.

Rows with a summed stiffness `mass` add mass·Σ to the Hessian. What is needed of it is the inverse
of λ + mass·Σ: exactly along the few leading directions, and on average along all the others.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from tauwise.summary.centred import Array

_LEADING_DIRECTIONS = 24
_GRID_POINTS = 48


@dataclass(frozen=True)
class Cloud:
    """Σ, from an even sample of the rows."""

    centre: Array
    directions: Array
    """(d, r) The leading ones."""
    variances: Array
    """(r,) Along those."""
    rest: float
    """The summed variance along all others."""
    log_z: Array
    log_freedom: Array
    """The logarithm of T(z), the trace of Σ(Σ + z)⁻¹, at each `log_z`."""

    def leverage(self, penalty: float, mass: Any) -> Any:
        """The mean of xᵀ(λ + mass·Σ)⁻¹x over the rows."""
        log_z = np.log(penalty / mass)
        beyond = np.maximum(log_z - self.log_z[-1], 0)
        return np.exp(np.interp(log_z, self.log_z, self.log_freedom) - beyond) / mass

    def inverse(self, penalty: float, mass: float) -> tuple[Array, float]:
        """(λ + mass·Σ)⁻¹ along each leading direction, and along the others."""
        leading = 1 / (penalty + mass * self.variances)
        if not self.rest:
            return leading, 0.0
        other = (self.leverage(penalty, mass) - self.variances @ leading) / self.rest
        return leading, min(max(other, 1 / (penalty + mass * self.rest), leading[-1]), 1 / penalty)


def cloud_of(X: Any, centre: Array) -> Cloud:
    """A ridge t on m rows' scatter acts as z = t/(m − df) does on Σ, and then T(z) = df."""
    n, d = X.shape
    size = min(n, 160 + n // 12, 2048)
    some = X[np.linspace(0, n - 1, size).astype(int)].astype(float)
    if size > d:
        centred = (some.toarray() if sparse.issparse(some) else some) - centre
        values, vectors = np.linalg.eigh(centred.T @ centred)
    else:
        values, vectors = np.linalg.eigh(centred_products(some, centre))
    real = values > 1e-13 * values[-1]
    values, vectors = values[real][::-1], vectors[:, real][:, ::-1]
    # Directions that a sample barely shows would be fitted to its own rows.
    rank = len(values) if 4 * d <= size and d <= 256 else min(_LEADING_DIRECTIONS, size // 8 + 1)
    directions = vectors[:, :rank]
    if size <= d:
        directions = some.T @ directions - np.outer(centre, directions.sum(axis=0))
        directions /= np.sqrt(values[:rank])

    others = X[:: -(-n // 2048)]
    variances = (others @ directions - centre @ directions).var(axis=0)
    rest = max(values.sum() / size - variances.sum(), values[rank:].sum() / size)
    ridge = np.geomspace(values[-1] / 100, values[0] * 100, _GRID_POINTS)
    freedom = (values / (values + ridge[:, None])).sum(axis=1)
    log_z = np.log(ridge / np.maximum(size - freedom, 1))
    return Cloud(centre, directions, variances, rest * (rank < len(values)), log_z, np.log(freedom))


def centred_products(rows: Any, centre: Array) -> Array:
    """The inner products of some rows, measured from the centre."""
    if not sparse.issparse(rows):
        rows = rows - centre
        return np.asarray(rows @ rows.T)
    along = rows @ centre
    return np.asarray((rows @ rows.T).toarray() - along - along[:, None] + centre @ centre)

"""The covariance Σ of all the rows, as a few leading directions and an average of the rest.

Rows with a summed curvature `mass` add mass·Σ to the Hessian. What is needed of it is the inverse
of λ + mass·Σ: exactly along the few leading directions, and on average along all the others.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit

from tauwise._typing import Array

_LEADING_DIRECTIONS = 24
_GRID_POINTS = 48
_FEWEST_ROWS = 64


@dataclass(frozen=True)
class LowRankCovariance:
    """Σ, from a sample of the rows."""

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

    def leverage(self, penalty: Any, mass: Any) -> Any:
        """The mean of xᵀ(λ + mass·Σ)⁻¹x over the rows."""
        log_z = np.log(penalty / mass)
        beyond = np.maximum(log_z - self.log_z[-1], 0)
        return np.exp(np.interp(log_z, self.log_z, self.log_freedom) - beyond) / mass

    def leverage_amid(self, penalty: Any, curvature: Array, squares: Array) -> Array:
        """Likewise for each of some outputs, from the sum and the summed squares of its rows'
        curvature. A row's curvature h counts as h/(1 + leverage·h)."""
        mass = total = curvature.clip(1e-12)
        for _ in range(8):
            leverage = self.leverage(penalty, mass)
            mass = total / (1 + leverage * squares / total)
        return np.asarray(leverage)

    def inverse(self, penalty: float, mass: float) -> Array:
        """(λ + mass·Σ)⁻¹ along each leading direction, and last along all the others."""
        leading, other = 1 / (penalty + mass * self.variances), 0.0
        if self.rest:
            other = (self.leverage(penalty, mass) - self.variances @ leading) / self.rest
            other = min(max(other, 1 / (penalty + mass * self.rest), leading[-1]), 1 / penalty)
        return np.append(leading, other)

    def kernel(self, rows: Any, penalty: float, mass: float, vector: Array) -> tuple[Array, Array]:
        """Under (λ + mass·Σ)⁻¹, the centred rows' products with one another and with a vector."""
        inverse = self.inverse(penalty, mass)
        leading, other = inverse[:-1], inverse[-1]
        if sparse.issparse(rows):
            rows = rows.astype(float)
            along = rows @ self.directions - self.centre @ self.directions
            plain = centred_products(rows, self.centre), rows @ vector - self.centre @ vector
        else:
            rows = rows - self.centre
            along, plain = rows @ self.directions, (rows @ rows.T, rows @ vector)
        extra = along * (leading - other)
        with_vector = other * plain[1] + extra @ (vector @ self.directions)
        return other * plain[0] + extra @ along.T, with_vector


def covariance_of(X: Any, centre: Array, groups: Array) -> LowRankCovariance:
    """A ridge t on the sample's scatter acts as z = t/K does on Σ, where K is the freedom that it
    leaves unspent. Then T(z) is K times the mean leverage of a row that is left out."""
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
        values, vectors = np.linalg.eigh(centred_products(some, centre))
    if values[-1] <= 0:  # The rows are all the same.
        return LowRankCovariance(
            centre, np.zeros((d, 1)), np.zeros(1), 0.0, np.zeros(1), np.full(1, -700.0)
        )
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
    shares = ((centred @ vectors) ** 2 / values) if size > d else vectors**2
    slack = (1 - shares @ (values[:, None] / (values[:, None] + ridge))).clip(1e-9)
    freedom = (1 / slack - 1).mean(axis=0) * slack.sum(axis=0)
    log_z = np.log(ridge / slack.sum(axis=0))
    if size < min(n, d):
        log_z, freedom = _continued(log_z, freedom, d)
    return LowRankCovariance(
        centre, directions, variances, rest * (rank < len(values)), log_z, np.log(freedom)
    )


def _continued(log_z: Array, freedom: Array, d: int) -> tuple[Array, Array]:
    """T(z) beyond what the sample's rows can span. Its odds against d go on as a power of z."""
    near, far = (np.abs(freedom - share * freedom[0]).argmin() for share in (0.8, 0.4))
    odds = np.log(freedom / np.maximum(d - freedom, 1e-3))
    if log_z[near] >= log_z[far]:
        return log_z, freedom
    slope = (odds[near] - odds[far]) / (log_z[far] - log_z[near])
    steps = np.arange(12, 0, -0.5)
    further = d * expit(odds[near] + slope * steps)
    return np.append(log_z[near] - steps, log_z[near:]), np.append(further, freedom[near:])


def centred_products(rows: Any, centre: Array) -> Array:
    """The inner products of some rows, measured from the centre."""
    if not sparse.issparse(rows):
        rows = rows - centre
        return np.asarray(rows @ rows.T)
    along = rows @ centre
    return np.asarray((rows @ rows.T).toarray() - along - along[:, None] + centre @ centre)

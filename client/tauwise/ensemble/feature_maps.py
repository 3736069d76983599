"""Feature maps that ignore the labels, so that a head on them is still a linear model.

Each takes dense, centred rows, and keeps no row.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tauwise._typing import Array, Codes
from tauwise.constants import CONSTANTS

_BATCH_ROWS = 256


def batches_of(rows: Codes) -> list[Codes]:
    """So few that their features stay in the processor's cache."""
    return [rows[start : start + _BATCH_ROWS] for start in range(0, len(rows), _BATCH_ROWS)]


@dataclass(frozen=True)
class Ramps:
    """Each column's progress from one of its quantiles to the next, from 0 to 1.

    A head on them is an additive model of piecewise linear terms. It ignores skew and outliers,
    and does not extrapolate. These are the piecewise linear encodings of Gorishniy et al. (2022).
    """

    columns: Array
    starts: Array
    ends: Array
    slopes: Array
    """They give each column the same total variance, however many ramps it has."""

    @classmethod
    def of(cls, X: Array, most: int) -> "Ramps":
        count = int(np.clip(most // X.shape[1], 1, CONSTANTS.ramps))
        knots = np.quantile(X, np.linspace(0.01, 0.99, count + 1), axis=0, method="nearest")
        # A column that is nearly always one value has all its quantiles there.
        rare = knots[0] == knots[-1]
        knots[0, rare], knots[-1, rare] = X[:, rare].min(axis=0), X[:, rare].max(axis=0)
        columns, steps = np.nonzero(np.diff(knots, axis=0).T > 0)
        starts, ends = knots[steps, columns], knots[steps + 1, columns]
        slopes = 1 / (ends - starts) / np.sqrt(np.bincount(columns)[columns])
        return cls(columns, starts, ends, slopes.astype(np.float32))

    def __call__(self, X: Array) -> Array:
        features = X.take(self.columns, axis=1)
        np.maximum(features, self.starts, out=features)
        np.minimum(features, self.ends, out=features)
        features -= self.starts
        features *= self.slopes
        return features


@dataclass(frozen=True)
class FourierFeatures:
    """Random features (Rahimi and Recht, 2007) whose inner products are a Gaussian kernel.

    A head on them captures interactions, and classes that are made of several clusters.
    """

    frequency: float
    count: int
    seed: int

    @classmethod
    def of(cls, X: Array, count: int, seed: int) -> "FourierFeatures":
        """The kernel is exp(−γ·|x − x′|²/m), where m is the median of those squared distances."""
        pairs = np.random.default_rng(seed).integers(len(X), size=(2, 1000))
        squares = np.sum((X[pairs[0]] - X[pairs[1]]) ** 2, axis=1, dtype=float)
        median = np.median(squares[squares > 0]) if squares.any() else 1.0
        return cls(float(np.sqrt(2 * CONSTANTS.kernel_gamma / median)), count, seed)

    def __call__(self, X: Array) -> Array:
        phases = (X * np.float32(self.frequency)) @ _directions(
            X.shape[1], self.count // 2, self.seed
        )
        phases = phases.astype(np.float32, copy=False)  # for far quicker sines
        features = np.empty((len(X), 2, phases.shape[1]), np.float32)
        np.cos(phases, out=features[:, 0])
        np.sin(phases, out=features[:, 1])
        return features.reshape(len(X), -1)


@lru_cache(maxsize=4)
def _directions(d: int, count: int, seed: int) -> Array:
    """(d, count) Gaussian vectors, orthogonal in blocks of d, which lessens the kernel's error
    (Yu et al., 2016).

    They are drawn again rather than stored, so a saved model is small. `RandomState` is the one
    generator whose stream NumPy keeps from release to release.
    """
    random = np.random.RandomState(seed)
    blocks, triangles = np.linalg.qr(random.standard_normal((-(-count // d), d, min(d, count))))
    blocks *= np.sign(triangles.diagonal(axis1=1, axis2=2))[:, None]
    lengths = np.sqrt(random.chisquare(d, count))
    return np.asarray(np.hstack(list(blocks))[:, :count] * lengths, np.float32)

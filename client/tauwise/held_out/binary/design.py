"""A: the training rows beside a column for the intercept, never copied whole if they are large."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from tauwise._typing import Array

BLOCK_CELLS = 2**20
# A factor is worth this many multiplications, or this many for each cell that holds a value.
_WORTH_FACTORING, _WORTH_FOR_A_CELL = 2e10, 3000
AMPLE_ROWS, _LONG_WORK = 10, 1e9
_MOST_AXES = 1024
# C times the columns' summed variance, and times the variance of a quiet column.
_LEAST_SCALED_C, _GREATEST_SCALED_C, _QUIETEST_SCALED_C = 0.1, 1e4, 10.0


class Design:
    """The rows of A. They are centred where the intercept is free, which changes no score."""

    def __init__(self, matrix: Any, intercept_scaling: float) -> None:
        self.n, self.d = matrix.shape
        self.matrix = matrix
        self.work: int = self.n * min(self.n, self.d) ** 2
        """About the multiplications in one factorisation."""
        self.free_intercept = math.isinf(intercept_scaling)
        self.constant = 1.0 if self.free_intercept else intercept_scaling
        self.centre = np.zeros(self.d)
        if self.free_intercept:
            self.centre = self.transposed_times(np.full(self.n, 1 / self.n))[:-1]

    @property
    def can_be_factored(self) -> bool:
        """Whether a Cholesky factor on the smaller side is quicker than iterating."""
        return bool(self.work <= max(_WORTH_FACTORING, _WORTH_FOR_A_CELL * self.matrix.size))

    @property
    def has_ample_rows(self) -> bool:
        """Whether there is little optimism to find, and much time to save in finding it."""
        return bool(self.n >= AMPLE_ROWS * self.d and self.work >= _LONG_WORK)

    @cached_property
    def variances(self) -> Array:
        """Each column's."""
        if sparse.issparse(self.matrix):
            squares = self.matrix.power(2).mean(axis=0)
            return np.asarray(np.maximum(squares - self.matrix.mean(axis=0) ** 2, 0))
        return np.asarray(self.matrix[:: -(-self.n // 4096)].var(axis=0, dtype=float))

    @cached_property
    def principal_axes(self) -> tuple[Array, Any]:
        """Their variances, and their directions as columns. Where finding them would take long, the
        columns themselves stand for them."""
        if self.d > min(self.n, _MOST_AXES):
            return self.variances, sparse.eye_array(self.d)
        blocks = (self.rows(span, float)[:, :-1] for span in self.spans())
        variances, axes = np.linalg.eigh(sum(block.T @ block for block in blocks) / self.n)
        return variances.clip(0), axes

    def range_of_C(self) -> tuple[float, float]:
        """From a mere difference of the class means to an all but hard margin. With more rows than
        columns it goes on until the quiet columns count."""
        real = self.variances > 1e-20 * self.variances.max()  # and not a constant's rounding
        varying = self.variances[real] if real.any() else np.ones(1)
        greatest = _GREATEST_SCALED_C / varying.sum()
        if self.n > self.d:
            greatest = max(greatest, _QUIETEST_SCALED_C / np.quantile(varying, 0.1))
        return _LEAST_SCALED_C / varying.sum(), greatest

    def penalties(self, penalty: float) -> Array:
        """The penalty's curvature in each weight, and then in the intercept."""
        return np.append(np.full(self.d, penalty), 0.0 if self.free_intercept else penalty)

    def times(self, coefficients: Array) -> Array:
        weights, bias = coefficients[:-1].astype(self.matrix.dtype), coefficients[-1]
        return np.asarray(self.matrix @ weights + (self.constant * bias - self.centre @ weights))

    def transposed_times(self, residuals: Array) -> Array:
        total = residuals.sum(axis=0)
        along = self.matrix.T @ residuals.astype(self.matrix.dtype)
        return np.concatenate(
            [along - np.multiply.outer(self.centre, total), [self.constant * total]]
        )

    def rows(self, chosen: Any, dtype: Any) -> Array:
        part = self.matrix[chosen]
        part = part.toarray() if sparse.issparse(part) else part
        block = np.full((len(part), self.d + 1), self.constant, dtype)
        np.subtract(part, self.centre.astype(part.dtype), out=block[:, :-1], casting="same_kind")
        return block

    def spans(self) -> Iterator[slice]:
        step = max(self.d, BLOCK_CELLS // self.d)
        return (slice(start, start + step) for start in range(0, self.n, step))

    @cached_property
    def gram(self) -> Array:
        """AAᵀ, without the intercept's column if that is free."""
        if sparse.issparse(self.matrix):
            along = self.matrix @ self.centre - self.centre @ self.centre / 2
            gram = (self.matrix @ self.matrix.T).toarray() - along - along[:, None]
        else:
            gram, step = np.zeros((self.n, self.n)), max(self.n, BLOCK_CELLS // self.n)
            for start in range(0, self.d, step):
                block = self.matrix[:, start : start + step] - self.centre[start : start + step]
                gram += block @ block.T
        return np.asarray(gram if self.free_intercept else gram + self.constant**2)

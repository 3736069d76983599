"""R, the rows less their class means, as an operator that is never held in memory whole."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import blas

from tauwise.summary.features import Features
from tauwise.summary.labels import Classes

Array = NDArray[Any]
Tracker = Callable[[list[Any], str], Iterable[Any]]
"""Wraps the steps of a named stage, to show progress."""

_ALL = slice(None)
_BLOCK_CELLS = 2**20
# Fewer rows or columns than this in a block, and adding up the products costs more than they do.
_BLOCK_LINES = 1024
# Sparse products beat BLAS on dense blocks only below about this share of filled cells.
_SPARSE_DENSITY = 0.03


class Centred(Protocol):
    """R and the class means, both in multiples of `unit` so that float32 cannot overflow."""

    unit: float
    means: Array
    """Classes × columns, measured from an arbitrary origin."""
    spread: Array
    """Each column's sum of squares within the classes."""

    def gram(self, dtype: type[np.floating[Any]]) -> Array:
        """RᵀR if there are more rows than columns, else RRᵀ, at least as precise as `dtype`."""

    def rows(self, chosen: NDArray[np.intp], dtype: type[np.floating[Any]]) -> Array:
        """Some rows of R."""

    def times(self, right: Array) -> Array:
        """R·right, when there are no more rows than columns."""

    def transposed_times(self, right: Array) -> Array:
        """Rᵀ·right, when there are no more rows than columns."""


def centre(features: Features, classes: Classes, track: Tracker) -> Centred:
    """Find the class means, and refuse values that are not finite."""
    cells = features.shape[0] * features.shape[1]
    matrix = features.compressed
    with np.errstate(invalid="ignore", over="ignore"):
        if matrix is not None and cells > _BLOCK_CELLS and matrix.nnz < _SPARSE_DENSITY * cells:
            return _Sparse(features, classes, track)
        return _Dense(features, classes, track)


def _spans(length: int, breadth: int) -> list[slice]:
    step = max(_BLOCK_LINES, _BLOCK_CELLS // breadth)
    return [slice(start, start + step) for start in range(0, length, step)]


def _averaging(classes: Classes) -> Any:
    """The classes × rows matrix that takes rows to class means."""
    rows = len(classes.of_row)
    weights = 1 / classes.counts[classes.of_row]
    return sparse.csc_array((weights, classes.of_row, np.arange(rows + 1)))


class _Dense:
    """Centres each block before multiplying, so a large offset costs no precision."""

    def __init__(self, features: Features, classes: Classes, track: Tracker) -> None:
        n, d = features.shape
        self._features, self._of_row, self._track = features, classes.of_row, track
        self._tall = n > d
        self._places = (
            [(span, _ALL) for span in _spans(n, d)]
            if self._tall
            else [(_ALL, span) for span in _spans(d, n)]
        )
        # Measuring from the first row makes a constant column exactly zero.
        self._origin = features.block(slice(1), _ALL)[0].astype(float)

        averaging = _averaging(classes)
        means, squares = np.zeros((len(classes.counts), d)), np.zeros(d)
        for rows, columns in track(self._places, "class means"):
            block = self._from_origin(rows, columns)
            means[:, columns] += averaging[:, rows].toarray() @ block
            squares[columns] += np.einsum("ij,ij->j", block, block)
            if not np.isfinite(squares[columns]).all():
                values = np.asarray(features.block(rows, columns), dtype=float)
                row, column = divmod(int(np.abs(values).argmax()), values.shape[1])
                top, left = rows.start or 0, columns.start or 0
                raise features.not_finite(top + row, left + column, values[row, column])
        self.unit = float(np.sqrt(squares.max())) or 1.0
        self.means = means / self.unit
        self.spread = squares / self.unit**2 - classes.counts @ self.means**2
        self._whole = self._centre(block, _ALL, _ALL) if len(self._places) == 1 else None

    def _from_origin(self, rows: Any, columns: slice) -> Array:
        block = self._features.block(rows, columns)
        return np.asarray(np.subtract(block, self._origin[columns], dtype=float, order="C"))

    def _centre(self, block: Array, rows: Any, columns: slice) -> Array:
        # One BLAS call scales and subtracts in place, where NumPy would need a second block.
        membership = np.eye(len(self.means))[self._of_row[rows]]
        means = self.means[:, columns]
        centred = blas.dgemm(-1, means.T, membership.T, 1 / self.unit, block.T, overwrite_c=True)
        return np.asarray(centred.T)

    def _block(self, rows: Any, columns: slice) -> Array:
        if self._whole is not None:
            return np.asarray(self._whole[rows])
        return self._centre(self._from_origin(rows, columns), rows, columns)

    def _blocks(self, stage: str) -> Iterator[tuple[slice, Array]]:
        for rows, columns in self._track(self._places, stage):
            yield columns, self._block(rows, columns)

    def gram(self, dtype: type[np.floating[Any]]) -> Array:
        def product(block: Array) -> Array:
            lines = (block.T if self._tall else block).astype(dtype, copy=False)
            return np.asarray(lines @ lines.T)

        if self._whole is not None:
            return product(self._whole)
        total = np.zeros((min(self._features.shape),) * 2)
        for _, block in self._blocks("covariance"):
            total += product(block)
        return total

    def rows(self, chosen: NDArray[np.intp], dtype: type[np.floating[Any]]) -> Array:
        return self._block(chosen, _ALL).astype(dtype, copy=False)

    def times(self, right: Array) -> Array:
        return np.asarray(sum(block @ right[span] for span, block in self._blocks("projection")))

    def transposed_times(self, right: Array) -> Array:
        return np.vstack([block.T @ right for _, block in self._blocks("residuals")])


class _Sparse:
    """Multiplies the sparse rows as they are, and takes the class means out of the product."""

    def __init__(self, features: Features, classes: Classes, track: Tracker) -> None:
        self._classes, self._track = classes, track
        matrix = features.compressed.astype(float, copy=True)
        matrix.sum_duplicates()
        if not np.isfinite(matrix.data @ matrix.data):
            worst = np.abs(matrix.data).argmax()
            row = int(np.searchsorted(matrix.indptr, worst, side="right")) - 1
            raise features.not_finite(row, matrix.indices[worst], matrix.data[worst])

        # Only a mostly filled column can have a mean that dwarfs its spread and cancels in the
        # product. Measuring those from the first row at most doubles their cells.
        n, d = matrix.shape
        filled = np.bincount(matrix.indices, minlength=d) > n / 2
        origin = sparse.csr_array(matrix[:1].toarray() * filled)
        self._matrix = matrix - sparse.csr_array(np.ones((n, 1))) @ origin

        self.unit = 1.0
        self.means = (_averaging(classes) @ self._matrix).toarray()
        self.spread = self._matrix.power(2).sum(axis=0) - classes.counts @ self.means**2

    def gram(self, dtype: type[np.floating[Any]]) -> Array:
        n, d = self._matrix.shape
        lines = self._matrix.T.tocsr() if n > d else self._matrix
        transposed, size = lines.T.tocsr(), min(n, d)
        total = np.empty((size, size))
        for span in self._track(_spans(size, size), "covariance"):
            total[span] = (lines[span] @ transposed).toarray()
        if n > d:
            total -= (self.means.T * self._classes.counts) @ self.means
            return total
        return self._less_class_means(self._less_class_means(total).T)

    def _less_class_means(self, values: Array) -> Array:
        values -= (_averaging(self._classes) @ values)[self._classes.of_row]
        return values

    def rows(self, chosen: NDArray[np.intp], dtype: type[np.floating[Any]]) -> Array:
        block = self._matrix[chosen].toarray() - self.means[self._classes.of_row[chosen]]
        return np.asarray(block, dtype=dtype)

    def times(self, right: Array) -> Array:
        return self._less_class_means(self._matrix @ right)

    def transposed_times(self, right: Array) -> Array:
        return np.asarray(self._matrix.T @ self._less_class_means(right.copy()))

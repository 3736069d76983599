"""R, the rows less their class means, as an operator that is never held in memory whole."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from tauwise._typing import Array
from tauwise.data.features import Features

Tracker = Callable[[list[Any], str], Iterable[Any]]
"""Wraps the steps of a named stage, to show progress."""

BLOCK_CELLS = 2**20
# Fewer rows or columns than this in a block, and adding up the products costs more than they do.
BLOCK_LINES = 2048
# So many cells stay in the processor's cache between two operations.
_CACHED_CELLS = 2**15
# Squaring a sparse matrix beats BLAS on dense blocks only below about this share of filled cells.
_SPARSE_DENSITY = 0.03
# Sums of squares between these leave float32 room for its products, and for LAPACK's.
_SINGLE_RANGE = (1e-12, 1e15)


def untracked(steps: list[Any], stage: str) -> Iterable[Any]:
    return steps


def spans(length: int, breadth: int) -> list[slice]:
    """Cut `length` lines of `breadth` cells into blocks."""
    step = max(BLOCK_LINES, BLOCK_CELLS // breadth)
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def fits_single(squares: Array) -> bool:
    """Whether float32 can multiply columns that have these sums of squares."""
    return bool(_SINGLE_RANGE[0] < squares.max() < _SINGLE_RANGE[1])


def is_mostly_empty(features: Features) -> bool:
    """Whether the features are best multiplied in their sparse form."""
    cells, matrix = features.shape[0] * features.shape[1], features.compressed
    return matrix is not None and cells > BLOCK_CELLS and matrix.nnz < _SPARSE_DENSITY * cells


def centre(
    features: Features, of_row: Array, track: Tracker = untracked, *, squared: bool = True
) -> "Centred":
    """Find the means of the classes 0, 1, … in `of_row`, and refuse values that are not finite.

    If R is not to be `squared`, only multiplied by thin matrices, sparse features stay sparse.
    """
    compressed = is_mostly_empty(features) if squared else features.compressed is not None
    with np.errstate(invalid="ignore", over="ignore"):
        return (_Sparse if compressed else _Dense)(features, of_row, track)


class Centred:
    """The rows are measured from an origin among them, so a large offset costs no precision and a
    constant column is exactly zero. The class means are then taken out of each product."""

    origin: Array
    means: Array
    """Classes × columns, from the origin."""
    spread: Array
    """Each column's sum of squares within the classes."""

    def __init__(self, features: Features, of_row: Array, track: Tracker) -> None:
        self.shape, self.counts = features.shape, np.bincount(of_row)
        self._of_row, self._track = of_row, track
        self._averaging = sparse.csc_array(
            (1 / self.counts[of_row], of_row, np.arange(len(of_row) + 1))
        )

    def gram(self, dtype: Any) -> Array:
        """RRᵀ, at least as precise as `dtype`."""
        raise NotImplementedError

    def scatter(self, dtype: Any) -> Array:
        """RᵀR, likewise."""
        raise NotImplementedError

    def _blocks(self, dtype: Any) -> Iterator[tuple[slice, slice, Any]]:
        """Rows, columns, and their values from the origin."""
        raise NotImplementedError

    def times(self, right: Array) -> Array:
        """R·right, in the precision of `right`."""
        product = np.zeros((self.shape[0], right.shape[1]), right.dtype)
        for rows, columns, block in self._blocks(right.dtype):
            product[rows] += block @ right[columns]
        return self._less_class_means(product)

    def transposed_times(self, right: Array) -> Array:
        """Rᵀ·right, likewise."""
        right = self._less_class_means(right.copy())
        product = np.zeros((self.shape[1], right.shape[1]), right.dtype)
        for rows, columns, block in self._blocks(right.dtype):
            product[columns] += block.T @ right[rows]
        return product

    def _less_class_means(self, values: Array) -> Array:
        means = self._averaging.astype(values.dtype, copy=False) @ values
        return _subtract(values, means, self._of_row)


def _subtract(values: Array, means: Array, of_row: Array) -> Array:
    """Take from each row its class's mean, a few rows at a time to spare a second array."""
    step = max(1, _CACHED_CELLS // values.shape[1])
    for start in range(0, len(values), step):
        rows = slice(start, start + step)
        values[rows] -= means[of_row[rows]]
    return values


class _Dense(Centred):
    def __init__(self, features: Features, of_row: Array, track: Tracker) -> None:
        super().__init__(features, of_row, track)
        n, d = self.shape
        self._features, self._whole = features, None
        self.origin = features.block(slice(1), slice(None))[0].astype(float)
        self._row_spans, self._column_spans = spans(n, d), spans(d, n)
        self._places = [(r, c) for r in self._row_spans for c in self._column_spans]

        self.means, squares = np.zeros((len(self.counts), d)), np.zeros(d)
        for rows, columns in track(self._places, "class means"):
            block = self._from_origin(rows, columns, float)
            averaging = self._averaging[:, rows] if len(block) < n else self._averaging
            self.means[:, columns] += averaging @ block
            squares[columns] += np.einsum("ij,ij->j", block, block)
            if not np.isfinite(squares[columns]).all():
                values = np.asarray(features.block(rows, columns), dtype=float)
                row, column = divmod(int(np.abs(values).argmax()), values.shape[1])
                value = values[row, column]
                raise features.not_finite(rows.start + row, columns.start + column, value)
        self.spread = squares - self.counts @ self.means**2
        if len(self._places) == 1:
            # Taking the class means out of a product again does no harm.
            self._whole = _subtract(block, self.means, of_row)

    def _from_origin(self, rows: slice, columns: slice, dtype: Any) -> Array:
        if self._whole is not None:
            return np.asarray(self._whole, dtype)
        block = np.array(self._features.block(rows, columns), float, order="C")
        block -= self.origin[columns]
        return block.astype(dtype, copy=False)

    def _blocks(self, dtype: Any) -> Iterator[tuple[slice, slice, Any]]:
        for rows, columns in self._places:
            yield rows, columns, self._from_origin(rows, columns, dtype)

    def _centred(self, rows: slice, columns: slice, dtype: Any) -> Array:
        # Centring before multiplying keeps the distance between classes out of the rounding.
        block = self._from_origin(rows, columns, float)
        if self._whole is None:
            _subtract(block, self.means[:, columns], self._of_row[rows])
        return block.astype(dtype, copy=False)

    def gram(self, dtype: Any) -> Array:
        steps = self._track(self._column_spans, "covariance")
        return _sum_of_squares(self._centred(slice(None), span, dtype) for span in steps)

    def scatter(self, dtype: Any) -> Array:
        steps = self._track(self._row_spans, "covariance")
        return _sum_of_squares(self._centred(span, slice(None), dtype).T for span in steps)


def _sum_of_squares(blocks: Iterator[Array]) -> Array:
    first = next(blocks)
    total: Array = first @ first.T
    for block in blocks:
        total = total.astype(float, copy=False)
        total += block @ block.T
    return total


class _Sparse(Centred):
    def __init__(self, features: Features, of_row: Array, track: Tracker) -> None:
        super().__init__(features, of_row, track)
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
        self.origin = matrix[:1].toarray()[0] * filled
        if self.origin.any():
            matrix -= sparse.csr_array(np.ones((n, 1))) @ sparse.csr_array(self.origin[None])
        self._matrix = self._in_use = matrix
        self.means = (self._averaging.tocsr() @ matrix).toarray()
        self.spread = np.bincount(matrix.indices, matrix.data**2, d) - self.counts @ self.means**2

    def _blocks(self, dtype: Any) -> Iterator[tuple[slice, slice, Any]]:
        if self._in_use.dtype != dtype:
            self._in_use = self._matrix.astype(dtype, copy=False)
        yield slice(None), slice(None), self._in_use

    def gram(self, dtype: Any) -> Array:
        return self._less_class_means(self._less_class_means(self._square(self._matrix)).T)

    def scatter(self, dtype: Any) -> Array:
        total = self._square(self._matrix.T.tocsr())
        total -= (self.means.T * self.counts) @ self.means
        return total

    def _square(self, lines: Any) -> Array:
        transposed, size = lines.T.tocsr(), lines.shape[0]
        total = np.empty((size, size))
        for span in self._track(spans(size, size), "covariance"):
            total[span] = (lines[span] @ transposed).toarray()
        return total

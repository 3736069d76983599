"""Rows that are copies of each other, as after oversampling or a careless join.

A copy gives away its original's label, so the two must be held out together. But in a table of
categories most rows repeat by chance, and new rows will repeat them too. Those are independent
examples, and holding them out together would forecast unseen patterns only.
"""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from tauwise._typing import Array, Codes
from tauwise.constants import CONSTANTS
from tauwise.data.groups import renumbered
from tauwise.data.labels import as_array, distinct

# Most rows are told apart by this many columns, and need not be read whole.
_FIRST_COLUMNS = 8
# Beyond this many independent columns two rows are never equal by chance.
_NARROW = 200


@dataclass(frozen=True)
class Repeats:
    """Which rows are equal, whatever their labels."""

    patterns: Codes
    """A number for each row, shared by equal rows."""
    expected: Array
    """For each pattern, whether so many rows would show it if the columns were independent."""
    categorical: bool

    def copies(self, of_row: Codes) -> Codes:
        """A number for each row, shared by its copies of the same class."""
        patterns = self.patterns
        copies = renumbered(patterns * (of_row.max() + 1) + of_row)
        first = np.unique(copies, return_index=True)[1]
        sizes, classes = np.bincount(copies), of_row[first]
        different = np.bincount(classes)[classes]
        usual = np.bincount(of_row)[classes] / different
        by_chance = self.expected[patterns[first]] | (sizes >= CONSTANTS.commonplace * usual)
        by_chance |= different == 1  # the class would have no other row to be judged by
        if self.categorical:
            by_chance |= _are_natural(sizes, classes, patterns[first])
        return renumbered(np.where(by_chance[copies], -1 - np.arange(len(copies)), copies))


def _are_natural(sizes: Array, classes: Codes, patterns: Codes) -> bool:
    """Whether these sets of equal rows look unlike copies, which keep their label, and whose
    numbers vary no more than a Poisson count does."""
    repeated = np.bincount(patterns, sizes) > 1
    conflicting = np.bincount(patterns)[repeated] > 1
    median, upper = np.quantile(sizes[classes == np.bincount(classes).argmax()], [0.5, 0.9])
    overdispersed = upper > median + 3 * np.sqrt(median) + 1
    return bool(overdispersed or conflicting.sum() > CONSTANTS.conflicting_share * repeated.sum())


def repeats_of(X: Any) -> Repeats | None:
    """Of anything that a scikit-learn estimator takes as rows. None if no two are equal."""
    matrix = coded_matrix(X)
    rows, columns = matrix.shape
    if not rows * columns:
        return None
    patterns = renumbered(np.fromiter(map(hash, _contents(matrix)), np.intp, rows))
    if patterns.max() == rows - 1:
        return None
    sizes, first = np.bincount(patterns), np.unique(patterns, return_index=True)[1]
    some = matrix[:, :: 1 + columns // (_NARROW + 1)][first]
    some = some.tocsc() if sparse.issparse(some) else some
    expected, counts = np.full(len(sizes), float(rows if columns <= _NARROW else 0)), []
    for column in range(some.shape[1]):
        values = some[:, [column]]
        levels = distinct((values.toarray() if sparse.issparse(values) else values).ravel())[1]
        sharing = np.bincount(levels, sizes)[levels]
        counts.append(levels.max() + 1)
        # Of a measurement or a text, only other rows can show that a value is common.
        expected *= (sharing - sizes * (counts[-1] > CONSTANTS.most_levels)) / rows
    shared = columns == 1 or np.median(counts) <= len(sizes) / 2
    categorical = bool(max(counts) <= CONSTANTS.most_levels and shared)
    return Repeats(patterns, expected >= CONSTANTS.expected_by_chance, categorical)


def projection_of(matrix: Any) -> Array:
    """A number for each row of floats, by which to sort the rows whatever their order."""
    return np.asarray(matrix @ np.cos(np.arange(matrix.shape[1], dtype=matrix.dtype)))


def _contents(matrix: Any) -> Iterator[bytes | int]:
    """For each row, something that only equal rows share."""
    if sparse.issparse(matrix):
        ends = zip(matrix.indptr[:-1].tolist(), matrix.indptr[1:].tolist(), strict=True)
        return (matrix.indices[a:b].tobytes() + matrix.data[a:b].tobytes() for a, b in ends)
    few = matrix[:, :: 1 + matrix.shape[1] // _FIRST_COLUMNS].astype(float)
    with np.errstate(invalid="ignore", over="ignore"):
        glance = (few * np.cos(np.arange(few.shape[1]))).sum(axis=1)
    _, places, counts = np.unique(glance, return_inverse=True, return_counts=True)
    alike = (counts[places] > 1).tolist()
    return ((matrix[row] + 0).tobytes() if alike[row] else row for row in range(len(matrix)))


def coded_matrix(X: Any) -> Any:
    """An array or CSR matrix in which rows are equal where X's are."""
    if sparse.issparse(X):
        return sparse.csr_array(X).sorted_indices()
    if hasattr(X, "columns"):
        import narwhals

        frame = narwhals.from_native(X, eager_only=True)
        columns = (
            column.to_numpy() if column.dtype.is_numeric() else _coded(column.to_list())
            for column in frame.iter_columns()
        )
        return np.column_stack([np.asarray(column, dtype=float) for column in columns])
    try:
        cells = as_array(X)
    except ValueError:  # rows of different lengths, such as lists of words
        return _coded(X)[:, None]
    cells = cells.reshape(len(cells), cells.size // max(len(cells), 1))
    if cells.dtype.kind in "biuf":
        return cells
    return np.column_stack([_coded(column) for column in cells.T.tolist()])


def _coded(cells: Any) -> Codes:
    keys = (
        str(cell) if cell is None or np.isscalar(cell) else pickle.dumps(cell) for cell in cells
    )
    return distinct(np.fromiter(keys, object))[1]

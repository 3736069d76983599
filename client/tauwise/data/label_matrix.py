"""A matrix of labels, with a column for each, read a column at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from tauwise._errors import DataError, RequestRefused
from tauwise._typing import Array, Codes, Json
from tauwise.data.dataset import Dataset, Rows
from tauwise.data.labels import Label, as_array, for_json, is_missing

UNKNOWN = -1
T = TypeVar("T")


@dataclass(frozen=True)
class LabelMatrix:
    """Each cell is 1, 0 or `UNKNOWN`."""

    cells: Any
    """(rows, labels), in CSC form."""
    names: list[Label]
    """A frame's column names, or else the columns' numbers."""

    def column(self, label: int) -> Array:
        span = slice(*self.cells.indptr[label : label + 2])
        values = np.zeros(self.cells.shape[0], np.int8)
        values[self.cells.indices[span]] = self.cells.data[span]
        return values

    def each(self, rows: Rows, work: Callable[[int, Codes, Dataset], T]) -> list[T | Json]:
        """The result for each label, from its number, its known rows and their dataset.

        A label that cannot be handled has `{"problem": …}` in its place, as in a batch's answer,
        and spoils no other.
        """
        results: list[T | Json] = []
        for label, name in enumerate(self.names):
            values = self.column(label)
            known = np.flatnonzero(values != UNKNOWN)
            try:
                data = Dataset.of(rows.take(known), values[known].astype(np.intp))
                results.append(work(label, known, data))
            except (DataError, RequestRefused) as error:
                if error.code == "not_finite":
                    raise
                problem = {"code": error.code, "field": error.field, "label": name}
                results.append({"problem": problem | {"detail": f"Label {name!r}: {error}"}})
        return results


def is_label_matrix(y: Any) -> bool:
    """Whether y has several columns."""
    if isinstance(y, list | tuple):
        return bool(y) and isinstance(y[0], list | np.ndarray) and np.size(y[0]) > 1
    shape: Any = getattr(y, "shape", ())
    return len(shape) == 2 and (shape[1] > 1 or sparse.issparse(y))


def label_matrix_of(y: Any, rows: int) -> LabelMatrix:
    """From an array, frame, tensor or sparse matrix, in which −1 or a missing value is unknown."""
    if sparse.issparse(y):
        cells = sparse.csc_array(y, dtype=float, copy=True)
        cells.sum_duplicates()
    else:
        cells = sparse.csc_array(_numbers(y)).astype(float)
    if cells.shape[0] != rows:
        message = f"There are {rows:,} rows but y has shape {cells.shape}. Give a row for each."
        raise DataError("bad_shape", "y", message)
    names = [for_json(name) for name in getattr(y, "columns", range(cells.shape[1]))]
    if (wrong := ~(np.isin(cells.data, (0, 1, UNKNOWN)) | np.isnan(cells.data))).any():
        at = wrong.argmax()
        name = names[np.searchsorted(cells.indptr, at, side="right") - 1]
        message = (
            f"Row {cells.indices[at]} (counting from 0) has {cells.data[at]:g} for the label "
            f"{name!r}. A matrix of labels holds 1 and 0, and −1 or NaN where one is unknown."
        )
        raise DataError("bad_label", "y", message)
    if np.count_nonzero(cells.data) == rows * len(names):
        cells.data = np.maximum(cells.data, 0)  # with no 0 anywhere, −1 stands for it
    cells.data = np.nan_to_num(cells.data, nan=UNKNOWN).astype(np.int8)
    return LabelMatrix(cells, names)


def _numbers(y: Any) -> Array:
    try:
        values = np.ma.filled(y.astype(float), np.nan) if np.ma.isMaskedArray(y) else as_array(y)
        if values.dtype.kind == "O":
            values = np.where(np.vectorize(is_missing, [bool])(values), np.nan, values)
        return (
            values if values.dtype.kind in "bif" and values.itemsize != 2 else values.astype(float)
        )
    except (TypeError, ValueError) as error:
        message = f"y has several columns, but is not a matrix of 1 and 0 ({error})."
        raise DataError("bad_label", "y", message) from None

"""Arrays, frames, sparse matrices and tensors, read a block at a time and never changed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tauwise._errors import DataError

Selection = slice | NDArray[np.intp]

# Up to this size a float64 copy costs little, and keeps scores exact beside a large offset.
_SMALL_CELLS = 2**22


@dataclass(frozen=True)
class Features:
    """A table of numbers, whatever holds it."""

    shape: tuple[int, int]
    block: Callable[[Selection, slice], NDArray[Any]]
    """Some rows and columns as an array, which may be a view of the caller's data."""
    names: Sequence[Any] | None = None
    compressed: Any = None
    """The table in CSR form, if it came as a sparse matrix."""
    narrow: bool = False
    """Whether float32 holds the values exactly."""
    positions: range | NDArray[np.intp] | None = None
    """Where the rows stand in a larger whole, if they are part of one."""

    def part(self, span: slice) -> "Features":
        """Some consecutive rows."""
        values = self.block(span, slice(None))
        positions = range(self.shape[0]) if self.positions is None else self.positions
        return replace(
            features_of(values, self.names), narrow=self.narrow, positions=positions[span]
        )

    def copy(self, rows: NDArray[np.intp]) -> Any:
        """Some rows as a new array, or a new CSR matrix if the table is sparse."""
        return self.block(rows, slice(None)) if self.compressed is None else self.compressed[rows]

    def at(self, rows: NDArray[np.intp]) -> "Features":
        """Any rows."""
        if len(rows) == self.shape[0]:
            return self
        return replace(features_of(self.copy(rows), self.names), narrow=self.narrow, positions=rows)

    def matrix(self) -> Any:
        """All the rows as floats, in CSR form or an array, which is the caller's own if large."""
        matrix = self.compressed
        if matrix is None:
            matrix = self.block(slice(None), slice(None))
        single = self.narrow and matrix.size > _SMALL_CELLS
        return matrix.astype(np.float32 if single else float, copy=False)

    def finite_matrix(self) -> Any:
        """The same, refusing a value that is missing or infinite."""
        matrix = self.matrix()
        with np.errstate(invalid="ignore", over="ignore"):
            finite = np.isfinite(matrix @ np.ones(self.shape[1], matrix.dtype))
        if not finite.all():
            row = int(finite.argmin())
            values = self.block(slice(row, row + 1), slice(None))[0]
            column = int(np.abs(values).argmax())
            raise self.not_finite(row, column, values[column])
        return matrix

    def not_finite(self, row: int, column: int, value: float) -> DataError:
        """The error for a cell whose value cannot be used."""
        row = row if self.positions is None else int(self.positions[row])
        found = "a missing value (NaN)" if np.isnan(value) else f"the value {value:g}"
        message = (
            f"Row {row} (counting from 0), {column_name(self.names, int(column))}, holds {found}. "
            "Fill it in or drop the row, as you will for training."
        )
        return DataError("not_finite", "X", message)


def column_name(names: Sequence[Any] | None, index: int) -> str:
    return f"column {index if names is None else names[index]!r}"


def is_dask(data: Any) -> bool:
    return hasattr(type(data), "to_delayed")


def is_empty(X: Any) -> bool:
    """Whether X has no rows, as may a batch or a partition."""
    return tuple(X.shape[:1]) == (0,) if hasattr(X, "shape") else isinstance(X, list) and not X


def features_of(X: Any, names: Sequence[Any] | None = None) -> Features:
    """Wrap X without copying it. Libraries are told apart by their methods, so none is imported."""
    if is_dask(X):
        message = (
            "X is a Dask collection, and this needs it in memory. Pass `X.compute()`, or give "
            "`summarize` only X and y, which it reduces where they are."
        )
        raise DataError("too_large", "X", message)
    if hasattr(type(X), "mapInArrow"):
        message = "X is a Spark frame. Call `tauwise.spark.summarize(frame, features, label)`."
        raise DataError("bad_shape", "X", message)
    if not hasattr(X, "shape"):
        X = _from_lists(X)
    if len(X.shape) != 2 or 0 in X.shape:
        raise not_a_table(f"has shape {tuple(X.shape)}")
    shape = (int(X.shape[0]), int(X.shape[1]))

    if sparse.issparse(X):
        _require_real(X.dtype)
        csr = sparse.csr_array(X)
        return Features(shape, lambda rows, columns: csr[rows, columns].toarray(), names, csr)
    if hasattr(X, "iloc"):
        return _pandas_frame(X)
    if hasattr(X, "schema") and hasattr(X, "dtypes"):
        return _polars_frame(X)
    if hasattr(X, "detach"):
        if "sparse" in str(getattr(X, "layout", "")):
            message = "X is a sparse tensor. Give it as a SciPy sparse matrix, or as X.to_dense()."
            raise DataError("bad_shape", "X", message)
        return _tensor(X.detach(), shape, names)

    array = X.astype(float).filled(np.nan) if np.ma.is_masked(X) else np.asarray(X)
    if array.dtype.kind in "OUS":
        array = _parse_columns(array)
    _require_real(array.dtype)
    narrow = np.can_cast(array.dtype, np.float32)
    return Features(shape, lambda rows, columns: array[rows, columns], names, narrow=narrow)


def _tensor(tensor: Any, shape: tuple[int, int], names: Sequence[Any] | None) -> Features:
    # NumPy has no bfloat16, so each block is widened by the tensor's own library.
    narrow = str(getattr(tensor, "dtype", "")).endswith(("float32", "float16"))

    def block(rows: Selection, columns: slice) -> NDArray[Any]:
        values = tensor[rows, columns].cpu()
        return np.asarray((values.float() if narrow else values.double()).numpy())

    return Features(shape, block, names, narrow=narrow)


def _pandas_frame(frame: Any) -> Features:
    for index, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "biuf":
            column = frame.iloc[:, index].infer_objects()
            if column.dtype.kind not in "biuf":
                raise not_numeric(frame.columns[index], f"has the type {dtype}")

    def block(rows: Selection, columns: slice) -> NDArray[Any]:
        return np.asarray(frame.iloc[rows, columns].to_numpy(dtype=float, na_value=np.nan))

    return Features(frame.shape, block, list(frame.columns))


def _polars_frame(frame: Any) -> Features:
    for name, dtype in frame.schema.items():
        if not dtype.is_numeric() and dtype.to_python() is not bool:
            raise not_numeric(name, f"has the type {dtype}")

    def block(rows: Selection, columns: slice) -> NDArray[Any]:
        return np.asarray(frame[rows, columns].to_numpy(), dtype=float)

    return Features(frame.shape, block, frame.columns)


def _from_lists(X: Any) -> NDArray[Any]:
    batches = "For batches of (X, y), call `tauwise.summarize_batches(loader)`."
    try:
        array = np.asarray(X)
    except ValueError:
        raise DataError("bad_shape", "X", f"The rows of X differ in length. {batches}") from None
    if not array.ndim:
        message = f"X is of the type {type(X).__name__}, which is not a table. {batches}"
        raise DataError("bad_shape", "X", message)
    return array


def _parse_columns(array: NDArray[Any]) -> NDArray[np.float64]:
    numbers = np.empty(array.shape)
    for index in range(array.shape[1]):
        try:
            numbers[:, index] = array[:, index]
        except (TypeError, ValueError) as error:
            raise not_numeric(index, f"is not numeric ({error})") from None
    return numbers


def _require_real(dtype: np.dtype[Any]) -> None:
    if dtype.kind not in "biuf":
        raise DataError("not_numeric", "X", f"X has the type {dtype}. Give real numbers.")


def not_a_table(fault: str) -> DataError:
    message = f"X {fault}. Give one row per example, one column per feature."
    return DataError("bad_shape", "X", message)


def not_numeric(name: Any, fault: str) -> DataError:
    message = f"Column {name!r} {fault}. Encode it as numbers, or leave it out."
    return DataError("not_numeric", "X", message)

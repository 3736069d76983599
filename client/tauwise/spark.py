"""The profile of a Spark frame. Spark reduces the partitions where they are.

The executors need this package and PyArrow.
"""

import pickle
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np
from scipy import sparse

from tauwise._errors import DataError
from tauwise._typing import Array
from tauwise.data.features import not_numeric
from tauwise.profile.parts import FAN_IN, Part

Batches = Iterator[Any]

# The `type` of a dense vector, in the struct that Spark keeps a vector as.
_DENSE = 1


def summarize(
    frame: Any, features: str | Sequence[str], label: str, *, standardize: bool = False
) -> dict[str, Any]:
    """The profile that `tauwise.summarize` would give of the frame's rows. Only that is collected.

    The partitions' rows are counted first, so cache a frame that is costly to compute.

    Args:
        frame: a Spark DataFrame.
        features: the name of a column, or a list of names. Each holds numbers, arrays of numbers,
            or dense or sparse vectors.
        label: the name of the column of labels.
        standardize: whether to scale each feature to unit variance, as `StandardScaler` would.

    Raises:
        DataError: the data cannot be summarised. Rows are counted through the partitions in order.
    """
    from pyspark.sql import functions

    names = [features] if isinstance(features, str) else list(features)
    if not names or label in names:
        message = f"Name one or more columns of features, other than the label {label!r}."
        raise DataError("bad_shape", "features", message)
    chosen = frame.select([_column(frame, name) for name in (*names, label)])
    chosen = chosen.toDF(*(f"c{at}" for at in range(len(names) + 1)))
    numbers = map(_numeric, chosen.schema.fields[:-1], names)
    chosen = chosen.select(*numbers, chosen.columns[-1])

    lengths = dict(sorted(chosen.groupBy(functions.spark_partition_id()).count().collect()))
    starts = dict(zip(lengths, accumulate(lengths.values(), initial=0), strict=False))
    parts, count = _step(chosen, partial(_read, names, starts)), len(lengths)
    while (count := -(-count // FAN_IN)) > 1:
        parts = _step(parts.repartition(count), _merge)
    ((pickled,),) = _step(parts.repartition(1), partial(_finish, standardize)).collect()
    profile: dict[str, Any] = _unpickled(pickled)
    return profile


def _column(frame: Any, name: str) -> Any:
    # Unquoted, a dot in a name would mean a field of a struct.
    return frame["`{}`".format(name.replace("`", "``")) if name in frame.columns else name]


def _numeric(field: Any, name: str) -> Any:
    """The column as floats, an array of floats, or a vector's struct."""
    from pyspark.sql import functions, types

    column, kind = functions.col(field.name), field.dataType
    if kind.typeName() == "vectorudt":
        return functions.unwrap_udt(column)
    is_array = isinstance(kind, types.ArrayType)
    element = kind.elementType if is_array else kind
    if not isinstance(element, types.NumericType | types.BooleanType):
        raise not_numeric(name, f"has the type {kind.simpleString()}")
    if isinstance(element, types.FloatType):
        return column
    return column.cast("array<double>" if is_array else "double")


def _step(frame: Any, reduce: Callable[[Batches], Any]) -> Any:
    """A frame with one row for each partition: what `reduce` makes of it, pickled."""

    def run(batches: Batches) -> Batches:
        import pyarrow

        try:
            outcome = reduce(batches)
        except DataError as error:
            # Raised here it would be retried, and reach the caller inside a Java traceback.
            outcome = error
        yield pyarrow.record_batch({"outcome": [pickle.dumps(outcome)]})

    return frame.mapInArrow(run, "outcome binary")


def _unpickled(pickled: bytes) -> Any:
    outcome = pickle.loads(pickled)
    if isinstance(outcome, DataError):
        raise outcome
    return outcome


def _read(names: list[str], starts: dict[int, int], batches: Batches) -> Part:
    from pyspark import TaskContext

    task = TaskContext.get()
    assert task is not None
    part, row = Part(), starts.get(task.partitionId(), 0)
    for batch in filter(len, batches):
        *columns, labels = batch.columns
        blocks = [_block(column, name, row) for column, name in zip(columns, names, strict=True)]
        if any(map(sparse.issparse, blocks)):
            X = sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr")
        else:
            X = blocks[0] if len(blocks) == 1 else np.hstack(blocks)
        known = names if X.shape[1] == len(names) else None
        row += part.read(X, _values(labels), row, known)
    return part.shrink()


def _merge(batches: Batches) -> Part:
    return Part.merged(_unpickled(cell.as_py()) for batch in batches for cell in batch.column(0))


def _finish(standardize: bool, batches: Batches) -> dict[str, Any]:
    return _merge(batches).profile(standardize=standardize, progress=False)


def _values(column: Any) -> Array:
    """An Arrow array's values, with NaN or None for the nulls."""
    return np.asarray(column.to_numpy(zero_copy_only=False))


def _block(column: Any, name: str, first_row: int) -> Any:
    """An Arrow column of numbers, arrays or vectors, as a matrix."""
    if not column.type.num_fields:
        return _values(column)[:, None]
    if column.null_count:
        row = first_row + _values(column.is_null()).argmax()
        message = f"Row {row} (counting from 0), column {name!r}, is null. Fill it in or drop it."
        raise DataError("not_finite", "X", message)
    if column.type.num_fields == 1:
        width = _one_width(_values(column.value_lengths()), name, first_row)
        return _values(column.flatten()).reshape(len(column), width)

    kinds, sizes, indices, values = column.flatten()
    dense, stored = _values(kinds) == _DENSE, _values(values.value_lengths())
    width = _one_width(np.where(dense, stored, _values(sizes)), name, first_row)
    if dense.all():
        return _values(values.flatten()).reshape(len(column), width)
    places, in_dense = np.empty(stored.sum(), np.int32), np.repeat(dense, stored)
    places[in_dense] = np.tile(np.arange(width), dense.sum())
    places[~in_dense] = _values(indices.flatten())
    parts = (_values(values.flatten()), places, np.append(0, stored.cumsum()))
    return sparse.csr_array(parts, shape=(len(column), width))


def _one_width(widths: Array, name: str, first_row: int) -> int:
    if (odd := widths != widths[0]).any():
        message = (
            f"Row {first_row + odd.argmax()} (counting from 0), column {name!r}, holds "
            f"{widths[odd][0]:,.0f} values, and the row before it {widths[0]:,.0f}."
        )
        raise DataError("bad_shape", "X", message)
    return int(widths[0])

"""The profile of data that come a batch at a time."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tauwise._errors import DataError
from tauwise._progress import tracked_batches
from tauwise.profile.parts import Part


def summarize_batches(
    loader: Iterable[Any],
    *,
    standardize: bool = False,
    progress: bool | None = None,
    columns: Sequence[str] | None = None,
) -> dict[str, Any]:
    """The profile that `summarize` gives of all the batches together, from one pass over them.

    The memory depends on the number of columns, and not on the number of rows.

    Args:
        loader: gives pairs (X, y), each as `summarize` takes them, such as a PyTorch `DataLoader`
            or a generator. Batches may be of any size, and need not hold every class.
        standardize: whether to scale each column to unit variance, as `StandardScaler` would.
        progress: whether to show progress on standard error. By default a long run does.
        columns: names for the columns of arrays, to use in error messages.

    Raises:
        DataError: the data cannot be summarised. Rows are counted from the first batch's first.
    """
    if hasattr(loader, "columns") or hasattr(loader, "shape"):
        message = (
            f"This {type(loader).__name__} is a table, and not batches of (X, y). Give its labels "
            "too, in `summarize(X, y)` or `tauwise.spark.summarize(frame, features, label)`."
        )
        raise DataError("bad_shape", "y", message)
    whole, rows = Part(), 0
    for batch in tracked_batches(loader, progress):
        rows += whole.read(*_pair(batch), rows, columns)
    return whole.profile(standardize=standardize, progress=progress)


def _pair(batch: Any) -> tuple[Any, Any]:
    if isinstance(batch, tuple | list) and len(batch) == 2:
        return batch[0], batch[1]
    if isinstance(batch, Mapping):
        found, remedy = f"a mapping with the keys {list(batch)}", '(b["x"], b["label"])'
    elif isinstance(batch, tuple | list):
        found, remedy = f"of length {len(batch)}", "(b[0], b[1])"
    else:
        found, remedy = f"of the type {type(batch).__name__}", "(b.features, b.labels)"
    message = (
        f"Each batch must be a pair (X, y), and this one is {found}. "
        f"Pick the two out, as in `summarize_batches({remedy} for b in loader)`."
    )
    raise DataError("bad_shape", "loader", message)

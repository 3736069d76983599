"""Labels of any type, as numbered classes."""

import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tauwise._errors import DataError
from tauwise._typing import Array

MAX_CLASSES = 10_000
_LONGEST_LABEL = 1000

Label = str | int | float | bool


@dataclass(frozen=True)
class Classes:
    """The classes in sorted label order, and each row's place in that order."""

    labels: list[Label]
    counts: NDArray[np.intp]
    of_row: NDArray[np.intp]


def classes_of(y: Any, rows: int) -> Classes:
    """Number the labels, refusing any set of them that cannot be summarised."""
    found, of_row = numbered(y, rows)
    counts = np.bincount(of_row)
    labels, order = in_order(found, counts)
    return Classes(labels, counts[order], np.argsort(order)[of_row])


def minority_of(counts: Array) -> int:
    """The place of the rarest class. Of equal ones it is the last."""
    return len(counts) - 1 - int(counts[::-1].argmin())


def numbered(y: Any, rows: int, first_row: int = 0) -> tuple[list[Any], NDArray[np.intp]]:
    """The different labels, in any order, and each row's place among them."""
    found, of_row = distinct(one_per_row(y, rows, "y"))
    if missing := [place for place, label in enumerate(found) if is_missing(label)]:
        row = first_row + np.isin(of_row, missing).argmax()
        message = f"The label of row {row} (counting from 0) is missing. Drop or label that row."
        raise DataError("missing_label", "y", message)
    return found, of_row


def in_order(found: list[Any], counts: NDArray[Any]) -> tuple[list[Label], list[int]]:
    """The labels, sorted and ready for JSON, and the place of each in `found`."""
    if len(found) > MAX_CLASSES:
        message = (
            f"There are {len(found):,} different labels, and the limit is {MAX_CLASSES:,}. "
            "Check that these are class labels, or merge the rarest classes."
        )
        raise DataError("too_many_classes", "y", message)
    order = _sorted_places(found)
    labels = [for_json(found[place]) for place in order]
    if len(labels) < 2:
        rows = f"Every row has the label {labels[0]!r}" if labels else "There are no rows"
        message = f"{rows}. More than one class is needed."
        raise DataError("one_class", "y", message)
    if len(labels) == 2 and min(counts) < 2:
        message = (
            f"Only one row has the label {for_json(found[np.argmin(counts)])!r}. "
            "Each class needs at least two, since one row shows nothing of its class's spread."
        )
        raise DataError("too_few_rows", "y", message)
    return labels, order


def as_array(values: Any) -> NDArray[Any]:
    """Any sequence as an array, and so a tensor of any type, on any device, in any graph."""
    if hasattr(values, "detach"):
        tensor = values.detach().cpu()
        # NumPy has no bfloat16.
        return np.asarray((tensor.double() if tensor.is_floating_point() else tensor).numpy())
    if isinstance(values, list) and values and isinstance(values[0], str):
        return np.array(values, dtype=object)  # as text, each would take the room of the longest
    array = np.asarray(values)
    if array.dtype.kind in "US" and not isinstance(values, np.ndarray):
        return np.asarray(values, dtype=object)  # or a NaN among words would become the word "nan"
    return array


def one_per_row(values: Any, rows: int, name: str) -> NDArray[Any]:
    """The argument of that name as a flat array."""
    array = as_array(values)
    if array.shape not in ((rows,), (rows, 1)):
        message = f"There are {rows:,} rows but {name} has shape {array.shape}. Give one per row."
        raise DataError("bad_shape", name, message)
    return array.ravel()


def distinct(values: NDArray[Any]) -> tuple[list[Any], NDArray[np.intp]]:
    """The different values, in any order, and the place of each element among them."""
    if values.dtype.kind in "biuf":
        found, places = np.unique(values, return_inverse=True)
        return found.tolist(), places
    # Sorting a million Python strings is slow, and mixed types cannot be sorted at all.
    seen: dict[Any, int] = {}
    places = np.array([seen.setdefault(value, len(seen)) for value in values.tolist()], np.intp)
    return list(seen), places


def is_missing(label: Any) -> bool:
    """Whether this is None, or any library's mark for a missing value."""
    # NaN and NaT differ from themselves; pandas' NA answers neither True nor False.
    return label is None or str(label == label) != "True"


def _sorted_places(labels: list[Any]) -> list[int]:
    try:
        return sorted(range(len(labels)), key=labels.__getitem__)
    except TypeError:
        return sorted(range(len(labels)), key=lambda place: str(labels[place]))


def for_json(label: Any) -> Label:
    """The label as a summary names it: as it is, if every JSON reader can hold it, or as text."""
    if isinstance(label, np.generic):
        label = label.item()
    if type(label) in (int, bool) and abs(label) < 2**63:
        return label  # type: ignore[no-any-return]
    if type(label) is float and np.isfinite(label):
        return label
    encoded = label if isinstance(label, bytes) else str(label).encode(errors="backslashreplace")
    text = encoded.decode(errors="backslashreplace")
    if len(text) <= _LONGEST_LABEL:
        return text
    # The checksum keeps apart two labels that begin alike.
    return f"{text[: _LONGEST_LABEL - 9]}…{zlib.crc32(encoded):08x}"

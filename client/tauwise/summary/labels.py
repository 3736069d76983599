"""Labels of any type, as numbered classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tauwise._errors import DataError

MAX_CLASSES = 20

Label = str | int | float | bool


@dataclass(frozen=True)
class Classes:
    """The classes in sorted label order, and each row's place in that order."""

    labels: list[Label]
    counts: NDArray[np.intp]
    of_row: NDArray[np.intp]


def classes_of(y: Any, rows: int) -> Classes:
    """Number the labels, refusing any set of them that cannot be profiled."""
    values = _one_label_per_row(y, rows)
    if values.dtype.kind in "biuf":
        distinct, of_row = np.unique(values, return_inverse=True)
        found = distinct.tolist()
    else:
        # Sorting a million Python strings is slow, and mixed types cannot be sorted at all.
        places: dict[Any, int] = {}
        of_row = np.array([places.setdefault(v, len(places)) for v in values.tolist()], np.intp)
        found = list(places)

    if missing := [place for place, label in enumerate(found) if _is_missing(label)]:
        row = np.isin(of_row, missing).argmax()
        message = f"The label of row {row} (counting from 0) is missing. Drop or label that row."
        raise DataError("missing_label", "y", message)
    if len(found) > MAX_CLASSES:
        message = (
            f"There are {len(found):,} different labels, and the limit is {MAX_CLASSES}. "
            "Check that these are class labels, or merge the rarest classes."
        )
        raise DataError("too_many_classes", "y", message)

    order = _sorted_places(found)
    labels = [_for_json(found[place]) for place in order]
    of_row = np.argsort(order)[of_row]
    counts = np.bincount(of_row)
    if len(labels) < 2:
        message = f"Every row has the label {labels[0]!r}. At least two classes are needed."
        raise DataError("one_class", "y", message)
    if counts.min() < 2:
        message = (
            f"Only one row has the label {labels[counts.argmin()]!r}. "
            "Each class needs at least two, since one row shows nothing of its class's spread."
        )
        raise DataError("too_few_rows", "y", message)
    return Classes(labels, counts, of_row)


def _one_label_per_row(y: Any, rows: int) -> NDArray[Any]:
    values = np.asarray(y)
    if values.dtype.kind in "US" and not isinstance(y, np.ndarray):
        values = np.asarray(y, dtype=object)  # or a NaN among words would become the word "nan"
    if values.shape not in ((rows,), (rows, 1)):
        message = f"X has {rows:,} rows but y has shape {values.shape}. Give one label per row."
        raise DataError("bad_shape", "y", message)
    return values.ravel()


def _is_missing(label: Any) -> bool:
    # NaN and NaT differ from themselves; pandas' NA answers neither True nor False.
    return label is None or str(label == label) != "True"


def _sorted_places(labels: list[Any]) -> list[int]:
    try:
        return sorted(range(len(labels)), key=labels.__getitem__)
    except TypeError:
        return sorted(range(len(labels)), key=lambda place: str(labels[place]))


def _for_json(label: Any) -> Label:
    if isinstance(label, np.generic):
        label = label.item()
    if isinstance(label, bytes):
        return label.decode(errors="backslashreplace")
    if type(label) in (str, int, bool) or (type(label) is float and np.isfinite(label)):
        return label  # type: ignore[no-any-return]
    return str(label)

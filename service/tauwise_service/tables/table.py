"""The one reader: a CSV, TSV, Parquet or NPZ file in, clean features and labels out."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tauwise
from tauwise import DataError
from tauwise_service.tables.delimited import read_delimited
from tauwise_service.tables.npz import read_npz
from tauwise_service.tables.sheet import Reading, Sheet, find_all, folded, unreadable

_ID_NAME = re.compile(
    r"(?i:|unnamed: \d+|__index_level_\d+__|#|index|idx|row|row[ _.]?(id|no|num|number|name)s?"
    r"|id[ _.-].*|(.*[ _.-])?(id|uuid|guid))|.*[a-z](Id|ID)"
)
# A count can be named like this too ("floor_number"), so it takes values that never repeat.
_SERIAL_NAME = re.compile(
    r"(?i:(.*[ _.-])?(number|num|no|nr|key|serial|record|seq)\.?)|.*[a-z](Number|Num|No|Key)"
)
# By chance, this many different values come in rising order once in 3.6 million columns.
_ROWS_TO_TELL_A_COUNTER = 10
_BADLY_SCALED = 100
_MISSING_LABELS = {"", "?", "nan", "na", "n/a", "#n/a", "null"}


@dataclass(frozen=True)
class Table:
    """A file's features and labels, and what a person should know about how they were read."""

    features: NDArray[Any]
    labels: list[Any]
    columns: list[str]
    notes: list[str]

    @property
    def is_badly_scaled(self) -> bool:
        """Whether some column's values dwarf a typical one's spread, which stalls optimisers."""
        some = self.features[:: 1 + len(self.features) // 1000].astype(float)
        spreads = some.std(axis=0)
        sizes = np.hypot(spreads, some.mean(axis=0))
        return bool(spreads.any() and sizes.max() > _BADLY_SCALED * np.median(spreads[spreads > 0]))

    def profile(self, progress: bool | None = None) -> dict[str, Any]:
        """The table's profile."""
        return tauwise.summarize(
            self.features, self.labels, columns=self.columns, progress=progress
        )


def read_table(path: Path, reading: Reading) -> Table:
    """Read a file, telling its format by its first bytes. Raises DataError naming the place."""
    with path.open("rb") as file:
        signature = file.read(4)
    if signature == b"PAR1":
        from tauwise_service.tables.parquet import read_parquet

        sheet = read_parquet(path, reading)
    elif signature == b"PK\x03\x04":
        sheet = read_npz(path, reading)
    else:
        sheet = read_delimited(path, reading)
    if not len(sheet.labels):
        raise unreadable("The file has column names but no rows.")

    used = _feature_columns(sheet, reading)
    features = sheet.values if len(used) == len(sheet.names) else sheet.values[:, used]
    columns = [sheet.names[place] for place in used]
    if not (finite := np.isfinite(features)).all():
        row, column = divmod(int(finite.argmin()), len(used))
        fault = "is infinite" if np.isinf(features[row, column]) else "has no value"
        message = (
            f"{sheet.place(row)}, column {columns[column]!r}, {fault}. "
            "Fill it in, remove the row, or `exclude` the column."
        )
        raise DataError("not_finite", "file", message)
    if reading.standardize:
        features = np.subtract(features, features[0], dtype=float)
        spread = features.std(axis=0)
        features /= np.where(spread > 0, spread, 1)
    return Table(features, _clean_labels(sheet), columns, sheet.notes)


def _feature_columns(sheet: Sheet, reading: Reading) -> list[int]:
    kept = find_all(reading.keep, sheet.names, "keep")
    used = []
    for place, name in enumerate(sheet.names):
        values, text = sheet.values[:, place], sheet.text.get(place)
        if not name and text is None and np.isnan(values).all():
            continue  # left by a separator at the end of each line
        if place not in kept and _is_identifier(name, None if text else values):
            sheet.notes.append(
                f"Column {name!r} looks like a row number or an id, and is left out. "
                "To use it as a feature, `keep` it."
            )
        elif text is not None:
            message = (
                f"{sheet.place(text[0])}, column {name!r}, holds {text[1][:40]!r}, which is not a "
                "plain number. Write numbers with one kind of decimal mark and no units or "
                "thousands separators, encode text as numbers, or `exclude` the column."
            )
            raise DataError("not_numeric", "file", message)
        else:
            used.append(place)
    if not used:
        raise unreadable(" ".join(["No column is left to use as a feature.", *sheet.notes]))
    return used


def _is_identifier(name: str, values: NDArray[Any] | None) -> bool:
    """Whether a column of numbers, or of text (None), tells rows apart rather than describes."""
    named = _ID_NAME.fullmatch(name) is not None
    if values is None:
        return named
    # The first rows rule out nearly every real feature, at a cost that wide tables can bear.
    first = values[:_ROWS_TO_TELL_A_COUNTER].tolist()
    if not all(float(value).is_integer() for value in first):
        return False
    if not named and len(set(first)) < _ROWS_TO_TELL_A_COUNTER:
        return False
    if (values != values.round()).any():
        return False
    distinct = np.unique(values).astype(float)
    if named and len(distinct) > min(_ROWS_TO_TELL_A_COUNTER, len(values) / 2):
        return True
    if len(distinct) < len(values):
        return False
    unbroken = distinct[-1] - distinct[0] + 1 == len(values)
    return bool(unbroken or (distinct == values).all() or _SERIAL_NAME.fullmatch(name))


def _clean_labels(sheet: Sheet) -> list[Any]:
    """Labels that differ only in case or spacing take their most common spelling. Labels that
    are all numbers, or all true and false, become those whatever the format."""
    cells = ["" if label is None else str(label) for label in sheet.labels.tolist()]
    spellings: dict[str, list[str]] = {}
    for cell, _ in Counter(cells).most_common():
        spellings.setdefault(folded(cell), []).append(cell)
    if missing := [cell for key in _MISSING_LABELS for cell in spellings.get(key, [])]:
        row = min(map(cells.index, missing))
        message = (
            f"{sheet.place(row)} has no label (it holds {cells[row]!r}). "
            "Label the row, or remove it if it is not data."
        )
        raise DataError("missing_label", "file", message)

    meaning: dict[str, Any] = {key: found[0].strip() for key, found in spellings.items()}
    if meaning.keys() <= {"true", "false"}:
        meaning = {key: key == "true" for key in meaning}
    with suppress(ValueError):
        meaning = {key: _number(key) for key in meaning}
    for key, found in spellings.items():
        if len(variants := sorted({cell.strip() for cell in found})) > 1:
            sheet.notes.append(f"The labels {variants} are read as one, {meaning[key]!r}.")
    label_of = {cell: meaning[key] for key, found in spellings.items() for cell in found}
    return [label_of[cell] for cell in cells]


def _number(text: str) -> float:
    with suppress(ValueError):
        return int(text)
    number = float(text.replace(",", "."))
    return int(number) if number.is_integer() else number

"""Where the table starts among the first rows of a text file or worksheet, and what its columns
are called."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

from tauwise import DataError
from tauwise.tables.names import find_one, folded, matches, shown
from tauwise.tables.spelling import NO_VALUE

Rows = Sequence[Sequence[str]]

ROWS_TO_HEADER = 30
FIRST_ROWS = 130
"""Enough rows below any header to show what each column usually holds."""

_COLUMNS_COMPARED = 100
_NUMBER = re.compile(r"[-+−]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?")
_NO_VALUE = re.compile(NO_VALUE)


@dataclass(frozen=True)
class Header:
    names: list[str]
    first_row: int
    """The place of the first row of data."""
    by_position: bool = False
    """Whether the file has no header, and the names are 0, 1, 2 and so on."""

    def place_of_label(self, label: str | None, rows: Rows) -> int | None:
        if not self.by_position:
            return None if label is None else find_one(label, self.names, "label")
        width = len(self.names)
        # One past the end can only mean the last, counted from 1.
        if label is None or folded(label) in ("last", "-1", str(width)):
            return width - 1
        # Whoever takes the first row for a header names a column by its first cell.
        first_cells = matches(label, rows[self.first_row][:width])
        if len(places := matches(label, self.names) or first_cells) == 1:
            return places[0]
        message = f"No column is named {shown(label)}. {no_header(width)}"
        raise DataError("unknown_column", "label", message)


def no_header(width: int) -> str:
    return f"The file has no header, so its columns go by position, from 0 to {width - 1}."


def header_of(rows: Rows, label: str | None, names: Sequence[str] = ()) -> Header:
    """`rows` hold stripped cells, and none is blank. Whatever is above the table is a title."""
    filled = [sum(map(bool, row)) for row in rows]
    if known := {folded(name) for name in names}:
        for at, row in enumerate(rows[:ROWS_TO_HEADER]):
            shared = known.intersection(map(folded, row))
            if 2 * len(shared) > min(len(known), filled[at]) and not all(map(str.isdigit, shared)):
                return _named(rows, at)
        if len(rows) == 1:
            return Header([str(place) for place in range(len(rows[0]))], 0, by_position=True)
    naming = [at for at in _rows_that_name(label, rows) if filled[at] > 1]
    if naming:
        at = max(naming, key=filled.__getitem__)
        if not _is_data(rows[at], rows[at + 1 :], label):
            return _named(rows, at)
    usual = max(2, 0.75 * median_low(filled[len(rows) // 2 :]))
    at = next((at for at, count in enumerate(filled) if count >= usual), 0)
    if not _is_data(rows[at], rows[at + 1 :]):
        return _named(rows, at)
    # A first row with many empty cells is still a row.
    while at and len(rows[at - 1]) == len(rows[at]) and any(map(_NUMBER.fullmatch, rows[at - 1])):
        at -= 1
    width = max(_width(row) for row in rows[at:] if len(row) == len(rows[at]))
    return Header([str(place) for place in range(width)], at, by_position=True)


def names_label(rows: Rows, label: str | None) -> bool:
    return any(len(rows[at]) > 1 for at in _rows_that_name(label, rows))


def _rows_that_name(label: str | None, rows: Rows) -> list[int]:
    if not label:
        return []
    wanted = folded(label)
    first = enumerate(rows[:ROWS_TO_HEADER])
    return [at for at, row in first if wanted in folded(" ".join(row)) and matches(label, row)]


def _named(rows: Rows, at: int) -> Header:
    names, below = list(rows[at]), rows[at + 1 :]
    if len(below) > 1 and all(_width(row) == len(names) + 1 for row in below):
        names.insert(0, "")  # R gives its row names no heading
    del names[max(map(_width, [names, *below])) :]
    return Header([name or f"Unnamed: {place}" for place, name in enumerate(names)], at + 1)


def _width(row: Sequence[str]) -> int:
    """The number of cells up to the last that is not empty."""
    return next((place for place in range(len(row), 0, -1) if row[place - 1]), 0)


def _is_data(row: Sequence[str], below: Rows, label: str | None = None) -> bool:
    """Whether the row looks like those below it, and so is no header."""
    counting = [str(place) for place in range(len(row))]
    if not below or list(row) in (counting, ["", *counting[:-1]]):
        return False  # pandas numbers the columns of an array

    def column(place: int) -> list[str]:
        cells = (folded(other[place]) for other in below if place < len(other))
        return [cell for cell in cells if not _NO_VALUE.fullmatch(cell)]

    if label and label not in counting:
        above_labels = matches(label, row)[0]
        if folded(row[above_labels]) not in column(above_labels):
            return False
    words = [
        place
        for place, cell in enumerate(row)
        if not _NUMBER.fullmatch(cell) and not _NO_VALUE.fullmatch(cell)
    ]
    numbers = any(map(_NUMBER.fullmatch, row))
    recurring = novel = 0
    for place in words[:_COLUMNS_COMPARED]:
        cells = column(place)
        recurs = folded(row[place]) in cells
        if cells and sum(1 for cell in cells if _NUMBER.fullmatch(cell)) > 0.9 * len(cells):
            # In files that were joined, the header recurs too.
            if not (recurs and numbers):
                return False
        elif recurs:
            recurring += 1
        elif len(set(cells)) <= len(cells) / 2:
            novel += 1
    # Numbers make a poor header, and words that say nothing either way make a likely one.
    return recurring > novel or (numbers and not novel)

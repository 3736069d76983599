"""Where the table starts among the first rows of a text file or worksheet, and what its columns
are called."""

import re
from collections.abc import Mapping, Sequence
from statistics import median_low

from tauwise import DataError
from tauwise.tables.names import folded, matches, shown
from tauwise.tables.sheet import Sheet, Source, unreadable
from tauwise.tables.spelling import NO_VALUE

Rows = Sequence[Sequence[str]]

ROWS_TO_HEADER = 30
FIRST_ROWS = 130
"""Enough rows below any header to show what each column usually holds."""
NUMBER = re.compile(r"[-+−]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?")

_COLUMNS_COMPARED = 100


def no_header(width: int) -> str:
    return f"The file has no header, so its columns go by position, from 0 to {width - 1}."


def best_naming(rows: Rows, source: Source) -> tuple[int, int]:
    """How many of the names that the caller knows are in one row, and the fullest such row."""
    known = source.known_names
    merits = [
        (len(known.intersection(map(folded, row))), sum(map(bool, row)))
        for row in rows[: ROWS_TO_HEADER if known else 0]
    ]
    return (max(merits)[0], merits.index(max(merits))) if merits else (0, 0)


def header_of(first_rows: Mapping[int, Sequence[str]], source: Source) -> tuple[int, Sheet]:
    """From the first rows by their lines: the table's first line, and its sheet with no cells yet.
    Whatever is above the table is a title."""
    stripped = {line: [cell.strip() for cell in row] for line, row in first_rows.items()}
    lines = [line for line, row in stripped.items() if any(row)]
    if not (rows := [stripped[line] for line in lines]):
        raise unreadable("The file is empty.")
    at, is_header = _top_row(rows, source)
    if is_header:
        names, below = rows[at], rows[at + 1 :]
        if len(below) > 1 and all(_width(row) == len(names) + 1 for row in below):
            names.insert(0, "")  # R gives its row names no heading
        names = [name or f"Unnamed: {place}" for place, name in enumerate(names)]
        return lines[at], Sheet(None, names, source.place_of_label(names))

    # A first row with many empty cells is still a row.
    while at and len(rows[at - 1]) == len(rows[at]) and any(map(NUMBER.fullmatch, rows[at - 1])):
        at -= 1
    width = max(_width(row) for row in rows[at:] if len(row) == len(rows[at]))
    names = _positions(len(rows[at]) if source.expected else width)
    label = _label_by_position(source.options.label, rows[at][:width])
    notes = [f"The table starts at line {lines[at]}. What is above is taken for a title."]
    return lines[at], Sheet(None, names, label, notes if at else [], headerless=True)


def _top_row(rows: Rows, source: Source) -> tuple[int, bool]:
    """The place of the table's first row, and whether it is a header."""
    filled = [sum(map(bool, row)) for row in rows]
    named, at = best_naming(rows, source)
    if source.expected:
        if 2 * named > min(len(source.known_names), filled[at]):
            return at, True
    elif named and filled[at] > 1 and not _is_data(rows[at:], source, source.options.label):
        return at, True
    usual = max(2, 0.75 * median_low(filled[len(rows) // 2 :]))
    at = next((at for at, count in enumerate(filled) if count >= usual), 0)
    return at, not _is_data(rows[at:], source)


def _is_data(rows: Rows, source: Source, label: str | None = None) -> bool:
    """Whether the first row looks like those below it, and so is no header."""
    row, *below = rows
    if not below:
        return bool(source.expected)

    def column(place: int) -> list[str]:
        cells = (folded(other[place]) for other in below if place < len(other))
        return [cell for cell in cells if not NO_VALUE.fullmatch(cell)]

    def recurs(place: int) -> bool:
        return folded(row[place]) in column(place)

    counting = _positions(len(row))
    if row in (counting, ["", *counting[:-1]], [*source.expected[: len(row)]]):
        # So pandas numbers the columns of an array, but a short row of counts may be 0, 1, 2.
        return len(row) <= 3 and all(cell.isdigit() for other in below for cell in other)
    if label and label not in counting and not recurs(matches(label, row)[0]):
        return False
    numbers = [bool(NUMBER.fullmatch(folded(cell))) for cell in row]
    words = [at for at, cell in enumerate(row) if not (numbers[at] or NO_VALUE.fullmatch(cell))]
    recurring = novel = 0
    for place in words[:_COLUMNS_COMPARED]:
        cells = column(place)
        if sum(1 for cell in cells if NUMBER.fullmatch(cell)) > 0.9 * len(cells):
            # A row of numbers may have a slip, though at either end a word names the label or id.
            is_slip = sum(numbers) > len(words) and (source.expected or 0 < place < len(row) - 1)
            # In files that were joined, the header recurs too.
            if not (is_slip or (recurs(place) and any(numbers))):
                return False
        elif recurs(place):
            recurring += 1
        elif len(set(cells)) <= len(cells) / 2:
            novel += 1
    # Numbers make a poor header, and words that say nothing either way make a likely one.
    return bool(source.expected) or recurring > novel or (any(numbers) and not novel)


def _label_by_position(label: str | None, first_row: Sequence[str]) -> int:
    width = len(first_row)
    # One past the end can only mean the last, counted from 1.
    if label is None or folded(label) in ("last", "-1", str(width)):
        return width - 1
    # Whoever takes the first row for a header names a column by its first cell.
    if len(places := matches(label, _positions(width)) or matches(label, first_row)) == 1:
        return places[0]
    message = f"No column is named {shown(label)}. {no_header(width)}"
    raise DataError("unknown_column", "label", message)


def _positions(width: int) -> list[str]:
    return [str(place) for place in range(width)]


def _width(row: Sequence[str]) -> int:
    """The number of cells up to the last that is not empty."""
    return next((place for place in range(len(row), 0, -1) if row[place - 1]), 0)

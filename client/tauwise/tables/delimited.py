"""Text with a line for each row, its cells split by commas, semicolons, tabs, bars or spaces.

pandas parses the cells. It pads a short row in silence and counts no lines, so the lines are gone
through again where a row may be uneven or a message has to name one.
"""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any, TextIO

import pandas as pd

from tauwise.tables.header import FIRST_ROWS, Header, header_of, names_label
from tauwise.tables.limits import Limits
from tauwise.tables.options import FileOptions
from tauwise.tables.sheet import Sheet, all_at_once, unreadable

Opener = Callable[[], TextIO]

_SPACES = " "
# A file that splits as evenly by two of them is split by the earlier: 1,5;2,5 has two cells.
_SEPARATORS = "\t;|,"
# Numbers lined up with spaces, and a tab somewhere among them.
_ALIGNED = re.compile(r"\d {2,}[-.\d]")
_LONGEST_LINE = 2**24
_FEW_ROWS, _MANY_CHARACTERS = 8, 2**18


@dataclass(frozen=True)
class Layout:
    separator: str
    header: Header
    first_rows: list[list[str]]
    lines_above: int
    """The number of lines before the first row of data."""


def first_lines(open_text: Opener) -> list[str]:
    """Enough to find the header by; fewer where they are very long."""
    lines: list[str] = []
    characters = 0
    with open_text() as file:
        while line := file.readline(_LONGEST_LINE):
            if len(line) == _LONGEST_LINE:
                raise unreadable(f"A line is longer than the limit, {_LONGEST_LINE:,} characters.")
            lines.append(line)
            characters += len(line)
            if len(lines) >= (_FEW_ROWS if characters > _MANY_CHARACTERS else FIRST_ROWS):
                break
    return lines


def layout_of(
    lines: list[str], label: str | None, limits: Limits, names: Sequence[str] = ()
) -> Layout:
    if not any(map(str.strip, lines)):
        raise unreadable("The file is empty.")
    limits.require_shape(1, max(line.count(mark) for line in lines for mark in _SEPARATORS))
    if len(lines) == 1 and not lines[0].endswith(("\n", "\r")):
        raise unreadable(
            "The file has no line breaks, and so no rows. `curl -d` removes them: "
            "upload with `curl --data-binary @FILE`."
        )
    separator, records = _split(lines, label)
    rows = [cells for _, cells in records]
    limits.require_shape(1, max(map(len, rows)))
    header = header_of(rows, label, names)
    above = records[header.first_row - 1][0] if header.first_row else 0
    return Layout(separator, header, rows, above)


def _split(lines: list[str], label: str | None) -> tuple[str, list[tuple[int, list[str]]]]:
    """The separator that names the label and gives most rows one width, and the rows by it."""
    best: tuple[bool, int] | None = None
    for separator in _SEPARATORS + _SPACES:
        if not any(separator in line for line in lines):
            continue
        if separator == "\t" and sum(1 for line in lines if _ALIGNED.search(line)) > len(lines) / 2:
            continue
        if separator == _SPACES and best and (best[0] or best[1] > len(lines) / 2):
            break  # text has spaces too
        stripped = ((line, [*map(str.strip, cells)]) for line, cells in _records(lines, separator))
        records = [(line, cells) for line, cells in stripped if any(cells)]
        widths = Counter(len(cells) for _, cells in records if len(cells) > 1)
        if widths:
            merit = names_label([cells for _, cells in records], label), max(widths.values())
            if best is None or merit > best:
                best, chosen = merit, (separator, records)
    if best is None:
        raise unreadable(
            "The file has no line with values split by a comma, ';', '|', a tab or spaces."
        )
    return chosen


def _records(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that pandas counts, each with the number of its last line."""
    if separator == _SPACES:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_LINE))  # a cell may be a document
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if len(cells) > 1 or (cells and cells[0].strip()):
                yield reader.line_num, cells
    except csv.Error as error:
        message = f"Line {reader.line_num} is not valid CSV: {error}. Look for a stray quote."
        raise unreadable(message) from None


def read_delimited(open_text: Opener, layout: Layout, options: FileOptions) -> Sheet:
    header, width = layout.header, len(layout.header.names)
    label = header.place_of_label(options.label, layout.first_rows)

    def records() -> Iterator[tuple[int, list[str]]]:
        with open_text() as file:
            for line, cells in _records(islice(file, layout.lines_above, None), layout.separator):
                yield layout.lines_above + line, cells

    def parse(**columns: Any) -> Any:
        with open_text() as file:
            for _ in range(layout.lines_above):
                file.readline()
            return pd.read_csv(
                file,
                sep=r"\s+" if layout.separator == _SPACES else layout.separator,
                names=range(width),
                skipinitialspace=True,
                na_filter=False,
                dtype=str,
                low_memory=False,
                **columns,
            )

    cells = None
    if all(len(row) <= width for row in layout.first_rows[header.first_row :]):
        cells = _unless_malformed(parse)
    if cells is None or (cells[width - 1].fillna("") == "").any():
        _require_even_rows(records(), header)
    if cells is None:
        cells = _unless_malformed(lambda: parse(usecols=range(width), index_col=False))
    if cells is None:
        raise unreadable("The file is not valid CSV. Look for a quote that is never closed.")

    lines = cache(lambda: [line for line, _ in records()])
    return Sheet(
        cells.fillna(""),
        header.names,
        label,
        lambda row: lines()[min(row, len(lines()) - 1)],
        by_position=header.by_position,
        delimiter=layout.separator,
    )


def _unless_malformed(parse: Callable[[], Any]) -> Any:
    try:
        return parse()
    except pd.errors.ParserError:
        return None


def _require_even_rows(records: Iterable[tuple[int, list[str]]], header: Header) -> None:
    """A row may have empty cells to spare. A line of one cell, such as a footnote, has no label."""
    width = len(header.names)
    usual = "the first has" if header.by_position else "the header has"
    faults = [
        f"Line {line} has {len(cells)} cells where {usual} {width}."
        for line, cells in records
        if len(cells) != width
        and any(map(str.strip, cells[width:] if len(cells) > width else cells[1:]))
    ]
    if faults:
        remedy = "Remove any line that is not data, and quote any value that holds the separator."
        raise all_at_once("unreadable_file", faults, remedy, "lines")

"""Text with a line for each row, its cells split by commas, semicolons, tabs, bars or spaces.

CleverCSV tells the delimiter. The standard library reads the lines that have quotation marks, since
pandas and Arrow say neither on which line a row is nor which lines such a mark has joined.
"""

import importlib.util
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tauwise.tables.faults import LINE, first_few
from tauwise.tables.header import FIRST_ROWS, NUMBER, best_naming, header_of
from tauwise.tables.sheet import Sheet, Source, unreadable
from tauwise.tables.text import BETWEEN_CELLS, LONGEST_LINE, lines_of, require_room

Record = tuple[int, str]
"""A row's first line, and its cells joined by `BETWEEN_CELLS`. A string each would be slow."""

# A cell may be a document. The limit on its length is the module's, so we raise it in a copy.
_spec: Any = importlib.util.find_spec("_csv")
csv: Any = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(csv)
csv.field_size_limit(LONGEST_LINE)

# Of two that do equally well the earlier is taken: 1,5;2,5 has two cells.
_MARKS, _SPACES, _ONE_COLUMN = "\t;|,", " ", BETWEEN_CELLS
_FEW_LINES, _MANY_CHARACTERS, _CHARACTERS_SCORED = 8, 2**17, 2**15


def read_delimited(source: Source) -> Iterator[Sheet]:
    first = _first_lines(source)
    delimiter = _delimiter(first, source)
    sample = _rows(first, delimiter)
    top, head = header_of(sample, source)
    require_room(source, len(head.names), "\n" if delimiter == _SPACES else delimiter)
    # Whatever quotes the cells that hold a delimiter leaves no quotation mark unescaped.
    trusted = sum(delimiter in cell for row in sample.values() for cell in row) > 1
    lines = islice(lines_of(source), top - 1, None)
    records = _records(lines, delimiter, top, head, trusted and delimiter != "\t")
    for sheet in sheets_of(islice(records, 0 if head.headerless else 1, None), head, source):
        # C4.5 ends a row with a full stop, and the UCI files add "|" and its number as a comment.
        last = len(head.names) - 1
        sheet.cells[last] = sheet.cells[last].str.replace(r"\.\|\d+$", "", regex=True)
        yield sheet


def _first_lines(source: Source) -> list[str]:
    """Enough to find the header by; fewer where they are very long."""
    lines: list[str] = []
    for line in islice(lines_of(source), FIRST_ROWS):
        source.limits.require_shape(1, max(map(line.count, _MARKS)))
        lines.append(line)
        if len(lines) >= _FEW_LINES and sum(map(len, lines)) > _MANY_CHARACTERS:
            break
    if len(lines) == 1 and not lines[0].endswith(("\n", "\r")) and not source.expected:
        raise unreadable(
            "The file has no line breaks, and so no rows. `curl -d` removes them: "
            "upload with `curl --data-binary @FILE`."
        )
    return lines


def _delimiter(lines: list[str], source: Source) -> str:
    """Of those that bring out most of the names that the caller knows, the most consistent."""
    found, text = {}, "".join(lines)
    for mark in _ONE_COLUMN + _MARKS + _SPACES:
        if mark == _ONE_COLUMN or mark in text or (mark == _SPACES and "\t" in text):
            # A name that is a number would be found among the cells by chance.
            rows = [[c for c in r if not NUMBER.fullmatch(c)] for r in _rows(lines, mark).values()]
            named, at = best_naming(rows, source)
            found[mark] = named, named > 0 and len(rows[at]) > 1
    most = max(found.values())
    best = [mark for mark in found if found[mark] == most and mark != _ONE_COLUMN]
    if not best or (source.expected and found[_ONE_COLUMN] == most == (1, False)):
        return _ONE_COLUMN
    return best[0] if len(best) == 1 else max(best, key=lambda mark: _consistency(lines, mark))


def _consistency(lines: list[str], delimiter: str) -> float:
    from clevercsv.consistency import ConsistencyDetector
    from clevercsv.dialect import SimpleDialect

    sample = "".join(_spaced(lines, delimiter))[:_CHARACTERS_SCORED]
    # Its patterns take quadratic time in the length of a word, and its parser refuses NUL.
    sample = re.sub(r"(?<=\w{30})\w+|\0", "", sample)
    dialect = SimpleDialect(delimiter, '"', "")
    score = ConsistencyDetector().compute_consistency_scores(sample, [dialect])[dialect].Q or 0
    # Spaces are also inside cells, as between a date and a time, so they must do much better.
    return score / 2 if delimiter == _SPACES else score


def _spaced(lines: Iterable[str], delimiter: str) -> Iterable[str]:
    return (" ".join(line.split()) + "\n" for line in lines) if delimiter == _SPACES else lines


def split(line: str, delimiter: str, following: Iterable[str] = (), **dialect: Any) -> Any:
    """The cells of one row. Spaces are kept, as pandas keeps them, unless they precede a quote."""
    dialect.setdefault("skipinitialspace", ' "' in line)
    return next(csv.reader(chain([line], following), delimiter=delimiter, **dialect))


def _rows(lines: list[str], delimiter: str) -> dict[int, list[str]]:
    return {line: text.split(BETWEEN_CELLS) for line, text in _records(lines, delimiter)}


def _records(
    lines: Iterable[str], delimiter: str, top: int = 1, head: Any = None, trusted: bool = True
) -> Iterator[Record]:
    """Given the table's `head`, lines that a stray quotation mark has joined are parted again."""
    numbered, noted = enumerate(_spaced(lines, delimiter), top), False
    for number, line in numbered:
        if '"' not in line:
            if delimiter in line or line.strip():
                yield number, _alone(line, delimiter)
            continue
        spanned = [line]
        try:
            cells = split(line, delimiter, _kept_in(spanned, numbered))
        except csv.Error:
            raise unreadable(f"Line {number} opens a quotation that is never closed.") from None
        if head and len(spanned) > 1 and _are_rows(spanned, delimiter, len(head.names), trusted):
            head.notes += [f"Line {number} has a stray quotation mark, read as text."] * (not noted)
            parted, noted = enumerate(spanned, number), True
            yield from ((at, _alone(each, delimiter)) for at, each in parted if each.strip())
        else:
            yield number, BETWEEN_CELLS.join(cells)


def _kept_in(taken: list[str], numbered: Iterator[Record]) -> Iterator[str]:
    for _, line in numbered:
        taken.append(line)
        yield line


def _are_rows(lines: list[str], delimiter: str, width: int, trusted: bool) -> bool:
    """Whether the lines of one quotation are rows, and not a cell with line breaks."""
    try:
        split(lines[0], delimiter, lines[1:], strict=True)
    except csv.Error:  # it is never closed, or closes in the middle of a cell
        return True
    gaps = (_alone(line, delimiter).count(BETWEEN_CELLS) for line in lines if line.strip())
    return not trusted and all(0 < count == width - 1 for count in gaps)


def _alone(line: str, delimiter: str) -> str:
    if '"' in line and line.count('"') % 2 == 0:
        return BETWEEN_CELLS.join(split(line, delimiter))
    return line.rstrip("\r\n").replace(delimiter, BETWEEN_CELLS)


def sheets_of(records: Iterator[Record], head: Sheet, source: Source) -> Iterator[Sheet]:
    """The first is given even if there are no rows."""
    size = source.batch_rows(len(head.names))
    yield replace(head, cells=_frame(dict(islice(records, size)), head))
    while batch := dict(islice(records, size)):
        yield replace(head, cells=_frame(batch, head))


def _frame(records: dict[int, str], head: Sheet) -> Any:
    """Columns of text, with the rows' lines as the index."""
    width, usual, faults = len(head.names), "the first" if head.headerless else "the header", []
    for line, text in records.items():
        if text.count(BETWEEN_CELLS) != width - 1:
            # A row may have empty cells to spare, and a line of one cell is a footnote.
            row = text.split(BETWEEN_CELLS)
            if any(map(str.strip, row[width:] or row[1:])):
                faults.append(f"Line {line} has {len(row)} cells where {usual} has {width}.")
            records[line] = BETWEEN_CELLS.join(row[:width] + [""] * (width - len(row)))
    if faults:
        remedy = "Remove any line that is not data, and quote any value that holds the separator."
        raise unreadable(f"{first_few(faults, 'lines')}\n{remedy}")
    flat = pc.split_pattern(pa.array(records.values(), pa.large_string()), BETWEEN_CELLS).flatten()
    columns = {str(at): flat.take(np.arange(at, len(flat), width)) for at in range(width)}
    frame = pa.table(columns).to_pandas(use_threads=False)
    frame.index, frame.columns = pd.Index([*records], name=LINE), range(width)
    return frame

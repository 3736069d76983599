"""Text with a line for each row, its cells split by commas, semicolons, tabs, bars or spaces.

CleverCSV tells the delimiter. The standard library splits the lines, since pandas and Arrow say
neither on which line a row is nor which lines a quotation mark has joined.
"""

import importlib.util
import re
from array import array
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tauwise.tables.header import FIRST_ROWS, NUMBER, Header, best_naming, header_of
from tauwise.tables.sheet import Sheet, Source, unreadable
from tauwise.tables.text import LONGEST_LINE, lines_of, require_room

Record = tuple[int, list[str]]
"""A row's first line, and its cells."""

# A cell may be a document. The limit on its length is the module's, so we raise it in a copy.
_spec: Any = importlib.util.find_spec("_csv")
csv: Any = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(csv)
csv.field_size_limit(LONGEST_LINE)

# Of two that do equally well the earlier is taken: 1,5;2,5 has two cells.
_MARKS, _SPACES, _ONE_COLUMN = "\t;|,", " ", "\x1f"
_FEW_LINES, _MANY_CHARACTERS, _CHARACTERS_SCORED = 8, 2**18, 2**15
_CELLS_IN_A_CHUNK, _FAULTS_SHOWN = 2**17, 50


def read_delimited(source: Source) -> Iterator[Sheet]:
    first = _first_lines(source)
    delimiter = _delimiter(first, source)
    sample = list(_records(first, delimiter))
    header = header_of(sample, source)
    require_room(source, len(header.names), "\n" if delimiter == _SPACES else delimiter)
    # Whatever quotes the cells that hold a delimiter leaves no quotation mark unescaped.
    quoted = sum(delimiter in cell for _, row in sample for cell in row)
    lines = islice(lines_of(source), header.first_line - 1, None)
    records = _records(lines, delimiter, header, trusted=quoted > 1 and delimiter != "\t")
    below_header = islice(records, 0 if header.by_position else 1, None)
    for sheet in sheets_of(below_header, header, source):
        # C4.5 ends a row with a full stop, and the UCI files add "|" and its number as a comment.
        last = len(header.names) - 1
        sheet.cells[last] = sheet.cells[last].str.replace(r"\.\|\d+$", "", regex=True)
        sheet.delimiter = delimiter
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
            rows = [[c for c in row if not NUMBER.fullmatch(c)] for _, row in _records(lines, mark)]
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


def _records(
    lines: Iterable[str], delimiter: str, header: Header | None = None, trusted: bool = True
) -> Iterator[Record]:
    """From a `header` on, lines that a stray quotation mark has joined are parted again."""
    numbered, noted = (
        enumerate(_spaced(lines, delimiter), header.first_line if header else 1),
        False,
    )
    joined: list[str] = []

    def following() -> Iterator[str]:
        for _, line in numbered:
            joined.append(line)
            yield line

    for number, line in numbered:
        if '"' not in line:
            if delimiter in line or line.strip():
                yield number, _alone(line, delimiter)
            continue
        try:
            cells = split(line, delimiter, following())
        except csv.Error:
            raise unreadable(f"Line {number} opens a quotation that is never closed.") from None
        if joined and header and _are_rows([line, *joined], delimiter, header, trusted):
            if not noted:
                header.notes.append(f"Line {number} has a stray quotation mark, read as text.")
                noted = True
            parted = enumerate([line, *joined], number)
            yield from ((at, _alone(each, delimiter)) for at, each in parted if each.strip())
        else:
            yield number, cells
        joined.clear()


def _are_rows(lines: list[str], delimiter: str, header: Header, trusted: bool) -> bool:
    """Whether the lines of one quotation are rows, and not a cell with line breaks."""
    try:
        split(lines[0], delimiter, lines[1:], strict=True)
    except csv.Error:  # it is never closed, or closes in the middle of a cell
        return True
    widths = (len(_alone(line, delimiter)) for line in lines if line.strip())
    return not trusted and all(1 < width == len(header.names) for width in widths)


def _alone(line: str, delimiter: str) -> Any:
    if '"' in line and line.count('"') % 2 == 0:
        return split(line, delimiter)
    return line.rstrip("\r\n").split(delimiter)


def sheets_of(records: Iterator[Record], header: Header, source: Source) -> Iterator[Sheet]:
    """The first is given even if there are no rows."""
    start, size = 0, int(min(1 + source.batch_values / len(header.names), 2**62))
    while len(cells := _frame(islice(records, size), header)) or not start:
        line_of = cells.index.to_series(index=range(start, start := start + len(cells)))
        cells.index = line_of.index
        yield Sheet(
            cells, header.names, header.label, line_of.get, header.notes, header.by_position
        )
        if len(cells) < size:
            return


def _frame(records: Iterable[Record], header: Header) -> Any:
    """Columns of text, with the rows' lines as the index."""
    width, usual = len(header.names), "the first" if header.by_position else "the header"
    lines, faults, chunks, cells = array("q"), [], [], []
    for line, row in records:
        if len(row) != width:
            # A row may have empty cells to spare, and a line of one cell is a footnote.
            if any(map(str.strip, row[width:] if len(row) > width else row[1:])):
                faults.append(f"Line {line} has {len(row)} cells where {usual} has {width}.")
            row = row[:width] + [""] * (width - len(row))
        lines.append(line)
        cells += row
        if len(cells) > _CELLS_IN_A_CHUNK:  # as Python's strings they take far more room
            chunks.append(pa.array(cells, pa.large_string()))
            cells = []
    if faults:
        remedy = "Remove any line that is not data, and quote any value that holds the separator."
        if len(faults) > _FAULTS_SHOWN:
            faults[_FAULTS_SHOWN:] = [f"… and {len(faults) - _FAULTS_SHOWN:,} more lines."]
        raise unreadable("\n".join([*faults, remedy]))
    flat = pa.concat_arrays([*chunks, pa.array(cells, pa.large_string())])
    chunks.clear()
    columns = {str(at): flat.take(np.arange(at, len(flat), width)) for at in range(width)}
    frame = pa.table(columns).to_pandas(use_threads=False)
    frame.index, frame.columns = pd.Index(np.asarray(lines)), range(width)
    return frame

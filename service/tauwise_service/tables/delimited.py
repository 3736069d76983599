"""CSV and TSV.

The label's name marks the header, and so the separator, with no guessing. DuckDB's sniffer is not
used because it takes ten times as long on a table of 500 columns as reading the table does.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from tauwise import DataError
from tauwise_service.tables.sheet import Reading, Sheet, folded, unreadable

_SEPARATORS = ",;\t|"
_LINES_TO_HEADER = 30
# Few enough rows for their strings to stay in cache and be freed before a full garbage collection.
_CHUNK_ROWS = 256
_CHUNK_CELLS = 2**21
_WORDS = {"": np.nan, "true": 1.0, "false": 0.0}
_COMMA_NUMBER = re.compile(r"\s*[-+−]?\d*,\d+([eE][-+]?\d+)?\s*")
_MAYBE_THOUSANDS = re.compile(r"\s*[-+−]?[1-9]\d{0,2},\d{3}\s*")


def read_delimited(path: Path, reading: Reading) -> Sheet:
    """Read the table under the header line, skipping whatever is above it and any blank row."""
    try:
        encoding = "utf-8-sig" if reading.encoding.lower() == "utf-8" else reading.encoding
        with path.open(encoding=encoding, newline="") as file:
            sheet = _read(file, reading, reading.decimal_comma)
            if not reading.decimal_comma and _has_decimal_commas(sheet):
                sheet = _read(file, reading, decimal_comma=True)
            return sheet
    except UnicodeError:
        raise unreadable(
            f"The file is not Parquet, NPZ or {reading.encoding} text. Unpack it if it is "
            "compressed, save it as UTF-8, or give its `encoding`, such as cp1252 or utf-16."
        ) from None
    except LookupError:
        message = f"{reading.encoding!r} is not a text encoding. Try utf-8, cp1252 or utf-16."
        raise DataError("unknown_encoding", "encoding", message) from None
    except csv.Error as error:
        raise unreadable(f"The file is not valid CSV: {error}. Look for a stray quote.") from None


def _read(file: TextIO, reading: Reading, decimal_comma: bool) -> Sheet:
    file.seek(0)
    first_lines = list(islice(file, _LINES_TO_HEADER))
    if len(first_lines) == 1 and not first_lines[0].endswith(("\n", "\r")):
        raise unreadable(
            "The file has no line breaks, and so no rows. `curl -d` removes them: "
            "upload with `curl --data-binary @FILE`."
        )
    above, separator = _locate_header(first_lines, reading.label)
    file.seek(0)
    reader = csv.reader(islice(file, above, None), delimiter=separator, skipinitialspace=True)
    names = [name.strip() for name in next(reader)]
    label, features = reading.choose(names)

    lines: list[int] = []

    def rows() -> Iterator[list[str]]:
        for cells in reader:
            if not any(map(str.strip, cells)):
                continue
            lines.append(above + reader.line_num)
            yield cells if len(cells) == len(names) else _fitted(cells, names, lines[-1])

    labels: list[str] = []
    blocks = [np.empty((0, len(features)))]
    text: dict[int, tuple[int, str]] = {}
    remaining = rows()
    while chunk := list(islice(remaining, min(_CHUNK_ROWS, 1 + _CHUNK_CELLS // len(names)))):
        reading.require_room(len(lines) * len(names))
        columns = list(zip(*chunk, strict=True))
        block = np.full((len(features), len(chunk)), np.nan)
        for place, feature in enumerate(features):
            if place not in text:
                row = _parse(columns[feature], decimal_comma, block[place])
                if row is not None:
                    text[place] = (len(labels) + row, columns[feature][row])
        labels += columns[label]
        blocks.append(block.T)
    chosen = [names[feature] for feature in features]
    return Sheet(chosen, np.concatenate(blocks), np.array(labels, dtype=object), text, lines)


def _locate_header(lines: list[str], label: str) -> tuple[int, str]:
    """The number of lines above the header, and the separator: those that name the label among
    the most cells. With no such line, the widest whose separator the last lines share stands in,
    so that its names can be offered."""
    wanted = folded(label)

    def merit(candidate: tuple[int, str]) -> tuple[bool, bool, int]:
        line, separator = lines[candidate[0]], candidate[1]
        if separator not in line:
            return False, False, 0
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        if wanted in folded(line) and wanted in map(folded, cells):
            return True, True, len(cells)
        return False, all(separator in row for row in lines[-3:] if row.strip()), len(cells)

    candidates = [(above, mark) for above in range(len(lines)) for mark in _SEPARATORS]
    best = max(candidates, key=merit, default=None)
    if best is None:
        raise unreadable("The file is empty.")
    if merit(best)[2] < 2:
        raise unreadable("The file has no line with columns split by a comma, ';', '|' or tab.")
    return best


def _fitted(cells: list[str], names: list[str], line: int) -> list[str]:
    """The row at the header's width, if the two differ only by empty cells at the end."""
    if any(map(str.strip, cells[len(names) :] + names[len(cells) :])):
        raise unreadable(
            f"Line {line} has {len(cells)} cells where the header has {len(names)}. "
            "Remove the line if it is not data, and quote any value that holds the separator."
        )
    return (cells + [""] * len(names))[: len(names)]


def _parse(cells: Sequence[str], decimal_comma: bool, out: NDArray[Any]) -> int | None:
    """Write the cells' numbers to `out`, stopping with the row of the first that is not one."""
    if decimal_comma:
        # Beside decimal commas a point may group thousands, so it is made to fail.
        cells = [cell.replace(".", "?").replace(",", ".") for cell in cells]
    with suppress(ValueError):
        out[:] = np.fromiter(map(float, cells), float, len(cells))
        return None
    for row, cell in enumerate(map(folded, cells)):
        try:
            out[row] = _WORDS[cell] if cell in _WORDS else float(cell.replace("−", "-"))
        except ValueError:
            return row
    return None


def _has_decimal_commas(sheet: Sheet) -> bool:
    found = {at: cell for at, cell in sheet.text.items() if _COMMA_NUMBER.fullmatch(cell[1])}
    if found and all(_MAYBE_THOUSANDS.fullmatch(text) for _, text in found.values()):
        column, (row, text) = next(iter(found.items()))
        message = (
            f"{sheet.place(row)}, column {sheet.names[column]!r}, holds {text!r}, where the comma "
            "may mark decimals or thousands. Set `decimal_comma` if it marks decimals; otherwise "
            "save the file without thousands separators."
        )
        raise DataError("ambiguous_number", "file", message)
    return bool(found)

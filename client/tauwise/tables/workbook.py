"""Excel and OpenDocument workbooks. The table is on the first sheet that names the label."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import pandas as pd

from tauwise.tables.header import FIRST_ROWS, header_of, names_label
from tauwise.tables.limits import NO_LIMITS, Limits
from tauwise.tables.names import shown
from tauwise.tables.sheet import Sheet, unreadable

_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')


@dataclass(frozen=True)
class _Worksheet:
    title: str
    grid: Any
    """Its rows that are not blank."""
    first_rows: list[list[str]]
    has_others: bool


def require_room_for_sheets(archive: ZipFile, limits: Limits) -> None:
    """A sheet is read as a full grid, so two cells far apart are as costly as all between."""
    if limits == NO_LIMITS:
        return
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            with archive.open(name) as sheet:
                last = _LAST_CELL.search(sheet.read(4096))
            if last:
                columns = reduce(lambda place, letter: 26 * place + letter - 64, last[1], 0)
                limits.require_shape(int(last[2]) - 1, columns)


def read_workbook(path: Path, label: str | None, limits: Limits, names: Sequence[str]) -> Sheet:
    found = _worksheet(path, label, limits)
    header = header_of(found.first_rows, label, names)
    return Sheet(
        found.grid.iloc[header.first_row :, : len(header.names)].infer_objects(),
        header.names,
        header.place_of_label(label, found.first_rows),
        lambda row: row + 1,
        [f"The table is read from the sheet {shown(found.title)}."] if found.has_others else [],
        header.by_position,
    )


def workbook_names(path: Path, limits: Limits) -> list[str]:
    return header_of(_worksheet(path, None, limits).first_rows, None).names


def _worksheet(path: Path, label: str | None, limits: Limits) -> _Worksheet:
    """The first that names the label or, failing that, the first with a table."""
    first = None
    for found in _worksheets(path, limits):
        if label is None or names_label(found.first_rows, label):
            return found
        first = first or found
    if first is None:
        raise unreadable("The workbook has no sheet with a table.")
    return first


def _worksheets(path: Path, limits: Limits) -> Iterator[_Worksheet]:
    from python_calamine import CalamineError

    try:
        with path.open("rb") as file, pd.ExcelFile(file, engine="calamine") as book:
            for title in book.sheet_names:
                grid = pd.read_excel(
                    book, title, header=None, dtype=object, keep_default_na=False, na_values=[""]
                )
                limits.require_shape(len(grid) - 1, grid.shape[1])
                if grid.shape[1] > 1 and len(grid := grid.dropna(how="all")):
                    first = grid.head(FIRST_ROWS).fillna("").to_numpy()
                    rows = [[str(cell).strip() for cell in row] for row in first]
                    yield _Worksheet(title, grid, rows, len(book.sheet_names) > 1)
    except CalamineError as error:
        raise unreadable(f"The workbook is damaged or locked: {str(error)[:200]}") from None

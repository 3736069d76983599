"""Excel and OpenDocument workbooks."""

import re
from collections.abc import Iterator
from datetime import date
from functools import reduce
from typing import Any
from zipfile import ZipFile, is_zipfile

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook, MergedCellsNotSupported, SheetVisibleEnum

from tauwise.tables.faults import ROW
from tauwise.tables.header import FIRST_ROWS, best_naming, header_of
from tauwise.tables.names import listed, shown
from tauwise.tables.sheet import Sheet, Source, unreadable

_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')


def read_workbook(source: Source) -> Iterator[Sheet]:
    """The first sheet that names the label, or most of the expected columns, and failing that the
    first with a table. Hidden sheets come after the others."""
    if is_zipfile(source.path):
        _require_room(source)
    with source.path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    sheets = sorted(book.sheets_metadata, key=lambda s: s.visible != SheetVisibleEnum.Visible)
    known, chosen = len(source.known_names), None
    for title in (sheet.name for sheet in sheets):
        grid = _grid(book, title, source)
        filled = np.flatnonzero((grid != "").any(axis=1))[:FIRST_ROWS].tolist()
        first_rows = {at + 1: [*map(str, grid[at])] for at in filled}
        if first_rows and (grid.shape[1] > 1 or source.expected):
            is_meant = 2 * best_naming([*first_rows.values()], source)[0] >= known
            chosen = (title, grid, first_rows) if is_meant or not chosen else chosen
            if is_meant:
                break
    if chosen is None:
        raise unreadable("The workbook has no sheet with a table.")

    title, grid, first_rows = chosen
    top, table = header_of(first_rows, source)
    cells = pd.DataFrame(grid, pd.RangeIndex(1, len(grid) + 1, name=ROW))
    cells = cells.loc[top if table.headerless else top + 1 :]
    table.cells = cells.mask(cells == "").infer_objects()
    table.names += map(str, range(len(table.names), grid.shape[1]))
    if others := listed(sheet.name for sheet in sheets if sheet.name != title):
        table.notes.append(f"The table is read from the sheet {shown(title)}, not {others}.")
    yield table


def _require_room(source: Source) -> None:
    """A sheet is read as a full grid, so two cells far apart are as costly as all between."""
    with ZipFile(source.path) as archive:
        for name in archive.namelist():
            with archive.open(name) as part:
                if last := _LAST_CELL.search(part.read(4096)):
                    columns = reduce(lambda place, letter: 26 * place + letter - 64, last[1], 0)
                    source.limits.require_shape(int(last[2]) - 1, columns)


def _grid(book: CalamineWorkbook, title: str, source: Source) -> Any:
    """The cells from A1 on. One that is merged down a column is repeated in each of its rows."""
    try:
        sheet = book.get_sheet_by_name(title, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # in OpenDocument
        sheet, merged = book.get_sheet_by_name(title, load_merged_cells=False), []
    source.limits.require_shape(sheet.total_height, sheet.total_width + 1)
    source.limits.require_shape(1, 1, sum(bottom - top for (top, _), (bottom, _) in merged))
    rows = sheet.to_python(skip_empty_area=False)
    grid = np.array([[*map(_typed, row)] for row in rows], dtype=object, ndmin=2)
    for (top, left), (bottom, _) in merged:
        column = grid[top : bottom + 1, left : left + 1]
        column[1:] = column[:1]
    return grid


def _typed(cell: Any) -> Any:
    """As pandas has them: Excel keeps no whole numbers, and gives midnight as a bare date."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    return pd.Timestamp(cell) if isinstance(cell, date) else cell

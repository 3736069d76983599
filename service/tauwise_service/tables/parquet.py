"""Parquet, through DuckDB. A column of equally long lists is a block of features."""

import glob
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
from numpy.typing import NDArray

from tauwise_service.tables.sheet import Reading, Sheet, unreadable

_OFFLINE: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "temp_directory": "",
}
_NUMBERS = {"boolean", "decimal", "double", "float"} | {
    f"{sign}{size}"
    for sign in ("", "u")
    for size in ("tinyint", "smallint", "integer", "bigint", "hugeint")
}


def read_parquet(path: Path, reading: Reading) -> Sheet:
    """Read the label and the chosen columns. Queries name a column by its place alone."""
    try:
        with duckdb.connect(config=_OFFLINE) as database:
            table = database.read_parquet(glob.escape(str(path.resolve())), hive_partitioning=False)
            return _read(table, reading)
    except duckdb.Error as error:
        cause = str(error).splitlines()[0].replace(str(path.resolve()), "the file")
        raise unreadable(f"The Parquet file is damaged or incomplete. {cause}") from None


def _read(table: duckdb.DuckDBPyRelation, reading: Reading) -> Sheet:
    names, types = table.columns, table.types
    label, features = reading.choose(names)
    lists = [at for at in features if types[at].id == "list" and _is_number(types[at].child)]
    longest = (f"coalesce(max(len(#{at + 1})), 0)" for at in lists)
    rows, *lengths = table.aggregate(", ".join(["count(*)", *longest])).fetchall()[0]
    reading.require_room(rows * (1 + len(features) + sum(lengths)))
    widths = dict(zip(lists, lengths, strict=True))

    def expression(at: int) -> str:
        if at in widths:
            return f"#{at + 1}::DOUBLE[]"
        if _is_number(types[at]):
            return f"#{at + 1}" if at == label else f"#{at + 1}::DOUBLE"
        return f"left(#{at + 1}::VARCHAR, 200)"

    query = ", ".join(f"{expression(at)} AS c{at}" for at in [label, *features])
    columns: dict[str, Any] = table.project(query).fetchnumpy()

    sheet = Sheet([], np.empty((rows, sum(widths.get(at, 1) for at in features))), np.empty(0))
    sheet.labels = np.array(columns.pop(f"c{label}").tolist(), dtype=object)
    for at in features:
        column, start = columns.pop(f"c{at}"), len(sheet.names)
        if at in widths:
            sheet.names += [f"{names[at]}[{index}]" for index in range(widths[at])]
            _spread(column, sheet.values[:, start : len(sheet.names)])
            continue
        sheet.names.append(names[at])
        if column.dtype.kind == "f":
            sheet.values[:, start] = np.ma.filled(column, np.nan)
        else:
            sheet.values[:, start] = np.nan
            if cell := next(((row, v) for row, v in enumerate(column.tolist()) if v), None):
                sheet.text[start] = cell
    return sheet


def _is_number(kind: Any) -> bool:
    return kind.id in _NUMBERS


def _spread(lists: NDArray[Any], out: NDArray[Any]) -> None:
    """Write each list as a row, leaving NaN where it is null or short."""
    out[:] = np.nan
    for row, values in enumerate(lists.tolist()):
        if values is not None:
            out[row, : len(values)] = np.ma.filled(values, np.nan)

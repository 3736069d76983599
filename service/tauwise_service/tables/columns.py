"""The names among which a file's label can be chosen."""

from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn
from zipfile import BadZipFile, ZipFile

from tauwise_service.tables.sheet import Reading
from tauwise_service.tables.table import read_table

_NO_COLUMN = "\0"


class _HeaderRead(Exception):
    pass


class _HeaderOnly(Reading):
    """Stops the reader where it would look for the label, so both see the same names."""

    def choose(self, names: Sequence[str]) -> NoReturn:
        raise _HeaderRead(*names)


def column_names(path: Path, encoding: str) -> list[str]:
    """Raises DataError for a file that is not a table."""
    if arrays := _array_names(path):
        return arrays
    try:
        read_table(path, _HeaderOnly(_NO_COLUMN, encoding=encoding))
    except _HeaderRead as header:
        return [name for name in header.args if name]
    raise AssertionError("Every table's reader chooses its columns.")


def _array_names(path: Path) -> list[str]:
    try:
        with ZipFile(path) as archive:
            return [name[:-4] for name in archive.namelist() if name.endswith(".npy")]
    except BadZipFile:
        return []

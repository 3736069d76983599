"""A file's format is told by its first bytes, so its name does not matter."""

import math
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from zipfile import BadZipFile, ZipFile

from tauwise import DataError
from tauwise.tables.limits import Limits
from tauwise.tables.npz import array_names, read_npz
from tauwise.tables.options import FileOptions
from tauwise.tables.sheet import Sheet, unreadable
from tauwise.tables.text import read_text, text_names
from tauwise.tables.workbook import read_workbook, require_room_for_sheets, workbook_names

_PARQUET, _ZIP, _OLD_EXCEL = b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = ("xl/", "content.xml")
# What zipfile and NumPy raise, between them, on damaged bytes.
_DAMAGE = (BadZipFile, EOFError, OSError, RuntimeError, SyntaxError, TokenError, ValueError)


def read_sheet(
    path: Path, options: FileOptions, limits: Limits, most_values: float = math.inf
) -> Sheet:
    """Past `most_values`, Parquet gives a sample of its rows. The others are read whole."""
    return _read(path, options, limits, most_values, ())


def read_batches(
    path: Path, options: FileOptions, limits: Limits, names: Sequence[str] | None = None
) -> Iterator[Sheet]:
    """Every row of a file that need have no labels. `names` are the columns to expect, and tell
    whether there is a header. Without one, the columns are named 0, 1, 2 and so on."""
    yield _read(path, options.model_copy(update={"label": None}), limits, math.inf, names or ())


def _read(
    path: Path, options: FileOptions, limits: Limits, most_values: float, names: Sequence[str]
) -> Sheet:
    signature = _signature(path)
    if signature == _PARQUET:
        from tauwise.tables.parquet import ParquetTable

        return ParquetTable(path, limits).sheet(options.label, most_values)
    if signature == _ZIP:
        with _archive(path, limits) as archive:
            if array_names(archive):
                return read_npz(archive, options, limits)
    if signature in (_ZIP, _OLD_EXCEL):
        return read_workbook(path, options.label, limits, names)
    return read_text(path, options, limits, names)


def column_names(path: Path, encoding: str, limits: Limits) -> list[str]:
    """The names among which the label can be chosen."""
    signature = _signature(path)
    if signature == _PARQUET:
        from tauwise.tables.parquet import ParquetTable

        return ParquetTable(path, limits).names
    if signature == _ZIP:
        with _archive(path, limits) as archive:
            if names := array_names(archive):
                return names
    if signature in (_ZIP, _OLD_EXCEL):
        return workbook_names(path, limits)
    return text_names(path, encoding, limits)


def is_parquet(path: Path) -> bool:
    return _signature(path) == _PARQUET


def _signature(path: Path) -> bytes:
    if path.is_dir():
        return _PARQUET
    with path.open("rb") as file:
        return file.read(4)


@contextmanager
def _archive(path: Path, limits: Limits) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            limits.require_bytes(sum(member.file_size for member in archive.infolist()))
            if not array_names(archive):
                if not any(name.startswith(_WORKBOOK_PARTS) for name in archive.namelist()):
                    raise unreadable("The file is a zip archive. Unpack it, and give the table.")
                require_room_for_sheets(archive, limits)
            yield archive
    except DataError:
        raise
    except (*_DAMAGE, zlib.error) as error:
        message = f"The workbook or NPZ file is damaged or incomplete: {str(error)[:200]}"
        raise unreadable(message) from None

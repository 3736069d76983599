"""From a file to its cells. The format is told by the first bytes, so the name does not matter."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from zipfile import ZipFile

from tauwise.tables import npz, text
from tauwise.tables.arff import read_arff
from tauwise.tables.delimited import read_delimited
from tauwise.tables.faults import POSITION
from tauwise.tables.limits import Limits
from tauwise.tables.options import FileOptions
from tauwise.tables.parquet import ParquetTable
from tauwise.tables.sheet import Sheet, Source, explained, unreadable
from tauwise.tables.statistical import read_statistical
from tauwise.tables.workbook import read_workbook

# Each format's first bytes, if they tell it, and its reader.
_FORMATS: dict[str, tuple[bytes | None, Callable[[Source], Iterator[Sheet]]]] = {
    "Parquet": (rb"PAR1", lambda source: ParquetTable(source.path).sheets(source)),
    "spreadsheet": (rb"\xd0\xcf\x11\xe0", read_workbook),
    "Stata": (rb"<stata_dta>|[h-s][\x01\x02]\x01", partial(read_statistical, "dta")),
    "SAS": (rb"\0{12}\xc2\xea\x81\x60", partial(read_statistical, "sas7bdat")),
    "SAS transport": (rb"HEADER RECORD\*{7}LIB", partial(read_statistical, "xport")),
    "SPSS": (rb"\$FL[23]", partial(read_statistical, "sav")),
    "NPZ": (None, npz.read_npz),
    "LIBSVM": (None, text.read_libsvm),
    "JSON": (None, text.read_json),
    "ARFF": (None, read_arff),
    "text": (None, read_delimited),
}


def read_sheets(source: Source) -> Iterator[Sheet]:
    """The file's rows in one sheet, or in several if the source asks for batches."""
    with explained(name := format_of(source), source.path):
        for sheet in _FORMATS[name][1](source):
            sheet.cells.index.name = sheet.cells.index.name or POSITION
            yield sheet


def column_names(path: Path, encoding: str, limits: Limits) -> list[str]:
    """The names among which the label can be chosen."""
    source = Source(path, FileOptions(encoding=encoding), limits, batch_values=1)
    return npz.array_names(path) if format_of(source) == "NPZ" else next(read_sheets(source)).names


def format_of(source: Source) -> str:
    if source.path.is_dir():
        return "Parquet"
    with source.path.open("rb") as file:
        start = file.read(32)
    for name, (signature, _) in _FORMATS.items():
        if signature and re.match(signature, start):
            return name
    if not start.startswith(b"PK\x03\x04"):
        with explained("text", source.path):
            return text.format_of(source)
    with explained("zip", source.path), ZipFile(source.path) as archive:
        source.limits.require_bytes(sum(member.file_size for member in archive.infolist()))
        if any(member.startswith(("xl/", "content.xml")) for member in archive.namelist()):
            return "spreadsheet"
    if not npz.array_names(source.path):
        raise unreadable("The file is a zip archive. Unpack it, and give the table.")
    return "NPZ"

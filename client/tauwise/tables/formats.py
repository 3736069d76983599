"""From a file to its cells. The format is told by the first bytes, so the name does not matter."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from zipfile import ZipFile

from tauwise.tables import npz, statistical, text
from tauwise.tables.arff import read_arff
from tauwise.tables.delimited import read_delimited
from tauwise.tables.limits import BATCH_VALUES, Limits
from tauwise.tables.options import FileOptions
from tauwise.tables.parquet import ParquetTable
from tauwise.tables.sheet import Sheet, Source, explained, unreadable
from tauwise.tables.workbook import read_workbook

_SIGNATURES = {
    "Parquet": rb"PAR1",
    "zip": rb"PK\x03\x04",
    "spreadsheet": rb"\xd0\xcf\x11\xe0",
    "Stata": rb"<stata_dta>|[h-s][\x01\x02]\x01",
    "SAS": rb"\0{12}\xc2\xea\x81\x60",
    "SAS transport": rb"HEADER RECORD\*{7}LIB",
    "SPSS": rb"\$FL[23]",
}
_READERS: dict[str, Callable[[Source], Iterator[Sheet]]] = {
    "Parquet": lambda source: ParquetTable(source.path).sheets(source),
    "spreadsheet": read_workbook,
    "NPZ": npz.read_npz,
    "LIBSVM": text.read_libsvm,
    "JSON": text.read_json,
    "ARFF": read_arff,
    "text": read_delimited,
    **statistical.READERS,
}


def read_sheet(
    path: Path, options: FileOptions, limits: Limits, most_values: float = math.inf
) -> Sheet:
    """Past `most_values`, Parquet gives a sample of its rows. The others are read whole."""
    return next(_sheets(Source(path, options, limits, most_values=most_values)))


def read_batches(
    path: Path, options: FileOptions, limits: Limits, names: Sequence[str] | None = None
) -> Iterator[Sheet]:
    """Every row of a file that need have no labels. `names` are the columns to expect, and tell
    whether there is a header. Without one, the columns are named 0, 1, 2 and so on."""
    unlabelled = options.model_copy(update={"label": None})
    return _sheets(Source(path, unlabelled, limits, tuple(names or ()), BATCH_VALUES))


def column_names(path: Path, encoding: str, limits: Limits) -> list[str]:
    """The names among which the label can be chosen."""
    source = Source(path, FileOptions(encoding=encoding), limits, batch_values=1)
    return npz.array_names(path) if _format(source) == "NPZ" else [*next(_sheets(source)).names]


def is_parquet(path: Path) -> bool:
    return _by_signature(path) == "Parquet"


def _sheets(source: Source) -> Iterator[Sheet]:
    with explained(name := _format(source), source.path):
        yield from _READERS[name](source)


def _by_signature(path: Path) -> str:
    if path.is_dir():
        return "Parquet"
    with path.open("rb") as file:
        start = file.read(32)
    return next((name for name, first in _SIGNATURES.items() if re.match(first, start)), "text")


def _format(source: Source) -> str:
    with explained(name := _by_signature(source.path), source.path):
        if name != "zip":
            return text.format_of(source) if name == "text" else name
        with ZipFile(source.path) as archive:
            source.limits.require_bytes(sum(member.file_size for member in archive.infolist()))
            if any(member.startswith(("xl/", "content.xml")) for member in archive.namelist()):
                return "spreadsheet"
        if not npz.array_names(source.path):
            raise unreadable("The file is a zip archive. Unpack it, and give the table.")
        return "NPZ"

"""The formats that are text, plain or gzipped: delimited tables, ARFF and LIBSVM."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, TextIO

import pandas as pd

from tauwise import DataError
from tauwise.tables.delimited import first_lines, layout_of, read_delimited
from tauwise.tables.limits import NO_LIMITS, Limits
from tauwise.tables.names import find_one
from tauwise.tables.options import FileOptions
from tauwise.tables.sheet import Sheet, unreadable

_GZIP = b"\x1f\x8b"
_CHUNK_BYTES = 2**22
_LIBSVM_ROW = re.compile(r"\s*[-+]?[\d.]+(\s+qid:\d+)?\s+\d+:[-+\d.eE]+(\s+\d+:|\s*(#|$))")
_ARFF_START = re.compile(r"\s*(%|@relation\b)", re.IGNORECASE)
_ARFF_ATTRIBUTE = re.compile(r"\s*@attribute\b", re.IGNORECASE)


@dataclass(frozen=True)
class _Source:
    path: Path
    encoding: str

    def binary(self) -> IO[bytes] | gzip.GzipFile:
        with self.path.open("rb") as file:
            packed = file.read(2) == _GZIP
        return gzip.open(self.path) if packed else self.path.open("rb")

    def text(self) -> TextIO:
        encoding = "utf-8-sig" if self.encoding.lower() == "utf-8" else self.encoding
        "".encode(encoding)  # an unknown encoding must not leave the file open
        return io.TextIOWrapper(self.binary(), encoding, newline="")


def read_text(path: Path, options: FileOptions, limits: Limits, names: Sequence[str]) -> Sheet:
    source = _Source(path, options.encoding)
    with _explained(options.encoding):
        lines = first_lines(source.text)
        if _is_arff(lines, source):
            return _read_arff(source, options.label, limits)
        if _is_libsvm(lines):
            return _read_libsvm(source, limits)
        layout = layout_of(lines, options.label, limits, names)
        _require_room(source, limits, len(layout.header.names))
        return read_delimited(source.text, layout, options)


def text_names(path: Path, encoding: str, limits: Limits) -> list[str]:
    source = _Source(path, encoding)
    with _explained(encoding):
        lines = first_lines(source.text)
        if _is_arff(lines, source):
            return list(_read_arff(source, None, limits).names)
        return ["label"] if _is_libsvm(lines) else layout_of(lines, None, limits).header.names


@contextmanager
def _explained(encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise unreadable(
            f"The file is not a workbook, Parquet, NPZ or {encoding} text. If it is text, "
            "save it as UTF-8, or give its `encoding`, such as cp1252 or utf-16."
        ) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise unreadable(f"The gzip file is damaged or incomplete: {error}.") from None
    except (IndexError, KeyError):
        raise
    except LookupError:
        message = f"{encoding!r} is not a text encoding. Try utf-8, cp1252 or utf-16."
        raise DataError("unknown_encoding", "encoding", message) from None


def _require_room(source: _Source, limits: Limits, width: int = 1, mark: bytes = b"") -> None:
    """Count bytes, lines and any `mark` of a value, and stop at the first limit."""
    if limits == NO_LIMITS:
        return
    size = line_feeds = returns = marks = 0
    with source.binary() as file:
        while chunk := file.read(_CHUNK_BYTES):
            size += len(chunk)
            line_feeds += chunk.count(b"\n")
            returns += chunk.count(b"\r")
            marks += chunk.count(mark) if mark else 0
            limits.require_bytes(size)
            limits.require_shape(max(line_feeds, returns) - 1, width, marks if mark else None)


def _is_arff(lines: list[str], source: _Source) -> bool:
    """Its comments may run on past the first lines, and a table may have such comments too."""
    if not _ARFF_START.match(next(filter(str.strip, lines), "")):
        return False
    with source.text() as file:
        return re.search(r"(?im)^\s*@relation\b", file.read(_CHUNK_BYTES)) is not None


def _read_arff(source: _Source, label: str | None, limits: Limits) -> Sheet:
    from scipy.io import arff

    _require_room(source, limits, mark=b",")
    with source.text() as file:
        limits.require_shape(1, sum(1 for line in file if _ARFF_ATTRIBUTE.match(line)))
        file.seek(0)
        try:
            records, declared = arff.loadarff(file)
        except (gzip.BadGzipFile, UnicodeDecodeError):
            raise
        except Exception as error:  # SciPy lets through whatever its parsing trips on
            raise unreadable(
                f"The ARFF file cannot be read: {str(error)[:200] or 'it has no @data line'}. "
                "Sparse rows, strings and categories outside ASCII need saving as CSV."
            ) from None
    names, cells = declared.names(), pd.DataFrame(records)
    for name, kind in zip(names, declared.types(), strict=True):
        if kind == "nominal":
            cells[name] = cells[name].astype(str).astype("category")
    return Sheet(cells, names, len(names) - 1 if label is None else find_one(label, names, "label"))


def _is_libsvm(lines: list[str]) -> bool:
    rows = [line for line in lines if line.strip() and not line.startswith("#")]
    return 2 * sum(1 for row in rows if _LIBSVM_ROW.match(row)) > len(rows)


def _read_libsvm(source: _Source, limits: Limits) -> Sheet:
    from sklearn.datasets import load_svmlight_file

    _require_room(source, limits, mark=b":")
    features: Any
    with source.binary() as file:
        try:
            features, labels = load_svmlight_file(file)
        except (OverflowError, ValueError) as error:
            raise unreadable(f"The LIBSVM file cannot be read: {str(error)[:200]}") from None
    limits.require_shape(features.shape[0], features.shape[1], features.nnz)
    cells = pd.DataFrame({"label": labels})
    return Sheet(cells, ["label"], 0, by_position=True, is_matrix=True, sparse=features)

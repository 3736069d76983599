"""The lines of a text file, plain or gzipped, and two formats made of them: JSON and LIBSVM."""

import gzip
import io
import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from tauwise import DataError
from tauwise.tables.faults import LINE
from tauwise.tables.header import ROWS_TO_HEADER
from tauwise.tables.limits import NO_LIMITS
from tauwise.tables.sheet import Sheet, Source, unreadable

LONGEST_LINE = 2**24
BETWEEN_CELLS = "\x1f"
"""ASCII's unit separator. No line has it, as it is read as a space."""
_LIBSVM_ROW = re.compile(r"\s*[-+]?[\d.]+(\s+qid:\d+)?\s+\d+:[-+\d.eE]+(\s+\d+:|\s*(#|$))")


def _bytes(source: Source) -> Any:
    with source.path.open("rb") as file:
        packed = file.read(2) == b"\x1f\x8b"
    return gzip.open(source.path) if packed else source.path.open("rb")


def lines_of(source: Source) -> Iterator[str]:
    given = source.options.encoding
    encoding = "utf-8-sig" if given.lower() == "utf-8" else given
    try:
        with _bytes(source) as binary, io.TextIOWrapper(binary, encoding, newline="") as file:
            while line := file.readline(LONGEST_LINE):
                if len(line) == LONGEST_LINE:
                    raise unreadable(f"A line is longer than the limit, {len(line):,} characters.")
                yield line.replace(BETWEEN_CELLS, " ")
    except UnicodeError:
        raise unreadable(
            f"The file is neither {given} text nor of a format that tauwise reads. If it is text, "
            "save it as UTF-8, or give its `encoding`, such as cp1252 or utf-16."
        ) from None
    except LookupError:
        message = f"{given!r} is not a text encoding. Try utf-8, cp1252 or utf-16."
        raise DataError("unknown_encoding", "encoding", message) from None


def require_room(source: Source, width: int = 1, mark: str = "\n", above: int = 1) -> None:
    """Count bytes, lines but those `above` the data, and the `mark` beside each value."""
    size = line_feeds = returns = marks = 0
    with _bytes(source) as file:
        while source.limits != NO_LIMITS and (chunk := file.read(2**22)):
            size, marks = size + len(chunk), marks + chunk.count(mark.encode())
            line_feeds, returns = line_feeds + chunk.count(b"\n"), returns + chunk.count(b"\r")
            source.limits.require_bytes(size)
            rows = max(line_feeds, returns) - above
            source.limits.require_shape(rows, width, max(rows * width, marks))


def format_of(source: Source) -> str:
    """By the first lines that are not comments."""
    require_room(source)
    lines = (line for line in map(str.strip, lines_of(source)) if line and line[0] not in "%#")
    first = [line[:200] for line in islice(lines, ROWS_TO_HEADER)]
    if re.match(r'(\[\s*)?\{\s*"', "".join(first)):
        return "JSON"
    if re.match(r"(?i)@relation\b", "".join(first)):
        return "ARFF"
    return "LIBSVM" if 2 * sum(map(bool, map(_LIBSVM_ROW.match, first))) > len(first) else "text"


def read_libsvm(source: Source) -> Iterator[Sheet]:
    from sklearn.datasets import load_svmlight_file

    require_room(source, mark=":")
    with _bytes(source) as file:
        matrix, labels = load_svmlight_file(file, zero_based=True)
    source.limits.require_shape(matrix.shape[0], matrix.shape[1] - 1, matrix.nnz)
    yield Sheet(pd.DataFrame({"label": labels}), ["label"], 0, sparse=matrix)


def read_json(source: Source) -> Iterator[Sheet]:
    """An object on each line. A key may be absent from any, so a first pass finds the columns."""
    require_room(source, mark=",")
    keys: dict[str, Any] = {}
    for rows, (_, record) in enumerate(_objects(source), 1):
        keys.update(record)
        source.limits.require_shape(rows, len(keys))
    names, records = list(keys), _objects(source)
    while batch := dict(islice(records, source.batch_rows(len(names)))):
        cells = pd.DataFrame([*batch.values()], pd.Index([*batch], name=LINE), names)
        yield Sheet(cells, names, source.place_of_label(names))


def _objects(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(lines_of(source), 1):
        try:
            if line.strip():
                yield number, dict(_flattened(json.loads(line)))
        except (AttributeError, json.JSONDecodeError):
            raise unreadable(
                f"Line {number} is not a JSON object. Give JSON Lines, with a row on each line, "
                'as pandas writes with to_json(orient="records", lines=True).'
            ) from None


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        elif isinstance(value, list) and {*map(type, value)} <= {int, float, type(None)}:
            yield prefix + key, np.array(value, dtype=float)
        else:
            yield prefix + key, value

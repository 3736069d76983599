"""Weka's ARFF, and KEEL, which adds ranges, @inputs and @outputs. No library reads both."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pandas as pd

from tauwise.tables.delimited import sheets_of, split
from tauwise.tables.sheet import Sheet, Source, unreadable
from tauwise.tables.text import BETWEEN_CELLS, lines_of, require_room

_WORD = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^\s,{}]+"""
_COMMENT = re.compile(rf"%.*|({_WORD})")
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_WORD})\s*(?:\{{\s*({_WORD})|(\w*))")


def read_arff(source: Source) -> Iterator[Sheet]:
    bare = (_COMMENT.sub(r"\1", line) if "%" in line else line for line in lines_of(source))
    lines = ((number, line) for number, line in enumerate(map(str.strip, bare), 1) if line)
    names, kinds, zeros, output = [], [], [], ""
    for number, line in lines:
        if attribute := _ATTRIBUTE.match(line):
            name, first_level, kind = attribute.groups()
            names.append(name.strip("'\""))
            kinds.append("nominal" if first_level else kind.lower())
            zeros.append(_cells(first_level or "0")[0])
            source.limits.require_shape(1, len(names))
        elif line.lower().startswith("@output"):
            output = line.split()[-1]
        elif names and line.lower().startswith("@data"):
            require_room(source, len(names), ",", above=number)
            break
    else:
        raise unreadable("The ARFF file has no @data line below its attributes.")
    label = source.place_of_label(names, names.index(output) if output in names else len(names) - 1)
    records = (
        (number, BETWEEN_CELLS.join(_filled(line, zeros) if line[0] == "{" else _cells(line)))
        for number, line in lines
    )
    for sheet in sheets_of(records, Sheet(None, names, label), source):
        sheet.cells = pd.DataFrame({at: _typed(sheet.cells[at], k) for at, k in enumerate(kinds)})
        yield sheet


def _cells(line: str) -> Any:
    """Values are quoted only where they must be, so each line shows its own mark."""
    quote = next(iter(re.findall("['\"]", line)), "'")
    delimiter = "," if "," in line else "\t" if "\t" in line else " "
    return split(line, delimiter, quotechar=quote, escapechar="\\", skipinitialspace=True)


def _filled(line: str, zeros: list[str]) -> list[str]:
    """A sparse row, such as {0 1.5, 3 ill}, leaves out each 0 and each attribute's first level."""
    cells = zeros.copy()
    for place, value in re.findall(rf"[{{,]\s*(\d+)\s+({_WORD})", line):
        cells[int(place)] = _cells(value)[0]
    return cells


def _typed(texts: Any, kind: str) -> Any:
    texts = texts.str.strip().replace(["?", "<null>", ""], None)
    if kind in ("numeric", "real", "integer"):
        with suppress(ValueError):  # a word among the numbers is for the caller to name
            return texts.astype(float)
    return texts.astype("category") if kind == "nominal" else texts

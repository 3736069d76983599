"""Weka's ARFF, and KEEL, which adds ranges, @inputs and @outputs. No library reads both."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pandas as pd

from tauwise.tables.delimited import sheets_of, split
from tauwise.tables.header import Header
from tauwise.tables.sheet import Sheet, Source, unreadable
from tauwise.tables.text import lines_of, require_room

_ATTRIBUTE = re.compile(r"""(?i)@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(\{|\w*)""")


def read_arff(source: Source) -> Iterator[Sheet]:
    numbered = enumerate(map(str.strip, lines_of(source)), 1)
    lines = ((number, line) for number, line in numbered if line and line[0] != "%")
    names, kinds, output = [], [], ""
    for number, line in lines:
        if attribute := _ATTRIBUTE.match(line):
            names.append(attribute[1].strip("'\""))
            kinds.append(attribute[2].lower())
            source.limits.require_shape(1, len(names))
        elif line.lower().startswith("@output"):
            output = line.split()[-1]
        elif names and line.lower().startswith("@data"):
            require_room(source, len(names), ",", above=number)
            break
    else:
        raise unreadable("The ARFF file has no @data line below its attributes.")
    label = source.place_of_label(names, names.index(output) if output in names else len(names) - 1)
    records = ((number, _cells(line)) for number, line in lines)
    for sheet in sheets_of(records, Header(names, label, 0), source):
        sheet.cells = pd.DataFrame({at: _typed(sheet.cells[at], k) for at, k in enumerate(kinds)})
        yield sheet


def _cells(line: str) -> Any:
    """Values are quoted only where they must be, so each line shows its own mark."""
    if line.startswith("{"):
        raise unreadable("The ARFF file has sparse rows. Save it with dense rows, or as LIBSVM.")
    quote = next(iter(re.findall("['\"]", line)), "'")
    delimiter = "," if "," in line else "\t" if "\t" in line else " "
    return split(line, delimiter, quotechar=quote, escapechar="\\", skipinitialspace=True)


def _typed(texts: Any, kind: str) -> Any:
    texts = texts.str.strip().replace(["?", "<null>", ""], None)
    if kind in ("numeric", "real", "integer"):
        with suppress(ValueError):  # a word among the numbers is for the caller to name
            return texts.astype(float)
    return texts.astype("category") if kind == "{" else texts

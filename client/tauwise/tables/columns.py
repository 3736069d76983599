"""What each column of a training table holds."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from tauwise._typing import Array
from tauwise.tables.dates import days_of, look_like_dates
from tauwise.tables.encoders import UNSPACED, vector_in, words_in
from tauwise.tables.faults import Findings
from tauwise.tables.identifiers import is_named_as_id, is_numeric_id
from tauwise.tables.names import listed, shown
from tauwise.tables.spelling import (
    NO_VALUE,
    PLAIN,
    TEXT,
    YES_OR_NO,
    NumberFormat,
    Readings,
    readings_of,
)
from tauwise.tables.uses import Use

# Up to this many values are the levels of a category even if most are numbers: 0, 1, 2, 3+.
_FEW_VALUES = 12
_MOSTLY = 0.9
_WORDS_OF_FREE_TEXT = 3
_MANY_CATEGORIES = 200
_CELLS_LOOKED_AT = 200
_CODE = re.compile(r"[a-z][a-z./-]*\d")


@dataclass
class Column:
    name: str
    use: Use
    note: str | None = None
    values: Any = field(default=None, repr=False)
    """Numbers that were text; or days, with NaN for none."""
    readings: Readings | None = field(default=None, repr=False)
    """Of numbers that were text, until the table's decimal mark is known."""
    format: NumberFormat = field(default_factory=NumberFormat)
    day_first: bool | None = None


def typed_column(name: str, values: Array, kept: bool) -> Column:
    """`kept` is a column that is to be a feature even if it looks like an id."""
    if np.isnan(values[0]) and np.isnan(values).all():
        return _empty(name)
    return _identifier(name) if not kept and is_numeric_id(name, values) else Column(name, "number")


def column_of(cells: Any, kept: bool, findings: Findings) -> Column:
    """For cells that are not numbers already."""
    # A wide file has thousands of columns that begin with a number, and need no other look.
    numeric = isinstance(cells.dtype, pd.StringDtype) and re.match(PLAIN, str(cells.iat[0]))
    if numeric and (found := _written_numbers(cells, kept, findings)):
        return found
    name, present = cells.name, cells.dropna()
    if present.empty:
        return _empty(name)
    if isinstance(first := present.iloc[0], np.ndarray | list | tuple | dict | bytes):
        note = f"Column {shown(name)} holds neither numbers nor text, and is left out."
        return Column(name, "list") if len(vector_in(first)) else Column(name, "left_out", note)
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return _words(cells, kept=True)

    some = _some_texts(present) or _some_texts(present.drop_duplicates())
    if not some:
        return _empty(name)
    if len({len(vector_in(text)) for text in some[:10]} - {0}) == 1 and len(vector_in(some[0])) > 1:
        return Column(name, "list")
    if cells.dtype.kind == "M" or look_like_dates(some):
        return _dates(cells)
    has_digits = np.mean([re.search(r"\d", text) is not None for text in some]) >= 0.5
    if has_digits or {text.casefold() for text in some} <= YES_OR_NO.keys():
        return _written_numbers(cells, kept, findings) or _words(cells, kept)
    return _words(cells, kept)


def _some_texts(cells: Any) -> list[str]:
    """From all through the column, so that the order of its rows hardly matters."""
    texts = (
        str(cell).strip() for cell in cells.iloc[:: 1 + len(cells) // _CELLS_LOOKED_AT].tolist()
    )
    return [text for text in texts if not NO_VALUE.fullmatch(text)]


def _empty(name: str) -> Column:
    # One with no name is left by a separator at the end of each line.
    note = None if name.startswith("Unnamed: ") else f"Column {shown(name)} is empty."
    return Column(name, "left_out", note)


def _identifier(name: str) -> Column:
    note = (
        f"Column {shown(name)} looks like a row number or an id, and is left out. "
        "To use it as a feature, `keep` it."
    )
    return Column(name, "left_out", note)


def _dates(cells: Any) -> Column:
    days, day_first = days_of(cells)
    if day_first is None and np.isnan(days).sum() > np.isnan(days_of(cells, True)[0]).sum():
        note = (
            f"Column {shown(cells.name)} has dates in which the day may come first or second, "
            "and is left out. Write them as 2024-01-31 to use it."
        )
        return Column(cells.name, "left_out", note)
    if np.isnan(days).all():
        return _words(cells, kept=False)
    return Column(cells.name, "date", values=days, day_first=day_first)


def _written_numbers(cells: Any, kept: bool, findings: Findings) -> Column | None:
    """The column as numbers, if that is what it is meant to hold."""
    readings = readings_of(cells)
    is_number, words = readings.is_number, readings.words
    column = Column(cells.name, "number", readings=readings)
    if not (stray := words != "").any():
        return column
    if not is_number.any():
        flags = np.array([YES_OR_NO.get(word, np.nan) for word in words])
        is_flag = not np.isnan(flags[stray]).any()
        format = NumberFormat(in_words=not set(words) <= {"true", "false"})
        return Column(cells.name, "number", values=flags, format=format) if is_flag else None

    unit = Counter(words[is_number]).most_common(1)[0][0]
    stray = np.where(is_number, words != unit, stray)
    strays, share = Counter(words[stray]), 1 - stray.sum() / (stray | is_number).sum()
    column.format = NumberFormat(unit=unit)
    if not strays:
        return column
    recur = min(strays.values()) > 1
    if cells.nunique() <= _FEW_VALUES and (share < _MOSTLY or recur):
        return None
    if len(strays) <= 3 and recur and not cells[stray].astype(TEXT).str.contains(r"\d").any():
        column.note = f"In column {shown(cells.name)}, {listed(strays)} is read as no value."
        column.format = NumberFormat(unit=unit, gap_words=frozenset(strays))
        return column
    if share < _MOSTLY or sum(_CODE.match(word) is not None for word in strays) > 2:
        return None
    if is_named_as_id(cells.name) and not kept:
        return _identifier(cells.name)
    what = f"holds {shown(cells.iloc[stray.argmax()])} among numbers"
    findings.fault("not_numeric", cells, stray, what)
    return column


def settled(column: Column, cells: Any, mark: str | None, kept: bool, findings: Findings) -> Column:
    """Its numbers read, given the decimal mark that the whole table shows."""
    readings = column.readings
    assert readings is not None
    doubt, shown_marks = readings.in_doubt, readings.marks_shown
    mark = next(iter(shown_marks)) if len(shown_marks) == 1 else mark
    if doubt.any() and len(shown_marks) != 1:
        mark = _mark_in_doubt(readings, None if shown_marks else mark)
        if mark is None or shown_marks:
            what = f"holds {shown(cells.iloc[doubt.argmax()])}, where the mark may be for decimals"
            findings.fault("ambiguous_number", cells, doubt, f"{what} or thousands")
    own, other = (readings.point, readings.comma)[:: -1 if mark == "," else 1]
    values = np.where(np.isnan(own), other, own)
    if (found := typed_column(column.name, values, kept)).use != "number":
        return found
    # A column that has no mark of its own need not follow the table's in another file.
    mark = mark if doubt.any() or shown_marks else None
    format = NumberFormat(mark, column.format.unit, column.format.gap_words)
    return Column(column.name, "number", column.note, values, format=format)


def _mark_in_doubt(readings: Readings, of_table: str | None) -> str | None:
    """The decimal mark of a column in which every mark has three figures after it."""
    doubt = readings.in_doubt
    has_points = bool((np.abs(readings.comma) > np.abs(readings.point))[doubt].all())
    as_decimals, as_thousands = ".," if has_points else ",."
    unmarked = np.abs(readings.point[readings.is_number & ~doubt])
    if of_table != as_decimals and len(unmarked) and unmarked.max() < 1000:
        # Thousands continue the hundreds. Among small numbers, a lone one may be a slip.
        if np.median(unmarked) >= 100:
            return as_thousands
        if doubt.sum() == 1 and unmarked.max() < 100 and not (has_points and of_table is None):
            return None
    return of_table or ("." if has_points else None)


def _words(cells: Any, kept: bool) -> Column:
    counts = cells.astype(TEXT).str.strip().replace("", None).value_counts()
    mostly_different = len(counts) > max(counts.sum() / 2, 2)
    if not kept and is_named_as_id(cells.name) and (mostly_different or len(counts) > _FEW_VALUES):
        return _identifier(cells.name)
    if (mostly_different or len(counts) > _MANY_CATEGORIES) and _is_free_text(counts.index):
        return Column(cells.name, "text")
    return (
        _identifier(cells.name) if mostly_different and not kept else Column(cells.name, "category")
    )


def _is_free_text(texts: Any) -> bool:
    """Whether they have several words each, some of which recur."""
    some = [text[:1000] for text in texts[:1000].tolist()]
    # A word in a script with no spaces has about two characters.
    lengths = [len(text.split()) + len(re.findall(f"[{UNSPACED}]", text)) / 2 for text in some]
    words = [word for text in some for word in set(words_in(text))]
    return bool(np.mean(lengths) >= _WORDS_OF_FREE_TEXT and len(set(words)) < len(words))

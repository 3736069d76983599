"""What each column of a training table holds."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tauwise._typing import Array
from tauwise.tables import encoders
from tauwise.tables.dates import days_of, look_like_dates
from tauwise.tables.faults import Findings
from tauwise.tables.identifiers import is_named_as_id, is_numeric_id
from tauwise.tables.names import Use, listed, shown
from tauwise.tables.spelling import (
    BOUND,
    NO_VALUE,
    PLAIN,
    TEXT,
    YES_OR_NO,
    NumberFormat,
    plain_decimals,
    readings_of,
)

# Up to this many values are the levels of a category even if most are numbers: 0, 1, 2, 3+.
_FEW_VALUES = 12
_MOSTLY, _OFTEN_REPEATED = 0.9, 0.1
_WORDS_OF_FREE_TEXT = 3
_MANY_CATEGORIES = 200
_CELLS_OF_A_COLUMN, _CELLS_OF_A_TABLE = 200, 20_000
# Only its name tells that 3.10.12 is no date.
_VERSION_NAME = re.compile(r"(?i:(.*[ _.-])?(version|firmware|build))|.*[a-z](Version|Build)")
_VERSION = re.compile(r"(\d+\.){2}\d\d?")
_CODE = re.compile(r"[a-z][a-z./-]*\d")


@dataclass
class Column:
    name: str
    use: Use
    note: str | None = None
    values: Any = None
    """Its numbers or days, with NaN for none."""
    encoder: Any = None
    """Or for numbers that were text, their `NumberFormat`."""


def numeric_column(name: str, values: Array, kept: bool, **more: Any) -> Column:
    """`kept` is a column that is to be a feature even if it looks like an id."""
    if np.isnan(values[0]) and np.isnan(values).all():
        return _empty(name)
    is_id = not kept and is_numeric_id(name, values)
    return _identifier(name, values) if is_id else Column(name, "number", values=values, **more)


@dataclass
class WrittenColumns:
    """Those of a table whose cells are not numbers already."""

    frame: Any
    findings: Findings
    decimal_comma: bool

    def column(self, cells: Any, kept: bool) -> Column:
        # A wide file has thousands of columns that begin with a number, and need no other look.
        if isinstance(cells.dtype, pd.StringDtype) and re.match(PLAIN, str(cells.array[0])):
            if (values := plain_decimals(cells)) is not None:
                return numeric_column(cells.name, values, kept, encoder=NumberFormat("."))
            if found := self._numbers(cells, kept):
                return found
        name, present = cells.name, cells.dropna()
        if present.empty:
            return _empty(name)
        if isinstance(first := present.iloc[0], np.ndarray | list | tuple | set | dict | bytes):
            note = f"Column {shown(name)} holds neither numbers nor text, and is left out."
            return _lists(name, first) or Column(name, "left_out", note)
        if isinstance(cells.dtype, pd.CategoricalDtype):
            return _words(cells, kept=True)

        if not (some := _some_texts(present) or _some_texts(present.drop_duplicates())):
            return _empty(name)
        lengths = {len(encoders.vector_in(text)) for text in some[:10]} - {0}
        if len(lengths) == 1 and max(lengths) > 1 and (found := _lists(name, some[0])):
            return found
        if _VERSION_NAME.fullmatch(name) and all(map(_VERSION.fullmatch, some)):
            return _words(cells, kept=True)
        if cells.dtype.kind == "M" or look_like_dates(some):
            return _dates(cells)
        has_digits = np.mean([re.search(r"\d", text) is not None for text in some]) >= 0.5
        are_numbers = has_digits or {text.casefold() for text in some} <= YES_OR_NO.keys()
        return (self._numbers(cells, kept) if are_numbers else None) or _words(cells, kept)

    def _numbers(self, cells: Any, kept: bool) -> Column | None:
        """The column as numbers, if that is what it is meant to hold."""
        name, readings = cells.name, readings_of(cells)
        is_number, words = readings.is_number, readings.words
        unit, strays, note = "", Counter[str](), None
        if (stray := words.astype(bool)).any():
            if not is_number.any():
                return _yes_or_no(name, words)
            # Among few values, <30 and >30 are two levels. Among many, <0.01 stands for 0.01.
            bounds, has_few = is_number & (words == BOUND), cells.nunique() <= _FEW_VALUES
            if has_few and bounds.any():
                return None
            unit = Counter(words[is_number & ~bounds].tolist() or [""]).most_common(1)[0][0]
            strays = Counter(words[stray := np.where(is_number, words != unit, stray) & ~bounds])
        if strays:
            mostly_numbers = 1 - stray.sum() / (stray | is_number).sum() >= _MOSTLY
            recur = min(strays.values()) > 1
            if has_few and (recur or not mostly_numbers):
                return None
            if len(strays) <= 3 and recur and not re.search(r"\d", str([*cells[stray].unique()])):
                note = f"In column {shown(name)}, {listed(strays)} is read as no value."
            elif not mostly_numbers or sum(_CODE.match(word) is not None for word in strays) > 2:
                return None
            elif is_named_as_id(name) and not kept:
                return _identifier(name, cells)
            else:
                what = f"holds {shown(cells.iloc[stray.argmax()])} among numbers"
                self.findings.fault("not_numeric", cells, stray, what)
        mark = self._mark_of(cells, readings)
        own, other = (readings.point, readings.comma)[:: -1 if mark == "," else 1]
        format = NumberFormat(mark, unit, frozenset(strays))
        values = np.where(np.isnan(own), other, own)
        return numeric_column(name, values, kept, note=note, encoder=format)

    def _mark_of(self, cells: Any, readings: Any) -> str | None:
        """A column's decimal mark. None if it has no need of one, or the cells leave it open."""
        doubt, marks = readings.in_doubt, readings.marks_shown
        if len(marks) == 1:
            return str(*marks)
        if not doubt.any():
            return self._mark if marks else None
        if marks or not (mark := _mark_in_doubt(readings, self._mark)):
            what = f"holds {shown(cells.iloc[doubt.argmax()])}, where the mark may be for decimals"
            self.findings.fault("ambiguous_number", cells, doubt, f"{what} or thousands")
            return None
        return mark

    @cached_property
    def _mark(self) -> str | None:
        """The decimal mark that most of the table's cells show."""
        if self.decimal_comma:
            return ","
        some = self.frame.iloc[:: 1 + self.frame.size // _CELLS_OF_A_TABLE].to_numpy(object).ravel()
        found = readings_of(pd.Series([cell for cell in some if isinstance(cell, str)], dtype=TEXT))
        if commas_more := np.isnan(found.point).sum() - np.isnan(found.comma).sum():
            return "," if commas_more > 0 else "."
        return "." if any(isinstance(cell, float) and cell % 1 > 0 for cell in some) else None


def _mark_in_doubt(readings: Any, of_table: str | None) -> str | None:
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


def _some_texts(cells: Any) -> list[str]:
    """From all through the column, so that the order of its rows hardly matters."""
    some = cells.iloc[:: 1 + len(cells) // _CELLS_OF_A_COLUMN].tolist()
    return [text for cell in some if not NO_VALUE.fullmatch(text := str(cell).strip())]


def _empty(name: str) -> Column:
    # One with no name is left by a separator at the end of each line.
    note = None if name.startswith("Unnamed: ") else f"Column {shown(name)} is empty."
    return Column(name, "left_out", note)


def _identifier(name: str, values: Any) -> Column:
    note = f"Column {shown(name)} looks like a row number or an id, and is left out."
    if pd.Series(values).dropna().duplicated().mean() > _OFTEN_REPEATED:
        note += " It repeats: if new rows will have new values, the errors are optimistic unless "
        note += "you give it as the `groups`."
    return Column(name, "left_out", f"{note} To use it as a feature, `keep` it.")


def _lists(name: str, first: Any) -> Column | None:
    length = len(encoders.vector_in(first))
    return Column(name, "list", encoder=encoders.Vectors([name], length)) if length else None


def _yes_or_no(name: str, words: Array) -> Column | None:
    # Letters of both pairs, such as T, F and N, are the codes of a category.
    if (found := set(words)) - {"", *YES_OR_NO} or (found & {"y", "n"} and found & {"t", "f"}):
        return None
    flags = np.array([YES_OR_NO.get(word, np.nan) for word in words])
    format = NumberFormat(in_words=not found <= {"true", "false"})
    return Column(name, "number", values=flags, encoder=format)


def _dates(cells: Any) -> Column:
    name, (days, day_first) = cells.name, days_of(cells)
    if day_first is None and np.isnan(days).sum() > np.isnan(days_of(cells, True)[0]).sum():
        note = f"Column {shown(name)} has dates in which the day may come first or second"
        return Column(name, "left_out", f"{note}, and is left out. Write them as 2024-01-31.")
    if np.isnan(days).all():
        return _words(cells, kept=False)
    return Column(name, "date", values=days, encoder=encoders.Date.of(name, days, day_first))


def _words(cells: Any, kept: bool) -> Column:
    name, counts = cells.name, cells.astype(TEXT).str.strip().value_counts()
    counts = counts[counts.index != ""]
    mostly_different = len(counts) > max(counts.sum() / 2, 2)
    if not kept and is_named_as_id(name) and (mostly_different or len(counts) > _FEW_VALUES):
        return _identifier(name, cells)
    if (mostly_different or len(counts) > _MANY_CATEGORIES) and _is_free_text(counts.index):
        return Column(name, "text", encoder=encoders.Words.of(cells))
    if mostly_different and not kept:
        return _identifier(name, cells)
    return Column(name, "category", encoder=encoders.Category.of(cells))


def _is_free_text(texts: Any) -> bool:
    """Whether they have several words each, some of which recur."""
    some = [text[:1000] for text in texts[:1000].tolist()]
    # A word in a script with no spaces has about two characters.
    lengths = [len(t.split()) + len(re.findall(f"[{encoders.UNSPACED}]", t)) / 2 for t in some]
    words = [word for text in some for word in set(encoders.words_in(text))]
    return bool(np.mean(lengths) >= _WORDS_OF_FREE_TEXT and len(set(words)) < len(words))

"""Numbers as people write them.

Most cells can be read in only one way. One such as 5.250 can be read in two, and then its column
decides: by the decimal mark that its other cells show, or else by its training cells.
"""

import math
import re
import unicodedata
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tauwise._typing import Array

TEXT = pd.StringDtype("pyarrow")
NO_VALUE = re.compile(r"(?i)|[-?.*_–—]+|n[./]?a\.?|na[nt]|null|none|<na>|#n/a|#[a-z/0]+[!?]")
YES_OR_NO = dict.fromkeys(("yes", "y", "true", "t"), 1.0)
YES_OR_NO |= dict.fromkeys(("no", "n", "false", "f"), 0.0)

BOUND = "<"
"""The word of a number such as <0.01 or >500, which was beyond what could be measured."""
PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_SPACERS = "'’ "
_SYMBOLS = "$€£¥₹% "
_WRITTEN = re.compile(
    rf"([<>≤≥]=?)?([-+−({_SYMBOLS}]*)([.,]?\d(?:[\d.,{_SPACERS}]*\d)?[.,]?)([eE][-+]?\d+)?"
    rf"([-){_SYMBOLS}]*)([A-Za-z°μ/]{{0,6}})"
)
# Groups of two are India's.
_FIGURES = {
    mark: re.compile(rf"(\d*|[1-9]\d?\d?(?:[{other}]\d\d)*(?:[{other}]\d{{3}})+)(?:[{mark}](\d*))?")
    for mark, other in ((".", "," + _SPACERS), (",", "." + _SPACERS))
}
_DURATION = re.compile(
    r"(?:-?\d+ days?,? )?[-+]?\d+:\d\d(:\d\d(?:\.\d+)?)?|(-?\d+ days?|P\d*D?T\d.*)"
)
_LONGEST = 60
# A new value may well lie outside the training values' range, but seldom so many times.
_FAR_OUTSIDE = 20


@dataclass(frozen=True)
class Readings:
    """What each cell of a column may mean. NaN where it cannot be read so."""

    point: Array
    """If a point marks the decimals."""
    comma: Array
    """If a comma does."""
    words: Array
    """A number's unit, or the text of a cell that is neither a number nor empty."""

    @property
    def is_number(self) -> Array:
        return np.asarray(~(np.isnan(self.point) & np.isnan(self.comma)))

    @property
    def in_doubt(self) -> Array:
        return np.asarray((self.point > self.comma) | (self.point < self.comma))

    @property
    def marks_shown(self) -> set[str]:
        """The decimal marks that some cell cannot be read without."""
        point, comma = np.isnan(self.point), np.isnan(self.comma)
        return {mark for mark, only in ((".", comma > point), (",", point > comma)) if only.any()}


def readings_of(cells: Any) -> Readings:
    if cells.dtype.kind == "m":
        cells = cells.dt.total_seconds()
    words = np.full(len(cells), "", dtype=object)
    if cells.dtype.kind in "biuf":
        values = cells.to_numpy(float, na_value=np.nan)
        return Readings(values, values, words)
    texts = pa.array(cells.array.astype(TEXT, copy=False))
    try:
        point = np.asarray(texts.cast(pa.float64())).copy()
    except pa.ArrowInvalid:
        texts = pc.utf8_trim_whitespace(texts)
        plain = pc.match_substring_regex(texts, PLAIN)
        point = np.asarray(pc.if_else(plain, texts, "nan").cast(pa.float64())).copy()
    # With a comma for decimals, a point can only come before the last three figures of thousands.
    mark = np.asarray(pc.find_substring(texts, "."))
    comma = np.where(mark < 0, point, np.nan)
    grouped = np.flatnonzero(np.asarray(pc.binary_length(texts)) == mark + 4)
    grouped = grouped[(np.abs(point[grouped]) >= 1) & (np.abs(point[grouped]) < 1000)]
    comma[grouped] = np.where(mark[grouped] < 0, point[grouped], np.round(1000 * point[grouped]))
    if (others := np.flatnonzero(np.isnan(point))).size:
        codes, distinct = pd.factorize(texts.take(others).to_pandas().fillna(""))
        found = np.array([_reading(text) for text in distinct.tolist()], dtype=object)
        point[others], comma[others], words[others] = found[codes].T
    return Readings(point, comma, words)


def plain_decimals(cells: Any) -> Array | None:
    """The quick way, for texts as programs write numbers, if some point must be a decimal one."""
    try:
        values = np.asarray(pa.array(cells.array).cast(pa.float64()))
    except pa.ArrowInvalid:
        return None
    small = values[np.abs(values) < 1000]
    return values if (small != small.round(3)).any() else None


def numbers_in(cells: Any) -> Array | None:
    """For a column that no model was trained on. None unless it holds only numbers and gaps."""
    found = readings_of(cells)
    is_european = found.marks_shown == {","}
    return None if found.words.any() else found.comma if is_european else found.point


def _reading(text: str) -> tuple[float, float, str]:
    text = unicodedata.normalize("NFKC", text[:_LONGEST])  # full-width digits, and odd spaces
    word = text.casefold()
    if NO_VALUE.fullmatch(word):
        return math.nan, math.nan, ""
    if word.lstrip("+-") in ("inf", "infinity"):
        return math.inf, math.inf, ""
    if duration := len(text) < _LONGEST and _DURATION.fullmatch(text):
        whole = pd.to_timedelta(text if any(duration.groups()) else f"{text}:00", errors="coerce")
        return whole.total_seconds(), whole.total_seconds(), ""
    if written := len(text) < _LONGEST and _WRITTEN.fullmatch(text):
        bound, before, figures, exponent, after, unit = written.groups("")
        sign = "-" if set(before + after) & set("-−(") else ""
        point, comma = (
            float(f"{sign}0{re.sub('[^0-9]', '', parts[1])}.{parts[2] or 0}{exponent}")
            if (parts := pattern.fullmatch(figures))
            else math.nan
            for pattern in _FIGURES.values()
        )
        if not (math.isnan(point) and math.isnan(comma)):
            return point, comma, BOUND if bound else unit.casefold()
    return math.nan, math.nan, word


@dataclass(frozen=True)
class NumberFormat:
    """How a column's training cells were written."""

    decimal_mark: str | None = None
    """None if they did not tell."""
    unit: str = ""
    gap_words: frozenset[str] = frozenset()
    in_words: bool = False
    """Whether they were yes and no."""

    def values(self, readings: Readings, span: Array, whole: bool) -> tuple[Array, Array]:
        """The numbers, and which cells are neither those nor gaps.

        `span` has the least and the greatest training value, and `whole` says if all were whole.
        """
        point, comma = readings.point, readings.comma
        values = np.where(np.isnan(point), comma, point)
        if (doubt := readings.in_doubt).any():
            pair = np.array([point[doubt], comma[doubt]])
            smaller, larger = np.take_along_axis(pair, np.abs(pair).argsort(axis=0), axis=0)
            mark = str(*shown) if len(shown := readings.marks_shown) == 1 else self.decimal_mark
            usual = pair[".,".index(mark)] if mark else smaller
            usual = np.where(whole & ((usual % 1 > 0) | (not mark)), larger, usual)
            other: Any = np.where(usual == smaller, larger, smaller)
            values[doubt] = nearer(usual, other, span, _FAR_OUTSIDE if mark else 1)
        unreadable = readings.words.astype(bool)
        for row in np.flatnonzero(unreadable):
            word, is_number = readings.words[row], not np.isnan(values[row])
            if not is_number and whole and span[0] >= 0 and span[1] <= 1 and word in YES_OR_NO:
                values[row], unreadable[row] = YES_OR_NO[word], False
            elif word in (self.unit, BOUND) if is_number else word in self.gap_words:
                unreadable[row] = False
        return np.where(unreadable, np.nan, values), unreadable


def nearer(usual: Array, other: Array, span: Array, times: float = 1) -> Array:
    """The usual reading of each cell, unless the other's size is so many times nearer to the
    training values, as when a file comes from another country."""
    low, high = max(span[0], -span[1], 0), max(-span[0], span[1])
    off = [
        np.maximum(np.maximum(low / size, size / (high or 1)), 1) for size in np.abs([usual, other])
    ]
    return np.where(times * off[1] < off[0], other, usual)

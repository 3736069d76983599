"""What is learnt of each kind of column, and how it turns any later cells into features.

An encoder takes cells as text, or as pandas has typed them, and gives the same features for both.
Saved models hold these classes by name.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from tauwise._typing import Array, Codes
from tauwise.tables.dates import days_of
from tauwise.tables.faults import Findings
from tauwise.tables.names import as_a_word, counted, folded
from tauwise.tables.spelling import NO_VALUE, TEXT, NumberFormat, nearer, readings_of

_MOST_CATEGORIES, _MOST_WORDS = 1000, 2000
# That a cell is empty can tell the class, but a flag with a few rows is only noise.
_FEWEST_GAPS_TO_FLAG = 10
_MEDIAN_ROWS = 256
_YEAR = 365.2425
# Thai, Japanese and Chinese put no space between words.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_TOKENS = re.compile(rf"([^\W{UNSPACED}]{{2,}})|([{UNSPACED}])(?=([{UNSPACED}]?))")
_CODE = re.compile(r"[-+]?(\d{1,15}([.,]\d*)?|\.\d+)(e[-+]?\d{1,2})?")


@dataclass
class Numbers:
    """Neighbouring columns of numbers, which are read together since there may be thousands."""

    columns: list[str]
    formats: list[NumberFormat]
    spans: Array
    """(2, columns) The least and the greatest value."""
    whole: Array
    medians: Array
    gap_shares: Array
    flagged: Codes

    @classmethod
    def of(cls, columns: list[str], formats: list[NumberFormat], values: Array) -> Self:
        some = values[:: 1 + len(values) // _MEDIAN_ROWS]
        spans = np.array([np.fmin.reduce(values), np.fmax.reduce(values)], dtype=float)
        medians, gaps = np.median(some, axis=0), np.isnan(values).sum(axis=0)
        medians[gaps > 0] = np.nanmedian(values[:, gaps > 0], axis=0)
        whole = ~(some != some.round()).any(axis=0, where=~np.isnan(some))
        whole[whole] = ~(values[:, whole] % 1 > 0).any(axis=0)
        flagged = np.flatnonzero(gaps >= _FEWEST_GAPS_TO_FLAG)
        return cls(columns, formats, spans, whole, medians, gaps / len(values), flagged)

    @property
    def are_plain(self) -> bool:
        return not (self.gap_shares.any() or any(own.in_words for own in self.formats))

    def names(self) -> list[tuple[str, str]]:
        """Each feature's column, and what is added to its name."""
        flags = [(self.columns[place], " is missing") for place in self.flagged]
        return [(column, "") for column in self.columns] + flags

    def read(self, frame: Any, findings: Findings) -> Array:
        kinds = [dtype.kind for dtype in frame.dtypes]
        if (typed := np.isin(kinds, [*"biuf"])).all():
            values = matrix_of(frame)
        else:
            values = np.empty(frame.shape, order="F")
            values[:, typed] = matrix_of(frame.loc[:, typed])
        for place, (own, kind) in enumerate(zip(self.formats, kinds, strict=True)):
            if typed[place] and (own.decimal_mark, kind) != (",", "f"):
                continue
            cells, span, whole = frame.iloc[:, place], self.spans[:, place], self.whole[place]
            values = values if values.flags.writeable else values.copy()
            if typed[place]:
                values[:, place] = _regrouped(values[:, place], span, whole)
            else:
                values[:, place], unreadable = own.values(readings_of(cells), span, whole)
                findings.unreadable(cells, unreadable, "a number")
        findings.require_finite(frame, values)
        gaps = np.isnan(values).sum(axis=0)
        for place in np.flatnonzero(gaps).tolist():
            findings.unusual(self.columns[place], gaps[place], self.gap_shares[place], "no number")
        return values

    def features(self, values: Array) -> Array:
        if not ((gaps := np.isnan(values)).any() or len(self.flagged)):
            return values
        return np.hstack([np.where(gaps, self.medians, values), gaps[:, self.flagged]])


def matrix_of(frame: Any) -> Array:
    """Columns of numbers, with no copy and in float32 if that is how they are held."""
    narrow = set(frame.dtypes) == {np.dtype(np.float32)}
    return np.asarray(frame.to_numpy(np.float32 if narrow else float))


def _regrouped(values: Array, span: Array, whole: bool) -> Array:
    """`pandas.read_csv` takes a European 5.250 for five and a quarter. A column that it has
    misread so has no number of four figures, and none with four decimals."""
    values, short = values.copy(), (np.abs(values) < 1000) & (np.round(values, 3) == values)
    doubt, may_be_misread = short & (np.abs(values) >= 1), (short | np.isnan(values)).all()
    read, grouped = values[doubt], np.round(1000 * values[doubt])
    likelier = nearer(read, grouped, span) if may_be_misread else read
    values[doubt] = np.where(whole & (read % 1 > 0), grouped, likelier)
    return values


@dataclass
class Category:
    """A flag for each level that has two rows or more."""

    columns: list[str]
    levels: Any
    cased: bool
    """Whether case tells codes of a letter or two apart, as it does the genotypes Aa and AA."""
    unseen_share: float

    @classmethod
    def of(cls, cells: Any) -> Self:
        short = {str(cell).strip() for cell in cells.dropna().unique()}
        short = {text for text in short if len(text) <= 2 and not NO_VALUE.fullmatch(text)}
        cased = len({text.casefold() for text in short}) < len(short)
        codes, keys = level_keys(cells, cased)
        counts = pd.Series(np.bincount(codes)).groupby(keys).sum()
        kept = counts[counts > 1].sort_values(ascending=False, kind="stable")[:_MOST_CATEGORIES]
        return cls([cells.name], kept.index.sort_values(), cased, 1 - kept.sum() / len(cells))

    def names(self) -> list[tuple[str, str]]:
        return [(self.columns[0], f" = {level or 'none'}") for level in self.levels]

    def read(self, frame: Any, findings: Findings) -> Array:
        codes, keys = level_keys(frame.iloc[:, 0], self.cased)
        places = self.levels.get_indexer(keys)[codes]
        unseen, what = int(np.sum(places < 0)), "a value that training did not have"
        findings.unusual(self.columns[0], unseen, self.unseen_share, what)
        return np.asarray(places)

    def features(self, places: Array) -> Any:
        starts = np.concatenate([[0], np.cumsum(places >= 0)])
        parts = np.ones(starts[-1]), places[places >= 0], starts
        return sparse.csr_matrix(parts, shape=(len(places), len(self.levels)))


def level_keys(cells: Any, cased: bool) -> tuple[Codes, Array]:
    """What is the same for all spellings of a level, and for whatever pandas has made of them: it
    reads 038 as 38 where all the codes are digits, and None as a gap."""

    def key(cell: Any) -> str:
        word = as_a_word(text := str(cell).strip())
        if NO_VALUE.fullmatch(word):
            return ""
        if _CODE.fullmatch(word):
            return f"{float(word.replace(',', '.')):.15g}"
        return text if cased and len(text) <= 2 else word

    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    return codes, np.array([key(cell) for cell in distinct.tolist()], dtype=object)


@dataclass
class Date:
    """The weekday, the hour, and the day of the year if the dates span two years. Unless it is the
    rows' own time, also the date itself, which is held to the training dates' range."""

    columns: list[str]
    day_first: bool | None
    span: tuple[float, float]
    parts: list[str]
    medians: Array

    @classmethod
    def of(cls, name: str, days: Array, day_first: bool | None, is_time: bool = False) -> Self:
        days = days[~np.isnan(days)]
        span = days.min(), days.max()
        # Within a single cycle, a part would only be the date again.
        cycles = {"date": math.inf if is_time else 0, "hour": 1, "weekday": 7, "day of year": _YEAR}
        values = _parts(days)
        parts = [p for p, n in cycles.items() if np.ptp(days) > 2 * n and np.ptp(values[p]) > 0]
        return cls([name], day_first, span, parts, np.array([np.median(values[p]) for p in parts]))

    def names(self) -> list[tuple[str, str]]:
        return [(self.columns[0], f": {part}") for part in self.parts]

    def read(self, frame: Any, findings: Findings) -> Array:
        days, cells = days_of(frame.iloc[:, 0], self.day_first)[0], frame.iloc[:, 0]
        unread = np.isnan(days)
        unread[unread] = [not NO_VALUE.fullmatch(str(cell).strip()) for cell in cells[unread]]
        findings.unreadable(cells, unread, "a date")
        return days

    def features(self, days: Array) -> Array:
        values = _parts(days) | {"date": days.clip(*self.span)}
        matrix = np.array([values[part] for part in self.parts]).reshape(-1, len(days)).T
        return np.where(np.isnan(matrix), self.medians, matrix)


def _parts(days: Array) -> dict[str, Array]:
    day, hour = np.floor(days), np.round(days % 1 * 24, 4)
    return {"date": days, "hour": hour, "weekday": (day + 3) % 7, "day of year": day % _YEAR}


@dataclass
class Words:
    """TF-IDF of the commonest words."""

    columns: list[str]
    vectorizer: Any
    empty_share: float

    @classmethod
    def of(cls, cells: Any) -> Self:
        vectorizer = TfidfVectorizer(
            analyzer=words_in, min_df=2, max_features=_MOST_WORDS, sublinear_tf=True
        )
        texts = cells.astype(TEXT).fillna("").tolist()
        return cls([cells.name], vectorizer.fit(texts), texts.count("") / len(texts))

    def names(self) -> list[tuple[str, str]]:
        return [(self.columns[0], f": {word}") for word in self.vectorizer.get_feature_names_out()]

    def read(self, frame: Any, findings: Findings) -> Any:
        texts = frame.iloc[:, 0].astype(TEXT).fillna("").tolist()
        findings.unusual(self.columns[0], texts.count(""), self.empty_share, "no text")
        return texts

    def features(self, texts: Sequence[str]) -> Any:
        return self.vectorizer.transform(texts)


def words_in(text: str) -> list[str]:
    """In a script with no spaces, each character and each pair of neighbours counts as a word."""
    if NO_VALUE.fullmatch(text := folded(text)):
        return []
    found = _TOKENS.findall(text)
    return [word or sign for word, sign, _ in found] + [a + b for _, a, b in found if b]


@dataclass
class Vectors:
    """Equally long lists of numbers, such as embeddings, or their text in brackets."""

    columns: list[str]
    length: int

    def names(self) -> list[tuple[str, str]]:
        return [(self.columns[0], f"[{place}]") for place in range(self.length)]

    def read(self, frame: Any, findings: Findings) -> Array:
        cells = frame.iloc[:, 0]
        vectors = [vector_in(cell) for cell in cells.tolist()]
        lengths = np.array([len(vector) for vector in vectors])
        if (uneven := lengths != self.length).any():
            what = f"has {counted(lengths[uneven][0], 'value')} where a list has {self.length:,}"
            findings.fault("not_finite", cells, uneven, what)
            return np.zeros((len(cells), 0))
        values = np.stack(vectors)
        if (unusable := ~np.isfinite(values).all(axis=1)).any():
            findings.fault("not_finite", cells, unusable, "has a missing or infinite value")
        return values

    def features(self, values: Array) -> Array:
        return values


def vector_in(cell: Any) -> Array:
    """Empty unless the cell is a list of numbers."""
    if isinstance(cell, str) and cell.lstrip().startswith(("[", "{", "(")):
        cell = cell.strip()[1:-1].replace(",", " ").split()
    try:
        vector = np.asarray(cell, np.float32 if getattr(cell, "dtype", 0) == np.float32 else float)
    except (TypeError, ValueError):
        return np.zeros(0)
    return vector if vector.ndim == 1 else np.zeros(0)

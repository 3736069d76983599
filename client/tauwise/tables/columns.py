"""What each column holds, and so how it becomes features."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tauwise.tables import spelling as spelt
from tauwise.tables.identifiers import is_named_as_id, is_numeric_id
from tauwise.tables.names import as_a_word, listed, shown
from tauwise.tables.uses import Use

FEATURES = ("number", "category", "date", "text", "list")

# Up to this many values are the levels of a category even if most are numbers: 0, 1, 2, 3+.
_FEW_VALUES = 12
_MOSTLY = 0.9
# Sums of squares of such values overflow.
_TOO_LARGE = 1e100
_WORDS_OF_FREE_TEXT = 3
_MANY_CATEGORIES = 200
_UNTIDY = r"(?i)^\s|\s$|^(?:[-+.\d]*|\?|n/?a|nan|null|none)$"


@dataclass(frozen=True)
class Fault:
    code: str
    row: int
    what: str


@dataclass
class Column:
    name: str
    use: Use
    values: NDArray[Any] | None = field(default=None, repr=False)
    """Its numbers, with NaN for none; a category's codes; a matrix for lists."""
    missing: int = 0
    spelling: spelt.Replacements = ()
    """For numbers, how they are written. For categories, each variant and its usual spelling."""
    in_words: bool = False
    """Whether it is yes and no, which no reader takes for numbers as it does true and false."""
    untidy: bool = False
    """Whether a category has padding, gaps or numbers, which readers give in several forms."""
    day_first: bool = False
    note: str | None = None
    fault: Fault | None = None


def column_of(cells: Any, *, kept: bool, decimal_mark: str | None) -> Column:
    """`kept` is a column that is to be a feature even if it looks like an id."""
    if cells.dtype.kind == "b":
        return _numbers(cells, kept, spelt.YES_OR_NO)
    if cells.dtype.kind in "iuf":
        commas = spelt.DECIMAL_COMMA if decimal_mark == "," else ()
        return _numbers(cells, kept, commas)
    present = cells.dropna()
    if len(present) and isinstance(present.iloc[0], np.ndarray | list | dict | bytes):
        return _lists(cells, present)
    texts = present.astype(str).str.strip()
    counts = texts.value_counts()
    counts = counts[~counts.index.str.fullmatch(spelt.NO_VALUE)]
    if counts.empty and texts.nunique() < 2:
        return _empty(cells.name)

    distinct = counts.index.to_series()
    if len(counts) and spelt.is_yes_or_no(distinct):
        return _yes_or_no(cells, distinct, kept)
    declared = isinstance(cells.dtype, pd.CategoricalDtype)
    if len(counts) and not declared:
        found = _dates(cells, distinct) or _written_numbers(
            cells, texts, counts, kept, decimal_mark
        )
        if found:
            return found
    return _words(cells, texts, kept or declared)


def has_decimal_commas(cells: Any) -> bool:
    """Whether a column of text is mostly numbers, some of which can only have a decimal comma."""
    texts = cells.dropna().astype(str).str.strip()
    if not texts.str.contains(",", regex=False).any():
        return False
    texts = texts.drop_duplicates()
    texts = texts[~texts.str.fullmatch(spelt.NO_VALUE)]
    numbers = texts[texts.str.fullmatch(spelt.NUMBER_LIKE)]
    return len(numbers) >= _MOSTLY * len(texts) and spelt.marks_decimals(numbers, ",")


def _empty(name: str) -> Column:
    # One with no name is left by a separator at the end of each line.
    note = None if name.startswith("Unnamed: ") else f"Column {shown(name)} is empty."
    return Column(name, "left_out", note=note)


def _identifier(name: str) -> Column:
    note = (
        f"Column {shown(name)} looks like a row number or an id, and is left out. "
        "To use it as a feature, `keep` it."
    )
    return Column(name, "left_out", note=note)


def _numbers(cells: Any, kept: bool, spelling: spelt.Replacements) -> Column:
    values = cells.to_numpy()
    column = Column(cells.name, "number", values, spelling=spelling)
    if values.dtype.kind == "f" and not float(np.abs(values).max()) < _TOO_LARGE:
        gaps = np.isnan(values)
        column.missing = int(gaps.sum())
        if gaps.all():
            return _empty(cells.name)
        if (beyond := np.abs(values, dtype=float) >= _TOO_LARGE).any():
            row = beyond.argmax()
            what = "is infinite" if np.isinf(values[row]) else f"is too large, at {values[row]:g}"
            column.fault = Fault("not_finite", cells.index[row], what)
        values = values[~gaps & ~beyond]
    if not kept and len(values) and is_numeric_id(cells.name, values):
        return _identifier(cells.name)
    return column


def _yes_or_no(cells: Any, distinct: Any, kept: bool) -> Column:
    column = _numbers(
        spelt.as_numbers(cells.astype(object), spelt.YES_OR_NO), kept, spelt.YES_OR_NO
    )
    column.in_words = not distinct.str.lower().isin(["true", "false"]).all()
    return column


def _lists(cells: Any, present: Any) -> Column:
    """Lists of numbers, such as embeddings, are a block of features."""
    first = present.iloc[0]
    if not isinstance(first, np.ndarray) or first.dtype.kind not in "biuf" or not len(first):
        note = f"Column {shown(cells.name)} holds neither numbers nor text, and is left out."
        return Column(cells.name, "left_out", note=note)
    lengths = np.array([0 if cell is None else len(cell) for cell in cells])
    if (uneven := lengths != len(first)).any():
        what = f"has {lengths[uneven][0]:,} values where the first list has {len(first):,}"
        return Column(cells.name, "list", fault=Fault("not_finite", cells.index[uneven][0], what))
    values = np.stack(cells.to_numpy())
    column = Column(cells.name, "list", values)
    if values.dtype.kind not in "biuf" or not np.isfinite(values).all():
        row = np.isfinite(values.astype(float)).all(axis=1).argmin()
        column.fault = Fault("not_finite", cells.index[row], "has a missing or infinite value")
    return column


def _dates(cells: Any, distinct: Any) -> Column | None:
    if not spelt.look_like_dates(distinct):
        return None
    day_first = spelt.has_day_first(distinct)
    if day_first is None:
        note = (
            f"Column {shown(cells.name)} has dates such as {shown(distinct.iloc[0])}, where the "
            "day may come first or second, and is left out. Write them as 2024-01-31 to use it."
        )
        return Column(cells.name, "left_out", note=note)
    some = pd.to_datetime(distinct.head(200), format="mixed", errors="coerce", utc=True)
    return Column(cells.name, "date", day_first=day_first) if some.notna().mean() > 0.5 else None


def _written_numbers(
    cells: Any, texts: Any, counts: Any, kept: bool, decimal_mark: str | None
) -> Column | None:
    """The column as numbers, if that is what it is meant to hold."""
    distinct = counts.index.to_series()
    spelling: spelt.Replacements = ()
    unclear = distinct[:0]
    if decimal_mark == "," or spelt.as_numbers(distinct, ()).isna().any():
        if distinct.head(200).str.contains(r"\d").mean() < 0.5:
            return None
        spelling, unclear = spelt.number_spelling(distinct, decimal_mark)
    is_stray = spelt.as_numbers(distinct, spelling).isna() | distinct.isin(unclear)
    strays = counts[is_stray]
    numeric = 1 - strays.sum() / counts.sum()
    has_digits = strays.index.str.contains(r"\d")

    note = None
    if len(strays) and len(unclear) < len(strays):
        if len(counts) <= _FEW_VALUES and (numeric < _MOSTLY or strays.min() > 1):
            return None
        if len(strays) <= 3 and strays.min() > 1 and not has_digits.any():
            note = f"In column {shown(cells.name)}, {listed(strays.index)} is read as no value."
        else:
            like_numbers = strays[strays.index.str.fullmatch(spelt.NUMBER_LIKE)].sum()
            codes = np.count_nonzero(strays.index.str.match(r"[A-Za-z][A-Za-z./-]*\d"))
            if numeric + like_numbers / counts.sum() < _MOSTLY or codes > 2:
                return None
    if len(strays) and not note:
        if is_named_as_id(cells.name) and not kept:
            return _identifier(cells.name)
        return Column(cells.name, "number", fault=_stray(texts, strays, unclear))
    column = _numbers(spelt.as_numbers(cells.astype(object), spelling), kept, spelling)
    column.note = column.note or note
    return column


def _stray(texts: Any, strays: Any, unclear: Any) -> Fault:
    row = texts.isin(strays.index).idxmax()
    others = f" ({strays.sum() - 1:,} more like it)" if strays.sum() > 1 else ""
    if texts[row] in unclear.index:
        what = f"holds {shown(texts[row])}, where the mark may be for decimals or thousands{others}"
        return Fault("ambiguous_number", row, what)
    return Fault("not_numeric", row, f"holds {shown(texts[row])} among numbers{others}")


def _words(cells: Any, texts: Any, kept: bool) -> Column:
    counts = texts.value_counts()
    mostly_different = len(counts) > max(len(texts) / 2, 2)
    if not kept and is_named_as_id(cells.name) and (mostly_different or len(counts) > _FEW_VALUES):
        return _identifier(cells.name)
    if (mostly_different or len(counts) > _MANY_CATEGORIES) and _is_free_text(counts.index):
        return Column(cells.name, "text")
    if mostly_different and not kept:
        return _identifier(cells.name)

    usual: dict[str, str] = {}
    variants = {text: usual.setdefault(as_a_word(text), text) for text in counts.index}
    # Case is all that tells the genotypes Aa and AA apart.
    spelling = tuple(pair for pair in variants.items() if pair[0] != pair[1] and len(pair[0]) > 2)
    codes = pd.factorize(texts.reindex(cells.index), use_na_sentinel=False)[0]
    untidy = cells.hasnans or cells.drop_duplicates().astype(str).str.contains(_UNTIDY).any()
    return Column(cells.name, "category", codes, spelling=spelling, untidy=bool(untidy))


def _is_free_text(texts: Any) -> bool:
    """Whether they have several words each, some of which recur."""
    some = texts[:1000].to_series()
    if some.str.split().str.len().mean() < _WORDS_OF_FREE_TEXT:
        return False
    words = some.str.lower().str.findall(r"\b\w\w+\b").map(set).explode().dropna()
    return bool(words.duplicated().any())

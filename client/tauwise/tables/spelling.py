"""Numbers and dates among text, as people write them. pandas converts them: this finds out how.

`texts` is always a pandas series of a column's different values, with no space around them.
"""

import re
from typing import Any

import pandas as pd

Replacements = tuple[tuple[str, str], ...]
"""Regular expressions, and what to put in their place to leave what `pandas.to_numeric` reads."""

NO_VALUE = r"(?i)|[-?.*_–—]+|n[./]?a\.?|nan|null|none|<na>|#n/a|#[a-z/0]+[!?]"
YES_OR_NO: Replacements = (
    (r"(?i)^\s*(yes|y|true|t)\s*$", "1"),
    (r"(?i)^\s*(no|n|false|f)\s*$", "0"),
)
DECIMAL_COMMA: Replacements = ((",", "."),)

_SPACERS = "'’ \u00a0\u202f"
_SYMBOL = "[$€£¥₹%]"
_UNIT = r"[A-Za-z°µ/]{1,6}"
_FIGURES = rf"[.,]?\d[\d.,{_SPACERS}]*(?:[eE][-+]?\d+)?"
NUMBER_LIKE = rf"(?:[-+−(<>≤≥~ ]|{_SYMBOL})*{_FIGURES}(?:[-+) ]|{_SYMBOL})*(?:{_UNIT})?"
_SIGNS: Replacements = (("−", "-"), (r"^\s*\((.*)\)\s*$", r"-\1"), (r"^\s*(.*\d)-\s*$", r"-\1"))
_CLEAR_DECIMALS = (
    r"(?:0|\d{4,})?%(mark)s\d+|\d+%(mark)s(?:\d\d?|\d{4,})|[\d%(other)s]+%(other)s\d{3}%(mark)s\d+"
)

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d\d?:\d\d"
_DAY_AND_MONTH = r"^(\d\d?)[-/.](\d\d?)[-/.](?:\d{4}|\d\d)(?:[ T,]|$)"
_DATE = (
    rf"(?i)(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?(?:[ T,]|$)|\d{{4}}-(?:0\d|1[012])$|{_TIME}"
    rf"|\d\d?[-/.]\d\d?[-/.](?:\d{{4}}|\d\d)(?:[ T,]|$)"
    rf"|(?:[a-z]+,? )?(?:\d\d?[- ]{_MONTH}[-, ]+\d\d|{_MONTH}[- ](?:\d\d?,? )?\d{{4}}))"
)


def as_numbers(cells: Any, spelling: Replacements) -> Any:
    """What the saved pipeline makes of the cells."""
    return pd.to_numeric(
        cells.replace(regex=dict(spelling)) if spelling else cells, errors="coerce"
    )


def is_yes_or_no(texts: Any) -> bool:
    return bool(texts.str.fullmatch("|".join(word[4:] for word, _ in YES_OR_NO), case=False).all())


def marks_decimals(texts: Any, mark: str) -> bool:
    """Whether some number has this mark where it cannot be one between thousands."""
    marks = {"mark": re.escape(mark), "other": "." if mark == "," else ","}
    return bool(_figures(texts).str.fullmatch(_CLEAR_DECIMALS % marks).any())


def number_spelling(texts: Any, decimal_mark: str | None) -> tuple[Replacements, Any]:
    """How the numbers are written, and those whose mark may be for decimals or for thousands.

    `decimal_mark` is the one that the rest of the file shows, if it shows any.
    """
    texts = texts[texts.str.fullmatch(NUMBER_LIKE)]
    spelling = [sign for sign in _SIGNS if texts.map(re.compile(sign[0]).search).notna().any()]
    for unit in (f"({_SYMBOL})", f"({_UNIT})$"):
        found = texts.str.extract(unit, expand=False)
        if found.notna().all() and found.nunique() == 1:
            spelling.append((rf"\s*{re.escape(found.iloc[0])}\s*", ""))

    figures = _figures(texts)
    if figures.str.fullmatch(rf"\d{{1,3}}(?:[{_SPACERS}]\d{{3}})+(?:[.,]\d+)?").any():
        spelling.append((f"[{_SPACERS}]", ""))
    own = next((mark for mark in ",." if marks_decimals(texts, mark)), None)
    decimal = own or decimal_mark or "."
    grouping = "." if decimal == "," else ","
    grouped = figures.str.contains(grouping, regex=False)
    if grouped.any():
        pattern = rf"\d{{1,3}}(?:[{grouping}]\d{{3}})*(?:[{decimal}]\d+)?"
        certain = figures.str.contains(rf"[{grouping}]\d{{3}}[.,]").any()
        likely = bool(own or decimal_mark) and grouped.sum() > 1
        if not (figures.str.fullmatch(pattern).all() and (certain or likely)):
            return tuple(spelling), texts[grouped]
        spelling.append((f"[{grouping}]", ""))
    return (*spelling, *(DECIMAL_COMMA if decimal == "," else ())), texts[:0]


def _figures(texts: Any) -> Any:
    return texts.str.extract(f"({_FIGURES})", expand=False).fillna("").str.strip()


def look_like_dates(texts: Any) -> bool:
    return bool(texts.head(200).str.match(_DATE).mean() >= 0.9)


def has_day_first(texts: Any) -> bool | None:
    """Whether 01/02/2024 is in February. None where no date tells, or the dates disagree."""
    parts = texts.str.extract(_DAY_AND_MONTH).dropna().astype(int)
    if parts.empty:
        return False
    day_first, month_first = (parts > 12).any()
    return None if day_first == month_first else bool(day_first)

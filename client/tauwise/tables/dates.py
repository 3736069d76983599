"""Dates as people write them. pandas converts them, once the order of day and month is known."""

import re
from typing import Any

import numpy as np
import pandas as pd

from tauwise._typing import Array
from tauwise.tables.spelling import TEXT

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY_AND_MONTH = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)\b"
_DATE = re.compile(
    rf"(?i)\d{{4}}[-/.]\d\d?[-/.]\d\d?(?:[ T,]|$)|\d{{4}}-(?:0\d|1[012])$"
    rf"|\d\d?[-/.]\d\d?[-/.](?:\d{{4}}|\d\d)(?:[ T,]|$)"
    rf"|(?:[a-z]+,? )?(?:\d\d?[- ]{_MONTH}[-, ]+\d\d|{_MONTH}[- ](?:\d\d?,? )?\d{{4}})"
)
# A spreadsheet's count of days, as it shows a date that has lost its format.
_SERIAL, _SERIAL_OF_1970 = r"[1-6][0-9]{4}(?:\.[0-9]+)?", 25_569
_DAY_OF_2040, _CENTURY = 25_567, 36_525
_EPOCH = pd.Timestamp(0, tz="UTC")


def look_like_dates(texts: list[str]) -> bool:
    return sum(_DATE.match(text) is not None for text in texts) >= 0.9 * len(texts)


def days_of(cells: Any, day_first: bool | None = None) -> tuple[Array, bool | None]:
    """Days since 1970 in UTC, with NaN for none; and whether 01/02/2024 was taken for February.

    That is as the cells show, or else as given. If neither tells, such a cell is not read.
    """
    if cells.dtype.kind == "M":
        return _days(cells), day_first
    codes, texts = pd.factorize(cells.astype(TEXT).fillna("").str.strip())
    texts = pd.Series(texts)
    numbered = texts.str.contains(_DAY_AND_MONTH.replace("(", "(?:"))
    if numbered.any():
        first, second = texts[numbered].str.extract(_DAY_AND_MONTH)[[0, 1]].astype(int).to_numpy().T
        if (first > 12).any() != (second > 12).any():
            day_first = bool((first > 12).any())
        elif day_first is None and texts[numbered].str.match(r"\d+\.").all():
            day_first = True  # no country writes the month first with points
        elif day_first is None:
            texts[texts.index[numbered][(first <= 12) & (second <= 12) & (first != second)]] = ""
    days = _days(texts.where(~numbered), format="ISO8601")
    # pandas would also swap the day and month of a date that begins with its year.
    for others, swap in ((numbered, bool(day_first)), (~numbered & np.isnan(days), False)):
        places = [place for place in np.flatnonzero(others) if _DATE.match(texts.iat[place])]
        days[places] = _days(texts[places], format="mixed", dayfirst=swap)
    # pandas would take the century of 13/03/72 from today's date.
    if (late := days >= _DAY_OF_2040).any():
        days[late] -= _CENTURY * ~texts[late].str.contains(r"\d{4}").to_numpy(bool)
    serials = texts.str.fullmatch(_SERIAL).to_numpy(bool)
    days[serials] = texts[serials].to_numpy(float) - _SERIAL_OF_1970
    return days[codes], day_first


def _days(cells: Any, **reading: Any) -> Array:
    dates = pd.to_datetime(cells, errors="coerce", utc=True, **reading)
    return np.array((dates - _EPOCH).dt.total_seconds().to_numpy(float, na_value=np.nan) / 86_400)

"""When each row arose, and the periods whose rows are held out together."""

from typing import Any

import numpy as np

from tauwise._errors import DataError
from tauwise._typing import Array, Codes
from tauwise.constants import CONSTANTS
from tauwise.data.groups import groups_per_class, renumbered
from tauwise.data.labels import distinct, is_missing, one_per_row

# With one held out, a class still shows how it varies from period to period.
_LEAST_PERIODS = 3
_ROWS_OF_MANY = 500


def _days_in(texts: list[Any]) -> Any:
    """Text need not sort in the order of time, so it is read as a table's dates are."""
    import pandas as pd

    from tauwise.tables.dates import days_of

    days = days_of(pd.Series(texts))[0]
    if (unread := np.isnan(days)).any():
        message = (
            f"`time` holds the text {texts[unread.argmax()]!r:.40}, which is not clearly a date. "
            "Give numbers or datetimes, such as those of `pandas.to_datetime`."
        )
        raise DataError("not_numeric", "time", message)
    return days


def times_of(time: Any, rows: int) -> Codes | None:
    """Each row's rank in time, from 0. Rows of the same moment share one."""
    if time is None:
        return None
    values = one_per_row(time, rows, "time")
    found, codes = distinct(values)
    if missing := [place for place, moment in enumerate(found) if is_missing(moment)]:
        row = np.isin(codes, missing).argmax()
        message = f"The time of row {row} (counting from 0) is missing. Drop or date that row."
        raise DataError("not_finite", "time", message)
    if any(isinstance(moment, str | bytes) for moment in found):
        return times_of(_days_in(found)[codes], rows)
    try:
        return np.argsort(np.argsort(np.array(found, dtype=object)))[codes]
    except TypeError as error:
        message = f"The values of `time` cannot be put in order ({error})."
        raise DataError("not_numeric", "time", message) from None


def periods_of(time: Array, of_row: Codes, counted: Array, count: int = CONSTANTS.periods) -> Codes:
    """Each row's period, numbered in order. They are of about equal rows, and are made shorter
    until the `counted` rows of two classes each lie in several."""
    while True:
        periods = _cut(time, of_row, count)
        spread = groups_per_class(of_row[counted], periods[counted])
        if count >= len(time) or np.sum(spread >= _LEAST_PERIODS) >= 2:
            return periods
        count *= 2


def _cut(time: Array, of_row: Codes, count: int) -> Codes:
    """Never within a moment, and if possible not within a run of one label: that is often one
    event, whose halves would give each other away."""
    order = np.argsort(time, kind="stable")
    moments, labels, length = time[order], of_row[order], len(time) / count
    wanted = length * np.arange(1, count)
    if not len(possible := np.flatnonzero(np.diff(moments)) + 1):
        return np.zeros(len(time), np.intp)
    cuts = _nearest(possible, wanted)
    if len(between_runs := possible[labels[possible] != labels[possible - 1]]):
        better = _nearest(between_runs, wanted)
        cuts = np.where(np.abs(better - wanted) <= length / 2, better, cuts)
    return np.searchsorted(np.unique(moments[cuts]), time, side="right")


def _nearest(ascending: Array, wanted: Array) -> Array:
    return ascending[np.searchsorted((ascending[1:] + ascending[:-1]) / 2, wanted)]


def close_in_time(time: Array, of_row: Codes, counted: Array) -> Codes:
    """The sets of rows to hold out together: periods, or shorter ones for many classes."""
    # Those are summarised by a sample of whole sets, which must come from all over.
    count = max(CONSTANTS.periods, len(time) // _ROWS_OF_MANY * (of_row.max() > 1))
    return renumbered(periods_of(time, of_row, counted, count))

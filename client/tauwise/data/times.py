"""When each row arose."""

from typing import Any

import numpy as np

from tauwise._errors import DataError
from tauwise._typing import Codes
from tauwise.data.labels import distinct, is_missing, one_per_row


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
        message = (
            "`time` holds text, which need not sort in the order of time. Give numbers or "
            "datetimes, such as those of `pandas.to_datetime`."
        )
        raise DataError("not_numeric", "time", message)
    try:
        return np.argsort(np.argsort(np.array(found, dtype=object)))[codes]
    except TypeError as error:
        message = f"The values of `time` cannot be put in order ({error})."
        raise DataError("not_numeric", "time", message) from None

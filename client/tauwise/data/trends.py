"""Columns that only tell the time, such as a year or a running day number.

Later rows lie beyond all their values. A model that used one would move every later score away
from those on which its threshold was set.
"""

from dataclasses import replace
from typing import Any

import narwhals
import numpy as np
from scipy import sparse

from tauwise._typing import Codes
from tauwise.data.dataset import Dataset, rows_at
from tauwise.data.duplicates import coded_matrix

# So many rows stand for a period, and its range leaves out a few at each end, such as filled gaps.
_ROWS, _STRAY = 24, 2


def without_trends(data: Dataset) -> tuple[Dataset, list[int]]:
    """And the columns that were made 0."""
    if data.periods is None or not (trends := _trend_columns(data.rows.X, data.periods)):
        return data, []
    return replace(data, rows=replace(data.rows, X=_with_zeros_in(data.rows.X, trends))), trends


def _trend_columns(X: Any, periods: Codes) -> list[int]:
    """Those whose values in each period lie beyond those of the last, always on one side."""
    ranges = []
    for period in np.unique(periods):
        rows = np.flatnonzero(periods == period)
        sample = coded_matrix(rows_at(X, rows[np.arange(_ROWS) * len(rows) // _ROWS]))
        ordered = np.sort(sample.toarray() if sparse.issparse(sample) else sample, axis=0)
        ranges.append(ordered[[_STRAY, -1 - _STRAY]])
    low, high = np.transpose(ranges, (1, 0, 2))
    rising = (low[1:] >= high[:-1]).all(axis=0) & (low[-1] > high[0])
    falling = (high[1:] <= low[:-1]).all(axis=0) & (high[-1] < low[0])
    return list(np.flatnonzero(rising | falling).tolist())


def _with_zeros_in(X: Any, columns: list[int]) -> Any:
    """A copy of the same shape and names. No model can learn anything from these columns."""
    if hasattr(X, "columns"):
        frame = narwhals.from_native(X, eager_only=True)
        return frame.with_columns(narwhals.nth(columns) * 0).to_native()
    X = X if sparse.issparse(X) else np.asarray(X)
    kept = np.isin(np.arange(X.shape[1]), columns, invert=True)
    return X.multiply(kept).tocsr() if sparse.issparse(X) else X * kept

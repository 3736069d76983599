"""Rows that people add to a table and that are not data: totals, units, separators, footnotes.

Training sets them aside for having no label. A file to predict need have no labels to tell them by.
"""

from typing import Any

import numpy as np

from tauwise._typing import Array
from tauwise.tables.faults import LINE, ROW
from tauwise.tables.labels import spelt
from tauwise.tables.names import folded
from tauwise.tables.spelling import NO_VALUE, YES_OR_NO, readings_of

_TOTAL = r"(?i)\s*((grand |sub[- ]?)?totals?|sum):?\s*"


def remarks_among(frame: Any, preparation: Any) -> Array:
    """Whether each row of a text file or worksheet has no value at all, or begins with "Total"."""
    if frame.index.name not in (LINE, ROW) or frame.shape[1] < 2:
        return np.zeros(len(frame), bool)
    uses = {folded(each["name"]): each["use"] for each in getattr(preparation, "columns_", ())}
    empty = np.ones(len(frame), bool)
    for name, cells in frame.items():
        empty[empty] = ~_are_values(cells[empty], uses.get(folded(name)))
        if not empty.any():
            break
    first = spelt(frame.iloc[:, 0])
    totals = np.array(first.str.fullmatch(_TOTAL), bool) & (uses.get(folded(first.name)) != "text")
    if totals.any() and preparation:  # the word may be one of a category's levels
        levels = {*map(folded, preparation.get_feature_names_out())}
        totals[totals] = [folded(f"{first.name} = {word}") not in levels for word in first[totals]]
    return np.asarray(empty | totals)


def _are_values(cells: Any, use: str | None) -> Array:
    if use == "number":
        readings = readings_of(cells)
        return np.asarray(readings.is_number | np.isin(readings.words, [*YES_OR_NO]))
    texts = spelt(cells).str.strip()
    filled = ~texts.str.fullmatch(NO_VALUE.pattern) & (texts != cells.name)
    # An id has no spaces, and a footnote has.
    return np.asarray(filled & ~texts.str.contains(" ") if use == "left_out" else filled)

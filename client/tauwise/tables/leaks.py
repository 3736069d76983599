"""Columns that give the label away, as those filled in after the outcome do."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tauwise.tables.names import listed, shown
from tauwise.tables.table import Table

Mask = NDArray[np.bool_]

_MOST_ROWS = 20_000
_FEW_COLUMNS = 5
# The share of the rare class that one column must mark; a few flags together, less.
_BY_ONE, _BY_FLAGS = 0.97, 0.8
_CHANCE = 0.01
_REMEDY = "If that is known only after the outcome, `exclude` {}, or the errors are optimistic."


def leak_notes(table: Table) -> list[str]:
    some = slice(None, None, 1 + len(table.labels) // _MOST_ROWS)
    classes, of_row, counts = np.unique(table.labels[some], return_inverse=True, return_counts=True)
    values = {name: column[some] for name, column in table.prepared.values.items()}
    if len(classes) > 2:
        names = [name for name in values if _determines(values[name], of_row)]
        return [f"The label can be read off {listed(names)}. {_remedy(names)}"] if names else []
    if len(classes) < 2 or not values:
        return []

    rare = of_row == counts.argmin()
    # Fewer rows of the rare class than this would stand apart in some column by chance.
    fewest = math.log(_CHANCE / (2 * len(values))) / math.log(rare.mean())
    alone, flags = [], {}
    for name, column in values.items():
        marked, is_flag = _by_level(column, rare, fewest), True
        if column.dtype.kind == "f" and marked.mean() < _BY_ONE:
            marked, is_flag = max((marked, True), _by_size(column, rare), key=lambda m: m[0].sum())
        if marked.sum() >= fewest:
            if marked.mean() >= _BY_ONE:
                alone.append(name)
            elif is_flag:
                flags[name] = marked
    names, covered = (alone, 1.0) if alone else _best_few(flags)
    if covered < _BY_FLAGS or len(names) > _FEW_COLUMNS:
        return []  # where many columns each tell the classes apart, the problem is just easy
    share = "nearly all" if alone else f"{covered:.0%} of"
    subject = (
        f"Column {listed(names)} gives" if len(names) == 1 else f"Columns {listed(names)} give"
    )
    label = shown(classes.tolist()[counts.argmin()])
    return [
        f"{subject} the label away, by marking {share} the rows labelled {label} and hardly any "
        f"other. {_remedy(names)}"
    ]


def _remedy(names: list[str]) -> str:
    return _REMEDY.format("it" if len(names) == 1 else "them")


def _by_level(values: NDArray[Any], rare: Mask, fewest: float) -> Mask:
    """The rare rows with a recurring value that the common class hardly ever has."""
    codes = pd.factorize(values, use_na_sentinel=False)[0]
    rows, of_rare = np.bincount(codes), np.bincount(codes, rare)
    return np.asarray(((of_rare >= 0.95 * rows) & (of_rare >= fewest))[codes[rare]])


def _by_size(values: NDArray[Any], rare: Mask) -> tuple[Mask, bool]:
    """The rare rows beyond the common class's numbers, and whether the column is a flag."""
    own, others = values[rare].astype(float), np.sort(values[~rare].astype(float))
    gaps, exceptions = int(np.isnan(others).sum()), len(others) // 1000
    if gaps >= len(others) - 2 * exceptions:
        return ~np.isnan(own), True
    low, high = others[exceptions], others[len(others) - gaps - 1 - exceptions]
    if gaps <= exceptions and np.isnan(own).any():
        return np.isnan(own), True
    return (own < low) | (own > high), bool(low == high)


def _best_few(flags: dict[str, Mask]) -> tuple[list[str], float]:
    names: list[str] = []
    covered: Any = np.False_
    while flags and len(names) < _FEW_COLUMNS:
        best = max(flags, key=lambda name: (flags[name] | covered).sum())
        if (flags[best] & ~covered).any():
            names.append(best)
        covered = covered | flags.pop(best)
    return names, float(covered.mean())


def _determines(values: NDArray[Any], of_row: NDArray[np.intp]) -> bool:
    """Whether a column with about a value for each class tells every row's class."""
    found, codes = np.unique(values, return_inverse=True)
    classes = int(of_row.max()) + 1
    if len(found) > min(2 * classes, len(values) / 5):
        return False
    return len(np.unique(codes * classes + of_row)) == len(found)

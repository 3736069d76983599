"""Columns that give the label away, as those filled in after the outcome do."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tauwise.tables.columns import Column
from tauwise.tables.names import listed, shown
from tauwise.tables.table import Table

Mask = NDArray[np.bool_]

_MOST_ROWS = 20_000
_FEW_COLUMNS = 5
# The share of the rare class that one column must mark; a few flags together, less.
_BY_ONE, _BY_FLAGS = 0.97, 0.8
_CHANCE = 0.01
_REMEDY = "If that is known only after the outcome, `exclude` {}, or the errors are too hopeful."


def leak_notes(table: Table) -> list[str]:
    some = slice(None, None, 1 + len(table.labels) // _MOST_ROWS)
    classes, of_row, counts = np.unique(table.labels[some], return_inverse=True, return_counts=True)
    columns = [column for column in table.features if column.use in ("number", "category")]
    values = {column.name: np.asarray(column.values)[some] for column in columns}
    if len(classes) > 2:
        names = [name for name in values if _determines(values[name], of_row)]
        return [f"The label can be read off {listed(names)}. {_remedy(names)}"] if names else []
    if len(classes) < 2 or not columns:
        return []

    rare = of_row == counts.argmin()
    # Fewer rows of the rare class than this would stand apart in some column by chance.
    fewest = math.log(_CHANCE / (2 * len(columns))) / math.log(rare.mean())
    alone, flags = [], {}
    for column in columns:
        marked, is_flag = _marked(column, values[column.name], rare, fewest)
        if marked.sum() >= fewest:
            if marked.mean() >= _BY_ONE:
                alone.append(column.name)
            elif is_flag:
                flags[column.name] = marked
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


def _marked(column: Column, values: NDArray[Any], rare: Mask, fewest: float) -> tuple[Mask, bool]:
    """The rare rows whose value the common class hardly ever has, and whether it is a flag."""
    if column.use == "category":
        rows, of_rare = np.bincount(values), np.bincount(values, rare)
        return ((of_rare >= 0.99 * rows) & (rows >= fewest))[values[rare]], True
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

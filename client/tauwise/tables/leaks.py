"""Columns that give the label away, as those filled in after the outcome do, or hold scores."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tauwise._typing import Json
from tauwise._warnings import caveat
from tauwise.tables.names import listed, shown
from tauwise.tables.table import Table

Mask = NDArray[np.bool_]

_MOST_ROWS = 20_000
_FEW_COLUMNS = 5
# The share of the rare class that one column must mark; a few flags together, less.
_BY_ONE, _BY_FLAGS = 0.97, 0.8
_CHANCE = 0.01
# A level marks the rare class if it has this many times more of its rows than of the others.
_ODDS_OF_A_LEVEL = 19


def warnings_about(table: Table) -> list[Json]:
    found = [{"code": "label_given_away", "message": note} for note in leak_notes(table)]
    numbers = [name for name, use in table.uses.items() if use == "number"]
    if len(numbers) == table.prepared.features.shape[1] == 1:
        found.append(caveat("looks_like_scores", column=shown(numbers[0])))
    return found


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
        marked, is_flag = _marked(column[rare], np.sort(column[~rare]), fewest)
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
    cure = f"`exclude` {'it' if len(names) == 1 else 'them'}"
    return f"If that is known only after the outcome, {cure}, or the errors are optimistic."


def _marked(own: NDArray[Any], others: NDArray[Any], fewest: float) -> tuple[Mask, bool]:
    """The rare rows whose values the common class hardly ever has, and whether those are a few
    levels and not a range. `others` are sorted, which puts the gaps last."""

    def copies_among(ordered: NDArray[Any]) -> NDArray[Any]:
        return ordered.searchsorted(own, "right") - ordered.searchsorted(own)

    recurs = copies_among(np.sort(own))
    by_level = (recurs >= fewest) & (recurs >= _ODDS_OF_A_LEVEL * copies_among(others))
    if own.dtype.kind != "f" or by_level.mean() >= _BY_ONE:
        return by_level, True
    filled, exceptions = others.searchsorted(np.nan), len(others) // 1000
    if filled <= 2 * exceptions:
        return ~np.isnan(own), True
    low, high = others[exceptions], others[filled - 1 - exceptions]
    beyond = (own < low) | (own > high)
    return (beyond, low == high) if beyond.sum() > by_level.sum() else (by_level, True)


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

"""What is wrong with a table's cells, gathered so that one round of corrections is enough."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tauwise._errors import DataError
from tauwise._typing import Array, Json
from tauwise._warnings import caveat
from tauwise.tables.names import shown

# A reader gives its frame's index one of these names, to say what the numbers in it count.
LINE, ROW, POSITION = "Line {}", "Row {}", "Row {} (counting from 0)"

# Sums of squares of such values overflow.
_TOO_LARGE = 1e100
_MOST_LISTED = 50
# Of a table's rows, beyond what training and chance lead one to expect.
_TOLERATED_SHARE = 0.05
_REMEDIES = {
    "not_numeric": "Write numbers plainly, empty cells that have none, or `exclude` the column.",
    "ambiguous_number": "Set `decimal_comma` if a comma marks decimals; otherwise save the file "
    "without thousands separators.",
    "not_finite": "Fill in such a value, remove its row, or `exclude` the column.",
}


def place_of(index: Any, row: Any) -> str:
    """Where a person would look for the row at this position of a frame."""
    is_named = index.name in (LINE, ROW, POSITION)
    return str(index.name.format(index[row]) if is_named else POSITION.format(row))


def first_few(faults: list[str], of: str) -> str:
    more = len(faults) - _MOST_LISTED
    return "\n".join(faults[:_MOST_LISTED] + [f"… and {more:,} more {of}."] * (more > 0))


@dataclass
class Findings:
    """Faults stop the reading. Warnings are counted over all of a file's batches."""

    rows: int = 0
    _tallies: dict[tuple[str, str], Json] = field(default_factory=dict)
    _faults: list[tuple[int, str, str]] = field(default_factory=list)

    def fault(self, code: str, cells: Any, wrong: Array, what: str) -> None:
        """`what` describes the first of the `wrong` cells."""
        others = f" ({wrong.sum() - 1:,} more like it)" if wrong.sum() > 1 else ""
        place = f"{place_of(cells.index, wrong.argmax())}, column {shown(cells.name)}"
        self._faults.append((int(wrong.argmax()), f"{place}, {what}{others}.", code))

    def require_finite(self, frame: Any, values: Array) -> None:
        sizes = np.fmax(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))
        for column in np.flatnonzero(sizes.astype(float) >= _TOO_LARGE):
            beyond = np.abs(values[:, column], dtype=float) >= _TOO_LARGE
            first = values[beyond.argmax(), column]
            what = "is infinite" if np.isinf(first) else f"is too large, at {first:g}"
            self.fault("not_finite", frame.iloc[:, column], beyond, what)

    def require_none(self) -> None:
        if self._faults:
            _, lines, codes = map(list, zip(*sorted(self._faults), strict=True))
            remedy = " ".join(dict.fromkeys(_REMEDIES[code] for code in codes))
            raise DataError(codes[0], "X", f"{first_few(lines, 'columns')}\n{remedy}")

    def unreadable(self, cells: Any, wrong: Array, kind: str) -> None:
        if wrong.any():
            example = shown(cells.iloc[wrong.argmax()])
            self._count("unreadable_cells", cells.name, wrong.sum(), kind=kind, example=example)

    def unusual(self, column: str, count: int, usual_share: float, what: str) -> None:
        self._count("unusual_cells", column, count, usual=usual_share, what=what)

    def _count(self, code: str, column: str, count: int, **details: Any) -> None:
        self._tallies.setdefault((code, column), details | {"count": 0})["count"] += count

    @property
    def warnings(self) -> list[Json]:
        """One for a column at most. Cells that cannot be read come first, and explain its gaps."""
        found: dict[str, Json] = {}
        for code, column in sorted(self._tallies, key=lambda key: key[0]):
            tally = self._tallies[code, column]
            expected = self.rows * tally.get("usual", 0)
            allowed = 1 + expected + 3 * math.sqrt(expected) + _TOLERATED_SHARE * self.rows
            if code == "unreadable_cells" or tally["count"] > allowed:
                share = tally["count"] / self.rows
                found.setdefault(column, caveat(code, column=shown(column), share=share, **tally))
        return list(found.values())

"""What is wrong with a table's cells, gathered so that one round of corrections is enough."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tauwise._errors import DataError
from tauwise._typing import Array, Json
from tauwise._warnings import caveat
from tauwise.tables.names import shown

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


def row_number(row: int) -> str:
    return f"Row {row} (counting from 0)"


@dataclass
class Findings:
    place: Callable[[int], str] = row_number
    """Where a person would look for the row with this index."""
    warnings: list[Json] = field(default_factory=list)
    _faults: list[tuple[str, str, int, str]] = field(default_factory=list)

    def fault(self, code: str, cells: Any, wrong: Array, what: str) -> None:
        """`what` describes the first of the `wrong` cells."""
        others = f" ({wrong.sum() - 1:,} more like it)" if wrong.sum() > 1 else ""
        self._faults.append((code, cells.name, cells.index[wrong.argmax()], what + others))

    def require_finite(self, frame: Any, values: Array) -> None:
        sizes = np.fmax(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))
        for column in np.flatnonzero(sizes.astype(float) >= _TOO_LARGE):
            beyond = np.abs(values[:, column], dtype=float) >= _TOO_LARGE
            first = values[beyond.argmax(), column]
            what = "is infinite" if np.isinf(first) else f"is too large, at {first:g}"
            self.fault("not_finite", frame.iloc[:, column], beyond, what)

    def unreadable(self, cells: Any, wrong: Array, kind: str) -> None:
        if wrong.any():
            details = {"count": wrong.sum(), "example": shown(cells.iloc[wrong.argmax()])}
            column = shown(cells.name)
            self.warnings.append(caveat("unreadable_cells", column=column, kind=kind, **details))

    def unusual(self, column: str, count: int, rows: int, usual_share: float, what: str) -> None:
        expected = rows * usual_share
        if count > 1 + expected + 3 * math.sqrt(expected) + _TOLERATED_SHARE * rows:
            shares = {"share": count / rows, "usual": usual_share}
            self.warnings.append(caveat("unusual_cells", column=shown(column), what=what, **shares))

    def require_none(self) -> None:
        if not (faults := sorted(self._faults, key=lambda fault: (fault[2], fault[1]))):
            return
        lines = [
            f"{self.place(row)}, column {shown(name)}, {what}."
            for _, name, row, what in faults[:_MOST_LISTED]
        ]
        if len(faults) > _MOST_LISTED:
            lines.append(f"… and {len(faults) - _MOST_LISTED:,} more columns.")
        remedy = " ".join(dict.fromkeys(_REMEDIES[code] for code, *_ in faults))
        raise DataError(faults[0][0], "X", "\n".join([*lines, remedy]))

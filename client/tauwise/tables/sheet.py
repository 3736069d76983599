"""What every format is read into."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tauwise import DataError


@dataclass
class Sheet:
    """A file's cells, before any judgement of what its columns mean."""

    cells: Any
    """A pandas frame with a column for each name, and a row's number as its index. Delimited text
    gives `str` columns, in which an empty cell is ""."""
    names: Sequence[str]
    """As the file has them, so two may be the same."""
    label: int | None = None
    """The place of the label that was asked for, or else of the format's usual one."""
    line: Callable[[int], int] | None = None
    """A row's line in a text file, or its row in a worksheet, counting from 1."""
    notes: list[str] = field(default_factory=list)
    by_position: bool = False
    """Whether the columns have no names of their own."""
    is_matrix: bool = False
    """Whether the format keeps the labels apart from a matrix of features."""
    delimiter: str | None = None
    """Of delimited text. A space stands for any run of spaces and tabs."""
    sparse: Any = None
    """The features as a CSR matrix, where `cells` has only the labels."""
    label_counts: Mapping[str, int] | None = None
    """The rows of each label in the whole file, where `cells` is a sample of it."""

    def place(self, row: int) -> str:
        """Where a person would look for a row."""
        if self.line is None:
            return f"Row {row} (counting from 0)"
        return f"{'Line' if self.delimiter else 'Row'} {self.line(row)}"


def unreadable(message: str) -> DataError:
    """The error for a file that is not a table."""
    return DataError("unreadable_file", "file", message)


def all_at_once(code: str, faults: Sequence[str], remedy: str, unit: str) -> DataError:
    """One error with a line for each fault, so that one round of corrections is enough."""
    most = 50
    more = [f"… and {len(faults) - most:,} more {unit}."] if len(faults) > most else []
    return DataError(code, "file", "\n".join([*faults[:most], *more, remedy]))

"""What every format's reader is given, and what it gives."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tauwise import DataError
from tauwise.tables.limits import NO_LIMITS, Limits
from tauwise.tables.names import find_one, folded
from tauwise.tables.options import FileOptions


@dataclass(frozen=True)
class Source:
    path: Path
    options: FileOptions
    limits: Limits = NO_LIMITS
    expected: Sequence[str] = ()
    """The columns of the file that a model was trained on, with the label last."""
    batch_values: float = math.inf
    """About how many cells to give at a time, where the format can be read in parts."""

    @property
    def known_names(self) -> set[str]:
        """Those to look for in a header. A position, such as 1, would be found in any row."""
        positions = map(str, range(-1, len(self.expected)))
        names = {*self.expected, self.options.label or ""}.difference(positions)
        return {folded(name) for name in names if name}

    def place_of_label(self, names: Sequence[str], usual: int | None = None) -> int | None:
        return usual if self.options.label is None else find_one(self.options.label, names, "label")

    def batch_rows(self, width: int) -> int:
        return int(min(1 + self.batch_values / width, 2**62))


@dataclass
class Sheet:
    """A file's cells, before any judgement of what its columns mean."""

    cells: Any
    """A pandas frame with a column for each name. Its index has the rows' numbers, and is named as
    `faults.place_of` wants. Delimited text gives `str` columns, in which an empty cell is ""."""
    names: list[str]
    """As the file has them, so two may be the same."""
    label: int | None = None
    """The place of the label that was asked for, or else of the format's usual one."""
    notes: list[str] = field(default_factory=list)
    headerless: bool = False
    """Whether the header is missing, so that the names are 0, 1, 2 and so on."""
    sparse: Any = None
    """The features as a CSR matrix, where `cells` has only the labels. Its columns are numbered as
    in the file, so column 0 may be empty."""


def unreadable(message: str) -> DataError:
    """The error for a file that is not a table."""
    return DataError("unreadable_file", "file", message)


@contextmanager
def explained(format_name: str, path: Path) -> Iterator[None]:
    """On damaged bytes, the formats' libraries let through whatever their parsing trips on."""
    try:
        yield
    except DataError:
        raise
    except Exception as error:
        cause = str(error).replace(str(path), path.name).partition("\n")[0][:300]
        message = f"The {format_name} file is damaged, or cannot be read: {cause}"
        raise unreadable(message) from error

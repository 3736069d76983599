"""What every format's reader is given, and what it gives."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tauwise import DataError
from tauwise.tables.faults import row_number
from tauwise.tables.limits import Limits
from tauwise.tables.names import find_one, folded
from tauwise.tables.options import FileOptions


@dataclass(frozen=True)
class Source:
    path: Path
    options: FileOptions
    limits: Limits
    expected: Sequence[str] = ()
    """The columns of the file that a model was trained on, with the label last."""
    batch_values: float = math.inf
    """About how many cells to give at a time, where the format can be read in parts."""
    most_values: float = math.inf
    """Past so many, Parquet is sampled."""

    @property
    def known_names(self) -> set[str]:
        """Those to look for in a header. A position, such as 1, would be found in any row."""
        names = {*self.expected, self.options.label or ""} - {*map(str, range(len(self.expected)))}
        return {folded(name) for name in names if name}

    def place_of_label(self, names: Sequence[str], usual: int | None = None) -> int | None:
        return usual if self.options.label is None else find_one(self.options.label, names, "label")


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
    worksheet: str | None = None
    sparse: Any = None
    """The features as a CSR matrix, where `cells` has only the labels."""
    first_index: int = 0
    """What a LIBSVM file calls the first column of `sparse`: 0 if any row has that, or else 1."""
    label_counts: Mapping[str, int] | None = None
    """The rows of each label in the whole file, where `cells` is a sample of it."""

    def place(self, row: int) -> str:
        """Where a person would look for a row."""
        if self.line is None:
            return row_number(row)
        return f"{'Row' if self.worksheet else 'Line'} {self.line(row)}"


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
        raise unreadable(
            f"The {format_name} file is damaged, or cannot be read: {cause}"
        ) from error

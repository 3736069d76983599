"""What every file format is read into, and how columns are chosen by name."""

import csv
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from numpy.typing import NDArray

from tauwise import DataError


@dataclass(frozen=True)
class Reading:
    """How to read a file. The fields are the commands' options and the upload's parameters."""

    label: str
    exclude: Sequence[str] = ()
    keep: Sequence[str] = ()
    standardize: bool = False
    encoding: str = "utf-8"
    decimal_comma: bool = False
    max_cells: float = float("inf")

    def choose(self, names: Sequence[str]) -> tuple[int, list[int]]:
        """The places of the label column and of the columns that may be features."""
        labels = find(self.label, names, "label")
        if len(labels) > 1:
            message = f"{len(labels)} columns are named {self.label!r}. Rename all but the label."
            raise DataError("duplicate_column", "label", message)
        return labels[0], [place for place in self.included(names) if place != labels[0]]

    def included(self, names: Sequence[str]) -> list[int]:
        """The places of the columns that are not excluded."""
        excluded = find_all(self.exclude, names, "exclude")
        return [place for place in range(len(names)) if place not in excluded]

    def require_room(self, cells: int) -> None:
        """Refuse a table past the limit, before it is unpacked."""
        if cells > self.max_cells:
            message = (
                f"The file holds more than {self.max_cells:,.0f} values, the limit for an upload. "
                "Run `tauwise summarize` where the file is, and send the profile."
            )
            raise DataError("too_large", "file", message)


@dataclass
class Sheet:
    """A file's labels and candidate features, before any judgement of their values."""

    names: list[str]
    values: NDArray[Any]
    """Rows × names, with NaN for a cell that is empty or not a number."""
    labels: NDArray[Any]
    text: dict[int, tuple[int, str]] = field(default_factory=dict)
    """For each column with a cell that is not a number, the first such cell's row and text."""
    lines: Sequence[int] | None = None
    notes: list[str] = field(default_factory=list)

    def place(self, row: int) -> str:
        """Where a person would look for a row."""
        return f"Line {self.lines[row]}" if self.lines else f"Row {row} (counting from 0)"


def folded(text: str) -> str:
    """The text with differences of case, spacing and Unicode spelling removed."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def find(wanted: str, names: Sequence[str], option: str) -> list[int]:
    """The columns with exactly this name or, failing that, with the same folded name."""
    places = [place for place, name in enumerate(names) if name == wanted] or [
        place for place, name in enumerate(names) if folded(name) == folded(wanted)
    ]
    if places:
        return places
    if near := get_close_matches(wanted, names, n=1):
        hint = f"Did you mean {near[0]!r}?"
    else:
        shown = [repr(name[:40]) for name in names]
        if len(shown) > 10:
            shown[6:-3] = ["…"]
        hint = f"The file has {', '.join(shown)}."
    raise DataError("unknown_column", option, f"No column is named {wanted!r}. {hint}")


def find_all(wanted: Sequence[str], names: Sequence[str], option: str) -> set[int]:
    """The columns that are named, each entry being one name or a CSV line of them."""
    places: set[int] = set()
    for entry in wanted:
        for name in [entry] if entry in names else next(csv.reader([" ".join(entry.splitlines())])):
            places.update(find(name, names, option))
    return places


def unreadable(message: str) -> DataError:
    """The error for a file that is not a table."""
    return DataError("unreadable_file", "file", message)

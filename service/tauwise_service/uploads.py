"""The questions that take a file, for the server's routes and for `tauwise.InProcess` alike."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from tauwise_solver.encoding import to_json
from tauwise_solver.refusal import Refusal
from tauwise_solver.requests.base import Options

MAX_CELLS = 25_000_000
"""Bounds what a compressed file unpacks to, and the eigenproblem to 5,000 × 5,000."""

Encoding = Annotated[str, Field(max_length=40, pattern=r"^[\w-]+$")]


class ProfileQuery(Options):
    label: str = Field(max_length=1000, examples=["y"])
    """The name of the label column; in an NPZ file, of the array of labels."""
    exclude: str | None = Field(None, max_length=10_000)
    """Columns to leave out, separated by commas. Put a name that has a comma in double quotes."""
    keep: str | None = Field(None, max_length=10_000)
    """Columns to use as features although they look like row numbers or ids, written likewise."""
    standardize: bool = False
    """Scale each column to variance 1, if the model will be trained on standardised features."""
    encoding: Encoding = "utf-8"
    """The encoding of a text file."""
    decimal_comma: bool = False
    """Whether the comma in a value such as 1,234 marks decimals. Needed only where unclear."""


class ColumnsQuery(Options):
    encoding: Encoding = "utf-8"
    """The encoding of a text file."""


@dataclass
class FileColumns:
    """What a file offers as its `label`."""

    columns: list[str]
    """The names of its columns in order; for an NPZ file, of its arrays."""


def profile_of(path: Path, query: ProfileQuery) -> tuple[dict[str, Any], list[str]]:
    from tauwise_service.tables.sheet import Reading
    from tauwise_service.tables.table import read_table

    options = query.model_dump()
    for option in ("exclude", "keep"):
        options[option] = [options[option]] if options[option] else []
    table = read_table(path, Reading(**options, max_cells=MAX_CELLS))
    return table.profile(progress=False), table.notes


def columns_of(path: Path, query: ColumnsQuery) -> tuple[FileColumns, list[str]]:
    from tauwise_service.tables.columns import column_names

    return FileColumns(column_names(path, query.encoding)), []


@dataclass(frozen=True)
class Upload:
    options: type[Options]
    process: Callable[[Path, Any], tuple[object, list[str]]]
    """From the file and its options to the answer, and the reader's notes."""


UPLOADS = {
    "profiles": Upload(ProfileQuery, profile_of),
    "profiles/columns": Upload(ColumnsQuery, columns_of),
}


def answer_upload(name: str, path: Path, options: Options) -> tuple[bytes, list[str]]:
    """The JSON answer and the reader's notes. A fault in the file is a `Refusal`."""
    from tauwise import DataError

    try:
        answer, notes = UPLOADS[name].process(path, options)
    except DataError as error:
        field = {"y": "label", "X": "file"}.get(error.field or "X", error.field)
        raise Refusal(error.code, field or "file", error.message) from None
    return to_json(answer), notes

"""/v1/profiles: a profile from a file, for callers that cannot run `tauwise.summarize`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field
from starlette.requests import Request
from starlette.responses import Response

from tauwise_api.route import UploadRoute
from tauwise_api.routers.multiclass import MulticlassProfileInput
from tauwise_solver.refusal import Refusal
from tauwise_solver.requests.base import Model
from tauwise_solver.requests.profile import ProfileInput

MAX_CELLS = 25_000_000
"""Bounds what a compressed file unpacks to, and the eigenproblem to 5,000 × 5,000."""
# Proxies refuse a response with a long header.
MAX_NOTES, MAX_NOTE_LENGTH = 5, 130


Encoding = Annotated[str, Field(max_length=40, pattern=r"^[\w-]+$")]


class ProfileQuery(Model):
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


def profile_of(path: Path, query: ProfileQuery, notes: list[str] | None = None) -> dict[str, Any]:
    from tauwise_service.tables.sheet import Reading
    from tauwise_service.tables.table import read_table

    options = query.model_dump()
    for option in ("exclude", "keep"):
        options[option] = [options[option]] if options[option] else []
    with _faults_refused():
        table = read_table(path, Reading(**options, max_cells=MAX_CELLS))
        profile = table.profile(progress=False)
    if notes is not None:
        notes += table.notes
    return profile


class ColumnsQuery(Model):
    encoding: Encoding = "utf-8"
    """The encoding of a text file."""


@dataclass
class FileColumns:
    """What a file offers as its `label`."""

    columns: list[str]
    """The names of its columns in order; for an NPZ file, of its arrays."""


def columns_of(path: Path, query: ColumnsQuery) -> FileColumns:
    from tauwise_service.tables.columns import column_names

    with _faults_refused():
        return FileColumns(column_names(path, query.encoding))


@contextmanager
def _faults_refused() -> Iterator[None]:
    from tauwise import DataError

    try:
        yield
    except DataError as error:
        field = {"y": "label", "X": "file"}.get(error.field or "X", error.field)
        raise Refusal(error.code, field or "file", error.message) from None


class ProfilesRoute(UploadRoute[ProfileQuery]):
    """The reader's notes go in a header, so that the body can be sent on unchanged."""

    async def handle(self, request: Request) -> Response:
        notes: list[str] = []
        noting = replace(self, process=partial(profile_of, notes=notes))
        response = await UploadRoute.handle(noting, request)
        if notes:
            shown = [note[:MAX_NOTE_LENGTH] for note in notes[:MAX_NOTES]]
            if len(notes) > MAX_NOTES:
                shown.append(f"{len(notes) - MAX_NOTES} more notes are not shown.")
            response.headers["Tauwise-Notes"] = json.dumps(shown)
        return response


ROUTES = [
    ProfilesRoute(
        path="/v1/profiles",
        tag="Recommendations",
        summary="Summarise a file into a profile",
        description=f"""
            The body is the file itself, in CSV, TSV, Parquet or NPZ:
            `curl --data-binary @data.csv 'http://127.0.0.1:8000/v1/profiles?label=y'`.
            It may also be a form with one file, whose other fields can stand in for the query's
            parameters: `curl -F file=@data.csv -F label=y http://127.0.0.1:8000/v1/profiles`.
            Send the answer as the `dataset` of another route. With 3 to 20 labels it is a
            profile for `/v1/multiclass`.

            A column that looks like a row number or an id is left out, and the `Tauwise-Notes`
            header, a JSON list of sentences, says so. The file may be as large as
            TAUWISE_MAX_UPLOAD_MIB and hold {MAX_CELLS:,} values. It is deleted once read.
        """,
        query=ProfileQuery,
        answer=ProfileInput | MulticlassProfileInput,
        process=profile_of,
    ),
    UploadRoute(
        path="/v1/profiles/columns",
        tag="Recommendations",
        summary="List a file's columns",
        description="""
            For letting a person pick the `label`. The body is the file, as for `/v1/profiles`.
            Only its header is read, and it is then deleted.
        """,
        query=ColumnsQuery,
        answer=FileColumns,
        process=columns_of,
    ),
]

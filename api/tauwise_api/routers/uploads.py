"""The routes that take a file, for callers that cannot summarise it themselves."""

import json
from functools import partial
from inspect import cleandoc
from typing import Any

from fastapi import APIRouter, Request, Response

from tauwise.advice.answer import Advice, MulticlassAdvice
from tauwise.advice.uploads import UPLOADS, FileColumns, answer_upload
from tauwise.routes.answering import JSON
from tauwise.tables.limits import UPLOAD_LIMITS
from tauwise_api.openapi import PROBLEMS, described, described_query
from tauwise_api.requests import resources_of
from tauwise_api.uploads import FILE_BODY, received
from tauwise_solver.summaries.multiclass import MulticlassProfile
from tauwise_solver.summaries.profile import Profile

# Proxies refuse a response with a long header.
MAX_NOTES, MAX_NOTE_LENGTH = 5, 130

router = APIRouter(prefix="/v1", tags=["Files"], responses=PROBLEMS)


def _how_to_send(route: str) -> str:
    address = f"http://127.0.0.1:8000/v1/{route}"
    how = f"""
        The body is the file itself: `curl --data-binary @data.csv '{address}?label=y'`.
        It may also be a form with one file, whose other fields can stand in for the query's
        parameters: `curl -F file=@data.csv -F label=y {address}`. The file is delimited text,
        JSON Lines, ARFF, KEEL or LIBSVM, or a workbook, Parquet, NPZ, Stata, SAS or SPSS.

        Categories, dates, free text and gaps become features. A column that looks like a row
        number or an id is left out, and the `Tauwise-Notes` header, a JSON list of sentences, says
        so. The file may be as large as TAUWISE_MAX_UPLOAD_MIB, and hold {UPLOAD_LIMITS.values:,}
        values in {UPLOAD_LIMITS.rows:,} rows and {UPLOAD_LIMITS.columns:,} columns, and
        {UPLOAD_LIMITS.unpacked_mib} MiB once unpacked. It is deleted once read.
    """
    return f"\n\n{cleandoc(how)}"


def _add(name: str, answer: Any, summary: str, description: str) -> None:
    async def endpoint(request: Request) -> Response:
        async with received(request, UPLOADS[name].options) as (file, options):
            read = partial(answer_upload, name, file, options)
            return _response(*await resources_of(request).executors.upload.run(read))

    router.post(
        f"/{name}",
        summary=summary,
        description=description,
        dependencies=[described_query(UPLOADS[name].options)],
        response_model=described(answer),
        openapi_extra=FILE_BODY,
    )(endpoint)


def _response(body: bytes, notes: list[str]) -> Response:
    """The reader's notes go in a header, so that the body can be sent on unchanged."""
    headers = {"Cache-Control": "no-store"}
    if notes:
        shown = [note[:MAX_NOTE_LENGTH] for note in notes[:MAX_NOTES]]
        if len(notes) > MAX_NOTES:
            shown.append(f"{len(notes) - MAX_NOTES} more notes are not shown.")
        headers["Tauwise-Notes"] = json.dumps(shown)
    return Response(body, headers=headers, media_type=JSON)


_add(
    "advice",
    Advice | MulticlassAdvice,
    "Advise on a file",
    "What `tauwise advise --json` prints: the errors to expect of a model that is really fitted, "
    "or the threshold for a column of scores. Give at most one objective; the default is the "
    "balanced error." + _how_to_send("advice"),
)
_add(
    "profiles",
    Profile | MulticlassProfile,
    "Summarise a file into a profile",
    "Send the answer as the `dataset` of another route. With three labels or more it is a profile "
    "for `/v1/multiclass`." + _how_to_send("profiles"),
)
_add(
    "profiles/columns",
    FileColumns,
    "List a file's columns",
    "For letting a person pick the `label`. The body is the file, as for `/v1/profiles`. "
    "It is deleted once its header is found.",
)

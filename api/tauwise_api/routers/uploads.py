"""The routes that take a file, for callers that cannot summarise it themselves."""

import json
from functools import partial
from inspect import cleandoc

from fastapi import APIRouter, Request, Response

from tauwise_api.dependencies import Running
from tauwise_api.openapi import PROBLEMS, described, described_query
from tauwise_api.uploads import FILE_BODY, received
from tauwise_service.representations import JSON
from tauwise_service.resources import Resources
from tauwise_service.uploads import (
    MAX_CELLS,
    UPLOADS,
    ColumnsQuery,
    FileColumns,
    ProfileQuery,
    answer_upload,
)
from tauwise_solver.requests.multiclass import MulticlassProfileInput
from tauwise_solver.requests.profile import ProfileInput

# Proxies refuse a response with a long header.
MAX_NOTES, MAX_NOTE_LENGTH = 5, 130

router = APIRouter(prefix="/v1", tags=["Files"], responses=PROBLEMS)


@router.post(
    "/profiles",
    summary="Summarise a file into a profile",
    description=cleandoc(f"""
        The body is the file itself, in CSV, TSV, Parquet or NPZ:
        `curl --data-binary @data.csv 'http://127.0.0.1:8000/v1/profiles?label=y'`.
        It may also be a form with one file, whose other fields can stand in for the query's
        parameters: `curl -F file=@data.csv -F label=y http://127.0.0.1:8000/v1/profiles`.
        Send the answer as the `dataset` of another route. With 3 to 20 labels it is a
        profile for `/v1/multiclass`.

        A column that looks like a row number or an id is left out, and the `Tauwise-Notes`
        header, a JSON list of sentences, says so. The file may be as large as
        TAUWISE_MAX_UPLOAD_MIB and hold {MAX_CELLS:,} values. It is deleted once read.
    """),
    dependencies=[described_query(ProfileQuery)],
    response_model=described(ProfileInput | MulticlassProfileInput),
    openapi_extra=FILE_BODY,
)
async def profile(request: Request, resources: Running) -> Response:
    return await _answered(request, resources, "profiles")


@router.post(
    "/profiles/columns",
    summary="List a file's columns",
    dependencies=[described_query(ColumnsQuery)],
    response_model=described(FileColumns),
    openapi_extra=FILE_BODY,
)
async def columns(request: Request, resources: Running) -> Response:
    """For letting a person pick the `label`. The body is the file, as for `/v1/profiles`.
    Only its header is read, and it is then deleted.
    """
    return await _answered(request, resources, "profiles/columns")


async def _answered(request: Request, resources: Resources, name: str) -> Response:
    """The reader's notes go in a header, so that the body can be sent on unchanged."""
    async with received(request, resources, UPLOADS[name].options) as (file, options):
        read = partial(answer_upload, name, file, options)
        body, notes = await resources.executors.upload.run(read)
    headers = {"Cache-Control": "no-store"}
    if notes:
        shown = [note[:MAX_NOTE_LENGTH] for note in notes[:MAX_NOTES]]
        if len(notes) > MAX_NOTES:
            shown.append(f"{len(notes) - MAX_NOTES} more notes are not shown.")
        headers["Tauwise-Notes"] = json.dumps(shown)
    return Response(body, headers=headers, media_type=JSON)

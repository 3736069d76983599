"""The routes that take a file, for callers that cannot summarise it themselves."""

import asyncio
import errno
import json
import shutil
from functools import partial
from inspect import cleandoc
from typing import IO, Any

from fastapi import APIRouter, Request, Response
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException

from tauwise.advice.answer import Advice, MulticlassAdvice
from tauwise.advice.uploads import UPLOADS, FileColumns, answer_upload
from tauwise.routes.answering import JSON
from tauwise.routes.jobs import MIB
from tauwise.tables.limits import UPLOAD_LIMITS
from tauwise_api.openapi import PROBLEMS, described, described_query
from tauwise_api.requests import limited, options_in, resources_of
from tauwise_service.executors import Share, overloaded
from tauwise_service.scratch import nameless_file
from tauwise_solver.refusal import Refusal
from tauwise_solver.summaries.multiclass import MulticlassProfile
from tauwise_solver.summaries.profile import Profile

# Proxies refuse a response with a long header.
MAX_NOTES, MAX_NOTE_LENGTH = 5, 130
FORM = "multipart/form-data"
_HOW = "Send one file, as in `curl -F file=@data.csv -F label=y`."
_FILE = {"type": "string", "format": "binary"}
_FORM = {"type": "object", "properties": {"file": _FILE}, "required": ["file"]}
_CONTENT = {"application/octet-stream": {"schema": _FILE}, FORM: {"schema": _FORM}}

router = APIRouter(prefix="/v1", tags=["Files"], responses=PROBLEMS)


async def _answer(name: str, request: Request) -> Response:
    """The file is the whole body or one part of a form. It is deleted once it is read."""
    resources, model = resources_of(request), UPLOADS[name].options
    with Share(resources.upload_bytes) as room, nameless_file() as (file, path):
        request = limited(request, resources.settings.max_upload_mib * MIB, room)
        # While it arrives it counts as waiting, but takes no place from a complete file.
        with resources.executors.upload.depth.track_inprogress():
            if request.headers.get("content-type", "").lower().startswith(FORM):
                options = options_in(model, request, await _save_form(request, file))
            else:
                options = options_in(model, request)
                async for chunk in request.stream():
                    await asyncio.to_thread(file.write, chunk)
            file.flush()
        read = partial(answer_upload, name, path, options)
        body, notes = await resources.executors.upload.run(read)
    # The reader's notes go in a header, so that the body can be sent on unchanged.
    shown = [note[:MAX_NOTE_LENGTH] for note in notes[:MAX_NOTES]]
    if len(notes) > MAX_NOTES:
        shown.append(f"{len(notes) - MAX_NOTES} more notes are not shown.")
    headers = {"Tauwise-Notes": json.dumps(shown)} if notes else {}
    return Response(body, headers=headers | {"Cache-Control": "no-store"}, media_type=JSON)


async def _save_form(request: Request, file: IO[bytes]) -> list[tuple[str, str]]:
    """Write the form's file to `file`, and return its other fields."""
    try:
        async with request.form(max_files=1, max_fields=20, max_part_size=64 * 1024) as form:
            uploads = [part for _, part in form.multi_items() if isinstance(part, UploadFile)]
            if not uploads:
                raise Refusal("missing_field", "file", f"The form has no file. {_HOW}")
            await asyncio.to_thread(shutil.copyfileobj, uploads[0].file, file)
    except HTTPException as error:
        raise Refusal("invalid_form", "", f"{error.detail} {_HOW}") from None
    return [(name, part) for name, part in form.multi_items() if isinstance(part, str)]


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
        try:
            return await _answer(name, request)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            raise overloaded("The server's temporary folder has no room for the file.") from None

    router.post(
        f"/{name}",
        summary=summary,
        description=description,
        dependencies=[described_query(UPLOADS[name].options)],
        response_model=described(answer),
        # A body that is streamed is not a parameter of its route.
        openapi_extra={"requestBody": {"required": True, "content": _CONTENT}},
    )(endpoint)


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

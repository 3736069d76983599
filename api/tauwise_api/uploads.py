"""Receives a file, sent as the whole body or as one part of a multipart form."""

import asyncio
import errno
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import IO

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request

from tauwise.routes.jobs import MIB
from tauwise_api.requests import limited, options_in, resources_of
from tauwise_service.executors import Share, overloaded
from tauwise_service.scratch import nameless_file
from tauwise_solver.refusal import Refusal
from tauwise_solver.requests.base import Options

FORM = "multipart/form-data"
_HOW = "Send one file, as in `curl -F file=@data.csv -F label=y`."
_FILE = {"type": "string", "format": "binary"}
_FORM = {"type": "object", "properties": {"file": _FILE}, "required": ["file"]}
_CONTENT = {"application/octet-stream": {"schema": _FILE}, FORM: {"schema": _FORM}}
FILE_BODY = {"requestBody": {"required": True, "content": _CONTENT}}
"""For the reference, since a body that is streamed is not a parameter of its route."""


@asynccontextmanager
async def received(request: Request, model: type[Options]) -> AsyncIterator[tuple[Path, Options]]:
    """A temporary file, whose name says nothing, and its options. They may also come in a form."""
    resources = resources_of(request)
    try:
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
            yield path, options
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise overloaded("The server's temporary folder has no room for the file.") from None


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

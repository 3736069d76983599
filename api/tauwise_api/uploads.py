"""Receives a file, sent as the whole body or as one part of a multipart form."""

import asyncio
import errno
import shutil
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import IO

from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from tauwise_api.bodies import Body
from tauwise_api.dependencies import options_in
from tauwise_api.problems import HttpError
from tauwise_service.executors import Overloaded, Share
from tauwise_service.resources import Resources
from tauwise_service.scratch import nameless_file
from tauwise_service.settings import MIB
from tauwise_solver.requests.base import Options

FORM = "multipart/form-data"
MAX_FIELDS, MAX_FIELD_BYTES = 20, 64 * 1024

_HOW = "Send one file, as in `curl -F file=@data.csv -F label=y`."


_FILE = {"type": "string", "format": "binary"}
_FORM = {"type": "object", "properties": {"file": _FILE}, "required": ["file"]}
_CONTENT = {"application/octet-stream": {"schema": _FILE}, FORM: {"schema": _FORM}}
FILE_BODY = {"requestBody": {"required": True, "content": _CONTENT}}
"""For the reference, since a body that is streamed is not a parameter of its route."""


@asynccontextmanager
async def received(
    request: Request, resources: Resources, model: type[Options]
) -> AsyncIterator[tuple[Path, Options]]:
    """A temporary file, whose name says nothing, and its options. They may also come in a form."""
    with _or_overloaded(), Share(resources.upload_bytes) as room, nameless_file() as (file, path):
        body = Body(request, resources.settings.max_upload_mib * MIB, room).chunks()
        # While it arrives it counts as waiting, but takes no place from a file that is complete.
        with resources.executors.upload.depth.track_inprogress():
            if request.headers.get("content-type", "").lower().startswith(FORM):
                options = options_in(model, request, await _save_form(request, body, file))
            else:
                options = options_in(model, request)
                async for chunk in body:
                    await asyncio.to_thread(file.write, chunk)
            file.flush()
        yield path, options


@contextmanager
def _or_overloaded() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise Overloaded("The server's temporary folder has no room for the file.") from None


async def _save_form(
    request: Request, body: AsyncGenerator[bytes], file: IO[bytes]
) -> list[tuple[str, str]]:
    """Write the form's file to `file`, and return its other fields."""
    parser = MultiPartParser(
        request.headers, body, max_files=1, max_fields=MAX_FIELDS, max_part_size=MAX_FIELD_BYTES
    )
    parser.spool_max_size = MAX_FIELD_BYTES
    try:
        form = await parser.parse()
    except MultiPartException as error:
        raise HttpError(400, "invalid_form", f"{error.message} {_HOW}") from None
    try:
        upload = next(
            (part for _, part in form.multi_items() if isinstance(part, UploadFile)), None
        )
        if upload is None:
            raise HttpError(422, "missing_field", f"The form has no file. {_HOW}", field="file")
        await asyncio.to_thread(shutil.copyfileobj, upload.file, file)
    finally:
        await form.close()
    return [(name, part) for name, part in form.multi_items() if isinstance(part, str)]

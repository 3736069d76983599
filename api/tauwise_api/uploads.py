"""Receives a file, sent as the whole body or as one part of a multipart form."""

import asyncio
import shutil
from collections.abc import AsyncGenerator
from pathlib import Path

from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from tauwise_api.problems import HttpError

FORM = "multipart/form-data"
MAX_FIELDS, MAX_FIELD_BYTES = 20, 64 * 1024

_HOW = "Send one file, as in `curl -F file=@data.csv -F label=y`."


def is_form(request: Request) -> bool:
    return request.headers.get("content-type", "").lower().startswith(FORM)


async def save_body(body: AsyncGenerator[bytes], path: Path) -> None:
    with path.open("wb") as file:
        async for chunk in body:
            await asyncio.to_thread(file.write, chunk)


async def save_form(
    request: Request, body: AsyncGenerator[bytes], path: Path
) -> list[tuple[str, str]]:
    """Write the form's file to `path`, and return its other fields."""
    parser = MultiPartParser(
        request.headers, body, max_files=1, max_fields=MAX_FIELDS, max_part_size=MAX_FIELD_BYTES
    )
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
        with path.open("wb") as file:
            await asyncio.to_thread(shutil.copyfileobj, upload.file, file)
    finally:
        await form.close()
    return [(name, part) for name, part in form.multi_items() if isinstance(part, str)]

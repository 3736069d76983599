"""Reads request bodies within limits. Their declared type is ignored, so plain `curl -d` works."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import ExitStack

from starlette.requests import Request

from tauwise_api.problems import HttpError
from tauwise_service.answering import SMALL_BYTES
from tauwise_service.executors import Allowance
from tauwise_service.settings import MIB

IDLE_SECONDS = 30


async def chunks(request: Request, limit: int) -> AsyncGenerator[bytes]:
    """The body, piece by piece; a problem as soon as it is known to be unacceptable."""
    headers = request.headers
    if headers.get("content-encoding", "identity").lower() != "identity":
        detail = "Compressed bodies are not accepted. Send it without Content-Encoding."
        raise HttpError(
            415, "unsupported_encoding", detail, headers={"Accept-Encoding": "identity"}
        )
    if int(headers.get("content-length", 0)) > limit:
        raise _too_large(limit)
    size, more = 0, True
    while more:
        try:
            async with asyncio.timeout(IDLE_SECONDS):
                message = await request.receive()
        except TimeoutError:
            detail = f"No part of the body came for {IDLE_SECONDS} s."
            raise HttpError(408, "body_timeout", detail, headers={"Connection": "close"}) from None
        if message["type"] == "http.disconnect":
            raise HttpError(400, "incomplete_body", "The connection closed before the body ended.")
        chunk, more = message.get("body", b""), message.get("more_body", False)
        size += len(chunk)
        if size > limit:
            raise _too_large(limit)
        yield chunk


async def read(request: Request, limit: int, memory: Allowance, held: ExitStack) -> bytes:
    """The whole body. A large one counts against `memory` until `held` is closed."""
    pieces, size = [], 0
    async for chunk in chunks(request, limit):
        size += len(chunk)
        if size > SMALL_BYTES:
            held.enter_context(memory.take(len(chunk)))
        pieces.append(chunk)
    # Windows editors and shells put a byte-order mark before UTF-8.
    return b"".join(pieces).removeprefix(b"\xef\xbb\xbf")


def _too_large(limit: int) -> HttpError:
    return HttpError(413, "body_too_large", f"The body is over this route's {limit / MIB:g} MiB.")

"""Reads request bodies within limits. Their declared type is ignored, so plain `curl -d` works."""

import asyncio
from collections.abc import AsyncGenerator
from time import monotonic

from starlette.requests import Request

from tauwise_api.problems import HttpError
from tauwise_service.answering import SMALL_BYTES
from tauwise_service.executors import Share
from tauwise_service.settings import MIB

IDLE_SECONDS = 30
SLOWEST_BYTES_PER_SECOND = 1024
"""On average, after the first `IDLE_SECONDS`. A trickle could otherwise hold its room for ever."""


async def chunks(request: Request, limit: int, room: Share) -> AsyncGenerator[bytes]:
    """The body, piece by piece; a problem as soon as it is known to be unacceptable.

    A large one is added to `room` as it comes.
    """
    headers = dict(request.scope["headers"])
    if headers.get(b"content-encoding", b"identity").lower() != b"identity":
        detail = "Compressed bodies are not accepted. Send it without Content-Encoding."
        raise HttpError(
            415, "unsupported_encoding", detail, headers={"Accept-Encoding": "identity"}
        )
    if int(headers.get(b"content-length", 0)) > limit:
        raise _too_large(limit)
    start, size, more = monotonic(), 0, True
    while more:
        lag = max(0, monotonic() - start - size / SLOWEST_BYTES_PER_SECOND)
        try:
            async with asyncio.timeout(IDLE_SECONDS - lag):
                message = await request.receive()
        except TimeoutError:
            detail = f"The body paused for {IDLE_SECONDS} s, or came at under 1 KiB a second."
            raise HttpError(408, "body_timeout", detail, headers={"Connection": "close"}) from None
        if message["type"] == "http.disconnect":
            raise HttpError(400, "incomplete_body", "The connection closed before the body ended.")
        chunk, more = message.get("body", b""), message.get("more_body", False)
        size += len(chunk)
        if size > limit:
            raise _too_large(limit)
        if size > SMALL_BYTES:
            room.add(len(chunk))
        yield chunk


async def read(request: Request, limit: int, room: Share) -> bytes:
    pieces = [chunk async for chunk in chunks(request, limit, room)]
    # Windows editors and shells put a byte-order mark before UTF-8.
    return b"".join(pieces).removeprefix(b"\xef\xbb\xbf")


def _too_large(limit: int) -> HttpError:
    return HttpError(413, "body_too_large", f"The body is over this route's {limit / MIB:g} MiB.")

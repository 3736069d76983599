"""Reads request bodies within limits. Their declared type is ignored, so plain `curl -d` works."""

import asyncio
from collections.abc import AsyncGenerator
from time import monotonic

from starlette.requests import Request
from starlette.types import Message

from tauwise_api.problems import HttpError
from tauwise_service.answering import SMALL_BYTES
from tauwise_service.executors import Share
from tauwise_service.settings import MIB

IDLE_SECONDS = 30
SLOWEST_BYTES_PER_SECOND = 1024
"""On average, after the first `IDLE_SECONDS`. A trickle could otherwise hold its room for ever."""
ARRIVED = "tauwise.arrived"
"""The protocol puts this in a request's scope once all of its body has come."""


class Body:
    """A body's pieces; a problem as soon as it is known to be unacceptable.

    A large one is added to `room` as it comes.
    """

    def __init__(self, request: Request, limit: int, room: Share) -> None:
        headers = dict(request.scope["headers"])
        if headers.get(b"content-encoding", b"identity").lower() != b"identity":
            detail = "Compressed bodies are not accepted. Send it without Content-Encoding."
            raise HttpError(
                415, "unsupported_encoding", detail, headers={"Accept-Encoding": "identity"}
            )
        if int(headers.get(b"content-length", 0)) > limit:
            raise _too_large(limit)
        self._request, self._limit, self._room = request, limit, room
        self._start, self._size, self._more = monotonic(), 0, True

    async def whole(self) -> bytes:
        pieces = []
        while self._more:
            pieces.append(await self._next())
        # Windows editors and shells put a byte-order mark before UTF-8.
        return b"".join(pieces).removeprefix(b"\xef\xbb\xbf")

    async def chunks(self) -> AsyncGenerator[bytes]:
        while self._more:
            yield await self._next()

    async def _next(self) -> bytes:
        # Setting a timer is a twentieth of the cost of a small request, whose body is here already.
        receive = self._request.receive if ARRIVED in self._request.scope else self._wait
        message = await receive()
        if message["type"] == "http.disconnect":
            raise HttpError(400, "incomplete_body", "The connection closed before the body ended.")
        chunk: bytes = message.get("body", b"")
        self._more = message.get("more_body", False)
        self._size += len(chunk)
        if self._size > self._limit:
            raise _too_large(self._limit)
        if self._size > SMALL_BYTES:
            self._room.add(len(chunk))
        return chunk

    async def _wait(self) -> Message:
        lag = max(0, monotonic() - self._start - self._size / SLOWEST_BYTES_PER_SECOND)
        try:
            async with asyncio.timeout(IDLE_SECONDS - lag):
                return await self._request.receive()
        except TimeoutError:
            detail = f"The body paused for {IDLE_SECONDS} s, or came at under 1 KiB a second."
            raise HttpError(408, "body_timeout", detail, headers={"Connection": "close"}) from None


def _too_large(limit: int) -> HttpError:
    return HttpError(413, "body_too_large", f"The body is over this route's {limit / MIB:g} MiB.")

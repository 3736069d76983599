"""Reads a request: its body within limits, and its options."""

import asyncio
from collections.abc import Iterable
from time import monotonic
from typing import TypeVar

from starlette.requests import Request
from starlette.types import Message

from tauwise.routes.jobs import MIB
from tauwise_service.answering import SMALL_BYTES
from tauwise_service.executors import Share
from tauwise_service.resources import Resources
from tauwise_solver.refusal import Refusal
from tauwise_solver.requests.base import Options
from tauwise_solver.requests.validation import LONGEST_NAME, parse_value

Query = TypeVar("Query", bound=Options)

IDLE_SECONDS = 30
SLOWEST_BYTES_PER_SECOND = 1024
"""On average, after the first `IDLE_SECONDS`. A trickle could otherwise hold its room for ever."""
ARRIVED = "tauwise.arrived"
"""The protocol puts this in a request's scope once all of its body has come."""


def resources_of(request: Request) -> Resources:
    resources: Resources = request.scope["state"]["resources"]
    return resources


def options_in(model: type[Query], request: Request, form: Iterable[tuple[str, str]] = ()) -> Query:
    """The query string and a form's fields, validated as `tauwise.InProcess` validates them."""
    values: dict[str, str] = {}
    for name, value in (*request.query_params.multi_items(), *form):
        if name in values:
            name = name[:LONGEST_NAME]
            raise Refusal("invalid_value", name, f"`{name}` is given twice.")
        values[name] = value
    return parse_value(model, values)


def limited(request: Request, limit: int, room: Share) -> Request:
    """The same request, whose body is refused as soon as it is known to be unacceptable.

    A large one is added to `room` as it comes.
    """
    headers, start, size = dict(request.scope["headers"]), monotonic(), 0
    if headers.get(b"content-encoding", b"identity").lower() != b"identity":
        detail = "Compressed bodies are not accepted. Send it without Content-Encoding."
        raise Refusal("unsupported_encoding", "", detail)
    _require_at_most(limit, int(headers.get(b"content-length", 0)))

    async def receive() -> Message:
        nonlocal size
        # Setting a timer is a twentieth of the cost of a small request, whose body is here already.
        if ARRIVED in request.scope:
            message = await request.receive()
        else:
            lag = max(0, monotonic() - start - size / SLOWEST_BYTES_PER_SECOND)
            message = await _receive_within(IDLE_SECONDS - lag, request)
        if message["type"] == "http.disconnect":
            raise Refusal("incomplete_body", "", "The connection closed before the body ended.")
        size += (added := len(message.get("body", b"")))
        _require_at_most(limit, size)
        if size > SMALL_BYTES:
            room.add(added)
        return message

    return Request(request.scope, receive)


async def _receive_within(seconds: float, request: Request) -> Message:
    try:
        async with asyncio.timeout(seconds):
            return await request.receive()
    except TimeoutError:
        detail = f"The body paused for {IDLE_SECONDS} s, or came at under 1 KiB a second."
        raise Refusal("body_timeout", "", detail) from None


def _require_at_most(limit: int, size: int) -> None:
    if size > limit:
        raise Refusal("body_too_large", "", f"The body is over this route's {limit / MIB:g} MiB.")

"""A connection to Redis that is kept open, so that no request waits for a handshake."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from redis.asyncio import ConnectionPool
from redis.exceptions import ResponseError

from tauwise_service.redis_faults import CLUSTER_TEST, SILENT, cause_of

SOCKET_SECONDS = 3
"""For a handshake, and for any reply. Requests give up much sooner."""
SECOND_LOOK_SECONDS = 0.005


class Link:
    """Commands share one socket without waiting for each other's replies.

    In a pool, each command that found no idle connection would pay six round trips for a new one.
    """

    def __init__(self, url: str) -> None:
        pool: Any = ConnectionPool.from_url(url)
        # The library's own timeout, on Python 3.11, can swallow a cancellation.
        pool.connection_kwargs["socket_timeout"] = None
        self.connection = pool.make_connection()
        # These locks are first come, first served, so replies are read in the order of commands.
        self._writing, self._reading = asyncio.Lock(), asyncio.Lock()
        self._latest: asyncio.Task[Any] | None = None
        self.fault: str | None = SILENT
        """Why commands are not being sent; None while they are."""
        self.round_trip = 0.0

    def send(self, *command: Any) -> asyncio.Task[Any]:
        """The future reply. It is an exception if Redis refuses, and None if the link breaks."""
        self._latest = asyncio.create_task(self._exchange(command))
        return self._latest

    async def ask(self, *command: Any, within: float) -> Any:
        """The reply, or None if it is late. Nothing more is then asked until it has come."""
        if self.fault:
            return None
        reply = self.send(*command)
        # The second look finds a reply that came in time while this process was held up.
        for seconds in (within, SECOND_LOOK_SECONDS):
            await asyncio.wait([reply], timeout=seconds)
            if reply.done():
                return reply.result()
        self.fault = self.fault or SILENT
        return None

    async def refresh(self) -> None:
        """Find a broken connection before a request does, and open it again."""
        if self.connection.is_connected:
            if not self.fault:  # Otherwise a late reply is awaited, which does as well.
                self.send("PING")
            return
        async with self._closed_on_failure(), self._writing, self._reading:
            await self.connection.connect()
            start = time.monotonic()
            await self.connection.send_command(*CLUSTER_TEST)
            await self.connection.read_response()
            self.round_trip, self.fault = time.monotonic() - start, None

    async def _exchange(self, command: tuple[Any, ...]) -> Any:
        async with self._closed_on_failure():
            async with self._writing:
                if not self.connection.is_connected:
                    return None
                await self.connection.send_command(*command)
            async with self._reading:
                try:
                    reply = await self.connection.read_response()
                except ResponseError as refusal:
                    reply = refusal
            if asyncio.current_task() is self._latest:
                self.fault = None
            return reply

    @asynccontextmanager
    async def _closed_on_failure(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(SOCKET_SECONDS):
                yield
        except Exception as error:
            self.fault = cause_of(error)
            await self.connection.disconnect(nowait=True)

"""A connection to Redis that is kept open, so that no request waits for a handshake."""

import asyncio
import time
from typing import Any

from redis.asyncio import ConnectionPool
from redis.exceptions import ResponseError

from tauwise_service.redis_faults import CLUSTER_TEST, SILENT, cause_of

SOCKET_SECONDS = 3
"""For any reply. Requests give up much sooner."""
HANDSHAKE_SECONDS = 5
RETRY_SECONDS = 0.5
SECOND_LOOK_SECONDS = 0.005

Reply = asyncio.Future[Any]


class Link:
    """Commands share one socket without waiting for each other, and replies come in their order.

    In a pool, each command that found no idle connection would pay six round trips for a new one.
    """

    def __init__(self, url: str) -> None:
        self._pool = ConnectionPool.from_url(url)
        # The library's own timeout, on Python 3.11, can swallow a cancellation.
        self._pool.connection_kwargs["socket_timeout"] = None
        self._unsent: asyncio.Queue[tuple[tuple[Any, ...], Reply]] = asyncio.Queue()
        self._unanswered: asyncio.Queue[Reply] = asyncio.Queue()
        self.fault: str | None = SILENT
        """Why commands are not being sent; None while they are."""
        self.round_trip = 0.0
        self.tried = asyncio.Event()
        """Set once the first attempt to connect has ended, either way."""

    def send(self, *command: Any) -> Reply:
        """The future reply. It is an exception if Redis refuses, and None if the link breaks."""
        reply = asyncio.get_running_loop().create_future()
        if self.fault:
            reply.set_result(None)
        else:
            self._unsent.put_nowait((command, reply))
        return reply

    async def ask(self, *command: Any, within: float) -> Any:
        """The reply, or None if it is late. Nothing more is then sent until it has come."""
        reply = self.send(*command)
        # The second look finds a reply that came in time while this process was held up.
        for seconds in (within, SECOND_LOOK_SECONDS):
            await asyncio.wait([reply], timeout=seconds)
            if reply.done():
                return reply.result()
        self.fault = self.fault or SILENT
        return None

    async def keep_open(self) -> None:
        """Until cancelled."""
        while True:
            connection = self._pool.make_connection()  # type: ignore[no-untyped-call]
            try:
                await self._open(connection)
                await self._carry(connection)
            except Exception as error:
                self.fault = cause_of(error)
            finally:
                self.tried.set()
                await connection.disconnect(nowait=True)
            while not self._unsent.empty():
                self._unsent.get_nowait()[1].set_result(None)
            while not self._unanswered.empty():
                self._unanswered.get_nowait().set_result(None)
            await asyncio.sleep(RETRY_SECONDS)

    async def _open(self, connection: Any) -> None:
        async with asyncio.timeout(HANDSHAKE_SECONDS):
            await connection.connect()
            start = time.monotonic()
            await connection.send_command(*CLUSTER_TEST)
            await connection.read_response()
        self.round_trip, self.fault = time.monotonic() - start, None
        self.tried.set()

    async def _carry(self, connection: Any) -> None:
        """Until the connection fails. A `TaskGroup` loses a cancellation that meets a failure."""
        loops = self._write(connection), self._read(connection), self._keep_alive()
        tasks = [asyncio.create_task(loop) for loop in loops]
        try:
            ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            ended.pop().result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _keep_alive(self) -> None:
        """Find a broken connection before a request does."""
        while True:
            await asyncio.sleep(RETRY_SECONDS)
            self.send("PING")

    async def _write(self, connection: Any) -> None:
        while True:
            command, reply = await self._unsent.get()
            self._unanswered.put_nowait(reply)
            await connection.send_command(*command)

    async def _read(self, connection: Any) -> None:
        while True:
            reply, value = await self._unanswered.get(), None
            try:
                async with asyncio.timeout(SOCKET_SECONDS):
                    value = await connection.read_response()
            except ResponseError as error:
                value = error
            except BaseException:
                self.fault = SILENT
                raise
            finally:
                reply.set_result(value)
            if self._unanswered.empty():
                self.fault = None

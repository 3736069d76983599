"""The cache tier in Redis, and whether Redis can be used.

Whatever goes wrong there is a miss, never an error or a long wait.
"""

import asyncio
from contextlib import AsyncExitStack
from hashlib import blake2b

from tauwise.routes.probes import RedisState
from tauwise_service.logs import log
from tauwise_service.redis_faults import FULL, WRITE_TEST, cause_of
from tauwise_service.redis_link import Link

SLACK_SECONDS = 0.1
"""How late a reply may be, beyond the usual round trip."""
LONGEST_WAIT_SECONDS = 0.22
PUT_SECONDS = 0.01
"""Enough to hand an answer over before its caller can ask another server for it."""
CHECK_SECONDS = 0.5
CHECKSUM_BYTES = 16


class RedisCache:
    def __init__(self, url: str, ttl_seconds: int) -> None:
        # Checks have a link of their own, where no large answer stands before them.
        self._link, self._checks = Link(url), Link(url)
        self._ttl_seconds = ttl_seconds
        self._fault: str | None = None

    async def keep_open(self, stack: AsyncExitStack) -> None:
        """Try to connect now, and keep `state` true to life until `stack` is closed."""

        async def refresh() -> None:
            await asyncio.gather(self._link.refresh(), self._checks.refresh())
            await self.check()

        async def watch() -> None:
            while True:
                await asyncio.sleep(CHECK_SECONDS)
                await refresh()

        for link in (self._link, self._checks):
            stack.push_async_callback(link.connection.disconnect, nowait=True)
        await refresh()
        stack.callback(asyncio.create_task(watch()).cancel)

    @property
    def state(self) -> RedisState:
        return "ok" if self._fault is None else "full" if self._fault == FULL else "unavailable"

    async def check(self) -> str | None:
        """Why jobs cannot even be read just now, if they cannot."""
        link = self._checks
        reply = await link.ask(*WRITE_TEST, within=2 * max(SLACK_SECONDS, link.round_trip))
        fault = link.fault or (cause_of(reply) if isinstance(reply, Exception) else None)
        if fault and fault != self._fault:
            log.warning("%s. Answers still come, but no job can start.", fault)
        elif self._fault and not fault:
            log.info("Redis is back")
        self._fault = fault
        return None if fault == FULL else fault

    async def get(self, key: bytes) -> bytes | None:
        if self.state == "unavailable":
            return None
        patience = min(self._link.round_trip + SLACK_SECONDS, LONGEST_WAIT_SECONDS)
        entry = await self._link.ask("GET", _name(key), within=patience)
        if not isinstance(entry, bytes):
            return None
        checksum, body = entry[:CHECKSUM_BYTES], entry[CHECKSUM_BYTES:]
        return body if checksum == _checksum(key, body) else None

    async def put(self, key: bytes, body: bytes) -> None:
        if not self._link.fault:
            entry = _checksum(key, body) + body
            stored = self._link.send("SET", _name(key), entry, "EX", self._ttl_seconds)
            await asyncio.wait([stored], timeout=PUT_SECONDS)


def _name(key: bytes) -> str:
    return f"tauwise:cache:{key.hex()}"


def _checksum(key: bytes, body: bytes) -> bytes:
    """Covers the key too, so that a sound entry under the wrong name counts as damaged."""
    return blake2b(body, digest_size=CHECKSUM_BYTES, key=key).digest()

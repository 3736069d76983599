"""The cache tier in Redis. Whatever goes wrong there is a miss, never an error or a long wait."""

import asyncio
from hashlib import blake2b

from tauwise_service.redis_health import RedisHealth
from tauwise_service.redis_link import Link

SLACK_SECONDS = 0.1
"""How late a reply may be, beyond the usual round trip."""
LONGEST_WAIT_SECONDS = 0.22
PUT_SECONDS = 0.01
"""Enough to hand an answer over before its caller can ask another server for it."""
CHECKSUM_BYTES = 16


class SharedCache:
    def __init__(self, link: Link, health: RedisHealth, ttl_seconds: int) -> None:
        self._link = link
        self._health = health
        self._ttl_seconds = ttl_seconds

    async def get(self, key: bytes) -> bytes | None:
        if self._health.state == "unavailable":
            return None
        patience = min(self._link.round_trip + SLACK_SECONDS, LONGEST_WAIT_SECONDS)
        entry = await self._link.ask("GET", _name(key), within=patience)
        if not isinstance(entry, bytes):
            return None
        checksum, body = entry[:CHECKSUM_BYTES], entry[CHECKSUM_BYTES:]
        return body if checksum == _checksum(key, body) else None

    async def put(self, key: bytes, body: bytes) -> None:
        entry = _checksum(key, body) + body
        stored = self._link.send("SET", _name(key), entry, "EX", self._ttl_seconds)
        await asyncio.wait([stored], timeout=PUT_SECONDS)


def _name(key: bytes) -> str:
    return f"tauwise:cache:{key.hex()}"


def _checksum(key: bytes, body: bytes) -> bytes:
    """Covers the key too, so that a sound entry under the wrong name counts as damaged."""
    return blake2b(body, digest_size=CHECKSUM_BYTES, key=key).digest()

"""The cache tier in Redis. Whatever goes wrong there is a miss, never an error or a long wait."""

import asyncio
import logging
from collections.abc import Awaitable
from hashlib import blake2b
from typing import Any

from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import MaxConnectionsError, RedisError, ResponseError

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 0.1
PROBE_SECONDS = 0.5
CHECKSUM_BYTES = 16


class SharedCache:
    """After one failure, requests leave Redis alone until `watch` finds it well again."""

    def __init__(self, url: str, ttl_seconds: int) -> None:
        self._redis = Redis.from_url(url, retry=Retry(NoBackoff(), 0))
        self._ttl_seconds = ttl_seconds
        self.available = True

    async def get(self, key: bytes) -> bytes | None:
        if not self.available:
            return None
        entry = await self._attempt(self._redis.get(_name(key)))
        if not isinstance(entry, bytes):
            return None
        checksum, body = entry[:CHECKSUM_BYTES], entry[CHECKSUM_BYTES:]
        return body if checksum == _checksum(key, body) else None

    async def put(self, key: bytes, body: bytes) -> None:
        if self.available:
            entry = _checksum(key, body) + body
            await self._attempt(self._redis.set(_name(key), entry, ex=self._ttl_seconds))

    async def probe(self) -> None:
        self._set_available(bool(await self._attempt(self._redis.ping())))

    async def watch(self) -> None:
        """Keep `available` true to life, until cancelled."""
        while True:
            await asyncio.sleep(PROBE_SECONDS)
            await self.probe()

    async def close(self) -> None:
        await self._redis.aclose()

    async def _attempt(self, command: Awaitable[Any]) -> Any:
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                return await command
        except (ResponseError, MaxConnectionsError):
            # Full, busy or holding the wrong type: it said so at once, so keep using it.
            return None
        except (RedisError, OSError):
            self._set_available(False)
            return None

    def _set_available(self, available: bool) -> None:
        if available and not self.available:
            log.info("Redis is back")
        elif self.available and not available:
            log.warning("Redis does not answer; carrying on without it")
        self.available = available


def _name(key: bytes) -> str:
    return f"tauwise:cache:{key.hex()}"


def _checksum(key: bytes, body: bytes) -> bytes:
    """Covers the key too, so that a sound entry under the wrong name counts as damaged."""
    return blake2b(body, digest_size=CHECKSUM_BYTES, key=key).digest()

"""Computes each answer once: in-process cache, then Redis, then the solver."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from cachetools import LRUCache

import tauwise
from tauwise_service.executors import Executors
from tauwise_solver.cost import CostClass
from tauwise_solver.encoding import to_json
from tauwise_solver.version import VERSION, source_digest

if TYPE_CHECKING:
    from tauwise_service.redis_cache import RedisCache

Source = Literal["memory", "redis", "solver"]
Identity = tuple[bytes, CostClass]
"""A question's key, and where it is solved."""

LARGEST_ENTRY_BYTES = 4 * 2**20
ENTRY_OVERHEAD_BYTES = 300
"""The key and the cache's own bookkeeping."""
KEPT_IDENTITIES = 1024
RELEASE = f"{VERSION} {source_digest(Path(tauwise.__file__).parent)}"


def key_of(topic: str, question: object) -> bytes:
    """Equal for equal questions however they were spelt, and different after an upgrade."""
    return blake2b(f"{RELEASE} {topic} ".encode() + to_json(question), digest_size=20).digest()


@dataclass
class _Flight:
    """An answer on its way, and how many callers still wait for it."""

    task: asyncio.Task[tuple[bytes, Source]]
    callers: int = 0


class Cache:
    """Answers as the bytes that are sent, so that a hit and a miss cannot differ."""

    def __init__(self, capacity_bytes: int, redis: "RedisCache | None", executors: Executors):
        self._local: LRUCache[bytes, bytes] = LRUCache(
            capacity_bytes, getsizeof=lambda body: len(body) + ENTRY_OVERHEAD_BYTES
        )
        self.identities: LRUCache[str, Identity] = LRUCache(KEPT_IDENTITIES)
        """By a digest of each body that has been validated, so that it need not be again."""
        self._largest = min(LARGEST_ENTRY_BYTES, capacity_bytes // 4)
        self.redis = redis
        self._executors = executors
        self._in_flight: dict[bytes, _Flight] = {}

    async def answer(
        self, key: bytes, cost_class: CostClass, compute: Callable[[], bytes]
    ) -> tuple[bytes, Source]:
        if (body := self._local.get(key)) is not None:
            return body, "memory"
        if cost_class is CostClass.INLINE and self.redis is None:
            # Nothing here yields to the event loop, so no equal request can come in between.
            return await self._fetch(key, cost_class, compute)
        flight = self._in_flight.get(key)
        is_first = flight is None
        if flight is None:
            task = asyncio.create_task(self._fetch(key, cost_class, compute))
            flight = self._in_flight[key] = _Flight(task)
        flight.callers += 1
        try:
            body, source = await asyncio.shield(flight.task)
        finally:
            flight.callers -= 1
            if not flight.callers:
                del self._in_flight[key]
                flight.task.cancel()
        return body, source if is_first else "memory"

    async def _fetch(
        self, key: bytes, cost_class: CostClass, compute: Callable[[], bytes]
    ) -> tuple[bytes, Source]:
        found = await self.redis.get(key) if self.redis else None
        body = found or await self._executors.run(cost_class, compute)
        if len(body) <= self._largest:
            # A copy, since orjson's bytes hold on to a buffer several times their length.
            self._local[key] = bytes(memoryview(body))
            if self.redis and not found:
                await self.redis.put(key, body)
        return body, "redis" if found else "solver"

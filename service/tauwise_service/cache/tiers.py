"""Computes each answer once: in-process cache, then Redis, then the solver."""

import asyncio
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from hashlib import blake2b
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from cachetools import LRUCache

from tauwise_service.executors import Executors
from tauwise_solver.cost import CostClass
from tauwise_solver.encoding import to_json
from tauwise_solver.version import VERSION, source_digest

if TYPE_CHECKING:
    from tauwise_service.cache.on_redis import SharedCache

Source = Literal["memory", "redis", "solver"]
Identity = tuple[bytes, CostClass]
"""A question's key, and where it is solved."""

LARGEST_ENTRY_BYTES = 4 * 2**20
ENTRY_OVERHEAD_BYTES = 300
"""The key and the cache's own bookkeeping."""
KEPT_SPELLINGS = 1024
_CHARTS = source_digest(Path(__file__).parents[1] / "charts")
RELEASE = f"{version('tauwise-server')} {VERSION} {_CHARTS}"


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

    def __init__(
        self, capacity_bytes: int, shared: "SharedCache | None", executors: Executors
    ) -> None:
        self._local: LRUCache[bytes, bytes] = LRUCache(
            capacity_bytes, getsizeof=lambda body: len(body) + ENTRY_OVERHEAD_BYTES
        )
        self.spellings: LRUCache[Hashable, Identity] = LRUCache(KEPT_SPELLINGS)
        """Of bodies that have been validated, so that the same bytes need not be again."""
        self._largest = min(LARGEST_ENTRY_BYTES, capacity_bytes // 4)
        self._shared = shared
        self._executors = executors
        self._in_flight: dict[bytes, _Flight] = {}

    def in_memory(self, key: bytes) -> bytes | None:
        return self._local.get(key)

    async def answer(
        self, key: bytes, cost_class: CostClass, compute: Callable[[], bytes]
    ) -> tuple[bytes, Source]:
        if (body := self._local.get(key)) is not None:
            return body, "memory"
        if cost_class is CostClass.INLINE and self._shared is None:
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
        if self._shared and (body := await self._shared.get(key)) is not None:
            self._keep(key, body)
            return body, "redis"
        body = await self._executors.run(cost_class, compute)
        if self._keep(key, body) and self._shared:
            await self._shared.put(key, body)
        return body, "solver"

    def _keep(self, key: bytes, body: bytes) -> bool:
        if len(body) > self._largest:
            return False
        # A copy, since orjson's bytes hold on to a buffer several times their length.
        self._local[key] = bytes(memoryview(body))
        return True

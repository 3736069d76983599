"""Where a computation runs, and how much may wait for it."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from enum import IntEnum
from typing import TypeVar

from service.metrics import QUEUE_DEPTH
from service.settings import Settings

T = TypeVar("T")


class Weight(IntEnum):
    """How long a computation takes, which decides where it runs."""

    INLINE = 0
    """Tens of microseconds, less than a hop to a thread costs: on the event loop."""
    LIGHT = 1
    """Up to about 50 ms: on a thread."""
    HEAVY = 2
    """Longer: on a thread of a separate lane, so that it never delays the light ones."""


class Overloaded(Exception):
    """There is no room for more work now. The caller should come back later."""


class Allowance:
    """A bounded amount of something, such as places in a queue. Used on the event loop only."""

    def __init__(self, name: str, capacity: int) -> None:
        self.name = name
        self.capacity = capacity
        self.used = 0

    @contextmanager
    def take(self, amount: int = 1) -> Iterator[None]:
        if self.used + amount > self.capacity:
            raise Overloaded(f"The server has no room for more {self.name}.")
        self.used += amount
        try:
            yield
        finally:
            self.used -= amount


class Lane:
    """Threads with a bounded queue."""

    def __init__(self, name: str, *, threads: int, queue: int) -> None:
        self.places = Allowance(f"{name} requests", threads + queue)
        self._depth = QUEUE_DEPTH.labels(name)
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix=name)

    async def run(self, compute: Callable[[], T]) -> T:
        with self.places.take(), self._depth.track_inprogress():
            return await asyncio.get_running_loop().run_in_executor(self._threads, compute)

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)


class Lanes:
    """Runs each computation where its weight belongs."""

    def __init__(self, settings: Settings) -> None:
        # Few threads, since each competes with the event loop for the interpreter lock.
        # More cores are put to use by more server workers.
        self.light = Lane("light", threads=2, queue=settings.light_queue)
        self.heavy = Lane("heavy", threads=1, queue=settings.heavy_queue)

    async def run(self, weight: Weight, compute: Callable[[], T]) -> T:
        if weight is Weight.INLINE:
            return compute()
        return await (self.light if weight is Weight.LIGHT else self.heavy).run(compute)

    def close(self) -> None:
        self.light.close()
        self.heavy.close()

"""Where a computation runs, and how much may wait for it."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from enum import IntEnum
from functools import partial
from typing import TypeVar

from service.annex import Annex, AnnexLost
from service.metrics import QUEUE_DEPTH
from service.settings import Settings

T = TypeVar("T")


class Weight(IntEnum):
    """How long a computation takes, which decides where it runs."""

    INLINE = 0
    """Tens of microseconds, less than a hop to a thread costs: on the event loop."""
    LIGHT = 1
    """Up to about 50 ms: on a thread."""
    DRAWING = 2
    """A light answer's chart: in a separate process, as the renderer holds the interpreter lock."""
    HEAVY = 3
    """Longer: in yet another, so that it never delays the light ones."""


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
    """Threads with a bounded queue. With an annex, its one thread hands each computation over."""

    def __init__(self, name: str, *, threads: int, queue: int, annex: Annex | None = None) -> None:
        self._places = Allowance(f"{name} requests", threads + queue)
        self._depth = QUEUE_DEPTH.labels(name)
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix=name)
        self._annex = annex

    async def run(self, compute: Callable[[], T]) -> T:
        if self._annex:
            compute = partial(self._annex.call, compute)
        with self._places.take(), self._depth.track_inprogress():
            try:
                return await asyncio.get_running_loop().run_in_executor(self._threads, compute)
            except AnnexLost:
                raise Overloaded("The process computing this died, perhaps for memory.") from None

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._annex:
            self._annex.close()


class Lanes:
    """Each kind of work waits in its own queue, so that none starves another."""

    def __init__(self, settings: Settings, *, may_fork: bool = False) -> None:
        """What a lane with an annex runs must be picklable: a `partial`, not a lambda."""
        drawing, heavy, parsing = (Annex() if may_fork else None for _ in range(3))
        # Few threads, since each competes with the event loop for the interpreter lock.
        # More cores are put to use by more server workers.
        self.light = Lane("light", threads=2, queue=settings.light_queue)
        self.drawing = Lane("drawing", threads=1, queue=settings.light_queue, annex=drawing)
        self.heavy = Lane("heavy", threads=1, queue=settings.heavy_queue, annex=heavy)
        self.parsing = Lane("parsing", threads=1, queue=settings.light_queue, annex=parsing)
        self.upload = Lane("upload", threads=1, queue=settings.heavy_queue)

    async def run(self, weight: Weight, compute: Callable[[], T]) -> T:
        if weight is Weight.INLINE:
            return compute()
        lanes = {Weight.LIGHT: self.light, Weight.DRAWING: self.drawing, Weight.HEAVY: self.heavy}
        return await lanes[weight].run(compute)

    def close(self) -> None:
        for lane in (self.light, self.drawing, self.heavy, self.parsing, self.upload):
            lane.close()

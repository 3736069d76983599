"""Where a computation runs, and how much may wait for it."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from tauwise_service.metrics import QUEUE_DEPTH
from tauwise_service.settings import Settings
from tauwise_service.worker_process import WorkerLost, WorkerProcess
from tauwise_solver.cost import CostClass

T = TypeVar("T")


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


class Executor:
    """Threads with a bounded queue. With an annex, its one thread hands each computation over."""

    def __init__(
        self, name: str, *, threads: int, queue: int, annex: WorkerProcess | None = None
    ) -> None:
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
            except WorkerLost:
                raise Overloaded("The process computing this died, perhaps for memory.") from None

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._annex:
            self._annex.close()


class Executors:
    """Each kind of work waits in its own queue, so that none starves another."""

    def __init__(self, settings: Settings, *, may_fork: bool = False) -> None:
        """What a lane with an annex runs must be picklable: a `partial`, not a lambda."""
        drawing, heavy, parsing = (WorkerProcess() if may_fork else None for _ in range(3))
        # Few threads, since each competes with the event loop for the interpreter lock.
        # More cores are put to use by more server workers.
        self.light = Executor("light", threads=2, queue=settings.light_queue)
        self.drawing = Executor("drawing", threads=1, queue=settings.light_queue, annex=drawing)
        self.heavy = Executor("heavy", threads=1, queue=settings.heavy_queue, annex=heavy)
        self.parsing = Executor("parsing", threads=1, queue=settings.light_queue, annex=parsing)
        self.upload = Executor("upload", threads=1, queue=settings.heavy_queue)

    async def run(self, cost_class: CostClass, compute: Callable[[], T]) -> T:
        if cost_class is CostClass.INLINE:
            return compute()
        executors = {
            CostClass.LIGHT: self.light,
            CostClass.DRAWING: self.drawing,
            CostClass.HEAVY: self.heavy,
        }
        return await executors[cost_class].run(compute)

    def close(self) -> None:
        for lane in (self.light, self.drawing, self.heavy, self.parsing, self.upload):
            lane.close()

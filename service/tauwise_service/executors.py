"""Where a computation runs, how much may wait for it, and how long it may take."""

import asyncio
import atexit
import math
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from tauwise.routes.jobs import MIB
from tauwise_service.logs import log
from tauwise_service.metrics import QUEUE_DEPTH
from tauwise_service.settings import Settings
from tauwise_service.worker_process import Limits, Reason, Stopped, WorkerProcess
from tauwise_solver.cost import CostClass
from tauwise_solver.refusal import Refusal

T = TypeVar("T")

PATIENCE_SECONDS = 1
"""How long an upload waits for the warm process. Starting another takes about as long."""
SPARE_SECONDS = 20
"""An upload that needs longer is not a small one, and waits for its turn after all."""


def overloaded(cause: str) -> Refusal:
    return Refusal("overloaded", "", f"{cause} Try again shortly.")


@dataclass
class Allowance:
    """A bounded amount of something, such as places in a queue. Used on the event loop only."""

    name: str
    capacity: int
    used: int = 0


class Share(AbstractContextManager["Share"]):
    """A part of an allowance, which may grow, and is given back on exit."""

    def __init__(self, allowance: Allowance, amount: int = 0) -> None:
        self._allowance, self._amount = allowance, 0
        if amount:
            self.add(amount)

    def add(self, amount: int) -> None:
        allowance = self._allowance
        if allowance.used + amount > allowance.capacity:
            raise overloaded(f"The server has no room for more {allowance.name}.")
        allowance.used += amount
        self._amount += amount

    def __exit__(self, *_: object) -> None:
        self._allowance.used -= self._amount


def past_deadline(seconds: float, estimate: float | None = None) -> Refusal:
    took = "was stopped unfinished" if estimate is None else f"would take about {estimate:,.0f} s"
    return Refusal(
        "deadline_exceeded",
        "",
        f"The request {took}, and TAUWISE_REQUEST_SECONDS allows {seconds:g} s. Ask for less, or "
        "send a sweep or a batch as a job, with the header `Prefer: respond-async`.",
    )


class Executor:
    """Threads with a bounded queue. Given `limits`, one thread hands each call to a process.

    Cancelling `run` drops a computation that waits, and stops one that runs in the process.
    """

    def __init__(self, name: str, queue: int, limits: Limits | None = None, threads: int = 1):
        self.depth = QUEUE_DEPTH.labels(name)
        self._places = Allowance(f"{name} requests", threads + queue)
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix=name)
        self._process = WorkerProcess(limits) if limits else None
        atexit.register(self.close)  # Or Python would wait for a process that ignores SIGTERM.

    async def run(self, compute: Callable[[], T]) -> T:
        with Share(self._places, 1), self.depth.track_inprogress():
            try:
                return await self._run(compute)
            except Stopped as stop:
                assert self._process
                log.warning("A worker process has stopped (%s)", stop.reason)
                raise self._explain(stop.reason, self._process.limits) from None

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._process:
            self._process.close()

    async def _run(self, compute: Callable[[], T]) -> T:
        call = partial(self._process.call, compute) if self._process else lambda _: compute()
        return await _on_thread(self._threads, call)

    def _explain(self, reason: Reason, limits: Limits) -> Refusal:
        if reason == "time":
            return past_deadline(limits.seconds)
        return overloaded("The process computing this died, perhaps for memory.")


async def _on_thread(threads: ThreadPoolExecutor, call: Callable[[Callable[[], bool]], T]) -> T:
    """`call` is given a function that says whether this has been cancelled."""
    cancelled = threading.Event()
    future = threads.submit(call, cancelled.is_set)
    try:
        return await asyncio.wrap_future(future)
    except asyncio.CancelledError:
        cancelled.set()
        # Until it has stopped it keeps its place, and the caller keeps its file open.
        if not future.cancel():
            with suppress(Exception):
                await asyncio.wrap_future(future)
        raise


class UploadExecutor(Executor):
    """An upload that is kept waiting is tried in a spare process, on the memory that is left."""

    def __init__(self, queue: int, limits: Limits | None) -> None:
        super().__init__("upload", queue, limits)
        self._turn = asyncio.Lock()
        self._spare_threads = ThreadPoolExecutor(queue + 1, thread_name_prefix="spare")
        self._spares: set[WorkerProcess] = set()

    async def _run(self, compute: Callable[[], T]) -> T:
        try:
            async with asyncio.timeout(PATIENCE_SECONDS if self._process else None):
                await self._turn.acquire()
        except TimeoutError:
            with suppress(Stopped):
                return await _on_thread(self._spare_threads, partial(self._call_spare, compute))
            await self._turn.acquire()
        try:
            return await super()._run(compute)
        finally:
            self._turn.release()

    def _call_spare(self, compute: Callable[[], T], is_cancelled: Callable[[], bool]) -> T:
        main = self._process
        assert main

        def must_stop() -> bool:
            """The limit on memory is for all of them together, and the largest spare gives way."""
            sizes = {each: each.resident_bytes() for each in list(self._spares)}
            is_over = main.resident_bytes() + sum(sizes.values()) > main.limits.memory_bytes
            return is_cancelled() or (is_over and sizes[spare] == max(sizes.values()))

        with closing(WorkerProcess(Limits(min(SPARE_SECONDS, main.limits.seconds)))) as spare:
            self._spares.add(spare)
            try:
                return spare.call(compute, must_stop)
            finally:
                self._spares.remove(spare)

    def _explain(self, reason: Reason, limits: Limits) -> Refusal:
        """A small file can unpack to anything, so a limit that is passed is the file's fault."""
        memory = f"the {limits.memory_bytes / MIB:,.0f} MiB that TAUWISE_UPLOAD_MEMORY_MIB allows"
        cause = {
            "time": f"takes more than the {limits.seconds:g} s that TAUWISE_UPLOAD_SECONDS allows",
            "memory": f"needs more memory than {memory}",
            "crashed": f"crashed its reader: it is damaged, or needs more memory than {memory}",
        }.get(reason)
        if cause is None:
            return super()._explain(reason, limits)
        remedy = "Send less, or use `tauwise summarize` or `tauwise advise` where the file is."
        return Refusal("too_large", "file", f"The file {cause}. {remedy}")


class Executors:
    """Each kind of work waits in its own queue, so that none starves another."""

    def __init__(self, settings: Settings, *, may_fork: bool = False) -> None:
        def limits(seconds: float, mib: float = math.inf, grace: float = 0.25) -> Limits | None:
            return Limits(seconds, mib * MIB, grace) if may_fork else None

        short, long, seconds = settings.heavy_queue, settings.light_queue, settings.request_seconds
        # Few threads, since each competes with the event loop for the interpreter lock.
        # More cores are put to use by more server workers.
        self.light = Executor("light", long, threads=2)
        # The renderer takes a second to start, and the explorer abandons charts all the time.
        self.drawing = Executor("drawing", long, limits(seconds, grace=2))
        self.heavy = Executor("heavy", short, limits(seconds))
        self.parsing = Executor("parsing", long)
        file = limits(settings.upload_seconds, settings.upload_memory_mib)
        self.upload = UploadExecutor(short, file)

    async def run(self, cost_class: CostClass, compute: Callable[[], T]) -> T:
        if cost_class is CostClass.INLINE:
            return compute()
        executor: Executor = getattr(self, cost_class.name.lower())
        return await executor.run(compute)

    def close(self) -> None:
        for executor in vars(self).values():
            executor.close()

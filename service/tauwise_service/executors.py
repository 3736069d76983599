"""Where a computation runs, how much may wait for it, and how long it may take."""

import asyncio
import math
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import TypeVar

from tauwise_service.metrics import QUEUE_DEPTH
from tauwise_service.settings import MIB, Settings
from tauwise_service.worker_process import (
    Limits,
    OutOfTime,
    WorkerCrashed,
    WorkerLost,
    WorkerProcess,
)
from tauwise_solver.cost import CostClass
from tauwise_solver.refusal import Refusal

T = TypeVar("T")

UNLIMITED = Limits(math.inf)


class Overloaded(Exception):
    """There is no room for more work now. The caller should come back later."""


class Allowance:
    """A bounded amount of something, such as places in a queue. Used on the event loop only."""

    def __init__(self, name: str, capacity: int) -> None:
        self.name = name
        self.capacity = capacity
        self.used = 0


class Share(AbstractContextManager["Share"]):
    """A part of an allowance, which may grow, and is given back on exit."""

    def __init__(self, allowance: Allowance, amount: int = 0) -> None:
        self._allowance, self._amount = allowance, 0
        if amount:
            self.add(amount)

    def add(self, amount: int) -> None:
        allowance = self._allowance
        if allowance.used + amount > allowance.capacity:
            raise Overloaded(f"The server has no room for more {allowance.name}.")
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
    """Threads with a bounded queue. If it may fork, one thread hands each computation to a process.

    Cancelling `run` drops a computation that waits, and stops one that runs in the process.
    """

    def __init__(
        self,
        name: str,
        *,
        queue: int,
        threads: int = 1,
        limits: Limits = UNLIMITED,
        may_fork: bool = False,
    ) -> None:
        self.depth = QUEUE_DEPTH.labels(name)
        self._places = Allowance(f"{name} requests", threads + queue)
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix=name)
        self._limits = limits
        self._process = WorkerProcess(limits) if may_fork else None

    async def run(self, compute: Callable[[], T]) -> T:
        with Share(self._places, 1), self.depth.track_inprogress():
            unwanted, process = threading.Event(), self._process
            future = self._threads.submit(
                partial(process.call, compute, unwanted) if process else compute
            )
            try:
                return await asyncio.wrap_future(future)
            except asyncio.CancelledError:
                unwanted.set()
                # Until it has stopped it keeps its place, and the caller keeps its file open.
                if not future.cancel():
                    with suppress(Exception):
                        await asyncio.wrap_future(future)
                raise
            except (WorkerLost, OutOfTime, MemoryError) as fault:
                raise self._explain(fault) from None

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._process:
            self._process.close()

    def _explain(self, fault: Exception) -> Exception:
        if isinstance(fault, OutOfTime):
            return past_deadline(self._limits.seconds)
        return Overloaded("The process computing this died, perhaps for memory.")


class UploadExecutor(Executor):
    """A small file can unpack to anything, so here a limit that is passed is the file's fault."""

    def _explain(self, fault: Exception) -> Exception:
        limits = self._limits
        memory = f"the {limits.memory_bytes / MIB:,.0f} MiB that TAUWISE_UPLOAD_MEMORY_MIB allows"
        match fault:
            case OutOfTime():
                cause = (
                    f"takes more than the {limits.seconds:g} s that TAUWISE_UPLOAD_SECONDS allows"
                )
            case MemoryError():
                cause = f"needs more memory than {memory}"
            case WorkerCrashed():
                cause = f"crashed its reader: it is damaged, or needs more memory than {memory}"
            case _:
                return super()._explain(fault)
        remedy = "Send less, or use `tauwise summarize` or `tauwise advise` where the file is."
        return Refusal("too_large", "file", f"The file {cause}. {remedy}")


class Executors:
    """Each kind of work waits in its own queue, so that none starves another."""

    def __init__(self, settings: Settings, *, may_fork: bool = False) -> None:
        """What may run in another process must be picklable: a `partial`, not a lambda."""
        short, long = settings.heavy_queue, settings.light_queue
        request = Limits(settings.request_seconds)
        # The renderer takes a second to start, and the explorer abandons charts all the time.
        chart = Limits(settings.request_seconds, grace_seconds=2)
        file = Limits(settings.upload_seconds, settings.upload_memory_mib * MIB)
        # Few threads, since each competes with the event loop for the interpreter lock.
        # More cores are put to use by more server workers.
        self.light = Executor("light", threads=2, queue=long)
        self.drawing = Executor("drawing", queue=long, limits=chart, may_fork=may_fork)
        self.heavy = Executor("heavy", queue=short, limits=request, may_fork=may_fork)
        self.parsing = Executor("parsing", queue=long, limits=request, may_fork=may_fork)
        self.upload = UploadExecutor("upload", queue=short, limits=file, may_fork=may_fork)
        self._by_cost = {
            CostClass.LIGHT: self.light,
            CostClass.DRAWING: self.drawing,
            CostClass.HEAVY: self.heavy,
        }

    async def run(self, cost_class: CostClass, compute: Callable[[], T]) -> T:
        if cost_class is CostClass.INLINE:
            return compute()
        return await self._by_cost[cost_class].run(compute)

    def close(self) -> None:
        for executor in (*self._by_cost.values(), self.parsing, self.upload):
            executor.close()

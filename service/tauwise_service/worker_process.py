"""A process beside the server, for work that holds the interpreter lock or may have to be stopped.

On a thread, writing one large sweep as CSV stopped the event loop for seconds.
"""

import math
import multiprocessing
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import forkserver
from signal import SIG_IGN, SIGTERM, signal
from typing import Any, TypeVar

import psutil
from pebble import CONSTS, ProcessExpired, ProcessPool

from tauwise_service import logs
from tauwise_service.settings import MIB

T = TypeVar("T")

WATCH_SECONDS = 0.02
IDLE_BYTES = 512 * MIB
"""A process that holds more than this after a call is replaced, which gives the memory back."""
KILLED = (-9, 255)
"""Exit codes: of SIGKILL, and of any process whose fork server has died."""

# The processes ignore SIGTERM, so pebble need not wait before it kills one.
CONSTS.term_timeout = 0


class WorkerLost(Exception):
    """The process was killed in the middle of a call, perhaps for want of memory."""


class WorkerCrashed(WorkerLost):
    """The call itself ended the process, as native code does when an allocation fails."""


class OutOfTime(Exception):
    """The call ran past its limit, and was stopped."""


@dataclass(frozen=True)
class Limits:
    seconds: float
    memory_bytes: float = math.inf
    """Of resident memory. The system's own limits count address space, which Arrow and BLAS
    reserve by the gigabyte and never use."""
    grace_seconds: float = 0.25
    """A call that nobody wants may end by itself within this, which saves a warm process."""


def fork_server() -> Any:
    """The context whose processes start with the solver loaded, and inherit no thread or socket."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["__main__", "tauwise_service.preloaded"])
    forkserver.ensure_running()
    return context


class WorkerProcess:
    """Takes one call at a time, from one thread. Calls and results are pickled."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._context = fork_server()
        self._pool: ProcessPool | None = None
        self._process: psutil.Process | None = None
        self._tidying: threading.Thread | None = None

    def call(self, compute: Callable[[], T], unwanted: threading.Event) -> T:
        """Raises `OutOfTime`, `MemoryError` or `WorkerLost`, besides what `compute` raises."""
        try:
            future = self._ready_pool().schedule(_keeping_stack, args=[compute])
            self._watch(future, unwanted)
            result: T
            result, error = future.result()
        except (ProcessExpired, RuntimeError, psutil.NoSuchProcess) as death:
            logs.log.warning("A worker process has died (%s)", getattr(death, "exitcode", "idle"))
            self._discard()
            crashed = isinstance(death, ProcessExpired) and death.exitcode not in KILLED
            raise (WorkerCrashed if crashed else WorkerLost) from None
        except BaseException:
            self._discard()
            raise
        if self._resident_bytes() > min(IDLE_BYTES, self._limits.memory_bytes / 2):
            self._discard()
        if error:
            raise error
        return result

    def close(self) -> None:
        """Waits for the pool to give back its locks, since uvicorn's workers skip exit handlers."""
        self._discard()
        if self._tidying:
            self._tidying.join()

    def _discard(self) -> None:
        """End the process. A pool is not used again: a late kill could hit its next call."""
        pool, process, self._pool, self._process = self._pool, self._process, None, None
        if pool:
            pool.stop()  # type: ignore[no-untyped-call]
            tidying = threading.Thread(target=pool.join)
            tidying.start()
            self._tidying = tidying
        if process:
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def _ready_pool(self) -> ProcessPool:
        if self._pool and self._pool.active and self._resident_bytes():
            return self._pool
        self._discard()
        self._pool = pool = ProcessPool(1, initializer=settle_in, context=self._context)
        self._process = psutil.Process(pool.schedule(os.getpid).result())
        return pool

    def _watch(self, future: "Future[Any]", unwanted: threading.Event) -> None:
        start, limits = time.monotonic(), self._limits
        while not wait([future], WATCH_SECONDS).done:
            seconds = time.monotonic() - start
            if self._pool is None or (unwanted.is_set() and seconds > limits.grace_seconds):
                raise WorkerLost
            if seconds > limits.seconds:
                raise OutOfTime
            if self._resident_bytes() > limits.memory_bytes:
                raise MemoryError

    def _resident_bytes(self) -> int:
        """0 once the process has died."""
        with suppress(psutil.NoSuchProcess):
            if process := self._process:
                return int(process.memory_info().rss)
        return 0


def settle_in() -> None:
    """What every process from the fork server does first."""
    logs.configure("warning")
    # A signal to the whole group is for the server, which still has requests to finish.
    signal(SIGTERM, SIG_IGN)
    when_orphaned(lambda: os._exit(1))


def when_orphaned(end: Callable[[], object]) -> None:
    """Leave no process behind, even when the one that started this is killed outright."""
    if parent := multiprocessing.parent_process():

        def watch() -> None:
            parent.join()
            end()

        threading.Thread(target=watch, daemon=True).start()


def _keeping_stack(compute: Callable[[], T]) -> tuple[Any, Exception | None]:
    """A traceback does not survive pickling, and pebble's text of it could quote data."""
    try:
        return compute(), None
    except Exception as error:
        vars(error)["stack"] = logs.stack_of(error)
        return None, error
    except BaseException:  # A panic in a library written in Rust.
        os._exit(os.EX_SOFTWARE)

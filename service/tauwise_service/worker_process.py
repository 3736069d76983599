"""A process beside the server, for work that holds the interpreter lock or may have to be stopped.

On a thread, writing one large sweep as CSV stopped the event loop for seconds.
"""

import math
import multiprocessing
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from typing import Any, Literal, NamedTuple, TypeVar

import psutil

from tauwise.routes.jobs import MIB
from tauwise_service import logs

T = TypeVar("T")
Reason = Literal["time", "memory", "unwanted", "crashed", "killed"]

WATCH_SECONDS = 0.02
IDLE_BYTES = 512 * MIB
"""A process that holds more than this after a call is replaced, which gives the memory back."""
KILLED = (-9, 255)
"""Exit codes: of SIGKILL, and of any process whose fork server has died."""


class Stopped(Exception):
    """A call did not end. Native code crashes, or is killed, when it cannot get memory."""

    def __init__(self, reason: Reason) -> None:
        self.reason = reason


class Limits(NamedTuple):
    seconds: float = math.inf
    memory_bytes: float = math.inf
    """Of resident memory. The system's own limits count address space, which Arrow and BLAS
    reserve by the gigabyte and never use."""
    grace_seconds: float = 0
    """A call that nobody wants may end by itself within this, which saves a warm process."""


class WorkerProcess:
    """Takes one call at a time. Its process starts with the solver loaded, and inherits no thread
    or socket. Calls and results are pickled, so pass a `partial` and not a lambda."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._context = multiprocessing.get_context("forkserver")
        self._context.set_forkserver_preload(["__main__", "tauwise_service.preloaded"])
        forkserver.ensure_running()
        self._process: Any = None

    def call(self, compute: Callable[[], T], is_unwanted: Callable[[], bool]) -> T:
        """Raises `Stopped`, besides what `compute` raises."""
        result: T
        try:
            result, error = self._exchange(compute, is_unwanted)
        except BaseException:
            self.close()
            raise
        if self.resident_bytes() > min(IDLE_BYTES, self.limits.memory_bytes / 2):
            self.close()
        if error:
            raise Stopped("memory") if isinstance(error, MemoryError) else error
        return result

    def resident_bytes(self) -> int:
        """0 once the process has died."""
        with suppress(psutil.NoSuchProcess):
            if (process := self._process) and process.is_alive():
                return int(psutil.Process(process.pid).memory_info().rss)
        return 0

    def close(self) -> None:
        """End the process. The next call starts another."""
        process, self._process = self._process, None
        if process:
            process.kill()

    def _exchange(self, compute: Callable[[], object], is_unwanted: Callable[[], bool]) -> Any:
        process = self._process if self.resident_bytes() else None
        try:
            process = process or self._start()
            self._pipe.send(compute)
            start = time.monotonic()
            while not self._pipe.poll(WATCH_SECONDS):
                seconds = time.monotonic() - start
                if seconds > self.limits.grace_seconds and is_unwanted():
                    raise Stopped("unwanted")
                if seconds > self.limits.seconds:
                    raise Stopped("time")
                if self.resident_bytes() > self.limits.memory_bytes:
                    raise Stopped("memory")
            return self._pipe.recv()
        except (EOFError, OSError):
            if process:
                process.join()
            crashed = process and process.exitcode not in KILLED
            raise Stopped("crashed" if crashed else "killed") from None

    def _start(self) -> Any:
        self._pipe, theirs = self._context.Pipe()
        with theirs:
            process = self._context.Process(target=_serve, args=[theirs], daemon=True)
            process.start()
        self._process = process
        return process


def when_orphaned(end: Callable[[], object]) -> None:
    """Leave no process behind, even when the one that started this is killed outright."""
    if parent := multiprocessing.parent_process():

        def watch() -> None:
            parent.join()
            end()

        threading.Thread(target=watch, daemon=True).start()


def _serve(pipe: Connection) -> None:
    logs.configure("warning")
    when_orphaned(lambda: os._exit(1))
    try:
        while True:
            # Kept until the next, so that the heap is not given back and faulted in again.
            outcome = _outcome_of(pipe.recv())
            pipe.send(outcome)
    finally:
        # Silently: a panic in a library written in Rust would be printed, and could quote data.
        os._exit(os.EX_SOFTWARE)


def _outcome_of(compute: Callable[[], object]) -> tuple[object, Exception | None]:
    try:
        return compute(), None
    except Exception as error:
        vars(error)["stack"] = logs.stack_of(error)  # A traceback does not survive pickling.
        return None, error

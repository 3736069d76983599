"""A process beside the server, for work that would hold the interpreter lock for long.

On a thread, writing one large sweep as CSV stopped the event loop for seconds.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from tauwise_service import logs

T = TypeVar("T")


class WorkerLost(Exception):
    """The process died in the middle of a call, perhaps for want of memory."""


class WorkerProcess:
    """Takes one call at a time. Calls and results are pickled, over a pipe of its own."""

    def __init__(self) -> None:
        """Make it before the server has threads or connections: a fork is then safe, and free."""
        self._start("fork" if sys.platform == "linux" else "spawn")

    def call(self, compute: Callable[[], T]) -> T:
        if not self._process.is_alive():
            self._start("spawn")
        result: T
        try:
            self._pipe.send(compute)
            result, error = self._pipe.recv()
        except (EOFError, OSError):
            self.close()
            raise WorkerLost from None
        if error:
            raise error
        return result

    def close(self) -> None:
        self._process.kill()
        self._process.join()

    def _start(self, method: str) -> None:
        context: Any = multiprocessing.get_context(method)
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end,))
        self._process.start()
        far_end.close()


def end_with_parent() -> None:
    """Leave no process behind, even when the server is killed outright."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _serve(pipe: Connection) -> None:
    # A signal to the whole group is for the server, which still has requests to finish.
    signal.set_wakeup_fd(-1)
    for name in (signal.SIGINT, signal.SIGTERM):
        signal.signal(name, signal.SIG_IGN)
    end_with_parent()
    while True:
        try:
            pipe.send((pipe.recv()(), None))
        except Exception as error:
            vars(error)["stack"] = logs.stack_of(error)  # A traceback does not survive pickling.
            pipe.send((None, error))

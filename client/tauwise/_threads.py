"""Keeps small linear algebra on one thread.

NumPy and SciPy each bring a pool of BLAS threads that spin while they wait. On two busy cores that
made a 20 ms profile take a second. OpenBLAS has only a limit for the whole process, so one caller
at a time sets it, and it is lifted when that caller returns or the process forks.
"""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

# Multiplications, below which threads have nothing to give.
_SMALL_WORK = 1e10

_controller = cache(ThreadpoolController)
_limiting, _limit = Lock(), ExitStack()


@contextmanager
def threads_for(work: float) -> Iterator[None]:
    """Within this, use one thread if the work is small."""
    with ExitStack() as stack:
        if work < _SMALL_WORK and (lock := _limiting).acquire(blocking=False):
            stack.callback(lock.release)
            # A pool at one thread may be under someone else's limit, which must not be "restored".
            pools = _controller().select(user_api="blas")
            sizes = [pool["num_threads"] for pool in pools.info() if pool["num_threads"] != 1]
            stack.enter_context(_limit)
            _limit.enter_context(pools.select(num_threads=sizes).limit(limits=1))
        yield


def one_openmp_thread() -> AbstractContextManager[object]:
    """This limit is the calling thread's own. A pool of more would hang in a forked child."""
    return ThreadpoolController().select(user_api="openmp").limit(limits=1)  # type: ignore[no-any-return]


def _lift_limit() -> None:
    """The thread that set it does not exist in a forked child."""
    global _limiting
    _limiting = Lock()
    _limit.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_lift_limit)

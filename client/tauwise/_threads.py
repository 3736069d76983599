"""Keeps small linear algebra on one thread.

NumPy and SciPy each bring a pool of BLAS threads that spin while they wait. On two busy cores that
made a 20 ms profile take a second.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController

# Multiplications, below which threads have nothing to give.
_SMALL_WORK = 1e10

# The limit is the whole process's, so overlapping calls would restore it in the wrong order.
_limiting = Lock()


@contextmanager
def threads_for(work: float) -> Iterator[None]:
    """Within this, use one thread if the work is small."""
    with ExitStack() as stack:
        if work < _SMALL_WORK and _limiting.acquire(blocking=False):
            stack.callback(_limiting.release)
            stack.enter_context(_pools().limit(limits=1, user_api="blas"))
        yield


@cache
def _pools() -> Any:
    return ThreadpoolController()

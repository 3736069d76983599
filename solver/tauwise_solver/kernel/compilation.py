"""How the kernel is compiled, and where the machine code is kept."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

import numba
from numba.extending import register_jitable

from tauwise_solver.version import source_digest

Function = TypeVar("Function", bound=Callable[..., object])

# numba notices edits only to the file of the function that it caches, not to its callees. A folder
# named after all of the kernel's sources can never hold stale code.
_KERNEL = Path(__file__).parent
_CACHE = Path(os.environ.get("NUMBA_CACHE_DIR", _KERNEL / "__pycache__")) / source_digest(_KERNEL)

# Division by zero gives infinity or NaN, which the iterations handle, instead of raising.
OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def jitable(function: Function) -> Function:
    """Let compiled code call `function`. From Python it remains an ordinary function."""
    return cast(Function, register_jitable(**OPTIONS)(function))


def compiled(function: Function) -> Function:
    """Compile `function` at its first call, keep it on disk, and run it without the GIL."""
    default, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE)
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = default


def is_compiled() -> bool:
    """Whether an earlier run has left this kernel's machine code on disk."""
    return any(_CACHE.rglob("*.nbc"))

"""How the kernel is compiled, and where the machine code is kept."""

import inspect
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching
from numba.extending import register_jitable
from numba.misc.appdirs import AppDirs

from tauwise_solver.version import source_digest

Function = TypeVar("Function", bound=Callable[..., object])

_KERNEL = Path(__file__).parent
_PLACES = (
    Path(os.environ.get("NUMBA_CACHE_DIR") or _KERNEL / "__pycache__"),
    Path(AppDirs("tauwise", appauthor=False).user_cache_dir),
)

# Division by zero gives infinity or NaN, which the iterations handle, instead of raising.
OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def jitable(function: Function) -> Function:
    """Let compiled code call `function`. From Python it remains an ordinary function."""
    return cast(Function, register_jitable(**OPTIONS)(function))


def compiled(function: Function) -> Function:
    """Compile `function` at its first call, keep it on disk, and run it without the GIL.

    What it calls must be in the kernel's folder or in its own, where an edit is noticed.
    """
    dispatcher = numba.njit(nogil=True, **OPTIONS)(function)
    dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


@cache
def _announce() -> None:
    logging.getLogger(__name__).warning("Compiling the solver's kernels. This happens once.")


class _Cache(caching.NullCache):  # type: ignore[misc]
    """Reads from the first place that has the code, and writes to the first that takes it, if any.

    numba's own cache raises if it cannot write, even to a folder that is filled.
    """

    def __init__(self, function: Callable[..., object]) -> None:
        # numba notices edits only to the file of the function that it caches, not to its callees.
        # A folder named after all of their sources can never hold stale code.
        sources = dict.fromkeys([_KERNEL, Path(inspect.getfile(function)).parent])
        name = Path("-".join(map(source_digest, sources)), function.__name__)
        self._folders = [_cache_in(place / name, function) for place in _PLACES]

    def load_overload(self, signature: Any, context: Any) -> Any:
        for folder in self._folders:
            with suppress(OSError):
                if (code := folder.load_overload(signature, context)) is not None:
                    return code
        _announce()
        return None

    def save_overload(self, signature: Any, code: Any) -> None:
        for folder in self._folders:
            with suppress(OSError):
                folder.save_overload(signature, code)
                return


def _cache_in(folder: Path, function: Callable[..., object]) -> Any:
    """numba's cache of `function`, in a folder that need not exist, nor be writable."""

    class Locator(caching.InTreeCacheLocator):  # type: ignore[misc]
        @classmethod
        def from_function(cls, function: Callable[..., object], file: str) -> "Locator":
            return cls(function, file)

        def get_cache_path(self) -> str:
            return str(folder)

    class Files(caching.CompileResultCacheImpl):  # type: ignore[misc]
        _locator_classes = (Locator,)

    class Cache(caching.FunctionCache):  # type: ignore[misc]
        _impl_class = Files

    return Cache(function)

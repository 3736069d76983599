"""How the kernels are compiled, when, and where the machine code is kept.

They are written as ordinary Python. Compiling takes many seconds, so a process that finds no
machine code on disk interprets its first few calls, and compiles only when it has more work.
"""

import inspect
import logging
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching
from numba.extending import overload
from numba.misc.appdirs import AppDirs

from tauwise_solver import constants
from tauwise_solver.version import source_digest

Function = TypeVar("Function", bound=Callable[..., object])

_KERNEL = Path(__file__).parent
_PLACES = (
    Path(os.environ.get("NUMBA_CACHE_DIR") or _KERNEL / "__pycache__"),
    Path(AppDirs("tauwise", appauthor=False).user_cache_dir),
)

_ALLOWANCES: dict[Callable[..., object], int] = {}
_DECLARED: set[Callable[..., object]] = set()

# Division by zero gives infinity or NaN, which the iterations handle, instead of raising.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def declare(function: Any, choose: Callable[..., Any] | None = None, **options: object) -> None:
    """Let compiled code call `function`, or what `choose` gives for the types of its arguments.

    Only a function that needs that choice, or options of its own, has to be declared by hand.
    """

    def implementation(*types: Any) -> Any:
        if chosen := choose(*types) if choose else function:
            _declare_neighbours(chosen)
        return chosen

    _DECLARED.add(function)
    overload(function, jit_options=_OPTIONS | options, strict=False)(implementation)


def _declare_neighbours(function: Any) -> None:
    """Those that it can call, if they are in its own folder or in the kernel's."""
    folders = _KERNEL, Path(inspect.getfile(function)).parent
    for other in filter(inspect.isfunction, list(function.__globals__.values())):
        if other not in _DECLARED and Path(inspect.getfile(other)).parent in folders:
            declare(other)


def compiled(
    allowance: int, size: Callable[..., int] = lambda *_: 1, nogil: bool = False
) -> Callable[[Function], Function]:
    """Make an entry point, whose machine code is kept on disk.

    With none on disk, calls are interpreted until their sizes add up to more than `allowance`.
    What it calls must be in the kernel's folder or in its own, where an edit is noticed.
    `nogil` is for calls that can be long: in a short one, handing the GIL over costs more.
    """

    def decorate(function: Function) -> Function:
        if numba.config.DISABLE_JIT:
            return function
        dispatcher = numba.njit(nogil=nogil, **_OPTIONS)(function)
        disk = dispatcher._cache = _Cache(function)

        @wraps(function)
        def call(*arguments: object) -> object:
            if not dispatcher.overloads and _ALLOWANCES[function] > 0 and disk.is_empty():
                _ALLOWANCES[function] -= size(*arguments)
                if _ALLOWANCES[function] >= 0:
                    # Python raises on 1/0 or log(0), where the kernels count on infinity or NaN.
                    # Such a call is left to the machine code.
                    with suppress(ArithmeticError, ValueError), np.errstate(all="ignore"):
                        return function(*arguments)
            return dispatcher(*arguments)

        _ALLOWANCES[function] = allowance
        return cast(Function, call)

    return decorate


def stop_interpreting() -> None:
    """From now on, compile each entry point at its next call."""
    _ALLOWANCES.update(dict.fromkeys(_ALLOWANCES, 0))


class _Cache(caching.NullCache):  # type: ignore[misc]
    """Reads from the first place that has the code, and writes to the first that takes it, if any.

    numba's own cache raises if it cannot write, even to a folder that is filled.
    """

    def __init__(self, function: Callable[..., object]) -> None:
        self._function = function

    @cached_property
    def _folders(self) -> list[Any]:
        # numba notices edits only to the file of the function that it caches, and not to its
        # callees or constants. A folder named after all of those can never hold stale code.
        sources = dict.fromkeys([_KERNEL, Path(inspect.getfile(self._function)).parent])
        values = [value for name, value in vars(constants).items() if name.isupper()]
        digests = [*map(source_digest, sources), f"{zlib.crc32(repr(values).encode()):x}"]
        name = Path("-".join(digests), self._function.__name__)
        return [_cache_in(place / name, self._function) for place in _PLACES]

    def is_empty(self) -> bool:
        return not any(os.access(folder.cache_path, os.R_OK) for folder in self._folders)

    def load_overload(self, signature: Any, context: Any) -> Any:
        for folder in self._folders:
            with suppress(OSError):
                if (code := folder.load_overload(signature, context)) is not None:
                    return code
        logging.getLogger(__name__).warning("Compiling a part of the solver. This happens once.")
        _declare_neighbours(self._function)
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

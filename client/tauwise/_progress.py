"""Progress bars, on standard error."""

import sys
from collections.abc import Iterable
from threading import RLock
from typing import Any

from tauwise.profile.centred import Tracker, untracked

# Multiplications from which a run takes some seconds.
_LONG_RUN = 1e11
_LONG_RUN_SECONDS = 3


def tracker(progress: bool | None, work: float) -> Tracker:
    """Shows each stage if `progress` asks for it, and by default if the work is long."""
    return _with_bar if progress or (progress is None and work >= _LONG_RUN) else untracked


def tracked_batches(batches: Iterable[Any], progress: bool | None) -> Iterable[Any]:
    """Likewise where the work is not known beforehand: by default, once it has proved long."""
    if progress is False:
        return batches
    return _with_bar(batches, "reading", "batch", 0 if progress else _LONG_RUN_SECONDS)


def tracked_if_long(steps: Iterable[Any], stage: str) -> Iterable[Any]:
    """On a terminal, once the stage has proved long."""
    on_a_terminal = sys.stderr and sys.stderr.isatty()
    return _with_bar(steps, stage, "step", _LONG_RUN_SECONDS / 3) if on_a_terminal else steps


def _with_bar(
    steps: Iterable[Any], stage: str, unit: str = "block", delay: float = 0
) -> Iterable[Any]:
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        """tqdm's own leaves a thread running, and its lock fixes multiprocessing's start method."""

        monitor_interval, _lock = 0, RLock()

    return Bar(steps, desc=f"tauwise: {stage}", unit=unit, leave=False, delay=delay)

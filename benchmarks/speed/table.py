"""Timing, and the rows of the report."""

import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

HEADER = f"{'':54}{'median':>10}{'p99':>10}{'ratio':>14}  target"
ROUNDS = 5


class Timing(NamedTuple):
    """In seconds."""

    median: float
    p99: float

    @classmethod
    def of(cls, seconds: Iterable[float], per: int = 1) -> "Timing":
        return cls(*np.percentile(list(seconds), [50, 99]) / per)


def cpu_times(
    jobs: Mapping[str, tuple[Callable[[Any], object], list[Any]]],
) -> dict[str, list[float]]:
    """Each job's CPU time on each of its inputs. Jobs take turns, so that noise hits all."""
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    for function, inputs in jobs.values():
        function(inputs[0])
    # Reading the clock is a system call, which takes a few per cent of the quickest jobs' time.
    reading = float(np.median([-time.thread_time() + time.thread_time() for _ in range(1000)]))
    for turn in range(ROUNDS):
        for name, (function, inputs) in jobs.items():
            for argument in inputs[turn::ROUNDS]:
                start = time.thread_time()
                function(argument)
                seconds[name].append(time.thread_time() - start - reading)
    return seconds


def baseline(name: str, timing: Timing) -> None:
    _row(name, timing, "baseline", "")


def faster(name: str, timing: Timing, base: Timing, at_least: float | None = None) -> None:
    ratio = base.median / timing.median
    target = _verdict(f"≥ {at_least:g}", ratio >= at_least) if at_least else ""
    _row(name, timing, f"{ratio:.3g}× faster" if ratio < 100 else f"{ratio:.0f}× faster", target)


def costs(name: str, timing: Timing, base: Timing, at_most: float | None = None) -> None:
    ratio = timing.median / base.median
    target = _verdict(f"≤ {at_most:g}", ratio <= at_most) if at_most else ""
    _row(name, timing, f"{ratio:.3g}× cost" if ratio < 100 else f"{ratio:.0f}× cost", target)


def _verdict(target: str, met: bool) -> str:
    return target if met else f"{target} MISSED"


def _row(name: str, timing: Timing, ratio: str, target: str) -> None:
    median, p99 = map(_duration, timing)
    print(f"  {name:52}{median:>10}{p99:>10}{ratio:>14}  {target}", flush=True)


def _duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.1f} µs"
    return f"{seconds * 1e3:.2f} ms" if seconds < 1 else f"{seconds:.2f} s"

"""The correction of many classes, beside the fit that it corrects."""

import time
import tracemalloc
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import orjson
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

import tauwise
from benchmarks.speed.table import Timing, baseline, costs

_PARTIAL_STEPS = 3


def many_classes() -> None:
    service = tauwise.InProcess()
    for classes, largest in ((20, 100), (150, 100)):
        X, y = _long_tail(classes, largest, 384)
        model = LogisticRegression(C=30 / X.var(axis=0).sum(), max_iter=1000)
        fit = Timing.of(_seconds(model.fit, X, y) for _ in range(3))
        baseline(f"one fit of {classes} classes on {len(y):,} × 384", fit)
        seconds = [_seconds(_correct, service, X, y, model) for _ in range(4)][1:]
        costs("summarize and /v1/multiclass", Timing.of(seconds), fit, 1)


def thousand_classes() -> None:
    """A whole fit would take many minutes, so only its first steps are taken."""
    service, (X, y) = tauwise.InProcess(), _long_tail(1000, 565, 768, np.float32)
    model = LogisticRegression(C=30 / X[::50].var(axis=0).sum(), max_iter=_PARTIAL_STEPS)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fit = Timing.of([_seconds(model.fit, X, y)])
    baseline(f"{_PARTIAL_STEPS} steps of a fit of 1,000 classes on {len(y):,} × 768", fit)
    tracemalloc.start()
    start = time.process_time()
    summary = _correct(service, X, y, model)
    seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    costs("summarize and /v1/multiclass", Timing.of([seconds]), fit)
    print(f"  peak memory {peak / 1e6:,.0f} MB; summary {len(orjson.dumps(summary)) / 1e6:.1f} MB")


def _correct(service: tauwise.Client, X: Any, y: Any, model: Any) -> Any:
    summary = tauwise.summarize(X, y, model=model)
    service.multiclass(summary)
    return summary


def _long_tail(classes: int, largest: int, d: int, dtype: Any = np.float64) -> tuple[Any, Any]:
    """Overlapping classes with a falling spectrum, as embeddings have."""
    random = np.random.default_rng(0)
    y = np.repeat(np.arange(classes), np.geomspace(largest, 2, classes).round().astype(int))
    scales = (np.arange(1, d + 1) ** -0.5).astype(dtype)
    X = random.standard_normal((len(y), d), dtype)
    X += 0.4 * random.standard_normal((classes, d), dtype)[y]
    X *= scales
    return X, y


def _seconds(function: Callable[..., object], *arguments: Any) -> float:
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start

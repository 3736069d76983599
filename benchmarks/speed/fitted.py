"""Summarising a fitted model, and the adapter, beside cross-validation."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.model_selection import cross_val_score

import tauwise
from benchmarks.rivals import cross_validated
from benchmarks.speed import inputs
from benchmarks.speed.table import Timing, baseline, costs, cpu_times, faster
from tauwise.sklearn import RebalancedClassifier


def models() -> None:
    with warnings.catch_warnings(action="ignore"):
        _compare(500, 20, repeats=10, at_least=1)
        _compare(500, 768, repeats=10, at_least=1)
        _compare(50_000, 768, repeats=1, at_least=3)


def default_model() -> None:
    """Its fit beside a booster's with five folds, and its predictions beside that booster's."""
    for n in (400, 20_000):
        X, y = inputs.features(n, 100, n // 10)
        X[:, :10] *= 1 + y[:, None]  # so that every member has something to add
        booster, many = HistGradientBoostingClassifier(), np.resize(X, (100_000, 100))
        with warnings.catch_warnings(action="ignore"):
            model = RebalancedClassifier().fit(X, y)
            folds = _timed(partial(cross_val_score, booster, X, y))
            fit = _timed(partial(RebalancedClassifier().fit, X, y))
        baseline(f"five folds of HistGradientBoostingClassifier, {n:,} × 100", folds)
        costs("RebalancedClassifier().fit", fit, folds)
        costs("its report as a page", _timed(model.report().html), folds)
        booster.fit(X, y)
        for rows, repeats in ((many, 1), (X[:1], 50)):
            rival, own = (_timed(partial(m.predict, rows), repeats) for m in (booster, model))
            baseline(f"the booster's predict, {len(rows):,} rows", rival)
            costs("the default model's", own, rival)


def _timed(job: Callable[[], object], repeats: int = 1) -> Timing:
    return Timing.of(cpu_times({"job": (lambda _: job(), [None] * repeats)})["job"])


def _compare(n: int, d: int, repeats: int, at_least: float) -> None:
    X, y = inputs.features(n, d, max(40, n // 50))
    converged = LogisticRegression(C=30 / float(X.var(axis=0).sum()), max_iter=1000).fit(X, y)
    by_sgd, groups = SGDClassifier(random_state=0).fit(X, y), np.arange(n) // 4
    jobs: dict[str, Callable[[Any], object]] = {
        "folds": lambda _: cross_validated(converged, X, y),
        "a converged model": lambda _: tauwise.summarize(X, y, model=converged),
        "with groups": lambda _: tauwise.summarize(X, y, model=converged, groups=groups),
        "five folds of the model from SGD": lambda _: cross_validated(by_sgd, X, y),
        "a model from SGD": lambda _: tauwise.summarize(X, y, model=by_sgd),
        'RebalancedClassifier("linear").fit': lambda _: RebalancedClassifier("linear").fit(X, y),
    }
    seconds = cpu_times({name: (job, [None] * repeats) for name, job in jobs.items()})
    times = {name: Timing.of(each) for name, each in seconds.items()}
    folds = times.pop("folds")
    baseline(f"five-fold cross-validation, {n:,} × {d}", folds)
    faster("summarize a converged model", times.pop("a converged model"), folds, at_least)
    for name, timing in times.items():
        costs(name, timing, folds)

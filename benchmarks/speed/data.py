"""Summarising a dataset, from Python and from the command line, beside cross-validation."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import dask.array
import numpy as np
import psutil
from sklearn.linear_model import LogisticRegression

import tauwise
from benchmarks.corpus import Features, Labels, draw, load_folder
from benchmarks.load import TAUWISE, serving
from benchmarks.paired import estimator_of
from benchmarks.rivals import cross_validated, tuned_threshold
from benchmarks.scale import documents
from benchmarks.speed import inputs
from benchmarks.speed.table import ROUNDS, Timing, baseline, costs, cpu_times, faster
from benchmarks.trials import LEARNERS
from tauwise_solver.study import Learner

FIRST_ANSWER_SCRIPT = """
import tauwise
tauwise.InProcess().recommend({"n": 10000, "d": 4000, "pi": 0.15, "signal": 1.75})
"""
RIVAL_SCRIPT = """
import sys, pandas
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import TunedThresholdClassifierCV
table = pandas.read_csv(sys.argv[1])
y = table.pop("y")
print(TunedThresholdClassifierCV(LogisticRegression()).fit(table, y).best_threshold_)
"""


def summaries(folder: Path | None) -> None:
    cases = [
        (X, y, Learner(usual.kind, (usual.C or 1) / X.var(axis=0).sum()))
        for X, y in _training_sets(folder)
        for usual in LEARNERS["usual"]
    ]
    with serving() as (port, pid), tauwise.Client(f"http://127.0.0.1:{port}") as client:

        def ask(case: Any) -> None:
            X, y, learner = case
            client.recommend(tauwise.summarize(X, y), {"kind": learner.kind, "C": learner.C})

        ask(cases[-1])
        # The server's share is timed apart, or its idling while the rivals run would count.
        before = sum(psutil.Process(pid).cpu_times()[:2])
        for case in cases[:-1]:
            ask(case)
        served = (sum(psutil.Process(pid).cpu_times()[:2]) - before) / len(cases[:-1])
        seconds = cpu_times(
            {
                "summarize": (lambda case: tauwise.summarize(*case[:2]), cases),
                "ask": (ask, cases),
                "folds": (lambda case: cross_validated(estimator_of(case[2]), *case[:2]), cases),
                "tuned": (lambda case: tuned_threshold(estimator_of(case[2]), *case[:2]), cases),
            }
        )
    seconds["ask"] = [own + served for own in seconds["ask"]]
    means = {
        name: Timing(float(np.mean(times)), Timing.of(times).p99) for name, times in seconds.items()
    }
    baseline(f"five-fold cross-validation, mean of {len(cases)} cases", means["folds"])
    faster("summarize", means["summarize"], means["folds"], 2)
    baseline("TunedThresholdClassifierCV", means["tuned"])
    faster("summarize and the request, both sides", means["ask"], means["tuned"], 15)

    _beside_the_quickest_rival(cases[:: len(LEARNERS["usual"])])
    _beside_one_product()


def _beside_the_quickest_rival(cases: list[tuple[Features, Labels, Learner]]) -> None:
    """Five logistic fits at C·v = 30, where the optimiser needs the fewest steps."""
    rounds = [case for case in cases for _ in range(ROUNDS)]
    seconds = cpu_times(
        {
            "summarize": (lambda case: tauwise.summarize(*case[:2]), rounds),
            "folds": (lambda case: cross_validated(estimator_of(case[2]), *case[:2]), rounds),
        }
    )
    base = Timing.of(seconds["folds"])
    baseline("five logistic fits at C·v = 30", base)
    faster("summarize", Timing.of(seconds["summarize"]), base, 2)


def _beside_one_product() -> None:
    X, y = inputs.features(100_000, 768, 2000)
    rotation = np.linalg.qr(X[:768]).Q
    arrays = {
        "float64": X,
        "float32": X.astype(np.float32),
        "ill-conditioned float32": (X * np.geomspace(1, 1e-3, 768) @ rotation).astype(np.float32),
    }
    for name, array in arrays.items():
        jobs: dict[str, Callable[[Features], object]] = {
            "product": lambda X: X.T @ X,
            "summarize": lambda X: tauwise.summarize(X, y, progress=False),
        }
        if name == "float32":
            jobs["summarize_batches, 256 rows at a time"] = partial(_in_batches, y=y)
            jobs["summarize, a Dask array of 10 chunks"] = partial(_on_dask, y=y)
        seconds = cpu_times({job: (run, [array] * 3) for job, run in jobs.items()})
        base = Timing.of(seconds.pop("product"))
        baseline(f"XᵀX, 100,000 × 768 {name}", base)
        for job, times in seconds.items():
            costs(job, Timing.of(times), base, 3 if job == "summarize" else None)


def _in_batches(X: Features, y: Labels) -> object:
    batches = ((X[at : at + 256], y[at : at + 256]) for at in range(0, len(y), 256))
    return tauwise.summarize_batches(batches, progress=False)


def _on_dask(X: Features, y: Labels) -> object:
    with dask.config.set(scheduler="synchronous"):
        return tauwise.summarize(dask.array.from_array(X, (len(X) // 10, -1), name=False), y)


def large_both_ways() -> None:
    for n, d in ((12_000, 20_000), (30_000, 50_000)):
        X, y = documents(n, d)
        jobs: dict[str, Callable[[Any], object]] = {
            "folds": lambda data: cross_validated(LogisticRegression(C=30), *data),
            "summarize": lambda data: tauwise.summarize(*data, progress=False),
        }
        seconds = cpu_times({job: (run, [(X, y)]) for job, run in jobs.items()})
        base = Timing.of(seconds["folds"])
        baseline(f"five logistic fits, sparse {n:,} × {d:,}", base)
        costs("summarize", Timing.of(seconds["summarize"]), base)


def _training_sets(folder: Path | None) -> Iterator[tuple[Features, Labels]]:
    """At the sizes of the accuracy benchmark: real ones if there are any, else made-up ones."""
    for minority in (15, 50):
        if folder:
            for X, y in load_folder(folder).values():
                majority = min(500, int(np.sum(y == 0)) // 2)
                yield draw(X, y, minority, majority, np.random.default_rng())[:2]
        else:
            for d in (384, 617, 768, 1000, 1024):
                yield inputs.features(500 + minority, d, minority)


def commands() -> None:
    with TemporaryDirectory() as folder:
        X, y = inputs.features(2000, 500, 100)
        path, header = (
            str(Path(folder, "data.csv")),
            ",".join([*(f"x{i}" for i in range(500)), "y"]),
        )
        np.savetxt(path, np.column_stack([X, y]), "%.6g", ",", header=header, comments="")
        timings = _wall_times(
            numpy=[sys.executable, "-c", "import numpy"],
            linear_models=[sys.executable, "-c", "import sklearn.linear_model"],
            first_answer=[sys.executable, "-c", FIRST_ANSWER_SCRIPT],
            help=[TAUWISE, "--help"],
            rival=[sys.executable, "-c", RIVAL_SCRIPT, path],
            advise=[TAUWISE, "advise", path, "--label", "y", "--linear"],
            summarize=[TAUWISE, "summarize", path, "--label", "y"],
        )
    baseline("python -c 'import numpy', wall time", timings["numpy"])
    costs("tauwise --help", timings["help"], timings["numpy"], 2)
    costs(
        "tauwise serve, until it is ready",
        Timing.of(map(_timed, [_start_server] * 3)),
        timings["numpy"],
    )
    baseline("python -c 'import sklearn.linear_model'", timings["linear_models"])
    costs("a first answer in process", timings["first_answer"], timings["linear_models"], 1)
    baseline("pandas and TunedThresholdClassifierCV, 2,000 × 500", timings["rival"])
    faster("tauwise advise --linear", timings["advise"], timings["rival"], 1)
    faster("tauwise summarize", timings["summarize"], timings["rival"])


def _start_server() -> None:
    with serving():
        pass


def _wall_times(**programs: list[str]) -> dict[str, Timing]:
    seconds: dict[str, list[float]] = {name: [] for name in programs}
    for _ in range(ROUNDS):
        for name, program in programs.items():
            seconds[name].append(
                _timed(partial(subprocess.run, program, check=True, capture_output=True))
            )
    return {name: Timing.of(times) for name, times in seconds.items()}


def _timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start

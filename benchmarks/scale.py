"""Profiles of large data: memory, the gain from a second worker, and the error of iterating.

python -m benchmarks.scale workers [--rows 10000000] [--columns 384] [--workers 1 2]
python -m benchmarks.scale spark [--rows 500000] [--columns 384]
python -m benchmarks.scale sparse [--rows 30000] [--columns 50000]
python -m benchmarks.scale error [--rows 5000] [--columns 20000] [--labels scipy numba ...]
"""

import argparse
import os
import re
import resource
import sys
import sysconfig
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import dask.array
import numpy as np
import pyarrow.parquet
from distributed import Client, LocalCluster
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

import tauwise
from benchmarks.corpus import Labels
from benchmarks.rivals import ClassScores
from tauwise.profile import exact, in_memory

CHUNK_ROWS = 50_000
PACKAGES = ("dask", "matplotlib", "numba", "numpy", "pandas", "polars", "scipy", "sklearn", "torch")


def workers(options: argparse.Namespace) -> None:
    """Each worker makes its own float32 chunks, and that time is counted."""
    n, d = options.rows or 10_000_000, options.columns or 384
    rng = dask.array.random.default_rng(0)
    y = rng.random(n, chunks=CHUNK_ROWS) < 0.01
    noise = rng.random((n, d), chunks=(CHUNK_ROWS, d), dtype=np.float32)
    X = dask.array.map_blocks(_shifted, noise, y[:, None], dtype=np.float32)
    seconds = []
    for count in options.workers:
        with (
            LocalCluster(
                n_workers=count,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            ) as cluster,
            Client(cluster) as client,
        ):
            tauwise.summarize(X[: 2 * CHUNK_ROWS], y[: 2 * CHUNK_ROWS])  # for the imports
            start = time.perf_counter()
            tauwise.summarize(X, y)
            seconds.append(time.perf_counter() - start)
            peak = max(client.run(_peak_megabytes).values())
        print(
            f"{n:,} × {d} on {count} worker(s): {seconds[-1]:.1f} s, "
            f"{seconds[0] / seconds[-1]:.2f} times the first, at most {peak:.0f} MB a worker"
        )


def _shifted(noise: Any, minority: Any) -> Any:
    return noise + (100 + 0.03 * minority).astype(np.float32)


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def spark(options: argparse.Namespace) -> None:
    """A folder of Parquet with an array column, beside Spark's own pass over it to Python."""
    from pyspark.sql import SparkSession

    n, d = options.rows or 500_000, options.columns or 384
    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    settings: dict[str, Any] = {"spark.driver.host": "127.0.0.1", "spark.ui.enabled": "false"}
    builder, rng = SparkSession.builder.master("local[2]"), np.random.default_rng(0)
    with TemporaryDirectory() as folder, builder.config(map=settings).getOrCreate() as session:
        for part in range(n // CHUNK_ROWS):
            x = pyarrow.FixedSizeListArray.from_arrays(rng.random(CHUNK_ROWS * d, np.float32), d)
            table = pyarrow.table({"x": x, "y": rng.random(CHUNK_ROWS) < 0.01})
            pyarrow.parquet.write_table(table, f"{folder}/{part}.parquet")
        frame = session.read.parquet(folder)
        tauwise.spark.summarize(frame.limit(10_000), "x", "y")  # to start the workers
        start = time.perf_counter()
        frame.mapInArrow(lambda batches: (b.select(["y"]) for b in batches), "y boolean").count()
        middle = time.perf_counter()
        tauwise.spark.summarize(frame, "x", "y")
        seconds = time.perf_counter() - middle
    print(f"{n:,} × {d}: {seconds:.1f} s, {seconds / (middle - start):.2f} times a bare pass")


def documents(n: int, d: int, words: int = 100) -> tuple[Any, Labels]:
    """Made-up TF-IDF. The words follow Zipf's law, half of them within one of 50 topics."""
    rng = np.random.default_rng(0)
    topics = rng.integers(50, size=n)
    ranks = (d ** rng.random((n, words))).astype(int) - 1
    used = np.where(rng.random((n, words)) < 0.5, (ranks + topics[:, None] * d // 50) % d, ranks)
    counts = sparse.coo_array(
        (np.ones(used.size), (np.arange(n).repeat(words), used.ravel())), (n, d)
    )
    y = rng.random(n) < np.where(topics < 3, 0.5, 0.02)
    return TfidfTransformer(sublinear_tf=True).fit_transform(counts.tocsr()), y.astype(int)


def large_sparse(options: argparse.Namespace) -> None:
    X, y = documents(options.rows or 30_000, options.columns or 50_000)
    start = time.process_time()
    with threadpool_limits(1):
        tauwise.summarize(X, y, progress=False)
    print(
        f"{X.shape[0]:,} × {X.shape[1]:,} with {X.nnz:,} values: "
        f"{time.process_time() - start:.1f} s of CPU, {_peak_megabytes():.0f} MB in all"
    )


def error(options: argparse.Namespace) -> None:
    """On real text that is at hand: which installed package does a docstring come from?"""
    n, service = options.rows or 5000, tauwise.InProcess()
    texts, packages = _docstrings()
    vectorizer = TfidfVectorizer(sublinear_tf=True, max_features=options.columns or 20_000)
    every = vectorizer.fit_transform(texts)
    X, X_test = every[:n], every[n:]
    print("Exact, then iterated. The gap is a share of the scores' spread; errors are balanced.")
    for label in options.labels:
        y, y_test = np.split((packages == label).astype(int), [n])
        profiles = [_profile(X, y, iterate) for iterate in (False, True)]
        for C in (1, 30, 1000):
            model = LogisticRegression(C=C, solver="newton-cg", tol=1e-8).fit(X, y)
            scores = ClassScores.of(model.decision_function(X_test), y_test)
            answers = [service.recommend(p, {"kind": "logistic", "C": C}) for p in profiles]
            cuts: list[Any] = [answer["recommended"]["threshold"] for answer in answers]
            spread = np.mean([part.std() for part in scores])
            print(
                f"{label} ({y.sum()} of {n:,} × {X.shape[1]:,}), C = {C}:",
                f"gap {abs(cuts[0]['value'] - cuts[1]['value']) / spread:.1%}, forecast",
                *(f"{cut['errors']['balanced']:.2%}" for cut in cuts),
                "test",
                *(f"{np.mean(scores.errors(cut['value'])):.2%}" for cut in cuts),
                flush=True,
            )


def _profile(X: Any, y: Labels, iterate: bool) -> dict[str, Any]:
    with (
        patch.object(in_memory, "is_worth_iterating", lambda _: iterate),
        patch.object(exact, "MAX_SMALLER_SIDE", np.inf),
    ):
        return dict(tauwise.summarize(X, y, progress=False))


def _docstrings() -> tuple[list[str], Any]:
    found = {
        text[:3000]: package
        for package in PACKAGES
        for path in sorted(Path(sysconfig.get_path("purelib"), package).rglob("*.py"))
        for text in re.findall(r'"""(.*?)"""', path.read_text("utf-8", "ignore"), re.S)
        if len(text) > 120
    }
    texts = list(found)
    np.random.default_rng(0).shuffle(texts)
    return texts, np.array([found[text] for text in texts])


def main() -> None:
    benchmarks = {"workers": workers, "spark": spark, "sparse": large_sparse, "error": error}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("--rows", type=int)
    parser.add_argument("--columns", type=int)
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--labels", nargs="+", choices=PACKAGES, default=["dask", "numba", "scipy"])
    options = parser.parse_args()
    benchmarks[options.benchmark](options)


if __name__ == "__main__":
    main()

"""Prometheus metrics. With several workers each writes to a shared folder, and any adds them up."""

import os
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import prometheus_client
import psutil
from prometheus_client import Counter, Gauge, Histogram, generate_latest, multiprocess
from prometheus_client.core import GaugeMetricFamily

prometheus_client.disable_created_metrics()  # type: ignore[no-untyped-call]

_REQUESTS = Counter("tauwise_requests", "Requests answered.", ["method", "route", "status"])
_LATENCY = Histogram(
    "tauwise_request_seconds",
    "Time from a request's headers to the end of its answer.",
    ["route"],
    buckets=(0.00025, 0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 30),
)
_HITS = Counter("tauwise_cache_hits", "Answers that came from a cache.", ["tier"])
ANSWERS_FROM = {
    "memory": _HITS.labels("memory"),
    "redis": _HITS.labels("redis"),
    "solver": Counter("tauwise_cache_misses", "Answers that had to be computed."),
}
_PROBLEMS = Counter("tauwise_problems", "Problem documents, in batches too.", ["code"])
_SOLVER_FAILURES = Counter("tauwise_solver_failures", "Solves that did not converge.")
QUEUE_DEPTH = Gauge(
    "tauwise_queue_depth", "Requests running or waiting.", ["lane"], multiprocess_mode="livesum"
)


def count_request(method: str, route: str, status: int, seconds: float) -> None:
    counter, histogram = _series(method, route, status)
    counter.inc()
    histogram.observe(seconds)


def count_problem(code: str, times: int = 1) -> None:
    _PROBLEMS.labels(code).inc(times)
    if code == "not_converged":
        _SOLVER_FAILURES.inc(times)


@cache
def _series(method: str, route: str, status: int) -> tuple[Counter, Histogram]:
    return _REQUESTS.labels(method, route, status), _LATENCY.labels(route)


def exposition(redis_up: bool | None, unfinished_jobs: int | None) -> bytes:
    """The arguments are the same for all workers, and so are not added up. None omits one."""
    source: Any = prometheus_client.REGISTRY
    if folder := os.environ.get("PROMETHEUS_MULTIPROC_DIR"):
        # A killed worker's counts stay, but nothing waits in its queues any more.
        for gauges in Path(folder).glob("gauge_livesum_*.db"):
            if not psutil.pid_exists(int(gauges.stem.rpartition("_")[2])):
                gauges.unlink(missing_ok=True)
        source = multiprocess.MultiProcessCollector(None)  # type: ignore[no-untyped-call]
    shared = [
        GaugeMetricFamily("tauwise_redis_up", "Whether Redis answers.", redis_up),
        GaugeMetricFamily("tauwise_jobs_unfinished", "Jobs queued or running.", unfinished_jobs),
    ]
    return generate_latest(SimpleNamespace(collect=lambda: [*source.collect(), *shared]))

"""What more workers buy, and what larger inputs cost."""

import shutil
import time
import tracemalloc
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

import orjson

import tauwise
from benchmarks.load import TAUWISE, free_port, running, serving
from benchmarks.speed import inputs
from benchmarks.speed.http import Load, send_all
from benchmarks.speed.inputs import Body
from benchmarks.speed.table import Timing, baseline, costs, faster
from tauwise_solver.ask import BATCH, ask


def workers() -> None:
    # A worker gives heavy requests one process, and light ones two threads that release the GIL.
    for name, path, body, count, target in (
        ("logistic sweep", "/v1/sweep", lambda: inputs.sweep(50, "logistic"), 40, 1.7),
        ("/v1/tune", "/v1/tune", lambda: {"dataset": inputs.profile()}, 300, None),
    ):
        one, two = (_serving_time(workers, path, body, count) for workers in (1, 2))
        baseline(f"one server worker, wall time per {name}", one)
        faster("two server workers", two, one, target)
    if not shutil.which("redis-server"):
        print("  redis-server is not installed, so job workers are not timed.")
        return
    one, two = _job_time(1), _job_time(2)
    baseline("one RQ worker, wall time of a simulation", one)
    faster("two RQ workers", two, one, 1.7)


def _serving_time(workers: int, path: str, body: Callable[[], Body], count: int) -> Timing:
    with serving({"TAUWISE_WORKERS": str(workers)}) as server:
        load, seconds = Load(server, body, count, path, connections=5), []
        for _ in range(11):
            bodies = [orjson.dumps(body()) for _ in range(count)]
            start = time.perf_counter()
            send_all(load, bodies)
            seconds.append((time.perf_counter() - start) / count)
    return Timing.of(seconds[2:])  # The first rounds wait for every worker to start.


def _job_time(count: int) -> Timing:
    port = free_port()
    settings = {"TAUWISE_REDIS_URL": f"redis://127.0.0.1:{port}"}
    dataset = {"n": 2000, "d": 800, "pi": 0.1, "signal": 1.5}
    with ExitStack() as stack:
        stack.enter_context(
            running(["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""])
        )
        http_port, _ = stack.enter_context(serving(settings))
        for _ in range(count):
            stack.enter_context(running([TAUWISE, "worker"], settings))
        client = stack.enter_context(tauwise.Client(f"http://127.0.0.1:{http_port}"))
        seconds = []
        for repeats in (8, 60, 60):
            start = time.perf_counter()
            client.wait(client.simulate(dataset, repeats=repeats, seed=0)["id"])
            seconds.append(time.perf_counter() - start)
    return Timing.of(seconds[1:])


def growth() -> None:
    """Each input at its usual size and at ten times that, with its traced peak memory."""

    def question(path: str, body: Callable[[int], Body]) -> Callable[[int], Callable[[], object]]:
        def prepare(size: int) -> Callable[[], object]:
            sent = orjson.dumps(body(size))
            return partial(ask, path.removeprefix("/v1/"), sent)

        return prepare

    def batch(size: int) -> Callable[[], object]:
        requests = [{"dataset": inputs.isotropic()} for _ in range(size)]
        return partial(ask, BATCH, orjson.dumps({"requests": requests}))

    def summary(n: int, d: int) -> Callable[[], object]:
        return partial(tauwise.summarize, *inputs.features(n, d, 50), progress=False)

    benign = "/v1/benign-overfitting/"
    for name, usual, prepare in (
        ("batch, requests", 1000, batch),
        ("sweep, points", 10_000, question("/v1/sweep", lambda k: inputs.sweep(round(k**0.5)))),
        (
            "spectrum, components",
            100,
            question("/v1/recommend", lambda k: inputs.study(inputs.spectrum(k), "logistic")),
        ),
        ("logits, observed scores", 10_000, question("/v1/logits", inputs.observed)),
        ("multiclass, classes", 2, question("/v1/multiclass", inputs.classes)),
        (
            "benign classification, points",
            500,
            question(benign + "classification", lambda k: inputs.points(k, True)),
        ),
        (
            "benign regression, points",
            500,
            question(benign + "regression", lambda k: inputs.points(k, False)),
        ),
        ("summarize 768 columns, rows", 10_000, lambda k: summary(k, 768)),
        ("summarize 550 rows, columns", 1000, lambda k: summary(550, k)),
    ):
        (base, small), (timing, large) = _cost(prepare(usual)), _cost(prepare(10 * usual))
        baseline(f"{name}: {usual:,} ({small:.1f} MB)", base)
        costs(f"{name}: {10 * usual:,} ({large:.1f} MB)", timing, base)


def _cost(action: Callable[[], object]) -> tuple[Timing, float]:
    tracemalloc.start()
    action()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    seconds = []
    for _ in range(3):
        start = time.process_time()
        action()
        seconds.append(time.process_time() - start)
    return Timing.of(seconds), peak / 1e6

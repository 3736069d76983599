"""Server CPU per request on loopback, beside a bare FastAPI endpoint under the same load.

The median is that of CPU over the rounds, and p99 is that of latency as the caller sees it.
"""

import asyncio
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import httpx
import numpy as np
import orjson
import psutil
import uvloop

import tauwise
from benchmarks.load import connect, serving
from benchmarks.speed import inputs
from benchmarks.speed.inputs import Body
from benchmarks.speed.table import ROUNDS, Timing, baseline, costs

Server = tuple[int, int]


class Load(NamedTuple):
    """What to send in each round."""

    server: Server
    body: Callable[[], Body]
    requests: int
    path: str = "/v1/recommend"
    connections: int = 8
    accept: str = "application/json"


def requests() -> None:
    same = {"dataset": inputs.isotropic()}

    def max_margin() -> Body:
        return {"dataset": inputs.isotropic()}

    def batch() -> Body:
        return {"requests": [max_margin() for _ in range(10_000)]}

    def new_scores() -> Body:
        X, y = inputs.features(5000, 1, 250)
        return {"dataset": tauwise.summarize_scores(X[:, 0] + y, y)}

    large = inputs.observed(25_000)
    with _servers() as (floor, server):
        timings = _measure(
            floor=Load(floor, lambda: same, 6000),
            hit=Load(server, lambda: same, 6000),
            miss=Load(server, max_margin, 6000),
            logistic=Load(server, lambda: inputs.study(inputs.isotropic(), "logistic"), 500),
            profile=Load(server, lambda: inputs.study(inputs.profile(), "logistic"), 300),
            scores=Load(server, new_scores, 40),
            large_hit=Load(server, lambda: large, 40, "/v1/logits"),
            batch=Load(server, batch, 2, "/v1/recommend/batch", connections=1),
        )
        base = timings["floor"]
        baseline("bare FastAPI endpoint", base)
        costs("in-process cache hit", timings["hit"], base, 1.5)
        costs("uncached max-margin", timings["miss"], base, 2)
        costs("uncached logistic, with its search for τ", timings["logistic"], base, 6)
        costs("uncached profile, with intervals", timings["profile"], base, 8)
        costs("uncached summary of 5,000 scores", timings["scores"], base)
        costs("cache hit for a body of 1 MB", timings["large_hit"], base)
        per_item = Timing(*(seconds / 10_000 for seconds in timings["batch"]))
        costs("batch of 10,000 max-margin, per item", per_item, base, 0.5)
        _client(server[0], same)


def routes() -> None:
    with _servers() as (floor, server):
        loads = {
            name: Load(server, body, 4 if "10 classes" in name else 40, path, connections=1)
            for name, (path, body) in inputs.QUESTIONS.items()
        }
        for name, accept in (("SVG", "image/svg+xml"), ("PNG", "image/png")):
            loads[f"figure of scores, {name}"] = Load(
                server, lambda: inputs.study(inputs.isotropic()), 3, "/v1/logits", 1, accept
            )
        loads["sweep, 10,000 max-margin points as CSV"] = Load(
            server, lambda: inputs.sweep(100), 2, "/v1/sweep", 1, "text/csv"
        )
        timings = _measure(
            floor=Load(floor, lambda: {"dataset": inputs.isotropic()}, 4000), **loads
        )
    baseline("bare FastAPI endpoint", timings["floor"])
    for name in loads:
        costs(name, timings[name], timings["floor"])


def rows_of_scores() -> None:
    """The floor only parses the same body."""
    random = np.random.default_rng()

    def labelled(rows: int = 5000) -> Body:
        y = 1 * (np.arange(rows) < rows // 20)
        return {"scores": (random.normal(size=rows) + 2 * y).tolist(), "labels": y.tolist()}

    summary = tauwise.summarize_scores(*labelled().values())

    def unlabelled(rows: int = 5000) -> Body:
        return {"dataset": summary, "threshold": 1.0, "scores": labelled(rows)["scores"]}

    with _servers() as (floor, server):
        for path, body in (("/v1/threshold", labelled), ("/v1/monitor", unlabelled)):
            timings = _measure(
                floor=Load(floor, body, 100, path),
                small=Load(server, body, 100, path),
                large=Load(server, partial(body, 10**6), 1, path, connections=1),
            )
            baseline(f"bare FastAPI parsing {path}", timings["floor"])
            costs("  5,000 scores", timings["small"], timings["floor"], 3)
            costs("  1,000,000 scores, against a second", timings["large"], Timing(1, 1), 1)


def _client(port: int, body: Body) -> None:
    """A cache hit's round trip through `tauwise.Client`, and through plain httpx."""
    url = f"http://127.0.0.1:{port}"
    with httpx.Client(base_url=url) as plain, tauwise.Client(url) as client:
        calls: tuple[Callable[[], object], ...] = (
            lambda: plain.post("/v1/recommend", json=body).json(),
            lambda: client.recommend(**body),
        )
        seconds: list[list[float]] = [[], []]
        for _ in range(1000):
            for call, times in zip(calls, seconds, strict=True):
                start = time.perf_counter()
                call()
                times.append(time.perf_counter() - start)
    baseline("round trip with plain httpx", Timing.of(seconds[0]))
    costs("round trip with tauwise.Client", Timing.of(seconds[1]), Timing.of(seconds[0]))


@contextmanager
def _servers() -> Iterator[tuple[Server, Server]]:
    with (
        serving(program=[sys.executable, "-m", "benchmarks.speed.floor"]) as floor,
        serving() as server,
    ):
        yield floor, server


def _measure(**loads: Load) -> dict[str, Timing]:
    cpu: dict[str, list[float]] = {name: [] for name in loads}
    latencies: dict[str, list[float]] = {name: [] for name in loads}
    for load in loads.values():
        send_all(load, [orjson.dumps(load.body())] * 2)
    for _ in range(ROUNDS):
        for name, load in loads.items():
            bodies = [orjson.dumps(load.body()) for _ in range(load.requests)]
            before = _cpu_of(load.server[1])
            latencies[name] += send_all(load, bodies)
            cpu[name].append((_cpu_of(load.server[1]) - before) / load.requests)
    return {
        name: Timing(Timing.of(cpu[name]).median, Timing.of(latencies[name]).p99) for name in loads
    }


def send_all(load: Load, bodies: list[bytes]) -> list[float]:
    """Each request's latency."""
    waiting, latencies = iter(bodies), []

    async def caller() -> None:
        async with connect(load.server[0]) as connection:
            for body in waiting:
                reply = await connection.send(load.path, body, load.accept)
                if reply.status != 200:
                    raise SystemExit(f"{load.path} answered {reply.status}: {reply.body[:300]!r}")
                latencies.append(reply.seconds)

    async def callers() -> None:
        await asyncio.gather(*(caller() for _ in range(load.connections)))

    uvloop.run(callers())
    return latencies


def _cpu_of(pid: int) -> float:
    server = psutil.Process(pid)
    return float(sum(sum(p.cpu_times()[:2]) for p in (server, *server.children(recursive=True))))

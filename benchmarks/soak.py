"""A long run of mixed requests on loopback: no 5xx, no wrong answer, flat memory.

    python -m benchmarks.soak [--requests 1000000] [--redis-url URL]

Every answer is compared, byte for byte, with the solver's own in this process. Jobs, and sweeps
whose callers leave, go on beside them.
"""

import argparse
import random
import time
from asyncio import gather, sleep, wait_for
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any
from urllib.parse import urlencode

import numpy as np
import orjson
import psutil
import uvloop
from sklearn.linear_model import LogisticRegression

import tauwise
from benchmarks.load import TAUWISE, connect, running, serving
from benchmarks.speed import inputs
from tauwise.advice.uploads import UPLOADS, answer_upload
from tauwise_solver.ask import QUESTIONS, ask
from tauwise_solver.encoding import to_json
from tauwise_solver.refusal import Refusal
from tests.support.routes import examples_of

CONNECTIONS = 16
SAMPLES = 10
ALLOWED_GROWTH = 0.05
"""Of memory, over the second half of the run. The cache fills in the first."""


@dataclass
class Case:
    path: str
    body: bytes | None
    expected: bytes


def random_study(rng: random.Random, penalised: bool) -> dict[str, Any]:
    n = round(10 ** rng.uniform(2.5, 6))
    dataset = {
        "n": n,
        "d": max(1, round(n * 10 ** rng.uniform(-1.5, 1))),
        "pi": rng.uniform(0.01, 0.5),
        "signal": rng.uniform(0, 4),
    }
    if not penalised:
        return {"dataset": dataset}
    kind = rng.choice(["logistic", "hinge", "squared_hinge", "square"])
    return {"dataset": dataset, "learner": {"kind": kind, "C": 10 ** rng.uniform(-3, 2)}}


def solved(path: str, request: object) -> Case:
    body = orjson.dumps(request)
    try:
        return Case(path, body, ask(path.removeprefix("/v1/"), body))
    except Refusal as refusal:
        return Case(path, body, to_json(refusal.document))


def uploaded(name: str, classes: int) -> Case:
    X, y = inputs.features(200, 5, 40, classes)
    options = {} if name == "profiles/columns" else {"label": "y"}
    with NamedTemporaryFile() as file:
        path = Path(file.name)
        np.savetxt(path, np.c_[X, y], "%g", ",", header="a,b,c,d,e,y", comments="")
        expected, _ = answer_upload(name, path, UPLOADS[name].options(**options))
        return Case(f"/v1/{name}?{urlencode(options)}", path.read_bytes(), expected)


def summaries(classes: int) -> list[dict[str, Any]]:
    """Of features, of a model and of scores."""
    X, y = inputs.features(400, 50, 40, classes)
    model = LogisticRegression().fit(X, y)
    return [
        tauwise.summarize(X, y),
        tauwise.summarize(X, y, model=model),
        tauwise.summarize_scores(model.decision_function(X), y),
    ]


def cases(rng: random.Random) -> Iterator[Case]:
    """Half are repeats, among them every route's examples; the rest are new, a few invalid."""
    paths = [f"/v1/{name}" for name in QUESTIONS]
    popular = [solved(path, body) for path in paths for body in examples_of(path).values()]
    popular += [solved("/v1/recommend", random_study(rng, i % 2 == 0)) for i in range(500)]
    popular += [solved("/v1/multiclass", {"dataset": summary, "C": 1}) for summary in summaries(4)]
    files = [uploaded(name, classes) for name in UPLOADS for classes in (2, 3)]
    binary = summaries(2)

    def on_summary() -> dict[str, Any]:
        objective = {"kind": rng.choice(["recall", "precision"]), "at_least": rng.uniform(0.3, 0.9)}
        return {"dataset": rng.choice(binary), "objective": objective}

    while True:
        draw = rng.random()
        study = random_study(rng, penalised=draw > 0.92)
        if draw < 0.0002:
            yield rng.choice(files)
        elif draw < 0.0004:
            yield solved("/v1/recommend/batch", {"requests": [on_summary() for _ in range(10)]})
        elif draw < 0.02:
            yield solved("/v1/recommend", on_summary())
        elif draw < 0.5:
            yield rng.choice(popular)
        elif draw < 0.505:
            studies = [random_study(rng, False) for _ in range(10)]
            yield solved("/v1/recommend/batch", {"requests": studies})
        elif draw < 0.55:
            yield solved("/v1/recommend", study | {rng.choice(["learner", "lerner"]): draw})
        elif draw < 0.65:
            expected = solved("/v1/recommend", study).expected
            yield Case(f"/v1/recommend?{urlencode(study['dataset'])}", None, expected)
        else:
            yield solved("/v1/recommend", study)


async def send(port: int, source: Iterator[Case], count: int, tally: Counter[str]) -> None:
    share = islice(source, count)

    async def caller() -> None:
        async with connect(port) as connection:
            for case in share:
                reply = await connection.send(case.path, case.body)
                tally[f"{reply.status // 100}xx"] += 1
                if reply.body != case.expected:
                    tally["wrong"] += 1
                    print(f"{case.path} gave {reply.status}: {reply.body[:300]!r}")

    async def leave_early() -> None:
        async with connect(port) as connection:
            body = orjson.dumps(inputs.sweep(200, "logistic"))
            with suppress(TimeoutError):
                await wait_for(connection.send("/v1/sweep", body), 0.5)

    async def follow_job() -> None:
        study = {"dataset": {"n": 100, "d": 80, "pi": 0.2, "signal": 1.5}, "repeats": 4}
        async with connect(port) as connection:
            job = orjson.loads((await connection.send("/v1/simulations", orjson.dumps(study))).body)
            while job["status"] in ("queued", "running"):
                await sleep(0.1)
                job = orjson.loads((await connection.send(f"/v1/jobs/{job['id']}")).body)
        tally["wrong"] += job["status"] != "succeeded"

    await gather(leave_early(), follow_job(), *(caller() for _ in range(CONNECTIONS)))


def main() -> None:
    parser = argparse.ArgumentParser(description="Soak a server with mixed requests.")
    parser.add_argument("--requests", type=int, default=1_000_000)
    parser.add_argument(
        "--redis-url", help="A Redis for the server and a worker; by default it has none."
    )
    options = parser.parse_args()

    source, memory, start = cases(random.Random(0)), [], time.monotonic()
    tally = Counter({"2xx": 0, "4xx": 0, "5xx": 0, "wrong": 0})
    # With a place for every connection, no request may rightly be shed.
    environment = {
        "TAUWISE_REDIS_URL": options.redis_url or "",
        "TAUWISE_HEAVY_QUEUE": str(CONNECTIONS),
    }
    with serving(environment) as (port, pid), ExitStack() as stack:
        if options.redis_url:
            stack.enter_context(running([TAUWISE, "worker"], environment))
        server = psutil.Process(pid)
        for _ in range(SAMPLES):
            uvloop.run(send(port, source, options.requests // SAMPLES, tally))
            memory.append(server.memory_info().rss / 2**20)
            held = f"{memory[-1]:6.1f} MiB, {server.num_threads()} threads"
            print(f"{time.monotonic() - start:5.0f} s {held}", dict(tally), flush=True)
    growth = memory[-1] / memory[SAMPLES // 2 - 1] - 1
    print(f"Memory changed by {growth:+.1%} over the second half.")
    raise SystemExit(bool(tally["5xx"] or tally["wrong"] or growth > ALLOWED_GROWTH))


if __name__ == "__main__":
    main()

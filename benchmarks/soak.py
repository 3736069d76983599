"""A long run of mixed requests on loopback: no 5xx, no wrong answer, flat memory.

    python -m benchmarks.soak [--requests 1000000] [--redis-url URL]

Every answer is compared, byte for byte, with the solver's own in this process.
"""

import argparse
import random
import time
from asyncio import gather
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any
from urllib.parse import urlencode

import orjson
import psutil
import uvloop

from benchmarks.load import connect, serving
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


def cases(rng: random.Random) -> Iterator[Case]:
    """Half are repeats, among them every route's examples; the rest are new, a few invalid."""
    paths = [f"/v1/{name}" for name in QUESTIONS]
    popular = [solved(path, body) for path in paths for body in examples_of(path).values()]
    popular += [solved("/v1/recommend", random_study(rng, i % 2 == 0)) for i in range(500)]
    while True:
        draw = rng.random()
        study = random_study(rng, penalised=draw > 0.92)
        if draw < 0.5:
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
                tally["wrong"] += reply.body != case.expected

    await gather(*(caller() for _ in range(CONNECTIONS)))


def main() -> None:
    parser = argparse.ArgumentParser(description="Soak a server with mixed requests.")
    parser.add_argument("--requests", type=int, default=1_000_000)
    parser.add_argument("--redis-url", help="A Redis for the server; by default it has none.")
    options = parser.parse_args()

    source, memory, start = cases(random.Random(0)), [], time.monotonic()
    tally = Counter({"2xx": 0, "4xx": 0, "5xx": 0, "wrong": 0})
    with serving({"TAUWISE_REDIS_URL": options.redis_url or ""}) as (port, pid):
        for _ in range(SAMPLES):
            uvloop.run(send(port, source, options.requests // SAMPLES, tally))
            memory.append(psutil.Process(pid).memory_info().rss / 2**20)
            print(
                f"{time.monotonic() - start:5.0f} s {memory[-1]:6.1f} MiB", dict(tally), flush=True
            )
    growth = memory[-1] / memory[SAMPLES // 2 - 1] - 1
    print(f"Memory changed by {growth:+.1%} over the second half.")
    raise SystemExit(bool(tally["5xx"] or tally["wrong"] or growth > ALLOWED_GROWTH))


if __name__ == "__main__":
    main()

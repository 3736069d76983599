"""Far more large requests than the server can serve, with small ones and probes among them."""

import asyncio
import itertools
import json
import time
from statistics import quantiles

import httpx
import psutil

from benchmarks.load import connect

SECONDS = 4
DATASET = {"n": 1000, "d": 400, "pi": 0.1, "signal": 1.5}
BATCH = json.dumps({"requests": [{"dataset": DATASET}] * 10_000}).encode()
sizes = itertools.count(1000)


def batch():
    return "/v1/recommend/batch", BATCH


def small():
    return f"/v1/recommend?n={next(sizes)}&d=400&pi=0.1&signal=1&learner=logistic&C=1", None


def probe():
    return "/healthz", None


async def keep_asking(port, request, pause):
    replies, deadline = [], time.monotonic() + SECONDS
    async with connect(port) as connection:
        while time.monotonic() < deadline:
            reply = await connection.send(*request())
            reply.body = None
            replies.append(reply)
            await asyncio.sleep(pause)
    return replies


async def overload(port, process):
    async def peak_memory():
        samples = []
        for _ in range(SECONDS * 10):
            samples.append(await asyncio.sleep(0.1, process.memory_info().rss))
        return max(samples)

    peak, probes, smalls, *larges = await asyncio.gather(
        peak_memory(),
        keep_asking(port, probe, 0.02),
        keep_asking(port, small, 0.02),
        *(keep_asking(port, batch, 0.2) for _ in range(24)),
    )
    return peak, probes, smalls, list(itertools.chain(*larges))


def test_large_requests_are_shed_while_small_ones_and_probes_are_served(processes):
    server = processes.server()
    process = psutil.Process(server.process.pid)
    idle = process.memory_info().rss
    peak, probes, smalls, larges = asyncio.run(overload(httpx.URL(server.url).port, process))

    served = [reply for reply in larges if reply.status == 200]
    shed = [reply for reply in larges if reply.status == 503 and b"retry-after" in reply.head]
    print(
        len(served),
        len(shed),
        (peak - idle) / 2**20,
        [
            sorted(round(r.seconds * 1000) for r in x)[len(x) // 2 :: len(x) // 12]
            + [max(r.seconds for r in x)]
            for x in (probes, smalls)
        ],
    )
    assert len(served) + len(shed) == len(larges)
    assert 0 < 5 * len(served) < len(shed)
    assert peak - idle < 300 * 2**20
    for replies in (probes, smalls):
        assert {reply.status for reply in replies} == {200}
        # Not the slowest: on a busy machine that measures the scheduler.
        assert quantiles([reply.seconds for reply in replies], n=10)[-1] < 0.1

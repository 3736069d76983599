"""Far more large requests than the server can serve, with small ones and probes among them."""

import asyncio
import itertools
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from statistics import quantiles

import httpx
import psutil
import pytest

from benchmarks.load import connect
from tauwise_solver.requests.sweep import MAX_POINTS

SECONDS = 3
DATASET = {"n": 1000, "d": 400, "pi": 0.1, "signal": 1.5}
BATCH = json.dumps({"requests": [{"dataset": DATASET}] * 10_000}).encode()
sizes = itertools.count(1000)


def batch():
    return "/v1/recommend/batch", BATCH


def largest_sweep():
    vary = [{"input": "pi", "start": 0.01, "stop": 0.5, "points": MAX_POINTS}]
    body = {"dataset": DATASET | {"d": next(sizes)}, "vary": vary}
    return "/v1/sweep", json.dumps(body).encode()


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


def memory(process):
    return sum(member.memory_info().rss for member in [process, *process.children()])


async def overload(port, process):
    async def peak_memory():
        samples = []
        for _ in range(SECONDS * 10):
            samples.append(await asyncio.sleep(0.1, memory(process)))
        return max(samples)

    peak, probes, smalls, *larges = await asyncio.gather(
        peak_memory(),
        keep_asking(port, probe, 0.02),
        keep_asking(port, small, 0.02),
        *(keep_asking(port, large, 0.2) for large in [largest_sweep, batch] * 10),
    )
    return peak, probes, smalls, list(itertools.chain(*larges))


@pytest.fixture(scope="module")
def server(module_processes):
    return module_processes.server(heavy_queue=2)


def test_large_requests_are_shed_while_small_ones_and_probes_are_served(server):
    process = psutil.Process(server.process.pid)
    idle = memory(process)
    peak, probes, smalls, larges = asyncio.run(overload(httpx.URL(server.url).port, process))

    served = [reply for reply in larges if reply.status == 200]
    shed = [reply for reply in larges if reply.status == 503 and b"retry-after" in reply.head]
    assert len(served) + len(shed) == len(larges)
    assert 0 < 9 * len(served) < len(shed)
    assert peak - idle < 600 * 2**20
    for replies in (probes, smalls):
        assert {reply.status for reply in replies} == {200}
        # Not the slowest: on a busy machine that measures the scheduler.
        assert quantiles([reply.seconds for reply in replies], n=10)[-1] < 0.1


def test_the_server_outlives_its_annex_and_the_annex_ends_with_it(server, wait_until):
    process = psutil.Process(server.process.pid)
    path, body = largest_sweep()
    with ThreadPoolExecutor() as pool:
        sent = pool.submit(httpx.post, server.url + path, content=body)
        wait_until(lambda: 'depth{lane="heavy"} 1.0' in httpx.get(f"{server.url}/metrics").text)
        for annex in process.children():
            annex.kill()
    assert (sent.result().status_code, sent.result().headers["retry-after"]) == (503, "1")

    again = httpx.post(f"{server.url}/v1/recommend/batch", content=BATCH, timeout=60)
    assert len(again.json()["results"]) == 10_000
    children = process.children()
    process.kill()
    wait_until(lambda: not any(map(is_working, children)), seconds=5)


def is_working(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE

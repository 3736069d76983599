"""Far more large requests than the server can serve, with small ones and probes among them."""

import itertools
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPConnection
from statistics import median, quantiles
from typing import NamedTuple

import httpx
import psutil
import pytest

from tauwise_solver.requests.sweep import MAX_POINTS
from tests.support.watching import is_alive, worker_processes

pytestmark = pytest.mark.slow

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


class Reply(NamedTuple):
    status: int
    retry_after: str | None
    seconds: float


def keep_asking(port, request, pause):
    replies, deadline = [], time.monotonic() + SECONDS
    connection = HTTPConnection("127.0.0.1", port)
    while (start := time.monotonic()) < deadline:
        path, body = request()
        connection.request("POST" if body else "GET", path, body)
        response = connection.getresponse()
        response.read()
        seconds = time.monotonic() - start
        replies.append(Reply(response.status, response.getheader("retry-after"), seconds))
        time.sleep(pause)
    connection.close()
    return replies


def memory(process):
    total = 0
    for member in [process, *process.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += member.memory_info().rss
    return total


def overload(port, process):
    callers = [(probe, 0.02), (small, 0.02), *[(largest_sweep, 0.2), (batch, 0.2)] * 10]
    with ThreadPoolExecutor(len(callers)) as pool:
        asking = [pool.submit(keep_asking, port, *caller) for caller in callers]
        peak = max(time.sleep(0.1) or memory(process) for _ in range(SECONDS * 10))
    probes, smalls, *larges = (replies.result() for replies in asking)
    return peak, probes, smalls, list(itertools.chain(*larges))


@pytest.fixture(scope="module")
def server(module_processes):
    server = module_processes.server(heavy_queue=2)
    path, body = largest_sweep()
    httpx.post(server.url + path, content=body, timeout=60).raise_for_status()
    return server


def test_large_requests_are_shed_while_small_ones_and_probes_are_served(server):
    process = psutil.Process(server.process.pid)
    idle = memory(process)
    peak, probes, smalls, larges = overload(httpx.URL(server.url).port, process)

    served = [reply for reply in larges if reply.status == 200]
    shed = [reply for reply in larges if reply.status == 503 and reply.retry_after]
    assert len(served) + len(shed) == len(larges)
    assert 0 < 9 * len(served) < len(shed)
    assert peak - idle < 600 * 2**20
    for replies in (probes, smalls):
        assert {reply.status for reply in replies} == {200}
        # Behind the large ones, they would wait as long. The slowest only measures the scheduler.
        slow = quantiles([reply.seconds for reply in replies], n=10)[-1]
        assert slow < median(reply.seconds for reply in served) / 4


def test_the_server_outlives_its_worker_processes_and_they_end_with_it(server, wait_until):
    process = psutil.Process(server.process.pid)
    path, body = largest_sweep()
    with ThreadPoolExecutor() as pool:
        sent = pool.submit(httpx.post, server.url + path, content=body)
        wait_until(lambda: 'depth{lane="heavy"} 1.0' in httpx.get(f"{server.url}/metrics").text)
        for worker in worker_processes(process):
            worker.kill()
    assert (sent.result().status_code, sent.result().headers["retry-after"]) == (503, "1")

    again = httpx.post(f"{server.url}/v1/recommend/batch", content=BATCH, timeout=60)
    assert len(again.json()["results"]) == 10_000
    assert httpx.post(server.url + path, content=body, timeout=60).status_code == 200
    children = process.children(recursive=True)
    process.kill()
    wait_until(lambda: not any(map(is_alive, children)), seconds=5)

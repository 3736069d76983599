"""Work stops when its last caller has gone, and at its deadline."""

import asyncio
import itertools
import json
import time
from functools import partial

import httpx
import psutil
import pytest

from tauwise_service.executors import Executors
from tauwise_service.settings import Settings
from tauwise_solver.refusal import Refusal
from tests.support.watching import begin_post, is_alive, metric, worker_processes

STUDY = {
    "dataset": {"n": 1000, "d": 400, "pi": 0.1, "signal": 1.5},
    "learner": {"kind": "logistic", "C": 1},
}
sizes = itertools.count(1000)


def sweep(points):
    vary = [{"input": "pi", "start": 0.01, "stop": 0.5, "points": points}]
    dataset = STUDY["dataset"] | {"d": next(sizes)}
    return json.dumps(STUDY | {"dataset": dataset, "vary": vary, "include": ["tau"]}).encode()


@pytest.fixture(scope="module")
def server(module_processes):
    server = module_processes.server(request_seconds=10_000)
    with httpx.Client(base_url=server.url, timeout=30) as server.client:
        server.depth = partial(metric, server.client, "tauwise_queue_depth", lane="heavy")
        yield server


@pytest.mark.slow
def test_abandoned_sweeps_leave_nothing_running_or_waiting(server, wait_until):
    callers = [begin_post(server.url, "/v1/sweep", sweep(100_000)) for _ in range(5)]
    wait_until(lambda: server.depth() == 5)
    assert server.client.post("/v1/sweep", content=sweep(3000)).status_code == 503
    process = psutil.Process(server.process.pid)
    (solving,) = wait_until(lambda: worker_processes(process))

    for caller in callers:
        caller.close()
    wait_until(lambda: server.depth() == 0 and not is_alive(solving), seconds=3)
    assert not worker_processes(process)
    assert server.client.post("/v1/sweep", content=sweep(300)).status_code == 200
    assert metric(server.client, "tauwise_requests_total", status="499") == 5
    assert '"level":"error"' not in server.log.read_text()


@pytest.mark.slow
def test_a_caller_is_seen_to_leave_after_a_large_body_too(server, wait_until):
    def count_gone():
        return metric(server.client, "tauwise_requests_total", status="499", route=path)

    path, hinge = "/v1/recommend/batch", STUDY | {"learner": {"kind": "hinge", "C": 1}}
    for requests in (9000, 10_000):
        with begin_post(server.url, path, json.dumps({"requests": [hinge] * requests}).encode()):
            wait_until(server.depth)
        wait_until(lambda: not server.depth())
    wait_until(lambda: count_gone() == 2, seconds=1)


@pytest.mark.slow
def test_work_goes_on_while_one_caller_still_waits(server, wait_until):
    body = sweep(4000)
    with begin_post(server.url, "/v1/sweep", body) as first:
        wait_until(server.depth)
        with begin_post(server.url, "/v1/sweep", body) as second:
            time.sleep(0.1)
            first.close()
            head = second.recv(1000)
    assert head.startswith(b"HTTP/1.1 200")
    assert b"tauwise; hit" in head


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/sweep", sweep(100_000)),
        ("/v1/recommend/batch", json.dumps({"requests": [STUDY] * 10_000})),
    ],
    ids=["sweep", "batch"],
)
def test_what_cannot_meet_the_deadline_is_refused_at_once_and_accepted_as_a_job(
    make_client, path, body
):
    client = make_client(request_seconds=0.5)
    problem = client.post(path, content=body).json()
    assert (problem["status"], problem["code"]) == (422, "deadline_exceeded")
    for words in ("would take about", "TAUWISE_REQUEST_SECONDS", "Prefer: respond-async"):
        assert words in problem["detail"]
    assert client.post(path, content=body, headers={"Prefer": "respond-async"}).status_code == 202


def test_what_was_underestimated_is_stopped_at_the_deadline():
    executors = Executors(Settings(request_seconds=0.3), may_fork=True)
    with pytest.raises(Refusal, match="stopped unfinished"):
        asyncio.run(executors.heavy.run(partial(time.sleep, 100)))
    assert asyncio.run(executors.heavy.run(partial(abs, -1))) == 1
    executors.close()

"""Metrics, logs and shutdown of real server processes."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace

import httpx
import psutil
import pytest

from tauwise.routes.table import ROUTES
from tests.conftest import Process
from tests.support.watching import SLOW_FIT, begin_post, is_alive, metric, slow_to_fit

BODY = {"dataset": {"n": 1000, "d": 400, "pi": 0.1, "signal": 1.23456}}
LONG_JOB = {"dataset": {"n": 4000, "d": 2000, "pi": 0.2, "signal": 1.5}, "repeats": 10}


@pytest.fixture(scope="module")
def two_workers(module_processes, wait_until):
    server = module_processes.server(workers=2)
    wait_until(lambda: server.log.read_text().count("startup complete") == 2)
    return server


def fresh_connections(server):
    """Each request opens its own connection, and so may reach either worker."""
    return httpx.Client(base_url=server.url, headers={"Connection": "close"}, timeout=30)


@pytest.mark.slow
def test_metrics_add_up_over_workers(two_workers, wait_until):
    with fresh_connections(two_workers) as client:
        sent = misses = 0
        while misses < 2:  # Each worker misses once.
            sent += 1
            misses += "miss" in client.post("/v1/recommend", json=BODY).headers["cache-status"]
            assert sent < 5000
        client.post("/v1/recommend", json={})
        route = {"route": "/v1/recommend"}
        wait_until(lambda: metric(client, "tauwise_request_seconds_count", **route) == sent + 1)
        assert metric(client, "tauwise_requests_total", status="200", **route) == sent
        assert metric(client, "tauwise_cache_misses_total") == 2
        assert metric(client, "tauwise_cache_hits_total", tier="memory") == sent - 2
        assert metric(client, "tauwise_problems_total", code="missing_field") == 1


@pytest.mark.slow
def test_without_redis_every_worker_sees_every_job(two_workers, ended):
    with fresh_connections(two_workers) as client:
        location = client.post("/v1/simulations", json=BODY | {"repeats": 1}).headers["location"]
        assert {client.get(location).status_code for _ in range(40)} == {200}
        assert ended(client, location)["status"] == "succeeded"
    assert location.rpartition("/")[2] not in two_workers.log.read_text()


@pytest.mark.slow
def test_logs_are_json_lines_with_the_request_id_and_no_data(two_workers, wait_until):
    url = f"{two_workers.url}/v1/recommend"
    given = httpx.get(url, params=BODY["dataset"], headers={"X-Request-ID": "run-7"})
    replaced = httpx.get(f"{url}/1.23456", headers={"X-Request-ID": "<b>no</b>"})
    assert given.headers["x-request-id"] == "run-7"
    wait_until(lambda: replaced.headers["x-request-id"] in two_workers.log.read_text())
    lines = [json.loads(line) for line in two_workers.log.read_text().splitlines()]
    (line,) = (line for line in lines if line.get("request_id") == "run-7")
    assert (line["route"], line["status"]) == ("/v1/recommend", 200)
    assert "1.23456" not in str([line | {"time": None} for line in lines])
    assert "<b>" not in str(lines)


@pytest.mark.slow
def test_a_killed_workers_job_is_taken_over_and_the_workers_end_with_the_server(
    processes, ended, wait_until
):
    server = processes.server(workers=2, job_processes=1)
    main = psutil.Process(server.process.pid)
    simulation = {"dataset": BODY["dataset"] | {"n": 700}, "repeats": 12}
    with fresh_connections(server) as client:
        location = client.post("/v1/simulations", json=simulation).headers["location"]

        def fitting():
            with suppress(psutil.NoSuchProcess):
                return [p.parents() for p in main.children(True) if p.nice() > main.nice()]

        _fork_server, worker, *_ = wait_until(fitting)[0]
        worker.kill()
        wait_until(lambda: not is_alive(worker))
        assert ended(client, location)["result"]["fitted"] == 12
        assert "Taking over a job" in server.log.read_text()
        assert metric(client, "tauwise_jobs_unfinished") == 0
    family = main.children(recursive=True)
    main.kill()
    wait_until(lambda: not any(map(is_alive, family)), seconds=10)


def test_a_crash_is_a_problem_document_that_tells_nothing(make_client, monkeypatch):
    def crash(study):
        raise ValueError(f"cannot solve {study}")

    route = ROUTES["recommend"]
    crashing = replace(route, question=replace(route.question, solve=crash))
    monkeypatch.setitem(ROUTES, "recommend", crashing)
    response = make_client().post("/v1/recommend", json=BODY)
    assert (response.status_code, response.json()["code"]) == (500, "internal_error")
    assert "1.23456" not in response.text


@pytest.mark.slow
@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_finishes_the_requests_in_flight(processes, wait_until, workers):
    server = processes.server(workers=workers)
    wait_until(lambda: server.log.read_text().count("startup complete") == workers)
    body = json.dumps({"requests": [BODY | {"learner": {"kind": "hinge", "C": 1}}] * 200}).encode()
    httpx.post(f"{server.url}/v1/recommend/batch", content=body, timeout=30).raise_for_status()
    head = b"POST /v1/recommend/batch HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
    with socket.create_connection(("127.0.0.1", httpx.URL(server.url).port)) as connection:
        connection.sendall(head + b"Content-Length: %d\r\n\r\n" % len(body))
        assert b"100 Continue" in connection.recv(100)
        family = psutil.Process(server.process.pid).children(recursive=True)
        os.killpg(server.process.pid, signal.SIGTERM)  # As systemd does.
        time.sleep(0.3)
        connection.sendall(body)
        response = connection.makefile("rb").read()
    assert len(json.loads(response.partition(b"\r\n\r\n")[2])["results"]) == 200
    assert server.process.wait(10) == 0
    wait_until(lambda: not any(map(is_alive, family)), seconds=10)
    assert {json.loads(line)["level"] for line in server.log.read_text().splitlines()} == {"info"}


def ends_at_once_on_ctrl_c(process, wait_until):
    family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
    os.killpg(process.pid, signal.SIGINT)  # As a terminal does.
    # Whatever they were doing would take minutes.
    wait_until(lambda: not any(map(is_alive, family)), seconds=10)


@pytest.mark.slow
@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_stops_a_busy_server_which_cleans_up(
    processes, wait_until, tmp_path, monkeypatch, workers
):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    server = processes.server(workers=workers, request_seconds=1000)
    wait_until(lambda: server.log.read_text().count("startup complete") == workers)
    with (
        fresh_connections(server) as client,
        begin_post(server.url, SLOW_FIT, slow_to_fit()),
        begin_post(server.url, SLOW_FIT, b"a,y", length=1000),
    ):
        assert client.post("/v1/simulations", json=LONG_JOB).status_code == 202
        wait_until(lambda: metric(client, "tauwise_queue_depth", lane="upload") == 2)
        ends_at_once_on_ctrl_c(server.process, wait_until)
    assert not list(tmp_path.iterdir())
    assert all(json.loads(line)["level"] != "error" for line in server.log.read_text().splitlines())


@pytest.mark.slow
def test_the_fork_server_loads_quietly_after_its_server_has_stopped(tmp_path, monkeypatch):
    monkeypatch.setenv("PROMETHEUS_MULTIPROC_DIR", str(tmp_path / "removed"))
    command = [sys.executable, "-c", "import tauwise_service.preloaded"]
    assert b"Traceback" not in subprocess.run(command, capture_output=True, check=True).stderr


@pytest.mark.slow
def test_ctrl_c_stops_a_busy_worker(processes, redis_server, make_client, wait_until):
    worker, client = (f(redis_url=redis_server.url) for f in (processes.worker, make_client))
    location = client.post("/v1/simulations", json=LONG_JOB).headers["location"]
    wait_until(lambda: client.get(location).json()["status"] == "running")
    ends_at_once_on_ctrl_c(worker.process, wait_until)


@pytest.mark.slow
def test_ctrl_c_stops_a_command_inside_compiled_code(processes, wait_until, tmp_path):
    script = """
import hashlib
from tauwise_service.cli import main

@main.app.command()
def grind():
    print("grinding", flush=True)
    hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)

main.main()
"""
    command = Process([sys.executable, "-c", script, "grind"], tmp_path / "output.log").start()
    processes.callback(command.kill)
    wait_until(lambda: "grinding" in command.log.read_text())
    time.sleep(0.1)
    ends_at_once_on_ctrl_c(command.process, wait_until)

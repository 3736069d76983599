"""Queued jobs are stored data: what one release accepted, every later one must run."""

import os
import time
from pathlib import Path

import orjson
import pytest
from redis import Redis

from tauwise_service.jobs import perform as performing
from tauwise_service.jobs.on_redis import INDEX, RedisStore
from tauwise_service.jobs.perform import perform
from tauwise_service.jobs.records import FORMAT_VERSION

SPEC = {
    "version": 1,
    "path": "/v1/simulations",
    "owner": "",
    "request_id": "a",
    "parts": 2,
    "max_seconds": 60,
    "keep_seconds": 60,
}
BODY = b'{"dataset": {"n": 60, "d": 30, "pi": 0.2, "signal": 1.5}, "repeats": 3}'


@pytest.fixture
def outcome_of(redis_server, monkeypatch):
    """Stores a job as version 1 of the format has it, runs these parts, and gives its outcome."""
    monkeypatch.setattr(os, "nice", lambda _: 0)
    monkeypatch.setattr(performing, "threadpool_limits", lambda _: None)
    redis = Redis.from_url(redis_server.url)

    def run(spec, parts, body=BODY):
        entry = {"expires": time.time() + 60, "size": 1, "unfinished": True}
        redis.hset(INDEX, "id", orjson.dumps(entry))
        redis.hset("tauwise:job:id", mapping={"spec": orjson.dumps(spec), "body": body})
        for part in parts:
            perform(RedisStore(redis), "id", part)
        return orjson.loads(redis.hget("tauwise:job:id", "outcome"))

    return run


@pytest.mark.parametrize("queue", ["queue_v1.json", "queue_v2.json"])
@pytest.mark.slow
def test_jobs_that_a_release_queued_are_run(queue, processes, redis_server, make_client, ended):
    """The file holds all that its server wrote to Redis for a batch and a simulation."""
    redis = Redis.from_url(redis_server.url)
    for command in orjson.loads((Path(__file__).parents[1] / "stored" / queue).read_bytes()):
        redis.execute_command(*(word.encode("latin-1") for word in command))
    jobs = {job.decode(): orjson.loads(entry) for job, entry in redis.hgetall(INDEX).items()}
    for job, entry in jobs.items():
        redis.hset(INDEX, job, orjson.dumps(entry | {"expires": time.time() + 600}))
    processes.worker(redis_url=redis_server.url)
    client = make_client(redis_url=redis_server.url)
    results = [ended(client, f"/v1/jobs/{job}")["result"] for job in jobs]
    simulation, batch = sorted(results, key=lambda result: "results" in result)
    assert simulation["fitted"] == 3
    assert batch["results"] == [client.get("/v1/recommend?n=100&d=500&pi=0.1&signal=2").json()]


def test_a_version_1_job_runs_with_its_parts_in_any_order_and_repeated(outcome_of):
    assert outcome_of(SPEC, parts=[1, 1, 0, 1])["fitted"] == 3


def test_a_version_1_job_still_means_the_minority_and_aims_at_its_bound(outcome_of):
    profile = orjson.loads((Path(__file__).parents[1] / "api/stored/profile_v1.json").read_bytes())
    study = {
        "dataset": profile | {"labels": {"minority": 0, "majority": 1}},
        "learner": {"kind": "logistic", "C": 1},
        "objective": {"kind": "recall", "at_least": 0.8},
    }
    spec = SPEC | {"path": "/v1/recommend/batch", "parts": 1}
    answer, junk = outcome_of(spec, [0], orjson.dumps({"requests": [study, 7]}))["results"]
    assert answer["recommended"]["threshold"]["errors"]["minority"] == pytest.approx(0.2, abs=0.01)
    assert junk["problem"]["code"] == "invalid_value"


def test_a_job_from_a_later_release_fails_with_the_remedy(outcome_of):
    assert (
        outcome_of(SPEC | {"version": FORMAT_VERSION + 1}, parts=[0])["code"] == "worker_outdated"
    )


def test_a_part_that_overruns_fails_its_job_and_is_ended(outcome_of, monkeypatch, wait_until):
    exits = []
    monkeypatch.setattr(os, "_exit", exits.append)
    monkeypatch.setattr(performing, "_compute", lambda *_: wait_until(lambda: exits))
    assert outcome_of(SPEC | {"max_seconds": 0}, parts=[0])["code"] == "job_timed_out"

"""Whatever happens to Redis, every solve gives the right answer and none waits long."""

import itertools
import signal
import time

import pytest
from redis import Redis

SIMULATION = {"dataset": {"n": 60, "d": 30, "pi": 0.2, "signal": 1.5}, "repeats": 2}
HIT, MISS = "tauwise; hit", "tauwise; fwd=miss"
sizes = itertools.count(1000)


def new_question():
    return f"/v1/recommend?n={next(sizes)}&d=900&pi=0.1&signal=2"


@pytest.fixture
def pair(redis_server, make_client):
    """Two servers on one Redis."""
    return [make_client(redis_url=redis_server.url) for _ in range(2)]


def shares_answers(pair):
    question = new_question()
    first, second = (server.get(question) for server in pair)
    assert first.content == second.content
    return (first.headers["cache-status"], second.headers["cache-status"]) == (MISS, HIT)


def test_a_second_server_gets_a_hit_with_the_same_bytes_which_expires(redis_server, pair):
    assert shares_answers(pair)
    redis = Redis.from_url(redis_server.url)
    (key,) = redis.keys()
    assert 0 < redis.ttl(key) <= 86_400
    assert pair[0].get("/readyz").json() == {"status": "ok", "redis": "ok"}


@pytest.mark.parametrize("fault", ["frozen", "killed"])
def test_answers_come_while_redis_is_away_and_caching_resumes(
    redis_server, pair, client, wait_until, fault
):
    server = pair[0]
    assert shares_answers(pair)
    if fault == "frozen":
        redis_server.process.send_signal(signal.SIGSTOP)
    else:
        redis_server.kill()

    waits = []
    for _ in range(30):
        question, start = new_question(), time.perf_counter()
        answer = server.get(question)
        waits.append(time.perf_counter() - start)
        assert answer.content == client.get(question).content
    assert max(waits) < 0.25
    assert sum(wait >= 0.1 for wait in waits) <= 2

    ready = server.get("/readyz")
    assert (ready.status_code, ready.json()["status"]) == (200, "degraded")
    assert "tauwise_redis_up 0.0" in server.get("/metrics").text
    for refused in (server.post("/v1/simulations", json=SIMULATION), server.get("/v1/jobs/any")):
        assert (refused.status_code, refused.json()["code"]) == (503, "jobs_unavailable")
        assert refused.headers["retry-after"]

    if fault == "frozen":
        redis_server.process.send_signal(signal.SIGCONT)
    else:
        redis_server.start()
    wait_until(lambda: shares_answers(pair), seconds=5)
    assert server.post("/v1/simulations", json=SIMULATION).status_code == 202


def test_a_server_starts_without_its_redis(redis_server, make_client):
    redis_server.kill()
    server = make_client(redis_url=redis_server.url)
    assert server.get("/readyz").json()["redis"] == "unavailable"
    assert server.get(new_question()).status_code == 200


@pytest.mark.parametrize(
    "damage",
    [
        lambda redis, key: redis.flushall(),
        lambda redis, key: redis.set(key, b""),
        lambda redis, key: redis.set(key, redis.get(key).replace(b"0.", b"1.", 1)),
        lambda redis, key: redis.pipeline().delete(key).rpush(key, "x").execute(),
    ],
    ids=["flushed", "emptied", "one digit changed", "wrong type"],
)
def test_a_lost_or_damaged_entry_is_solved_again_and_mended(redis_server, pair, damage):
    question, redis = new_question(), Redis.from_url(redis_server.url)
    right = pair[0].get(question).content
    (key,) = redis.keys()
    sound = redis.get(key)
    damage(redis, key)
    answer = pair[1].get(question)
    assert (answer.headers["cache-status"], answer.content) == (MISS, right)
    assert redis.get(key) == sound


def test_a_full_redis_still_serves_its_hits_and_turns_jobs_away(redis_server, pair, client):
    cached, redis = new_question(), Redis.from_url(redis_server.url)
    pair[0].get(cached)
    redis.config_set("maxmemory", 1)
    question = new_question()
    assert pair[1].get(question).content == client.get(question).content
    assert pair[1].get(cached).headers["cache-status"] == HIT
    assert pair[1].post("/v1/simulations", json=SIMULATION).status_code == 503
    redis.config_set("maxmemory", 0)
    assert shares_answers(pair)

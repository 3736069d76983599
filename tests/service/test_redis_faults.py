"""Whatever happens to Redis, every solve gives the right answer and none waits long."""

import asyncio
import gc
import itertools
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack

import pytest
from redis import Redis

from tauwise_service.redis_cache import RedisCache
from tauwise_service.redis_link import Link
from tests.conftest import Process, free_port
from tests.support.distance import distant

SIMULATION = {"dataset": {"n": 60, "d": 30, "pi": 0.2, "signal": 1.5}, "repeats": 2}
HIT, MISS = "tauwise; hit", "tauwise; fwd=miss"
sizes = itertools.count(1000)


def new_question():
    return f"/v1/recommend?n={next(sizes)}&d=900&pi=0.1&signal=2"


@pytest.fixture(autouse=True)
def no_collections():
    """A full collection of this process's garbage would pass for a wait on Redis."""
    gc.disable()
    yield
    gc.enable()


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


def test_on_a_full_redis_jobs_can_be_read_and_cancelled_and_the_probe_says_so(
    redis_server, make_client
):
    server, redis = make_client(redis_url=redis_server.url), Redis.from_url(redis_server.url)
    location = server.post("/v1/simulations", json=SIMULATION).headers["location"]
    redis.config_set("maxmemory", 1)
    assert server.get("/readyz").json() == {"status": "degraded", "redis": "full"}
    assert "Redis is full" in server.post("/v1/simulations", json=SIMULATION).json()["detail"]
    assert server.get(location).json()["status"] == "queued"
    assert server.delete(location).json()["status"] == "cancelled"
    redis.config_set("maxmemory", 0)
    assert server.get("/readyz").json() == {"status": "ok", "redis": "ok"}


@pytest.mark.slow
def test_a_result_that_does_not_fit_fails_at_once_and_blames_redis(
    processes, redis_server, make_client, ended, wait_until
):
    server, redis = make_client(redis_url=redis_server.url), Redis.from_url(redis_server.url)
    processes.worker(redis_url=redis_server.url)
    wait_until(lambda: redis.scard("rq:workers"))
    redis.config_set("maxmemory", redis.info()["used_memory"] + 2**20)
    vary = [{"input": "pi", "start": 0.1, "stop": 0.5, "points": 20_000}]
    sweep = {"dataset": SIMULATION["dataset"] | {"d": 100}, "vary": vary}
    job = server.post("/v1/sweep", json=sweep, headers={"Prefer": "respond-async"})
    assert ended(server, job.headers["location"])["problem"]["code"] == "redis_full"
    # Redis stays full until it has let go of the buffer that the refused result came in.
    small = wait_until(
        lambda: server.post("/v1/simulations", json=SIMULATION).headers.get("location")
    )
    assert ended(server, small)["status"] == "succeeded"
    assert redis.info("commandstats")["cmdstat_eval"]["failed_calls"] == 1


@pytest.fixture
def tls_redis(processes, tmp_path):
    """A Redis with a password, whose `tls_port` has a certificate of its own making."""
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    command = ["openssl", *request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    redis = processes.redis(
        *("--requirepass", "hunter2", "--tls-port", str(port), "--tls-auth-clients", "no"),
        *("--tls-key-file", key, "--tls-cert-file", certificate),
    )
    redis.tls_port, redis.certificate = port, certificate
    return redis


@pytest.fixture
def distant_url(tls_redis):
    with distant(tls_redis.tls_port, round_trip=0.1) as port:
        yield f"rediss://:hunter2@127.0.0.1:{port}/3?ssl_ca_certs={tls_redis.certificate}"


@pytest.mark.slow
def test_a_redis_100_ms_away_over_tls_is_used_and_costs_little_once_frozen(
    tls_redis, distant_url, make_client
):
    first, second = (make_client(redis_url=distant_url) for _ in range(2))
    assert first.get("/readyz").json() == {"status": "ok", "redis": "ok"}

    def share_eight_at_once():
        questions = [new_question() for _ in range(8)]
        with ThreadPoolExecutor(8) as pool:
            replies = [r for server in (first, second) for r in pool.map(server.get, questions)]
        return [reply.headers["cache-status"] for reply in replies] == [MISS] * 8 + [HIT] * 8

    # The proxy runs in this process, so a pause here makes Redis late.
    assert share_eight_at_once() or share_eight_at_once()
    location = first.post("/v1/simulations", json=SIMULATION).headers["location"]
    assert second.delete(location).json()["status"] == "cancelled"

    tls_redis.process.send_signal(signal.SIGSTOP)
    for server, path, status in ((first, new_question(), 200), (second, location, 503)):
        response = server.get(path)
        assert response.status_code == status
        assert response.elapsed.total_seconds() < 0.25


@pytest.mark.slow
def test_a_worker_100_ms_from_redis_runs_jobs(distant_url, processes, make_client, ended):
    worker, server = processes.worker(redis_url=distant_url), make_client(redis_url=distant_url)
    location = server.post("/v1/simulations", json=SIMULATION).headers["location"]
    assert ended(server, location)["status"] == "succeeded"
    assert '"warning"' not in worker.log.read_text()


@pytest.mark.parametrize(
    ("options", "url", "cause"),
    [
        ("--requirepass right", "redis://:hunter2@{}", "password"),
        ("--requirepass right", "redis://{}", "password"),
        ("", "redis://{}/99", "no database"),
        ("--cluster-enabled yes --cluster-port {}", "redis://{}", "cluster"),
        ("--cluster-enabled yes --cluster-port {}", "redis://{}/1", "cluster"),
        ("--replicaof 127.0.0.1 {}", "redis://{}", "replica"),
        ("--user default on nopass ~* +@all -set", "redis://{}", "permission"),
    ],
)
def test_a_redis_that_cannot_be_used_is_logged_with_the_cause(
    processes, make_client, caplog, options, url, cause
):
    redis = processes.redis(*options.format(free_port()).split())
    server = make_client(redis_url=url.format(f"127.0.0.1:{redis.port}"))
    assert server.get("/readyz").json() == {"status": "degraded", "redis": "unavailable"}
    assert server.get(new_question()).status_code == 200
    assert cause in server.post("/v1/simulations", json=SIMULATION).json()["detail"]
    assert [cause in message for message in caplog.messages if "Redis" in message] == [True]
    assert "hunter2" not in caplog.text


def test_a_unix_socket_serves(processes, make_client, tmp_path_factory):
    socket = tmp_path_factory.mktemp("unix") / "s"
    processes.redis("--unixsocket", socket)
    pair = [make_client(redis_url=f"unix://{socket}") for _ in range(2)]
    assert shares_answers(pair)
    assert pair[0].post("/v1/simulations", json=SIMULATION).status_code == 202


@pytest.mark.usefixtures("redis_server")
def test_a_sentinel_is_named(processes, make_client, tmp_path, caplog):
    port, settings = free_port(), tmp_path / "sentinel.conf"
    settings.write_text(f"bind 127.0.0.1\nport {port}\n")
    sentinel = Process(["redis-server", settings, "--sentinel"], tmp_path / "sentinel.log")
    processes.callback(sentinel.start().kill)
    sentinel.wait_for_port(port)
    make_client(redis_url=f"redis://127.0.0.1:{port}")
    assert "sentinel" in caplog.text


@pytest.mark.slow
def test_an_untrusted_certificate_is_named_by_servers_and_workers(
    tls_redis, processes, make_client, caplog, wait_until
):
    url = f"rediss://:hunter2@127.0.0.1:{tls_redis.tls_port}"
    worker = processes.worker(redis_url=url)
    make_client(redis_url=url)
    assert "certificate of Redis is not trusted" in caplog.text
    wait_until(lambda: "certificate of Redis is not trusted" in worker.log.read_text())


def test_a_cache_that_is_closed_just_as_it_breaks_leaves_no_task_behind(redis_server):
    redis = Redis.from_url(redis_server.url)

    async def ends_when_closed_after(turns):
        async with AsyncExitStack() as stack:
            cache = RedisCache(redis_server.url, 60)
            await cache.keep_open(stack)
            redis.client_kill_filter(_type="normal", skipme=True)
            looking = asyncio.create_task(cache.get(b"key"))
            for _ in range(turns):
                await asyncio.sleep(0)
        others = asyncio.all_tasks() - {asyncio.current_task()} | {looking}
        return not (await asyncio.wait(others, timeout=1))[1]

    assert [turns for turns in range(20) if not asyncio.run(ends_when_closed_after(turns))] == []


def test_commands_that_share_a_link_get_their_own_replies_even_as_it_breaks(redis_server):
    redis = Redis.from_url(redis_server.url)

    async def echo_many():
        link, sent = Link(redis_server.url), {}
        for number in range(600):
            if number % 100 == 0:
                await link.refresh()
            if number % 200 == 150:
                redis.client_kill_filter(_type="normal", skipme=True)
            text = b"%d " % number * (100_000 if number % 37 == 0 else 1)
            sent[text] = link.send("ECHO", text)
            await asyncio.sleep(0.001 if number % 10 == 0 else 0)
        replies = {text: await reply for text, reply in sent.items()}
        await link.connection.disconnect()
        return replies

    replies = asyncio.run(echo_many())
    assert all(reply in (text, None) for text, reply in replies.items())
    assert 100 < sum(reply is None for reply in replies.values()) < 450

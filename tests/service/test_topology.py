"""The compose file's topology as plain processes: two servers, two workers, and its Redis."""

import signal
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import httpx
import psutil
import pytest
import yaml
from redis import Redis
from rq import Queue

pytestmark = pytest.mark.slow

COMPOSE = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())
PASSWORD, KEY = "redis-password", "api-key"
SIMULATION = {"dataset": {"n": 700, "d": 400, "pi": 0.2, "signal": 1.5}, "repeats": 24}


@pytest.fixture(scope="module")
def site(module_processes):
    _, *options = COMPOSE["services"]["redis"]["command"]
    options[options.index("--requirepass") + 1] = PASSWORD
    redis = module_processes.redis(*options)
    url = redis.url.replace("//", f"//:{PASSWORD}@")
    workers = [module_processes.worker(redis_url=url) for _ in range(2)]
    servers = [module_processes.server(redis_url=url, api_keys=KEY) for _ in range(2)]
    headers = {"Authorization": f"Bearer {KEY}"}
    clients = [
        module_processes.enter_context(httpx.Client(base_url=server.url, headers=headers))
        for server in servers
    ]
    return SimpleNamespace(
        redis=redis, db=Redis.from_url(url), workers=workers, servers=servers, clients=clients
    )


@pytest.fixture(scope="module")
def undisturbed(site, ended, wait_until):
    """The job's result when nothing goes wrong: made on one server and read on the other."""
    wait_until(lambda: site.db.scard("rq:workers") == 2)
    return ended(site.clients[1], submit(site))["result"]


def submit(site):
    return site.clients[0].post("/v1/simulations", json=SIMULATION).headers["location"]


def test_repeats_spread_over_the_workers(site, undisturbed):
    assert undisturbed["fitted"] == 24
    for worker in site.db.smembers("rq:workers"):
        assert int(site.db.hget(worker, "successful_job_count")) > 0


def test_accepted_jobs_outlast_cache_pressure_and_a_killed_redis(
    site, undisturbed, ended, wait_until
):
    location = submit(site)
    wait_until(lambda: site.clients[0].get(location).json()["progress"] > 0)
    for worker in site.workers:
        worker.process.send_signal(signal.SIGSTOP)
    assert Queue("tauwise", connection=site.db).count > 0

    site.db.config_set("maxmemory", site.db.info()["used_memory"] + 200_000)
    for n in range(1000, 1400):
        site.clients[0].get(f"/v1/recommend?n={n}&d=900&pi=0.1&signal=2").raise_for_status()
    assert site.db.info()["evicted_keys"] > 0

    site.redis.kill()
    site.redis.start()
    for worker in site.workers:
        worker.process.send_signal(signal.SIGCONT)
    wait_until(lambda: all(client.get(location).is_success for client in site.clients))
    assert ended(site.clients[1], location)["result"] == undisturbed


def test_a_killed_workers_job_finishes_on_the_other_with_the_same_result(
    site, undisturbed, ended, wait_until
):
    victim = psutil.Process(site.workers[0].process.pid)
    location = submit(site)
    fitting = wait_until(lambda: [c for c in victim.children() if is_fitting(c, victim)])
    site.workers[0].kill()
    for process in fitting:
        process.kill()
    killed = time.monotonic()
    assert ended(site.clients[1], location)["result"] == undisturbed
    assert time.monotonic() - killed < 30


def is_fitting(child, worker):
    with suppress(psutil.NoSuchProcess):
        return child.nice() > worker.nice()


def test_a_worker_stops_cleanly_and_no_log_holds_a_secret(site, undisturbed):
    site.workers[1].process.terminate()
    assert site.workers[1].process.wait(10) == 0
    for process in site.workers + site.servers:
        assert PASSWORD not in process.log.read_text()
        assert KEY not in process.log.read_text()

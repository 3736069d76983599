"""Jobs behave alike on the local pool and on RQ."""

from contextlib import suppress

import httpx
import numpy as np
import psutil
import pytest

import tauwise

SMALL = {"dataset": {"n": 120, "d": 60, "pi": 0.2, "signal": 1.5}, "repeats": 6, "seed": 3}
LONG = {"dataset": {"n": 1500, "d": 600, "pi": 0.2, "signal": 1.5}, "repeats": 1000}
OTHER_KEY = {"Authorization": "Bearer second"}
SETTINGS = {"api_keys": "first,second", "max_jobs": 2, "job_ttl_seconds": 2}


@pytest.fixture(scope="module", params=["local", pytest.param("rq", marks=pytest.mark.slow)])
def api(request, module_processes):
    """A client of a server with one kind of jobs. `host` is the process whose children run them."""
    if request.param == "local":
        host = server = module_processes.server(**SETTINGS)
    else:
        redis_url = module_processes.redis().url
        host = module_processes.worker(redis_url=redis_url)
        server = module_processes.server(redis_url=redis_url, **SETTINGS)
    headers = {"Authorization": "Bearer first"}
    with httpx.Client(base_url=server.url, headers=headers, timeout=30) as client:
        client.host = psutil.Process(host.process.pid)
        yield client


def submit(api, body, path="/v1/simulations"):
    response = api.post(path, json=body, headers={"Prefer": "respond-async"})
    assert response.status_code == 202, response.text
    assert response.headers["location"] == f"/v1/jobs/{response.json()['id']}"
    return response.headers["location"]


def fitting_processes(api):
    """Parts run at a lower priority, which tells them from a pool's idle helpers."""
    found = []
    for child in api.host.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if child.nice() > api.host.nice() and child.status() != psutil.STATUS_ZOMBIE:
                found.append(child)
    return found


def test_a_simulation_gives_means_beside_the_theory_and_the_same_for_the_same_seed(api, ended):
    first = ended(api, submit(api, SMALL))
    assert (first["status"], first["progress"], first["problem"]) == ("succeeded", 1, None)
    forecast = api.post("/v1/recommend", json={"dataset": SMALL["dataset"]}).json()
    balanced = first["result"]["errors"]["balanced"]
    assert balanced["theory"] == pytest.approx(forecast["errors"]["balanced"])
    assert balanced["mean"] == pytest.approx(balanced["theory"], abs=4 * balanced["standard_error"])

    assert ended(api, submit(api, SMALL))["result"] == first["result"]
    other = ended(api, submit(api, SMALL | {"seed": 4}))["result"]
    assert other["errors"] != first["result"]["errors"]


def test_a_profile_is_simulated_from_its_fitted_spectrum(api, ended):
    y = np.arange(200) < 40
    X = np.random.default_rng(0).standard_normal((200, 30)) + 0.5 * y[:, None]
    body = {"dataset": tauwise.summarize(X, y), "learner": {"kind": "logistic", "C": 1.0}}
    result = ended(api, submit(api, body | {"repeats": 5}))["result"]
    forecast = api.post("/v1/recommend", json=body).json()
    assert result["auc"]["mean"] == pytest.approx(forecast["auc"], abs=0.02)
    assert "gaussian_stand_in" in [warning["code"] for warning in result["warnings"]]


def test_a_batch_as_a_job_gives_what_it_gives_at_once(api, ended):
    datasets = [{"n": 100 + i, "d": 500, "pi": 0.1, "signal": 2} for i in range(1500)]
    body = {"requests": [{"dataset": dataset} for dataset in [*datasets, {}]]}
    job = ended(api, submit(api, body, "/v1/recommend/batch"))
    assert job["result"] == api.post("/v1/recommend/batch", json=body).json()


def test_a_sweep_as_a_job_gives_what_it_gives_at_once(api, ended):
    body = {"dataset": SMALL["dataset"], "vary": [{"input": "pi", "start": 0.1, "stop": 0.5}]}
    job = ended(api, submit(api, body, "/v1/sweep"))
    assert job["result"] == api.post("/v1/sweep", json=body).json()


def test_cancelling_stops_a_fit_in_progress(api, wait_until):
    location = submit(api, LONG)
    wait_until(lambda: fitting_processes(api))
    assert api.get(location).json()["status"] == "running"
    assert api.delete(location).json()["status"] == "cancelled"
    wait_until(lambda: not fitting_processes(api), seconds=2)
    assert api.get(location).json()["status"] == "cancelled"


@pytest.mark.slow
def test_progress_rises_and_a_part_whose_process_dies_is_run_again(api, wait_until, ended):
    location = submit(api, {"dataset": LONG["dataset"] | {"n": 700, "d": 400}, "repeats": 24})
    with suppress(psutil.NoSuchProcess):
        wait_until(lambda: fitting_processes(api))[0].kill()
    wait_until(lambda: 0 < api.get(location).json()["progress"] < 1)
    assert ended(api, location)["result"]["fitted"] == 24


@pytest.mark.slow
def test_a_job_whose_process_always_dies_fails_and_says_why(api, wait_until):
    location = submit(api, {"dataset": LONG["dataset"] | {"n": 4000, "d": 2000}, "repeats": 1})

    def kill_and_look():
        for process in fitting_processes(api):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        return api.get(location).json()["problem"]

    assert wait_until(kill_and_look)["code"] == "worker_lost"


@pytest.mark.slow
def test_a_job_is_its_keys_alone_and_expires(api, wait_until, ended):
    location = submit(api, SMALL)
    assert api.get(location, headers=OTHER_KEY).status_code == 404
    assert api.delete(location, headers=OTHER_KEY).status_code == 404
    assert ended(api, location)["status"] == "succeeded"
    assert api.delete(location).json()["status"] == "succeeded"
    wait_until(lambda: api.get(location).status_code == 404, seconds=5)


def test_the_queue_is_bounded(api):
    locations = [submit(api, LONG | {"repeats": 30}) for _ in range(2)]
    refused = api.post("/v1/simulations", json=SMALL)
    assert "tauwise_jobs_unfinished 2.0" in api.get("/metrics").text
    for location in locations:
        api.delete(location)
    assert (refused.status_code, refused.json()["code"]) == (503, "overloaded")
    assert refused.headers["retry-after"]


def test_a_sweep_that_would_outlast_a_job_is_refused_before_it_starts(make_client):
    axis = {"input": "tau", "start": 1, "stop": 10, "points": 100_000}
    body = {"dataset": SMALL["dataset"], "learner": {"kind": "hinge", "C": 1}, "vary": axis}
    client, headers = make_client(job_max_seconds=1), {"Prefer": "respond-async"}
    problem = client.post("/v1/sweep", json=body | {"include": ["tau"]}, headers=headers).json()
    assert problem["code"] == "job_too_large"
    assert "TAUWISE_JOB_MAX_SECONDS" in problem["detail"]


@pytest.mark.parametrize(
    ("changes", "code", "hint"),
    [
        ({"n": 1e7, "d": 1e7}, "job_too_large", "TAUWISE_JOB_MAX_MIB"),
        ({"n": 5000, "d": 3000}, "job_too_large", "TAUWISE_JOB_MAX_SECONDS"),
        ({"n": 1e5, "d": 10}, "not_separable", "logistic"),
    ],
)
def test_a_hopeless_job_is_refused_before_it_starts(client, changes, code, hint):
    body = {"dataset": SMALL["dataset"] | changes, "learner": {"kind": "max_margin"}}
    response = client.post("/v1/simulations", json=body | {"repeats": 10_000})
    assert (response.status_code, response.json()["code"]) == (422, code)
    assert hint in response.json()["detail"]

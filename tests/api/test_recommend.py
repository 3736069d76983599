"""The path of a request, from its bytes to the solver and back."""

import json
from functools import reduce
from pathlib import Path

import numpy as np
import pytest

import tauwise

DATASET = {"n": 10000, "d": 4000, "pi": 0.15, "signal": 1.75}
REFERENCE = [
    case
    for case in json.loads((Path(__file__).parents[1] / "reference_values.json").read_text())
    if case["path"] == "/v1/recommend"
]


def post(client, **body):
    return client.post("/v1/recommend", json=body)


def test_every_reference_case_comes_through_singly_and_in_a_batch(client):
    requests = [case["request"] for case in REFERENCE]
    batch = client.post("/v1/recommend/batch", json={"requests": requests}).json()["results"]
    for case, in_batch in zip(REFERENCE, batch, strict=True):
        answer = post(client, **case["request"]).json()
        assert answer == in_batch
        found = {path: reduce(dict.get, path.split("."), answer) for path in case["expect"]}
        assert found == pytest.approx(case["expect"], rel=1e-8, abs=1e-8)


def test_a_repeat_is_a_hit_with_the_same_bytes_however_it_is_spelt(make_client):
    client = make_client()
    first = post(client, dataset=DATASET)
    assert first.headers["cache-status"] == "tauwise; fwd=miss"
    respelt = {"signal": 1.75, "n_minority": 1500, "d": 4e3, "n": 1e4, "kind": "isotropic"}
    for again in (
        post(client, dataset=respelt, learner={"tau": 1}, objective={}),
        client.get("/v1/recommend", params=DATASET),
    ):
        assert (again.headers["cache-status"], again.content) == ("tauwise; hit", first.content)
    other = post(client, dataset=DATASET, objective={"prevalence": 0.3})
    assert other.headers["cache-status"] == "tauwise; fwd=miss"


@pytest.mark.parametrize(("in_query", "in_body"), [("inf", None), ("0.5", 0.5)])
def test_the_query_string_takes_a_learner(client, in_query, in_body):
    dataset = DATASET | {"d": 100}
    query = dataset | {"learner": "logistic", "C": in_query, "tau": 2}
    by_body = post(client, dataset=dataset, learner={"kind": "logistic", "C": in_body, "tau": 2})
    assert by_body.status_code == 200
    assert client.get("/v1/recommend", params=query).content == by_body.content


def test_auc_stands_for_the_signal(client):
    by_auc = post(client, dataset={"delta": 2, "pi": 0.1, "auc": 0.9213503964748575}).json()
    by_signal = post(client, dataset={"delta": 2, "pi": 0.1, "signal": 1}).json()
    assert by_auc["parameters"] == pytest.approx(by_signal["parameters"])


def test_two_minority_rows_are_enough_even_when_the_product_rounds_down(client):
    answer = post(client, dataset=DATASET | {"n": 98, "pi": 2 / 98}).json()
    assert "few_minority_rows" in [warning["code"] for warning in answer["warnings"]]


@pytest.mark.parametrize("prefix", [b"", b"\xef\xbb\xbf"])
def test_plain_curl_needs_no_header(client, prefix):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    body = prefix + json.dumps({"dataset": DATASET}).encode()
    assert client.post("/v1/recommend", content=body, headers=form).status_code == 200


def test_a_fit_that_does_not_exist_is_a_problem_in_the_callers_terms(client):
    dataset = DATASET | {"d": 10}
    by_body = post(client, dataset=dataset, learner={"kind": "max_margin"})
    by_query = client.get("/v1/recommend", params=dataset | {"learner": "max_margin"})
    assert (by_body.status_code, by_body.json()["code"]) == (422, "not_separable")
    assert (by_body.json()["field"], by_query.json()["field"]) == ("learner.kind", "learner")


def test_a_profile_is_taken_unchanged_and_needs_its_learner(client):
    y = np.where(np.arange(200) < 30, "fraud", "fine")
    X = np.random.default_rng(0).standard_normal((200, 20)) + (y == "fraud")[:, None]
    body = {"dataset": tauwise.summarize(X, y), "learner": {"kind": "logistic", "C": 1.0}}
    answer = post(client, **body).json()
    assert answer["auc"] > 0.95
    assert client.post("/v1/recommend/batch", json={"requests": [body]}).json() == {
        "results": [answer]
    }
    assert post(client, dataset=body["dataset"]).json()["field"] == "learner"

"""Bad input gets a problem document that names the field and the remedy."""

import gzip
import json

import pytest

DATASET = {"n": 1000, "d": 400, "pi": 0.1, "signal": 1.5}
COMPONENT = {"variance": 1, "dimensions": 10, "signal": 1}
SPECTRUM = {"kind": "spectrum", "n": 100, "pi": 0.1, "components": [COMPONENT]}


def dataset(**changes):
    return {"dataset": {k: v for k, v in (DATASET | changes).items() if v is not None}}


def learner(**fields):
    return {"dataset": DATASET, "learner": fields}


def objective(**fields):
    return {"dataset": DATASET, "objective": fields}


def components(*items):
    return {"dataset": SPECTRUM | {"components": list(items)}}


def problem(response, status):
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == status
    return response.json()


CASES = [
    ({}, "missing_field", "dataset", "required"),
    ([], "invalid_value", None, "JSON object"),
    ({"dataset": 3}, "invalid_value", "dataset", "JSON object"),
    ({"datset": DATASET}, "unknown_field", "datset", "`dataset`"),
    (dataset(signl=1, signal=None), "unknown_field", "dataset.signl", "`signal`"),
    (dataset(components=[]), "unknown_field", "dataset.components", '"spectrum"'),
    (dataset(signal=float("nan")), "invalid_value", "dataset.signal", "finite"),
    (dataset(n=float("inf")), "invalid_value", "dataset.n", "finite"),
    (dataset(n="1000"), "invalid_value", "dataset.n", "number"),
    (dataset(n=True), "invalid_value", "dataset.n", "number"),
    (dataset(n=10**400), "invalid_value", "dataset.n", "number"),
    (dataset(n=1e13), "invalid_value", "dataset.n", "at most 1e+12"),
    (dataset(pi=0.7), "invalid_value", "dataset.pi", "rarer class"),
    (dataset(pi=None, n_minority=600), "invalid_value", "dataset.n_minority", "rarer class"),
    (dataset(pi=0.001), "too_few_minority_rows", "dataset.pi", "spread"),
    (dataset(n_minority=100), "contradictory_fields", "dataset.n_minority", "not both"),
    (dataset(auc=0.9), "contradictory_fields", "dataset.auc", "not both"),
    (dataset(delta=2), "contradictory_fields", "dataset.delta", "not both"),
    (dataset(d=None), "missing_field", "dataset.d", "`delta`"),
    (dataset(signal=None), "missing_field", "dataset.signal", "profile"),
    (dataset(kind="multiclass_profile"), "invalid_value", "dataset", "/v1/multiclass"),
    (
        dataset(n=None, d=None, delta=2) | {"learner": {"kind": "hinge", "C": 1}},
        "contradictory_fields",
        "dataset.delta",
        "`n` and `d`",
    ),
    (components(), "invalid_value", "dataset.components", "at least 1"),
    (components(COMPONENT | {"signal": 200}), "invalid_value", "dataset.components", "100"),
    (
        components(COMPONENT, COMPONENT | {"variance": 0}),
        "invalid_value",
        "dataset.components.1.variance",
        "1e-18",
    ),
    (learner(kind="svm"), "invalid_value", "learner.kind", "'hinge'"),
    (learner(kind="logistic"), "missing_field", "learner.C", "null"),
    (learner(kind="logistic", c=1), "unknown_field", "learner.c", "`C`"),
    (learner(C=1), "contradictory_fields", "learner.C", "logistic"),
    (learner(class_weight="auto"), "invalid_value", "learner.class_weight", "'balanced'"),
    (
        learner(class_weight={"minority": 2}),
        "missing_field",
        "learner.class_weight.majority",
        "required",
    ),
    (objective(kind="recall"), "missing_field", "objective.at_least", "required"),
    (objective(at_least=0.9), "unknown_field", "objective.at_least", '"recall"'),
    (objective(prevalence=1), "invalid_value", "objective.prevalence", "at most 0.999999999"),
    (learner(tau=None), "invalid_value", "learner.tau", "a number, not null"),
    (learner(tau="2"), "invalid_value", "learner.tau", "without quotes"),
    (objective(kind="auc"), "invalid_value", "objective", "f1"),
]


@pytest.mark.parametrize(("body", "code", "field", "remedy"), CASES)
def test_an_invalid_request_is_told_the_field_and_the_remedy(client, body, code, field, remedy):
    document = problem(client.post("/v1/recommend", content=json.dumps(body)), 422)
    assert (document["code"], document["field"]) == (code, field)
    assert remedy in document["detail"]


def test_a_batch_gives_each_invalid_item_the_same_problem_and_answers_the_rest(client):
    bodies = [case[0] for case in CASES] + [dataset()]
    batch = client.post("/v1/recommend/batch", content=json.dumps({"requests": bodies}))
    *refused, answered = batch.json()["results"]
    assert [(r["problem"]["code"], r["problem"]["field"]) for r in refused] == [
        (code, field) for _, code, field, _ in CASES
    ]
    assert answered == client.post("/v1/recommend", json=dataset()).json()


@pytest.mark.parametrize(
    ("query", "field"),
    [
        ("n=1000&d=400&pi=0.1&signal=nan", "signal"),
        ("n=1000&d=400&pi=0.9&signal=1", "pi"),
        ("n=1000&d=400&pi=0.1&signal=1&learner=hinge", "C"),
        ("n=1000&d=400&pi=0.1&signal=1&learner=hinge&C=big", "C"),
        ("n=1000&d=400&pi=0.1&sigal=1", "sigal"),
        ("n=1000&n=2000&d=400&pi=0.1&signal=1", "n"),
    ],
)
def test_a_bad_query_names_the_parameter(client, query, field):
    assert problem(client.get(f"/v1/recommend?{query}"), 422)["field"] == field


@pytest.mark.parametrize("path", ["/v1/recommend", "/v1/recommend/batch"])
@pytest.mark.parametrize("body", [b"", b"n=3&d=4", b'{"dataset": "\xff"}', b"[" * 100_000])
def test_a_body_that_is_not_json_is_refused(client, path, body):
    assert problem(client.post(path, content=body), 400)["code"] == "invalid_json"


def test_a_large_body_is_refused_whether_declared_or_chunked(client):
    for content in (b" " * 2**21, iter([b" " * 2**19] * 4)):
        document = problem(client.post("/v1/recommend", content=content), 413)
        assert document["code"] == "body_too_large"


def test_a_compressed_body_is_refused_unopened(client):
    body, headers = gzip.compress(b" " * 10**6), {"Content-Encoding": "gzip"}
    document = problem(client.post("/v1/recommend", content=body, headers=headers), 415)
    assert document["code"] == "unsupported_encoding"


def test_a_batch_has_a_limit(client):
    response = client.post("/v1/recommend/batch", json={"requests": [{}] * 10_001})
    assert "at most 10000" in problem(response, 422)["detail"]


def test_unknown_paths_and_methods_get_problem_documents(client):
    assert problem(client.get("/v1/recomend"), 404)["code"] == "not_found"
    response = client.put("/v1/recommend")
    assert problem(response, 405)["code"] == "method_not_allowed"
    assert {"GET", "POST"} <= set(response.headers["allow"].split(", "))

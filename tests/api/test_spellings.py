"""A request written as callers naturally write it gets the answer of its strict spelling."""

import json

import numpy as np
import pytest

import tauwise

DATASET = {"n": 1000, "d": 400, "pi": 0.1, "signal": 1.5}
SPECTRUM = {"kind": "spectrum", "components": [{"variance": 1, "dimensions": 400, "signal": 1.5}]}
LOGISTIC = {"kind": "logistic", "C": 0.01}
AXIS = {"input": "pi", "start": 0.1, "stop": 0.5, "points": 4}
POINTS = {"x": [[1], [2], [3]], "y": [1, 4, 9]}
CLASSES = {"counts": [200, 60], "d": 50, "gram": [[4, 0], [0, 4]], "C": 1}
Y = np.arange(60) < 12
PROFILE = tauwise.summarize(np.random.default_rng(0).normal(size=(60, 3)) + Y[:, None], Y)


def answer(client, route, body):
    response = client.post(f"/v1/{route}", json=body)
    assert response.status_code == 200, response.text
    return response.json()


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("sweep", {"dataset": DATASET, "vary": [AXIS]}),
        ("multiclass", CLASSES | {"pair": [1, 0]}),
        ("recommend", {"dataset": PROFILE, "learner": LOGISTIC}),
    ],
)
def test_whole_numbers_may_be_written_as_floats(client, route, body):
    floats = json.loads(json.dumps(body), parse_int=float)
    assert answer(client, route, floats) == answer(client, route, body)


@pytest.mark.parametrize(("repeats", "status"), [(2.0, 202), (2.5, 422), (True, 422), (1e300, 422)])
def test_only_whole_floats_are_whole_numbers(client, repeats, status):
    body = {"dataset": DATASET | {"n": 40, "d": 50}, "repeats": repeats, "seed": 1e1}
    assert client.post("/v1/simulations", json=body).status_code == status


@pytest.mark.parametrize(
    ("route", "common", "short", "long"),
    [
        ("sweep", {"dataset": DATASET}, {"vary": AXIS}, {"vary": [AXIS]}),
        (
            "benign-overfitting/regression",
            POINTS | {"m": 10},
            {"tail_norm": 2, "weight": 5},
            {"tail_norm": [2, 2, 2], "weight": [5, 5, 5]},
        ),
        (
            "plan",
            {"dataset": DATASET},
            {"target": {"minority": 0.2, "majority": 0.1}},
            {"target": {"minority_error": 0.2, "majority_error": 0.1}},
        ),
    ],
)
def test_a_short_form_means_the_long_one(client, route, common, short, long):
    assert answer(client, route, common | short) == answer(client, route, common | long)


@pytest.mark.parametrize(
    ("dataset", "varied", "left_out"),
    [
        (DATASET, {"pi": [0.001, 0.2]}, ["pi"]),
        (DATASET, {"n_minority": [20, 900]}, ["pi"]),
        (DATASET, {"n": [10, 2000], "d": [50, 100]}, ["n", "d"]),
        (DATASET, {"delta": [0.5, 2], "signal": [0, 1]}, ["n", "signal"]),
        ({"delta": 1, "pi": 0.1, "signal": 1}, {"delta": [0.5, 2], "pi": [0.2]}, ["delta", "pi"]),
        (SPECTRUM | {"n": 1000, "pi": 0.1}, {"n": [500, 900], "pi": [0.2]}, ["n", "pi"]),
    ],
)
def test_a_sweep_may_leave_out_what_it_varies(client, dataset, varied, left_out):
    vary = [{"input": name, "values": values} for name, values in varied.items()]
    partial = {name: value for name, value in dataset.items() if name not in left_out}
    full, short = (
        answer(client, "sweep", {"dataset": d, "vary": vary}) for d in (dataset, partial)
    )
    assert set(short["base"].values()) == {None}
    assert short["columns"]["status"] == full["columns"]["status"]
    assert short["columns"]["balanced_error"] == pytest.approx(full["columns"]["balanced_error"])


@pytest.mark.parametrize(
    ("route", "body", "field"),
    [
        ("sweep", {"dataset": DATASET, "vary": AXIS | {"points": 1}}, "vary.points"),
        ("sweep", {"dataset": DATASET, "vary": AXIS | {"stop": 2}}, "vary.stop"),
        ("sweep", {"dataset": SPECTRUM, "vary": AXIS}, "dataset.n"),
        ("benign-overfitting/regression", POINTS | {"tail_norm": 0}, "tail_norm"),
        ("benign-overfitting/regression", POINTS | {"weight": 0}, "weight"),
        (
            "plan",
            {"dataset": DATASET, "target": {"minority": 0.2, "minority_error": 0.1}},
            "target.minority_error",
        ),
    ],
)
def test_a_fault_in_a_short_form_names_its_field(client, route, body, field):
    assert client.post(f"/v1/{route}", json=body).json()["field"] == field

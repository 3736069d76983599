import json
import random

import numpy as np
import pytest

import tauwise
from tauwise_solver.cost import CostClass
from tauwise_solver.requests.multiclass import MulticlassRequest, cost_class
from tests.support.classes import fit, gaussian_classes

BODY = {"counts": [200, 60, 20], "d": 50, "gram": (4 * np.eye(3)).tolist(), "C": 1}


@pytest.fixture(scope="module")
def profile():
    y = np.repeat(["cat", "ant", "bee"], [60, 30, 12])
    X = np.random.default_rng(0).normal(size=(len(y), 10)) + (y == "bee")[:, None]
    return tauwise.summarize(X, y)


def test_a_profile_is_taken_under_either_name_and_keeps_its_labels(client, profile):
    answer = client.post("/v1/multiclass", json={"profile": profile, "C": 1}).json()
    assert answer == client.post("/v1/multiclass", json={"dataset": profile, "C": 1}).json()
    assert answer["labels"] == ["ant", "bee", "cat"]
    assert answer["logits"]["pair"] == ["cat", "bee"]


def test_the_answer_is_compact(client):
    assert len(client.post("/v1/multiclass", json=BODY).content) < 20_000


def test_scaling_all_weights_is_scaling_c(client):
    weighted = client.post("/v1/multiclass", json=BODY | {"class_weight": [0.01] * 3}).json()
    scaled = client.post("/v1/multiclass", json=BODY | {"C": 0.01}).json()
    assert weighted["recommended"]["shifts"] == pytest.approx(scaled["recommended"]["shifts"])


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"counts": [10] * 21}, "counts"),
        ({"counts": [200, 60]}, "gram"),
        ({"gram": None}, "gram"),
        ({"gram": [[1, 2, 0], [2, 1, 0], [0, 0, 1]]}, "gram"),
        ({"gram": [[1, 0.5, 0], [0, 1, 0], [0, 0, 1]]}, "gram"),
        ({"gram": (1e6 * np.eye(3)).tolist()}, "gram"),
        ({"d": 1}, "gram"),
        ({"class_weight": [1, 2]}, "class_weight"),
        ({"C": None}, "C"),
        ({"objective": {"priors": [1, 2]}}, "objective.priors"),
        ({"objective": {"priors": {"0": 1, "1": 2}}}, "objective.priors"),
        ({"objective": {"costs": {"dog": 2}}}, "objective.costs"),
        ({"objective": {"kind": "balanced_error", "costs": {"1": 2}}}, "objective.costs"),
        ({"pair": [1, 1]}, "pair"),
        ({"pair": [0, 3]}, "pair"),
    ],
)
def test_bad_input_names_its_field(client, change, field):
    response = client.post("/v1/multiclass", json=BODY | change)
    assert (response.status_code, response.json()["field"]) == (422, field)


@pytest.mark.parametrize("name", ["labels", "df", "gram", "errors"])
def test_a_cut_profile_is_refused(client, profile, name):
    body = {"profile": profile | {name: profile[name][:-1]}, "C": 1}
    assert client.post("/v1/multiclass", json=body).json()["field"] == f"profile.{name}"


def test_a_label_that_no_answer_could_hold_is_refused(client, profile):
    scores = tauwise.summarize_scores(
        np.random.default_rng(0).normal(size=(6, 3)), [0, 0, 1, 1, 2, 2]
    )
    for summary in (profile, scores):
        body = {"profile": summary | {"labels": [0, 1, 10**30]}, "C": 1}
        problem = client.post("/v1/multiclass", json=body).json()
        assert (problem["status"], problem["field"]) == (422, "profile.labels.2")


def test_means_on_a_line_need_one_dimension(client):
    gram = np.outer([1, 2, 4], [1, 2, 4]) + 9
    assert client.post("/v1/multiclass", json=BODY | {"d": 1, "gram": gram.tolist()}).is_success


def test_a_profile_of_two_classes_is_pointed_to_its_route(client):
    profile = tauwise.summarize(np.random.default_rng(0).normal(size=(20, 2)), np.arange(20) < 5)
    problem = client.post("/v1/multiclass", json={"profile": profile, "C": 1}).json()
    assert problem["field"] == "profile"
    assert "/v1/recommend" in problem["detail"]


@pytest.mark.parametrize(("classes", "weight"), [(3, CostClass.LIGHT), (10, CostClass.HEAVY)])
def test_few_classes_do_not_wait_in_the_heavy_lane(classes, weight):
    body = BODY | {"counts": [50] * classes, "gram": np.eye(classes).tolist()}
    assert cost_class(MulticlassRequest(**body).question()) is weight


@pytest.fixture(scope="module")
def summary():
    X, y, *_ = gaussian_classes([30, 20, 8, 3, 1], 10, 3)
    weights, groups = 1 + np.arange(len(y)) % 2, np.arange(len(y)) // 2
    return tauwise.summarize(X, y, model=fit(X, y, 1), groups=groups, sample_weight=weights)


def test_the_summary_of_a_model_needs_no_c_and_has_a_figure(client, summary):
    answer = client.post("/v1/multiclass", json={"dataset": summary}).json()
    assert np.sum(answer["confusion"], axis=1) == pytest.approx(1)
    assert answer["logits"] is None
    figure = client.post(
        "/v1/multiclass", json={"dataset": summary}, headers={"Accept": "image/svg+xml"}
    )
    assert "The errors of 5 classes" in figure.text


def edited(value, generator):
    """With one number, or all those of one list, replaced; or with a list cut short."""
    if isinstance(value, dict):
        name = generator.choice([name for name in value if name not in ("kind", "version")])
        return value | {name: edited(value[name], generator)}
    extremes = [0, 1, 2, -1, 1e-100, 1e-12, 0.1, 0.999, 4, 1e5, 1e9, 1e12, -1e12, 1e100, None, "a"]
    if not isinstance(value, list):
        return generator.choice(extremes)
    place, choice = generator.randrange(len(value)), generator.random()
    if choice < 0.5:
        return [*value[:place], edited(value[place], generator), *value[place + 1 :]]
    if choice < 0.65:
        return generator.sample(value, len(value))
    if choice < 0.8 and not isinstance(value[0], str | None):
        return (np.array(value) * generator.choice([1e-30, 1e-6, 1e-2, 10, 1e6, 1e30])).tolist()
    return [edited(value[place], generator)] * len(value) if choice < 0.95 else value[:place]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(("kind", "edits"), [("summary", 300), ("profile", 80)])
@pytest.mark.slow
def test_an_edited_summary_is_answered_soundly_or_refused(client, request, kind, edits):
    generator, statuses = random.Random(0), set()
    for _ in range(edits):
        body = {"dataset": edited(request.getfixturevalue(kind), generator), "C": 1}
        response = client.post("/v1/multiclass", json=body)
        statuses.add(response.status_code)
        if response.is_success:
            advice = response.json()["recommended"]
            assert "null" not in json.dumps([advice, response.json()["calibration"]])
            low, high = advice["errors"]["interval"]["balanced"]
            assert 0 <= low <= advice["errors"]["balanced"] + 1e-6 <= high + 2e-6 <= 1.001
    assert statuses == {200, 422}

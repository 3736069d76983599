import numpy as np
import pytest

import tauwise
from tauwise_solver.cost import CostClass
from tauwise_solver.requests.multiclass import MulticlassRequest, cost_class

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
        ({"pair": [1, 1]}, "pair"),
        ({"pair": [0, 3]}, "pair"),
    ],
)
def test_bad_input_names_its_field(client, change, field):
    response = client.post("/v1/multiclass", json=BODY | change)
    assert (response.status_code, response.json()["field"]) == (422, field)


@pytest.mark.parametrize("name", ["labels", "df", "gram"])
def test_a_cut_profile_is_refused(client, profile, name):
    body = {"profile": profile | {name: profile[name][:-1]}, "C": 1}
    assert client.post("/v1/multiclass", json=body).json()["field"] == f"profile.{name}"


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

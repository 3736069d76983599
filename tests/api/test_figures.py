"""Figures from the API: what they show, and what drawing them may cost."""

import time
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import httpx
import numpy as np
import pytest

import tauwise
from tauwise.charts.drawing import PNG, SVG, VEGA_LITE, draw
from tauwise.routes.table import ROUTES
from tests.support.routes import examples_of

DATASET = {"n": 2000, "d": 800, "pi": 0.1, "signal": 1.75}
LOGISTIC = {"kind": "logistic", "C": 0.1}
DRAWING = {f"/v1/{name}": examples_of(f"/v1/{name}") for name in ROUTES if ROUTES[name].chart}
EXPECTED_TEXT = {
    "/v1/threshold": {"Score", "Cut at 0", "Minority", "Majority"},
    "/v1/recommend": {"Score", "Cut at 0", "Threshold −0.63"},
    "/v1/logits": {"Score", "Minority, training", "61% on the margin"},
    "/v1/sweep": {"Minority's share, π", "Error on new data", "Now 10%"},
    "/v1/tune": {"Inverse penalty, C", "Balanced error", "Unweighted"},
    "/v1/plan": {"Training rows, n", "Target 10%", "Now 1,000"},
    "/v1/calibration": {"As trained", "Recalibrated"},
    "/v1/high-imbalance": {"Moderate signal", "Growth of the signal, b"},
    "/v1/multiclass": {"Logit of class 0", "Class 2"},
}


@pytest.fixture
def ask(client):
    def post(path, body, accept):
        response = client.post(path, json=body, headers={"Accept": accept})
        assert response.status_code == 200, response.text
        assert response.headers["Content-Type"] == accept
        return response

    return post


def texts(svg):
    assert b"NaN" not in svg
    return set(ElementTree.fromstring(svg).itertext())


def vary(name, start, stop, points=50, scale="log"):
    return {"input": name, "start": start, "stop": stop, "points": points, "scale": scale}


@pytest.mark.parametrize("path", EXPECTED_TEXT | DRAWING)
def test_each_route_draws_its_first_example_with_labels(ask, path):
    body = next(iter(DRAWING[path].values()))
    assert texts(ask(path, body, SVG).content) >= EXPECTED_TEXT[path]


def test_a_figure_is_drawn_once_and_apart_from_the_json(client, ask):
    body = {"dataset": DATASET | {"n": 2345}}
    first, second = (ask("/v1/recommend", body, PNG) for _ in range(2))
    assert first.content.startswith(b"\x89PNG")
    assert "miss" in first.headers["Cache-Status"]
    assert "hit" in second.headers["Cache-Status"]
    assert client.get("/v1/recommend", params=body["dataset"]).json()["regime"] == "separable"


def test_the_dark_areas_are_the_errors_of_the_answer(client, ask):
    body = {"dataset": DATASET, "learner": LOGISTIC}
    errors = client.post("/v1/recommend", json=body).json()["errors"]
    rows = ask("/v1/recommend", body, VEGA_LITE).json()["datasets"]["mistakes"]
    for side in ("minority", "majority"):
        x, y = np.array([[row["x"], row["y"]] for row in rows if row["tone"] == side]).T
        assert np.trapezoid(y, x) == pytest.approx(errors[side], abs=5e-4)


def test_the_flag_for_tau_stands_at_the_bottom_of_the_valley(ask):
    body = {"dataset": DATASET, "vary": [vary("tau", 100, 0.1, 300)]}
    rows = ask("/v1/sweep", body, VEGA_LITE).json()["datasets"]
    lowest = min((r for r in rows["curves"] if r["series"] == "Balanced"), key=lambda r: r["y"])
    (flag,) = [flag for flag in rows["flags"] if flag["tone"] == "advice"]
    assert flag["x"] == pytest.approx(lowest["x"], rel=0.03)


def test_each_cell_of_a_heat_map_has_the_error_of_a_point_inside_it(client, ask):
    axes = [{"input": "pi", "values": [0.3, 0.05, 0.1]}, vary("delta", 50, 0.5, 4)]
    body = {"dataset": DATASET, "vary": axes}
    answer = client.post("/v1/sweep", json=body).json()
    rows = ask("/v1/sweep", body, VEGA_LITE).json()["datasets"]["rows"]
    cells = [row for row in rows if (row["part"], row["panel"]) == ("cell", "Cut at 0")]
    points = zip(*answer["inputs"].values(), answer["columns"]["balanced_error"], strict=True)
    for x, y, error in points:
        found = [c["error"] for c in cells if c["x"] <= x <= c["x2"] and c["y"] <= y <= c["y2"]]
        assert found == [error]
    assert any(row["part"] == "boundary" for row in rows)


@pytest.mark.parametrize(
    "axes",
    [[vary("pi", 0.01, 0.5, 100_000)], [vary("pi", 0.01, 0.5, 316), vary("delta", 1, 99, 316)]],
)
def test_the_largest_sweeps_give_small_charts(ask, axes):
    body = {"dataset": DATASET, "vary": axes, "include": []}
    assert sum(map(len, ask("/v1/sweep", body, VEGA_LITE).json()["datasets"].values())) < 6000


@pytest.mark.parametrize(
    ("path", "changes", "said"),
    [
        ("recommend", {"objective": {"kind": "recall", "at_least": 1}}, "always predict"),
        ("recommend", {"dataset": DATASET | {"signal": 0}}, "Cut at 0"),
        ("logits", {"dataset": DATASET | {"signal": 100}}, "Threshold"),
        ("tune", {"learner": {"kind": "max_margin"}}, "Scores on new data"),
        ("plan", {"learner": LOGISTIC, "target": {"balanced_error": 0.001}}, "No size reaches"),
        ("sweep", {"vary": [{"input": "n", "values": [500]}]}, "Training rows"),
        ("sweep", {"vary": [vary("n", 2, 10, 5)]}, "no fit at 5 of the 5"),
        ("sweep", {"vary": [vary("n", 2, 10, 5), {"input": "signal", "values": [0]}]}, "no fit"),
    ],
)
def test_an_answer_with_parts_missing_is_still_drawn(ask, path, changes, said):
    svg = ask(f"/v1/{path}", {"dataset": DATASET} | changes, SVG).content
    assert said in " ".join(texts(svg))


def test_a_callers_labels_stay_text(ask):
    y = np.repeat(["<script>&\\\"'+x", "b", "__proto__\x07"], [60, 40, 20])
    profile = tauwise.summarize(np.random.default_rng(0).normal(size=(120, 10)), y)
    svg = ask("/v1/multiclass", {"profile": profile, "C": 1}, SVG).content
    assert {"Logit of class <script>&\\\"'+x", "Class __proto__"} <= set(map(str.strip, texts(svg)))


def test_drawing_fetches_nothing(server_url):
    with pytest.raises(ValueError, match="not allowed"):
        draw({"data": {"url": f"{server_url}/healthz"}, "mark": "point"}, SVG)


@pytest.mark.slow
def test_a_server_answers_others_while_it_draws(server_url):
    body = {"dataset": DATASET, "vary": [vary("pi", 0.01, 0.5), vary("delta", 1, 99)]}
    with httpx.Client(base_url=server_url, timeout=60) as http, ThreadPoolExecutor() as pool:
        figure = pool.submit(http.post, "/v1/sweep", json=body, headers={"Accept": PNG})
        moments = [time.monotonic()]
        while not figure.done():
            http.get("/healthz")
            moments.append(time.monotonic())
            time.sleep(0.01)
    assert figure.result().status_code == 200
    # Drawn in the server's own process, one wait would be nearly all of the time.
    assert np.diff(moments).max() < 0.5 * np.ptp(moments)

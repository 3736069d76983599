"""An answer is still a dict, and also has attributes, a short table and a chart."""

import json
import pickle

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import tauwise
from tauwise.sklearn import RebalancedClassifier
from tests.support.samples import two_classes

pytestmark = pytest.mark.filterwarnings("ignore::tauwise.sklearn.ForecastWarning")

X, Y = two_classes(600, 100, seed=0, d=10)
STATISTICS = {"n": 1000, "d": 500, "pi": 0.1, "signal": 1.5}
SERVICE = tauwise.InProcess()


def test_it_is_the_routes_json(client):
    answer = SERVICE.recommend(STATISTICS)
    assert (
        json.loads(json.dumps(answer))
        == answer
        == client.post("/v1/recommend", json={"dataset": STATISTICS}).json()
    )
    assert type(answer["recommended"]) is dict
    assert answer.recommended.threshold.value == answer["recommended"]["threshold"]["value"]
    assert answer.expected.recall.low is None
    with pytest.raises(AttributeError, match="The fields are regime"):
        _ = answer.threshold


@pytest.mark.parametrize("positive", [0, 1])
def test_what_is_expected_is_of_the_positive_class(positive):
    model = RebalancedClassifier(LogisticRegression(), pos_label=positive).fit(X, Y)
    X_new, y_new = two_classes(30_000, 5000, seed=1, d=10)
    flagged, real = model.predict(X_new) == positive, y_new == positive
    measured = {
        "recall": flagged[real].mean(),
        "false_positive_rate": flagged[~real].mean(),
        "precision": real[flagged].mean(),
        "flag_rate": flagged.mean(),
    }
    for name, value in measured.items():
        expected = getattr(model.forecast_.expected, name)
        assert (
            expected.low < min(value, expected.value) <= max(value, expected.value) < expected.high
        )
        assert expected.high - expected.low < 0.25


def test_every_answer_prints_in_thirty_lines():
    classes = np.arange(600) % 150
    scores = np.random.default_rng(0).normal(size=(600, 150)) + 3 * np.eye(150)[classes]
    many = SERVICE.multiclass(tauwise.summarize_scores(scores, classes))
    batch = SERVICE.recommend_batch([{"dataset": STATISTICS}] * 99 + [{}])
    tuned = SERVICE.tune(STATISTICS, {"kind": "logistic"})
    for answer in (many, batch, tuned, SERVICE.logits(STATISTICS), SERVICE.health()):
        assert str(answer) == repr(answer)
        assert len(str(answer).splitlines()) <= 30
        assert len(str(answer)) < 3000
    assert f"{many.expected.balanced_error.value:.1%}" in str(many)
    assert many.expected.recall is None


def test_a_label_stays_text_in_a_notebook():
    labels = np.where(Y, "<script>", "ok")
    page = SERVICE.recommend(tauwise.summarize_scores(X[:, 0], labels))._repr_html_()
    assert "&lt;script&gt;" in page
    assert "<script>" not in page


@pytest.mark.slow
def test_a_stored_forecast_draws_its_chart(tmp_path):
    model = pickle.loads(pickle.dumps(RebalancedClassifier(LogisticRegression()).fit(X, Y)))
    figure = model.forecast_.plot()
    assert "Threshold" in figure._repr_svg_()
    figure.save(tmp_path / "scores.png")
    assert (tmp_path / "scores.png").read_bytes().startswith(b"\x89PNG")

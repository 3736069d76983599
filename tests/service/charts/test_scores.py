"""The charts of scores: thresholds as printed, and curves that can be seen."""

import numpy as np
import orjson
import pytest
from scipy.special import expit, ndtr
from sklearn.linear_model import LogisticRegression

import tauwise
from tauwise.charts.drawing import SVG, VEGA_LITE
from tauwise.routes.answering import answer_body
from tauwise.sklearn import RebalancedClassifier
from tests.support.explorer import number_after

DATASET = {"n": 2000, "d": 200, "pi": 0.05, "signal": 1.5}
FEW_ALARMS = {"kind": "false_positive_rate", "at_most": 0.05}


def ask(name, body, media_type=VEGA_LITE):
    return orjson.loads(answer_body(name, orjson.dumps(body), media_type))


def study_at(C, kind="logistic"):
    return {"dataset": DATASET, "learner": {"kind": kind, "C": C}, "objective": FEW_ALARMS}


def printed_threshold(chart):
    return number_after("Threshold", " ".join(flag["text"] for flag in chart["datasets"]["flags"]))


def curve(chart, side, dataset="curves"):
    return np.array([[r["x"], r["y"]] for r in chart["datasets"][dataset] if r["tone"] == side]).T


@pytest.mark.parametrize("C", [1e-7, 1e-5, 1e-3, 0.1, 10, 1000])
def test_a_real_fit_cut_at_the_printed_threshold_flags_what_was_asked(C):
    y, rates = np.arange(2000) < 100, []
    for seed in range(4):
        X = np.random.default_rng(seed).normal(size=(2000, 200))
        X[:, 0] += np.where(y, 1.5, -1.5)
        model = LogisticRegression(C=C, solver="newton-cholesky", tol=1e-10).fit(X, y)
        weights, cut = model.coef_[0], printed_threshold(ask("recommend", study_at(C)))
        rates.append(ndtr((model.intercept_[0] - 1.5 * weights[0] - cut) / np.linalg.norm(weights)))
    assert np.mean(rates) == pytest.approx(0.05, abs=0.01)


@pytest.mark.parametrize("kind", ["logistic", "hinge", "squared_hinge", "square"])
@pytest.mark.parametrize(("name", "curves"), [("recommend", "curves"), ("logits", "test")])
def test_under_the_strongest_penalty_the_curves_still_fill_the_chart(name, curves, kind):
    chart = ask(name, study_at(1e-5, kind))
    axis = np.ptp([row["x"] for rows in chart["datasets"].values() for row in rows])
    (minority, _), (majority, _) = (curve(chart, side, curves) for side in ("minority", "majority"))
    assert min(np.ptp(minority), np.ptp(majority)) > axis / 3

    answer = ask("recommend", study_at(1e-5, kind), "application/json")
    exact, spread = answer["recommended"]["threshold"]["value"], answer["scores"]["minority"]["std"]
    assert printed_threshold(chart) == pytest.approx(exact, abs=spread / 100)


def test_the_pointer_reads_the_answers_errors_at_the_threshold():
    chart = ask("recommend", study_at(1e-5))
    assert "Cut at 0 (off the chart)" in chart["title"]["subtitle"]
    cut = printed_threshold(chart)
    (tip,) = [row["tip"] for row in chart["datasets"]["readings"] if row["x"] <= cut < row["x2"]]
    assert number_after("Majority flagged:", tip) == pytest.approx(5, abs=0.8)


def test_the_recalibration_holds_as_printed_under_the_strongest_penalty():
    subtitle = ask("calibration", study_at(1e-5))["title"]["subtitle"]
    line = ask("calibration", study_at(1e-5), "application/json")["recalibration"]
    cut = printed_threshold(ask("recommend", study_at(1e-5)))
    slope, offset = (
        number_after("is", subtitle.replace("sigmoid(", "")),
        number_after("+", subtitle),
    )
    assert slope * cut + offset == pytest.approx(line["slope"] * cut + line["offset"], abs=0.02)


def summary_of(minority_label, transform=np.asarray):
    """Scores that rise toward label 1, with a fifth of the majority in a cluster of its own."""
    rng = np.random.default_rng(0)
    majority = rng.normal(np.where(np.arange(2000) < 400, -9, -3))
    scores = np.concatenate([rng.normal(-0.5, size=200), majority]) * (2 * minority_label - 1)
    y = np.repeat([minority_label, 1 - minority_label], [200, 2000])
    return tauwise.summarize_scores(transform(scores), y)


@pytest.mark.parametrize("minority_label", [0, 1])
def test_a_summary_of_scores_is_drawn_as_it_is(minority_label):
    body, sign = {"dataset": summary_of(minority_label)}, 2 * minority_label - 1
    chart, answer = ask("recommend", body), ask("recommend", body, "application/json")
    assert printed_threshold(chart) == pytest.approx(
        answer["recommended"]["threshold"]["value"], abs=0.01
    )
    x, density = curve(chart, "majority")
    cluster, gap = np.interp([-9 * sign, -6.3 * sign], x, density)
    assert cluster > 3 * gap
    x, density = curve(chart, "minority", "mistakes")
    assert np.trapezoid(density, x) == pytest.approx(answer["errors"]["minority"], abs=0.04)


@pytest.mark.parametrize("transform", [np.asarray, expit, np.sign, np.zeros_like])
@pytest.mark.parametrize("name", ["recommend", "calibration"])
def test_probabilities_and_tied_scores_are_drawn(name, transform):
    svg = answer_body(name, orjson.dumps({"dataset": summary_of(1, transform)}), SVG)
    assert b"NaN" not in svg
    assert (b"Recalibrated" if name == "calibration" else b"Minority") in svg


def test_a_fitted_model_of_many_classes_is_drawn_by_its_real_rows():
    y = np.repeat(["ant", "bee", "cat"], [19, 40, 90])
    X = np.random.default_rng(0).normal(size=(149, 5)) + (y == "ant")[:, None]
    summary = RebalancedClassifier().fit(X, y).summary_
    dots = ask("multiclass", {"profile": summary})["datasets"]["dots"]
    assert {dot["x"] for dot in dots} == {19, 40, 90}


def test_a_printed_threshold_stays_on_its_side_of_a_score_that_many_rows_share():
    scores = np.repeat([-3, 1.0001, 1.0003, 5], [500, 500, 50, 50])
    body = {"dataset": tauwise.summarize_scores(scores, scores > 1.0002)}
    exact = ask("recommend", body, "application/json")["recommended"]["threshold"]["value"]
    assert ((scores > printed_threshold(ask("recommend", body))) == (scores > exact)).all()

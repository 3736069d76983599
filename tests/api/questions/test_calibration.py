import json
import math
from pathlib import Path

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import expit, logit
from scipy.stats import norm

import tauwise

VALUES = json.loads((Path(__file__).parents[2] / "reference_values.json").read_text())
METRICS = ("mse", "modified_mse", "calibration_error", "confidence_error")


@pytest.mark.parametrize("case", [case for case in VALUES if case["path"] == "/v1/calibration"])
def test_reference_values(ask, case):
    answer = ask("calibration", **case["request"])
    for path, expected in case["expect"].items():
        group, name = path.split(".")
        assert answer[group][name] == pytest.approx(expected, rel=1e-8, abs=0)


@pytest.mark.parametrize(
    ("name", "values", "falling"),
    [
        ("pi", [0.1, 0.15, 0.2, 0.3, 0.4], ["mse", "modified_mse", "confidence_error"]),
        ("signal", [1.5, 2, 2.5, 3], ["mse", "modified_mse", "calibration_error"]),
        ("delta", [0.5, 1, 2, 4], METRICS),
    ],
)
def test_the_trends_of_the_papers_table_2(ask, name, values, falling):
    dataset = {"pi": 0.15, "signal": 1.5, "delta": 2}
    answers = [ask("calibration", dataset | {name: value})["rebalanced"] for value in values]
    for metric in falling:
        assert np.all(np.diff([answer[metric] for answer in answers]) < 0), metric


def test_rebalancing_a_hard_margin_is_training_with_the_best_tau(ask):
    dataset = {"pi": 0.15, "signal": 1.75, "delta": 2.5}
    tau = ask("recommend", dataset)["recommended"]["tau"]["value"]
    retrained = ask("calibration", dataset, learner={"tau": tau})["as_trained"]
    rebalanced = ask("calibration", dataset)["rebalanced"]
    assert [rebalanced[m] for m in METRICS] == pytest.approx([retrained[m] for m in METRICS])


def test_recalibration_helps_every_learner_on_every_kind(ask, any_dataset, any_learner):
    answer = ask("calibration", any_dataset, learner=any_learner)
    assert answer["recalibrated"]["calibration_error"] < 1e-3
    assert answer["recalibrated"]["mse"] < answer["as_trained"]["mse"]
    for confidence in (answer[name] for name in ("as_trained", "rebalanced", "recalibrated")):
        assert confidence["calibration_error"] <= confidence["confidence_error"] < confidence["mse"]
        assert sum(confidence["reliability"]["share"]) == pytest.approx(1)


def test_trained_at_even_odds_and_deployed_at_a_fifth(ask, spiked):
    profile = tauwise.summarize(*spiked.draw(150, 150))
    learner = {"kind": "logistic", "C": 1.0}
    for dataset in (spiked.dataset(150, 150), profile):
        trained, deployed = (
            ask("calibration", dataset, learner=learner, objective=objective)["recalibration"]
            for objective in ({}, {"prevalence": 0.2, "positive": "minority"})
        )
        assert deployed["offset"] - trained["offset"] == pytest.approx(-1.386294, abs=1e-6)
        assert deployed["slope"] == trained["slope"]


@pytest.mark.parametrize("kind", ["max_margin", "logistic", "hinge", "squared_hinge", "square"])
def test_really_fitted_models_are_miscalibrated_as_forecast(ask, spiked, kind):
    learner = {"kind": kind} if kind == "max_margin" else {"kind": kind, "C": 0.05}
    dataset = spiked.dataset(80, 240)
    answer = ask("calibration", dataset, learner=learner, objective={"prevalence": 0.1})
    X, y = spiked.draw(1500, 13_500)
    truth = expit(X @ (2 * spiked.mean / spiked.std**2) + logit(0.1))
    line, measured = answer["recalibration"], []
    for _ in range(12):
        model = spiked.train(answer["learner"], *spiked.draw(80, 240))
        scores = X @ model.coef_.ravel() + model.intercept_[0]
        own = expit(scores / (np.linalg.norm(model.coef_) if kind == "max_margin" else 1))
        repaired = expit(line["slope"] * scores + line["offset"])
        squares = (own - y) ** 2, (own - truth) ** 2, (repaired - y) ** 2, repaired
        measured.append(np.mean(squares, axis=1))
    as_trained = answer["as_trained"]
    forecast = as_trained["mse"], as_trained["confidence_error"], answer["recalibrated"]["mse"], 0.1
    assert np.mean(measured, axis=0) == pytest.approx(forecast, rel=0.1)


def test_the_reliability_curve_is_that_of_fitted_models(ask, spiked):
    answer = ask("calibration", spiked.dataset(100, 300), learner={"kind": "logistic", "C": 0.1})
    X, y = spiked.draw(4000, 12_000)
    models = [spiked.train(answer["learner"], *spiked.draw(100, 300)) for _ in range(12)]
    bins = np.concatenate([(25 * m.predict_proba(X)[:, 1]).astype(int) for m in models])
    rows, found = np.bincount(bins), np.bincount(bins, np.tile(y, 12))
    curve = answer["as_trained"]["reliability"]
    assert rows / rows.sum() == pytest.approx(curve["share"], abs=0.02)
    assert (found / rows)[1:-1] == pytest.approx(curve["frequency"][1:-1], abs=0.04)


def test_the_reliability_curve_does_not_turn_down_where_there_are_no_rows(ask):
    """The minority's share rises with the score, up to a ceiling that no score passes."""
    random = np.random.default_rng(0)
    scores = 2 - random.gamma(3, 1.0, size=1500)
    y = 1 * (random.random(1500) < expit(scores - 0.5))
    curve = ask("calibration", tauwise.summarize_scores(scores, y))["as_trained"]["reliability"]
    beyond = np.array(curve["confidence"]) > expit(scores.max())
    assert min(np.array(curve["frequency"])[beyond]) > y[scores > 1].mean() - 0.05


def test_a_profile_calibrates_classes_of_unequal_spread(ask, make_world):
    world = make_world([(9.0, 20, 2.0), (1.0, 180, 1.2)], minority_spread=1.3)
    X_test, y_test = world.draw(2000, 8000)
    means = []
    for _ in range(6):
        X, y = world.draw(80, 320)
        answer = ask("calibration", tauwise.summarize(X, y), learner={"kind": "logistic", "C": 1.0})
        scores = world.train(answer["learner"], X, y).decision_function(X_test)
        line = answer["recalibration"]
        repaired = expit(line["slope"] * scores + line["offset"])
        means.append(
            [repaired.mean(), np.mean((repaired - y_test) ** 2), answer["recalibrated"]["mse"]]
        )
    prevalence, brier, forecast = np.mean(means, axis=0)
    assert prevalence == pytest.approx(0.2, abs=0.025)
    assert brier == pytest.approx(forecast, abs=0.012)


def test_a_steep_sigmoid_is_integrated_as_closely_as_a_gentle_one(ask):
    dataset, learner = {"n": 500, "d": 200, "pi": 0.2, "signal": 1}, {"kind": "logistic", "C": 1e12}
    scores = ask("recommend", dataset, learner=learner)["scores"]
    assert scores["minority"]["std"] > 30

    def brier(name, label):
        density = norm(scores[name]["mean"], scores[name]["std"]).pdf
        return quad(lambda f: (expit(f) - label) ** 2 * density(f), -900, 900, points=[-9, 9])[0]

    expected = 0.2 * brier("minority", 1) + 0.8 * brier("majority", 0)
    mse = ask("calibration", dataset, learner=learner)["as_trained"]["mse"]
    assert mse == pytest.approx(expected, rel=1e-8)


def test_with_no_signal_the_calibrated_probability_is_the_prevalence(ask):
    answer = ask(
        "calibration", {"n": 500, "d": 400, "pi": 0.2, "signal": 0}, objective={"kind": "f1"}
    )
    assert answer["recalibration"] == pytest.approx({"slope": 0, "offset": math.log(0.25)})
    assert answer["recalibrated"]["mse"] == pytest.approx(0.16)
    # The best F1 flags every row.
    assert answer["rebalanced"]["mse"] == pytest.approx(0.8)

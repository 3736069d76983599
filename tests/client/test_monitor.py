"""Unlabelled scores give the prevalence and what follows from it, and show drift."""

import json
import pickle

import numpy as np
import pytest
from scipy.special import expit, ndtr
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

import tauwise
from tauwise.sklearn import RebalancedClassifier
from tests.client.test_stored_classifiers import ANSWERS, stored

SERVICE = tauwise.InProcess()
Y = np.repeat([1, 0], [40, 800])


def draws(count, prevalence, rows=3000):
    """The classes' scores are unit Gaussians, 2 apart."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        summary = tauwise.summarize_scores(rng.normal(size=len(Y)) + 2 * Y, Y)
        yield summary, rng.normal(size=rows) + 2 * (rng.random(rows) < prevalence)


def flagged(prevalence, cut):
    """The shares of all rows that are true and false positives."""
    return prevalence * ndtr(2 - cut), (1 - prevalence) * ndtr(-cut)


def has_drifted(answer):
    return "scores_drifted" in [each["code"] for each in answer["warnings"]]


def covers(estimate, truth):
    return estimate["low"] <= truth <= estimate["high"]


@pytest.mark.parametrize("prevalence", [0.01, 0.3])
def test_the_intervals_cover_and_drift_is_seldom_reported(prevalence):
    true, false = flagged(prevalence, 1.0)
    truth = {
        "prevalence": prevalence,
        "precision": true / (true + false),
        "flag_rate": true + false,
    }
    answers = [SERVICE.monitor(summary, new, 1.0) for summary, new in draws(100, prevalence)]
    for name, value in truth.items():
        assert 0.83 <= np.mean([covers(each[name], value) for each in answers]) <= 0.98, name
    assert np.mean([each.prevalence.value for each in answers]) == pytest.approx(
        prevalence, abs=0.01
    )
    assert np.mean(list(map(has_drifted, answers))) <= 0.1


@pytest.mark.parametrize("size", [1, 5, 20])
def test_a_small_batch_gets_a_wide_interval_and_no_false_alarm(size):
    answers = [SERVICE.monitor(summary, new, 1.0) for summary, new in draws(60, 0.05, size)]
    assert np.mean([covers(each.prevalence, 0.05) for each in answers]) >= 0.85
    assert np.mean(list(map(has_drifted, answers))) <= 0.1


@pytest.mark.parametrize("shift", [-0.5, 0.5])
def test_a_shift_of_the_scores_is_reported(shift):
    found = [has_drifted(SERVICE.monitor(s, new + shift, 1.0)) for s, new in draws(20, 0.03)]
    assert np.mean(found) >= 0.8


def test_a_budget_is_set_from_the_new_scores_even_if_they_have_drifted():
    budget, rates = {"kind": "flag_rate", "at_most": 0.02}, []
    for summary, new in draws(100, 0.1):
        answer = SERVICE.monitor(summary, new + 1, 1.0, budget)
        rates.append(sum(flagged(0.1, answer.recommended.threshold.value - 1)))
    assert 0.85 <= np.mean(np.array(rates) <= 0.02) <= 0.95
    assert np.mean(rates) > 0.016


def test_the_new_threshold_restores_a_precision_that_the_old_one_lost():
    objective, kept = {"kind": "precision", "at_least": 0.3}, []
    for summary, new in draws(30, 0.02):
        old = SERVICE.recommend(summary, None, objective | {"prevalence": 0.2})
        cut = old.recommended.threshold.value
        now = SERVICE.monitor(summary, new, cut, objective).recommended.threshold.value
        kept.append([0.7 * t >= 0.3 * f for t, f in (flagged(0.02, c or 9) for c in (cut, now))])
    before, after = np.mean(kept, axis=0)
    assert before == 0
    assert after >= 0.85


def test_the_form_of_the_scores_and_the_order_of_the_labels_do_not_matter(client):
    rng = np.random.default_rng(1)
    known, new = (
        rng.normal(size=len(Y)) + 2 * Y,
        rng.normal(size=2000) + 2 * (np.arange(2000) < 300),
    )
    summary = tauwise.summarize_scores(known, Y)
    plain = SERVICE.monitor(summary, new, 1.0)
    body = {"dataset": summary, "scores": new.tolist(), "threshold": 1}
    assert client.post("/v1/monitor", json=body).json() == plain
    for labels, form in [(Y, expit), (np.where(Y, "fraud", "ok"), np.negative)]:
        other = SERVICE.monitor(tauwise.summarize_scores(form(known), labels), form(new), form(1.0))
        for name in ("prevalence", "precision", "flag_rate", "recall"):
            assert other[name] == pytest.approx(plain[name], abs=0.005)
        cut, same = other.recommended.threshold, plain.recommended.threshold
        assert cut.interval == pytest.approx(sorted(form(np.array(same.interval))), abs=0.03)
    assert SERVICE.monitor(summary, np.outer(new, [-0.5, 0.5]), 1.0) == plain
    majority = SERVICE.monitor(summary, new, 1.0, {"positive": 0})
    assert majority.prevalence.low == pytest.approx(1 - plain.prevalence.high)
    assert majority.flag_rate.value == pytest.approx(np.mean(new <= 1))


@pytest.mark.parametrize("objective", [None, {"kind": "flag_rate", "at_most": 0.02}])
@pytest.mark.parametrize("known", [np.zeros(len(Y)), 1.0 * Y, np.arange(len(Y)) % 7])
@pytest.mark.parametrize("new", [[0.0], [1.0] * 500, [0.0, 1.0] * 250])
def test_degenerate_scores_get_valid_intervals(known, new, objective):
    answer = SERVICE.monitor(tauwise.summarize_scores(known, Y), new, 0.5, objective)
    for name in ("prevalence", "flag_rate", "recall"):
        assert 0 <= answer[name]["low"] <= answer[name]["value"] <= answer[name]["high"] <= 1
    assert "prevalence of 1" in str(answer)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("threshold", [-1, -1e-9, 0, 0.5, 1])
def test_a_threshold_on_a_tied_score_leaves_all_of_those_rows_below(threshold, sign):
    y = np.repeat([1, 0], [200, 1800])
    scores = sign * (np.random.default_rng(0).normal(size=len(y)) + 2 * y > 1)
    summary = tauwise.summarize_scores(scores, sign * y)
    answer = SERVICE.monitor(summary, scores, threshold, {"positive": sign})
    flags = (scores > threshold) == (sign > 0)
    assert answer.recall.value == pytest.approx(flags[y == 1].mean(), abs=0.01)
    if flags.any():
        assert answer.precision.value == pytest.approx(y[flags].mean(), abs=0.02)
    else:
        assert answer.precision is None


@pytest.mark.parametrize(
    ("scores", "threshold", "field"),
    [([0.5], None, "threshold"), ([2.0], 0.5, "scores"), ([[0.2, 0.3, 0.5]], 0.5, "scores")],
)
def test_scores_that_do_not_fit_the_summary_are_refused(scores, threshold, field):
    with pytest.raises(tauwise.RequestRefused) as refused:
        SERVICE.monitor(tauwise.summarize_scores(0.2 + Y / 2, Y), scores, threshold)
    assert refused.value.field == field


def rows(counts, seed):
    y = np.repeat(np.arange(len(counts)), counts)
    return np.random.default_rng(seed).normal(size=(len(y), 5)) + 2 * np.eye(5)[y], y


ESTIMATORS = [LogisticRegression(), RandomForestClassifier(30, min_samples_leaf=3, random_state=0)]


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_saved_model_monitors_far_from_its_service(estimator):
    model = RebalancedClassifier(estimator, objective="f1").fit(*rows([600, 150], 0))
    model = pickle.loads(pickle.dumps(model.set_params(url="http://127.0.0.1:1")))
    X, y = rows([2850, 150], 1)
    answer, predicted = model.monitor(X), model.predict(X)
    assert answer == model.monitor_scores(list(model.decision_function(X)))
    assert covers(answer.prevalence, 0.05)
    assert covers(answer.precision, y[predicted == 1].mean())
    assert answer.flag_rate.value == pytest.approx(predicted.mean())
    assert answer.recommended.threshold.value > model.threshold_


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_many_classes_get_their_shares(estimator):
    model = RebalancedClassifier(estimator).fit(*rows([400, 200, 100, 50], 0))
    X, _ = rows([300, 600, 900, 1200], 1)
    answer = model.monitor(X)
    assert [each.value for each in answer.shares] == pytest.approx([0.1, 0.2, 0.3, 0.4], abs=0.04)
    assert sum(map(covers, answer.shares, [0.1, 0.2, 0.3, 0.4])) >= 3
    assert not has_drifted(answer)
    assert has_drifted(model.monitor(X / 2))
    assert str(answer).splitlines()[1].startswith("3 ")


@pytest.mark.parametrize("name", ["bayes", "default", "forest", "three_classes_forest"])
def test_a_model_of_0_2_monitors(name):
    answer = stored(f"0.2/{name}").monitor(np.array(ANSWERS["X"]))
    shares = answer.get("shares") or [answer["prevalence"]]
    assert all(0 <= each["low"] < each["high"] <= 1 for each in json.loads(json.dumps(shares)))


@pytest.mark.parametrize(
    ("name", "remedy"), [("0.2/labels", "one label"), ("minority_last", "Fit")]
)
def test_a_model_that_cannot_be_monitored_says_what_to_do(name, remedy):
    with pytest.raises(tauwise.UnsupportedEstimator, match=remedy):
        stored(name).monitor(np.array(ANSWERS["X"]))

"""The intervals of the precision and the flag rate, against real fits to real data."""

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression

import tauwise
from tests.support.held_out import ClassScores, draw

SERVICE = tauwise.InProcess()


def measured(missed, flagged, prevalence):
    found = prevalence * (1 - missed)
    flag_rate = found + (1 - prevalence) * flagged
    return {"precision": found / flag_rate, "flag_rate": flag_rate}


def errors_for(scores, y, **objective):
    answer = SERVICE.recommend(tauwise.summarize_scores(scores, y), objective=objective)
    return answer["recommended"]["threshold"]["errors"]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["balanced_error", "f1"])
def test_they_hold_the_test_value_about_nine_times_in_ten(kind):
    X, digits = load_digits(return_X_y=True)
    rng, covered = np.random.default_rng(0), []
    for y in 60 * [digits % 2, 1 * (digits >= 7), 1 * (digits % 3 == 0)]:
        X_train, y_train, X_test, y_test = draw(X, y, 30, 300, rng)
        model = LogisticRegression(C=0.03, solver="newton-cholesky").fit(X_train, y_train)
        summary = tauwise.summarize(X_train, y_train, model=model)
        threshold = SERVICE.recommend(summary, objective={"kind": kind})["recommended"]["threshold"]
        test = ClassScores.of(model.decision_function(X_test), y_test)
        truth = measured(*test.errors(threshold["value"]), 30 / 330)
        intervals = threshold["errors"]["interval"]
        covered.append([intervals[name][0] <= truth[name] <= intervals[name][1] for name in truth])
    assert np.mean(covered, axis=0) == pytest.approx([0.9, 0.9], abs=0.06)


@pytest.mark.parametrize("positive", [0, 1])
def test_they_refer_to_the_positive_class_at_its_prevalence(positive):
    y = np.repeat([1, 0], [50, 500])
    scores = np.random.default_rng(0).normal(size=550) + 1.5 * y
    errors = errors_for(scores, y, positive=positive, prevalence=0.3)
    pair = errors["minority"], errors["majority"]
    for name, value in measured(*(pair if positive else pair[::-1]), 0.3).items():
        low, high = errors["interval"][name]
        assert errors[name] == pytest.approx(value)
        assert value - 0.15 < low < value < high < value + 0.15


def test_with_no_row_flagged_there_is_no_precision_and_no_interval_for_it():
    errors = errors_for(np.zeros(100), np.arange(100) < 10, kind="balanced_error")
    assert (errors["precision"], errors["interval"]["precision"]) == (None, None)
    assert (errors["flag_rate"], errors["interval"]["flag_rate"]) == (0, [0, 0])


@pytest.mark.parametrize("offset", [-6, -5])
def test_rounding_takes_no_error_below_zero_where_every_score_lies_on_one_side(offset):
    y, floor = np.repeat([1, 0], [30, 300]), {"kind": "recall", "at_least": 0.9}
    for seed in range(40):
        scores = np.random.default_rng(seed).normal(size=330) + 1.5 * y + offset
        errors = SERVICE.recommend(tauwise.summarize_scores(scores, y), objective=floor)["errors"]
        assert 0 <= errors["majority"] <= errors["interval"]["majority"][1] < 0.05

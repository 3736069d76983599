"""The rows that are accepted reach the accuracy, as often as is promised."""

import numpy as np
import pytest
from scipy.special import expit, ndtr
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

import tauwise
from tauwise.sklearn import RebalancedClassifier
from tests.client.test_monitor import rows

SERVICE = tauwise.InProcess()
Y = np.repeat([1, 0], [200, 800])


def accuracy(at_least, **fields):
    return {"kind": "accuracy", "at_least": at_least, **fields}


@pytest.mark.parametrize(("prevalence", "at_least"), [(0.2, 0.95), (0.5, 0.93)])
def test_two_classes_keep_the_accuracy_nine_times_in_ten(prevalence, at_least):
    rng, found = np.random.default_rng(0), []
    for _ in range(150):
        scores, objective = rng.normal(size=1000) + 2 * Y, accuracy(at_least, prevalence=prevalence)
        rule = SERVICE.threshold(scores, Y, objective=objective).abstention
        low, high = rule.between
        wrong = prevalence * ndtr(low - 2) + (1 - prevalence) * ndtr(-high)
        share = wrong + prevalence * ndtr(2 - high) + (1 - prevalence) * ndtr(low)
        found.append([wrong <= (1 - at_least) * share, rule.accepted.value - share])
    kept, bias = np.mean(found, axis=0)
    assert 0.85 <= kept <= 0.97
    assert abs(bias) < 0.01


def test_many_classes_keep_it_too_and_copies_in_groups_prove_nothing_more():
    def logits(counts, seed):
        X, y = rows(counts, seed)
        return X[:, :4], y

    (new, truth), kept = logits([50_000, 25_000, 15_000, 10_000], 1000), []
    for seed in range(60):
        scores, y = logits([500, 250, 150, 100], seed)
        answer = SERVICE.threshold(scores, y, objective=accuracy(0.95))
        shifted = new + answer.recommended.shifts
        accepted = np.diff(np.sort(shifted))[:, -1] >= answer.abstention.margin
        kept.append(np.mean((shifted.argmax(axis=1) == truth)[accepted]) >= 0.95)
    assert 0.83 <= np.mean(kept) <= 0.99

    copies = {"scores": scores.repeat(4, 0), "labels": y.repeat(4), "objective": accuracy(0.95)}
    grouped = SERVICE.threshold(**copies, groups=np.arange(4000) // 4).abstention.accepted.value
    assert grouped == pytest.approx(answer.abstention.accepted.value, abs=0.003)
    assert SERVICE.threshold(**copies).abstention.accepted.value > grouped + 0.006


@pytest.mark.parametrize("counts", [[800, 200], [200, 800], [600, 300, 100]])
@pytest.mark.parametrize(
    "estimator", [LogisticRegression(), RandomForestClassifier(30, random_state=0)]
)
def test_the_estimator_accepts_what_its_forecast_says(estimator, counts):
    model = RebalancedClassifier(estimator, objective=accuracy(0.97)).fit(*rows(counts, 0))
    X, y = rows(10 * np.array(counts), 1)
    accepted, right, rule = model.accepts(X), model.predict(X) == y, model.forecast_.abstention
    assert right.mean() < 0.96 < right[accepted].mean()
    assert accepted.mean() == pytest.approx(rule.accepted.value, abs=0.05)
    rarest = y == np.argmin(counts)
    assert accepted[rarest].mean() == pytest.approx(rule.classes[0].accepted.value, abs=0.1)
    assert right[accepted & rarest].mean() == pytest.approx(rule.classes[0].recall.value, abs=0.12)
    assert "Abstention" in str(model.forecast_)
    assert model.monitor(X).abstention.accepted.value == pytest.approx(accepted.mean(), abs=0.06)


@pytest.mark.parametrize("counts", [[60, 30], [40, 30, 20]])
def test_with_too_few_rows_none_is_accepted(counts):
    X, y = rows(counts, 0)
    with pytest.warns(UserWarning, match="accuracy_out_of_reach"):
        model = RebalancedClassifier(LogisticRegression(), objective=accuracy(0.99)).fit(X, y)
    assert not model.accepts(100 * X).any()
    with pytest.raises(tauwise.UnsupportedEstimator, match="accuracy"):
        model.set_params(objective=None).fit(X, y).accepts(X)


@pytest.mark.parametrize("form", [np.asarray, expit])
def test_an_accuracy_that_never_finds_the_rare_class_is_reported(form):
    y = np.repeat([1, 0], [40, 1960])
    scores = form(np.random.default_rng(0).normal(size=2000) + y / 2)
    answer = SERVICE.threshold(scores, y, objective=accuracy(0.95))
    low, high = answer.abstention.between
    assert (answer.abstention.accepted.value, high - low) == (pytest.approx(1), 0)
    assert answer.abstention.classes[0].recall.value == 0
    assert "class_mostly_wrong" in [each.code for each in answer.warnings]


def test_each_label_of_a_matrix_has_its_own_rule():
    X, y = rows([500, 300, 200], 0)
    model = RebalancedClassifier(LogisticRegression(), objective=accuracy(0.95))
    accepted = model.fit(X, np.eye(3, dtype=int)[y]).accepts(X)
    expected = [each.abstention.accepted.value for each in model.forecast_]
    assert accepted.mean(axis=0) == pytest.approx(expected, abs=0.02)


def test_a_model_that_is_yet_to_be_fitted_cannot_abstain():
    with pytest.raises(tauwise.RequestRefused, match="fitted model"):
        SERVICE.recommend({"n": 100, "d": 50, "pi": 0.1, "signal": 1}, None, accuracy(0.9))
    with pytest.raises(tauwise.RequestRefused, match="fitted model"):
        SERVICE.multiclass(counts=[9, 9, 9], d=5, gram=np.eye(3), C=1, objective=accuracy(0.9))

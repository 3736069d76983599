"""The adapter gives a right threshold, or refuses and names the remedy."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.linear_model import (
    LogisticRegression,
    LogisticRegressionCV,
    RidgeClassifier,
    SGDClassifier,
)
from sklearn.metrics import balanced_accuracy_score, brier_score_loss, log_loss, recall_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import shuffle
from sklearn.utils.estimator_checks import check_estimator

import tauwise
from tauwise.sklearn import RebalancedClassifier

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def draw(n, minority, seed, d=150):
    y = (np.arange(n) < minority).astype(int)
    X = np.random.default_rng(seed).standard_normal((n, d))
    X[:, 0] += 3 * y - 1.5
    return X, y


X, Y = draw(500, 40, seed=0)
X_TEST, Y_TEST = draw(6000, 3000, seed=1)


@pytest.fixture
def rebalanced(server_url):
    return lambda *estimator, **options: RebalancedClassifier(*estimator, url=server_url, **options)


def regret(model, X_test=X_TEST):
    """The balanced error beyond that of the best threshold in hindsight."""
    scores = model.decision_function(X_test)
    best = min(((scores > cut) != Y_TEST).mean() for cut in np.quantile(scores, np.r_[0:1:101j]))
    return (model.predict(X_test) != Y_TEST).mean() - best


@pytest.mark.parametrize(
    "estimator",
    [
        LogisticRegression(),
        LogisticRegression(C=0.01, class_weight="balanced"),
        LogisticRegression(C=0.1, class_weight={0: 0.5, 1: 4}),
        LogisticRegression(C=0.1, solver="liblinear", intercept_scaling=100),
        SVC(kernel="linear", C=0.05),
        SVC(kernel="linear", C=np.inf),
        LinearSVC(C=0.01, intercept_scaling=100),
        RidgeClassifier(alpha=30),
        SGDClassifier("log_loss", alpha=0.1, tol=None, max_iter=200, random_state=0),
        SGDClassifier("squared_error", alpha=2, tol=None, max_iter=300, random_state=0),
    ],
    ids=repr,
)
def test_the_threshold_is_near_the_best_and_the_forecast_near_the_test(rebalanced, estimator):
    model = rebalanced(estimator).fit(X, Y)
    assert regret(model) < 0.01
    forecast = model.forecast_["recommended"]["threshold"]["errors"]["balanced"]
    assert (model.predict(X_TEST) != Y_TEST).mean() == pytest.approx(forecast, abs=0.05)


@pytest.mark.parametrize("C", [1e-4, 1e-2, 1])
@pytest.mark.parametrize("offset", [0, 3])
@pytest.mark.parametrize(
    "estimator",
    [LogisticRegression(solver="liblinear"), LinearSVC(), LinearSVC(loss="hinge", random_state=0)],
    ids=repr,
)
def test_a_penalised_intercept_never_gives_a_wrong_threshold(rebalanced, estimator, offset, C):
    try:
        model = rebalanced(clone(estimator).set_params(C=C)).fit(X + offset, Y)
    except tauwise.TauwiseError as refusal:
        outcome = refusal.code in ("not_at_optimum", "degenerate_fit")
    else:
        outcome = regret(model, X_TEST + offset) < 0.015
    assert outcome


def test_a_shrunken_intercept_is_allowed_for_where_the_direction_is_right(rebalanced):
    model = rebalanced(LogisticRegression(solver="liblinear", C=1e-4))
    X_tall, y = draw(3000, 300, seed=2, d=5)
    model.fit(X_tall, y)
    assert model.threshold_ - model.forecast_["recommended"]["threshold"]["value"] > 1
    assert regret(model, X_TEST[:, :5]) < 0.005


@pytest.mark.parametrize(
    ("estimator", "remedy"),
    [
        (LogisticRegression(l1_ratio=1, solver="saga"), "l1_ratio=0"),
        (LogisticRegression(fit_intercept=False), "fit_intercept=True"),
        (LogisticRegression(max_iter=2), "max_iter"),
        (LogisticRegression(solver="liblinear", C=0.1), "lbfgs"),
        (LinearSVC(), "intercept_scaling"),
        (LinearSVC(penalty="l1"), "l2"),
        (SVC(), 'kernel="linear"'),
        (RidgeClassifier(positive=True), "positive=False"),
        (SGDClassifier(random_state=0), "Raise alpha"),
        (SGDClassifier("modified_huber"), "a loss among"),
        (LogisticRegressionCV(), "Use LogisticRegression,"),
        (DecisionTreeClassifier(), "Use LogisticRegression,"),
        (make_pipeline(StandardScaler(), LogisticRegression()), "last step"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_model_outside_the_theory_is_refused_with_the_remedy(rebalanced, estimator, remedy):
    with pytest.raises(tauwise.UnsupportedEstimator, match=remedy):
        rebalanced(estimator).fit(X, Y)


def skewed(seed, counts=(200, 3000)):
    y = np.repeat([1, 0], counts)
    return np.exp(np.random.default_rng(seed).normal(size=(len(y), 8)) + 0.8 * y[:, None]), y


@pytest.mark.parametrize("swapped", [False, True])
@pytest.mark.parametrize(
    "estimator", [SVC(kernel="linear"), SGDClassifier(random_state=0)], ids=repr
)
def test_a_collapsed_hinge_is_refused(rebalanced, estimator, swapped):
    X, y = skewed(seed=2)
    with pytest.raises(tauwise.UnsupportedEstimator, match='class_weight="balanced"') as refusal:
        rebalanced(estimator).fit(X, y != swapped)
    assert refusal.value.code == "unlike_forecast"


def test_the_remedies_for_a_collapse_work(rebalanced):
    X_test, y_test = skewed(seed=3, counts=(3000, 3000))
    for estimator in (SVC(kernel="linear", class_weight="balanced"), LogisticRegression()):
        assert rebalanced(estimator).fit(*skewed(seed=2)).score(X_test, y_test) > 0.8


def test_a_threshold_that_the_training_rows_belie_is_refused(rebalanced, monkeypatch):
    recommend = tauwise.Client.recommend

    def too_high(*given):
        answer = recommend(*given)
        answer["recommended"]["threshold"]["value"] += 10
        return answer

    monkeypatch.setattr(tauwise.Client, "recommend", too_high)
    with pytest.raises(tauwise.UnsupportedEstimator, match="of the minority's training rows"):
        rebalanced().fit(X, Y)


@pytest.mark.parametrize("recall", [0.5, 0.999])
@pytest.mark.parametrize(
    "estimator",
    [LogisticRegression(solver="newton-cholesky"), SVC(kernel="linear", C=0.01), RidgeClassifier()],
    ids=repr,
)
def test_sound_fits_are_accepted_at_any_threshold(rebalanced, estimator, recall):
    model = rebalanced(estimator, objective={"kind": "recall", "at_least": recall})
    for features, y in (load_breast_cancer(return_X_y=True), (X[20:160], Y[20:160])):
        found = model.fit(features, y).predict(features)[y == model.minority_class_]
        assert np.mean(found == model.minority_class_) > recall - 0.1


def test_sample_weights_are_refused(rebalanced):
    with pytest.raises(tauwise.UnsupportedEstimator, match="class_weight"):
        rebalanced().fit(X, Y, sample_weight=np.ones(len(Y)))


@pytest.mark.parametrize("objective", [None, {"kind": "recall", "at_least": 0.95}])
def test_swapping_the_labels_names_changes_no_decision(rebalanced, objective):
    results = []
    for rare, common in (("ant", "bee"), ("bee", "ant")):
        estimator = LogisticRegression(C=0.1, class_weight={rare: 3})
        model = rebalanced(estimator, objective=objective).fit(X, np.where(Y, rare, common))
        assert model.minority_class_ == rare
        chance = model.predict_proba(X_TEST)[:, list(model.classes_).index(rare)]
        results.append((model.predict(X_TEST) == rare, chance))
    np.testing.assert_array_equal(results[0][0], results[1][0])
    np.testing.assert_allclose(results[0][1], results[1][1], rtol=1e-6)
    if objective:
        assert recall_score(Y_TEST, results[0][0]) == pytest.approx(0.95, abs=0.05)


@pytest.mark.parametrize(("scale", "shift"), [(1000, 0), (1, 100)])
def test_other_units_or_an_offset_give_the_same_errors_and_threshold(rebalanced, scale, shift):
    def fitted(scale, shift):
        estimator = LogisticRegression(C=0.1 / scale**2, solver="newton-cholesky", tol=1e-8)
        return rebalanced(estimator).fit(X * scale + shift, Y)

    plain, changed = fitted(1, 0), fitted(scale, shift)
    assert changed.threshold_ == pytest.approx(plain.threshold_, rel=1e-6)
    errors = [model.forecast_["errors"]["minority"] for model in (plain, changed)]
    assert errors[1] == pytest.approx(errors[0], rel=1e-6)
    np.testing.assert_array_equal(changed.predict(X_TEST * scale + shift), plain.predict(X_TEST))


def test_random_labels_give_a_forecast_near_a_half_and_a_warning(rebalanced):
    forecast = rebalanced().fit(X, np.random.default_rng(0).permutation(Y)).forecast_
    assert forecast["recommended"]["threshold"]["errors"]["balanced"] > 0.4
    assert "no_signal" in [caveat["code"] for caveat in forecast["warnings"]]


def test_two_minority_rows_give_a_model_and_a_warning(rebalanced):
    model = rebalanced().fit(X[38:], Y[38:])
    assert "few_minority_rows" in [caveat["code"] for caveat in model.forecast_["warnings"]]


def test_probabilities_are_calibrated_at_the_prevalence_in_deployment(rebalanced):
    model = rebalanced(objective={"kind": "balanced_error", "prevalence": 0.5}).fit(X, Y)
    chance = model.predict_proba(X_TEST)[:, 1]
    assert chance.mean() == pytest.approx(0.5, abs=0.06)
    uncalibrated = model.estimator_.predict_proba(X_TEST)[:, 1]
    assert brier_score_loss(Y_TEST, chance) < 0.6 * brier_score_loss(Y_TEST, uncalibrated)


def test_it_fits_once_as_a_pipelines_last_step_and_predicts_from_a_pickle(rebalanced, monkeypatch):
    fits, fit = [], LogisticRegression.fit
    monkeypatch.setattr(LogisticRegression, "fit", lambda *given: fits.append(1) or fit(*given))
    pipeline = make_pipeline(StandardScaler(), rebalanced(api_key="sesame"))
    pipeline.set_output(transform="pandas").fit(pd.DataFrame(X * 50 + 7), Y)
    stored = pickle.dumps(pipeline)

    monkeypatch.delattr(tauwise.Client, "__init__")
    assert regret(pickle.loads(stored), X_TEST * 50 + 7) < 0.01
    assert len(fits) == 1
    assert "sesame" not in f"{stored} {pipeline} {pipeline._repr_html_()} {pipeline.get_params()}"
    assert clone(pipeline)[-1].api_key.value == "sesame"


def test_sparse_and_single_precision_features_give_the_same_threshold(rebalanced):
    expected = rebalanced().fit(X, Y).threshold_
    for features in (sparse.csr_array(X), X.astype(np.float32)):
        assert rebalanced().fit(features, Y).threshold_ == pytest.approx(expected, rel=0.02)


def test_long_tailed_digits_beat_plain_training(rebalanced):
    images, digits = shuffle(*load_digits(return_X_y=True), random_state=0)
    counts = np.geomspace(120, 5, 10).astype(int)
    train = np.concatenate([np.flatnonzero(digits == k)[:n] for k, n in enumerate(counts)])
    test = np.setdiff1d(np.arange(len(digits)), train)
    model = rebalanced(LogisticRegression(C=0.3)).fit(images[train] / 16, digits[train])
    plain, shifted = (
        balanced_accuracy_score(digits[test], each.predict(images[test] / 16))
        for each in (model.estimator_, model)
    )
    assert shifted > plain + 0.05
    prior = (counts / np.bincount(digits[test]))[digits[test]]
    plain, calibrated = (
        log_loss(digits[test], each.predict_proba(images[test] / 16), sample_weight=prior)
        for each in (model.estimator_, model)
    )
    assert calibrated < plain
    with pytest.raises(tauwise.UnsupportedEstimator, match="Only binary"):
        rebalanced(RidgeClassifier()).fit(images[train], digits[train])


def test_it_passes_scikit_learns_estimator_checks(rebalanced):
    results = check_estimator(rebalanced(LogisticRegression()), on_fail=None, on_skip=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}

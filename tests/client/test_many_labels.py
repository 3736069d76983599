"""A matrix of labels, in `summarize` and in the adapter."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, RidgeClassifier
from sklearn.metrics import balanced_accuracy_score, brier_score_loss, f1_score, recall_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

import tauwise
from tauwise.sklearn import ForecastWarning, RebalancedClassifier
from tests.support.samples import regret

pytestmark = pytest.mark.filterwarnings("ignore::tauwise.sklearn.ForecastWarning")

SHARES = np.array([0.3, 0.1, 0.05, 0.8])


def tagged(rows, d=60, seed=0):
    """Each label moves the rows that have it along a direction of its own."""
    random = np.random.default_rng(seed)
    directions = np.random.default_rng(d).normal(size=(len(SHARES), d)) * 2.2 / np.sqrt(d)
    Y = (random.random((rows, len(SHARES))) < SHARES).astype(int)
    return Y @ directions + random.normal(size=(rows, d)) + 0.3, Y


def with_unknowns(Y, share=0.2):
    return np.where(np.random.default_rng(1).random(Y.shape) < share, -1, Y)


@pytest.fixture(scope="module")
def service():
    return tauwise.InProcess()


def threshold_of(service, summary, C=None):
    learner = C and {"kind": "logistic", "C": C}
    threshold = service.recommend(summary, learner)["recommended"]["threshold"]
    return threshold["value"], threshold["errors"]["balanced"]


@pytest.mark.parametrize(("rows", "d"), [(400, 60), (120, 300), (9000, 10)])
def test_each_profile_is_that_of_the_label_alone(service, rows, d):
    X, Y = tagged(rows, d)
    for profile, y in zip(tauwise.summarize(X, Y), Y.T, strict=True):
        alone = tauwise.summarize(X, y)
        for name in ("labels", "n_minority", "n_majority", "d", "rank"):
            assert profile[name] == alone[name]
        assert profile["trace"] == pytest.approx(alone["trace"])
        (cut, error), (wanted_cut, wanted) = (
            threshold_of(service, p, 0.1) for p in (profile, alone)
        )
        # Of thousands of rows, each way keeps a different sample.
        assert error == pytest.approx(wanted, abs=0.01 if rows > 8192 else 0.004)
        assert cut == pytest.approx(wanted_cut, abs=0.06)


@pytest.mark.parametrize("share", [0.2, 0.7])
def test_unknown_entries_give_the_profile_of_the_known_rows(service, share):
    X, Y = tagged(900, 150)
    Y = with_unknowns(Y, share)
    for profile, y in zip(tauwise.summarize(X, Y), Y.T, strict=True):
        alone = tauwise.summarize(X[y >= 0], y[y >= 0])
        assert profile["n_majority"] == alone["n_majority"]
        found, wanted = (threshold_of(service, each, 0.1) for each in (profile, alone))
        # The unknown rows join the scatter, which moves the rest within its sampling error.
        assert found[1] == pytest.approx(wanted[1], abs=0.2 / np.sqrt(alone["n_minority"]))
        assert found[0] == pytest.approx(wanted[0], abs=0.25)


def test_every_way_to_write_the_matrix_gives_the_same_profiles():
    X, Y = tagged(200, 8)
    unknown = with_unknowns(Y)
    missing = np.where(unknown < 0, np.nan, unknown)
    forms = [
        missing,
        sparse.csr_matrix(unknown),
        np.ma.masked_less(unknown, 0),
        pd.DataFrame(missing).astype("Int64"),
        [[None if cell < 0 else cell for cell in row] for row in unknown.tolist()],
    ]
    assert all(tauwise.summarize(X, form) == tauwise.summarize(X, unknown) for form in forms)
    assert tauwise.summarize(X, 2 * Y - 1) == tauwise.summarize(X, Y) == tauwise.summarize(X, Y > 0)


def test_a_matrix_of_other_values_is_refused_with_the_place():
    X, Y = tagged(50, 3)
    Y[7, 2] = 3
    with pytest.raises(tauwise.DataError, match=r"Row 7 .* has 3 for the label 2"):
        tauwise.summarize(X, Y)


def test_held_out_scores_match_those_of_each_label_alone(service):
    X, Y = tagged(700, 200)
    model = OneVsRestClassifier(LogisticRegression(C=0.1, tol=1e-6)).fit(X, Y)
    summaries = tauwise.summarize(X, Y, model=model)
    for summary, one, y in zip(summaries, model.estimators_, Y.T, strict=True):
        cut, error = threshold_of(service, summary)
        wanted_cut, wanted = threshold_of(service, tauwise.summarize(X, y, model=one))
        assert error == pytest.approx(wanted, abs=0.025)
        assert cut == pytest.approx(wanted_cut, abs=0.25)


def test_given_scores_are_summarised_label_by_label():
    X, Y = tagged(200, 4)
    assert tauwise.summarize_scores(X, Y)[2] == tauwise.summarize_scores(X[:, 2], Y[:, 2])


@pytest.mark.parametrize("estimator", [None, LogisticRegression(C=0.1), RidgeClassifier(50)])
def test_the_adapter_repairs_each_label_and_says_what_to_expect(estimator):
    (X, Y), (X_new, Y_new) = tagged(700), tagged(8000, seed=1)
    model = RebalancedClassifier(estimator).fit(X, with_unknowns(Y))
    predicted = model.predict(X_new)
    errors = [1 - balanced_accuracy_score(*pair) for pair in zip(Y_new.T, predicted.T, strict=True)]
    forecasts = [each["recommended"]["threshold"]["errors"]["balanced"] for each in model.forecast_]
    assert max(errors) < 0.23
    assert forecasts == pytest.approx(errors, abs=0.07)
    if estimator:
        line = X_new @ model.coef_.T + model.intercept_
        assert model.decision_function(X_new) == pytest.approx(line)

    chances = model.predict_proba(X_new)
    assert chances.mean(axis=0) == pytest.approx(SHARES, abs=0.04)
    assert brier_score_loss(Y_new[:, 0], chances[:, 0]) < 0.13
    assert (pickle.loads(pickle.dumps(model)).predict(X_new) == predicted).all()


def test_objectives_can_be_chosen_label_by_label():
    (X, Y), (X_new, Y_new) = tagged(1500, 20), tagged(8000, 20, seed=1)
    frame = pd.DataFrame(Y, columns=["a", "b", "c", "d"])
    objectives = {"a": {"kind": "recall", "at_least": 0.97}, "c": {"kind": "f1"}}
    plain = RebalancedClassifier(LogisticRegression()).fit(X, frame)
    model = RebalancedClassifier(LogisticRegression(), objective=objectives).fit(X, frame)
    before, after = plain.predict(X_new), model.predict(X_new)
    assert recall_score(Y_new[:, 0], after[:, 0]) >= 0.96
    assert f1_score(Y_new[:, 2], after[:, 2]) > f1_score(Y_new[:, 2], before[:, 2]) + 0.05
    assert (after[:, 1] == before[:, 1]).all()

    listed = [objectives["a"], None, objectives["c"], None]
    model_of_list = RebalancedClassifier(LogisticRegression(), objective=listed).fit(X, Y)
    assert model_of_list.threshold_ == pytest.approx(model.threshold_)


def test_recall_is_of_the_ones_even_where_they_are_the_majority():
    (X, Y), (X_new, Y_new) = tagged(1500, 20), tagged(8000, 20, seed=1)
    objective = {"kind": "recall", "at_least": 0.97}
    model = RebalancedClassifier(LogisticRegression(), objective=objective).fit(X, Y)
    assert recall_score(Y_new[:, 3], model.predict(X_new)[:, 3]) >= 0.96


def test_a_label_that_cannot_be_handled_is_named_and_spoils_no_other():
    X, Y = tagged(300, 10)
    frame = pd.DataFrame(Y).add_prefix("tag").assign(never=0, once=np.arange(300) == 5, always=1)
    problem = tauwise.summarize(X, frame)[5]["problem"]
    assert (problem["code"], problem["label"]) == ("too_few_rows", "once")

    with pytest.warns(ForecastWarning, match="Labels 'never', 'once', 'always'"):
        model = RebalancedClassifier(LogisticRegression()).fit(X, frame)
    sound = RebalancedClassifier(LogisticRegression()).fit(X, Y)
    assert model.forecast_[:4] == sound.forecast_
    assert (model.predict(X) == np.hstack([sound.predict(X), [[0, 0, 1]] * 300])).all()
    assert model.coef_.shape == (7, 10)


def test_a_bad_objective_spoils_only_its_label_unless_all_share_it():
    X, Y = tagged(300, 10)
    wrong = {"kind": "recall"}
    model = RebalancedClassifier(LogisticRegression(), objective={1: wrong}).fit(X, Y)
    assert ["problem" in forecast for forecast in model.forecast_] == [False, True, False, False]
    with pytest.raises(tauwise.RequestRefused, match="at_least"):
        RebalancedClassifier(LogisticRegression(), objective=wrong).fit(X, Y)


@pytest.mark.filterwarnings("ignore")
def test_a_label_whose_fit_fails_spoils_no_other():
    X, Y = tagged(200, 5)
    Y[:, 2] = -1
    Y[:4, 2] = [0, 0, 1, 1]
    model = RebalancedClassifier(LogisticRegressionCV(Cs=1)).fit(X, Y)
    assert ["problem" in forecast for forecast in model.forecast_] == [False, False, True, False]


def test_a_frozen_model_and_a_model_that_is_not_linear():
    X, Y = tagged(400, 10)
    fitted = OneVsRestClassifier(LogisticRegression()).fit(X, Y)
    frozen = RebalancedClassifier(FrozenEstimator(fitted)).fit(X, Y)
    refitted = RebalancedClassifier(fitted).fit(sparse.csr_array(X), sparse.csr_array(Y))
    assert frozen.threshold_ == pytest.approx(refitted.threshold_, abs=0.02)

    bayes = RebalancedClassifier(GaussianNB()).fit(X, Y)
    assert {forecast["method"] for forecast in bayes.forecast_} == {"out_of_fold"}
    assert balanced_accuracy_score(Y[:, 1], bayes.predict(X)[:, 1]) > 0.8


@pytest.mark.parametrize(
    "estimator",
    [
        KNeighborsClassifier(25),
        OneVsRestClassifier(GaussianNB()),
        ClassifierChain(LogisticRegression()),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_a_frozen_model_that_is_not_linear_is_judged_by_folds(estimator):
    (X, Y), (X_test, Y_test) = tagged(600, 10), tagged(2000, 10, seed=1)
    model = RebalancedClassifier(FrozenEstimator(estimator.fit(X, Y[:, :2]))).fit(X, Y[:, :2])
    assert estimator is model.estimator_ or estimator.estimators_ == model.estimator_.estimators_
    for label, predicted in enumerate(model.predict(X_test).T):
        got = 1 - balanced_accuracy_score(Y_test[:, label], predicted)
        forecast = model.forecast_[label]
        assert forecast["method"] == "out_of_fold"
        assert regret(model.decision_function(X_test)[:, label], Y_test[:, label]) < 0.03
        told = forecast["recommended"]["threshold"]["errors"]["balanced"]
        assert told == pytest.approx(got, abs=0.06)


def test_groups_are_left_out_whole():
    X, Y = tagged(150, 100)
    groups = np.repeat(np.arange(150), 4)
    X, Y = X[groups] + 0.1 * np.random.default_rng(2).normal(size=(600, 100)), Y[groups]

    def forecast(**given):
        model = RebalancedClassifier(LogisticRegression(C=0.1)).fit(X, Y, **given)
        return model.forecast_[0]["recommended"]["threshold"]["errors"]["balanced"]

    assert forecast() < 0.08 < 0.15 < forecast(groups=groups)

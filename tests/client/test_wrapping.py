"""What works in scikit-learn works when it is wrapped, and how it was trained is never guessed."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import config_context
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    StackingClassifier,
    VotingClassifier,
)
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_selection import RFE
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.model_selection import (
    KFold,
    StratifiedGroupKFold,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_val_predict,
)
from sklearn.multioutput import ClassifierChain
from sklearn.naive_bayes import CategoricalNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.utils import shuffle

import tauwise
from tauwise.sklearn import RebalancedClassifier
from tests.support.samples import balanced_error, patients, two_classes

pytestmark = pytest.mark.filterwarnings("ignore::tauwise.sklearn.ForecastWarning")

X, Y = shuffle(*two_classes(400, 60, seed=0, d=40), random_state=0)
X_OTHER, Y_OTHER = two_classes(400, 60, seed=1, d=40)
X_TEST, Y_TEST = two_classes(4000, 2000, seed=2, d=40)
THREE = Y + 2 * (X[:, 1] > 1) * (1 - Y)
QUIET = {"verbose": 0, "thread_count": 1, "allow_writing_files": False}


def assert_truthful(model, X_test=X_TEST):
    """With 60 minority rows, a forecast's standard error is about 3 points."""
    error = balanced_error(model.predict(X_test), Y_TEST)
    assert error < 0.2
    assert model.forecast_.expected.balanced_error.value == pytest.approx(error, abs=0.06)


def forest():
    return RandomForestClassifier(20, max_features=0.3)


@pytest.mark.parametrize("make", [LogisticRegression, forest, SGDClassifier])
def test_a_frozen_model_of_other_rows_is_refused_and_taken_as_prefit(make):
    np.random.seed(0)
    fitted = make().fit(X_OTHER, Y_OTHER)
    with pytest.raises(tauwise.DataError, match='cv="prefit"'):
        RebalancedClassifier(FrozenEstimator(fitted)).fit(X, Y)
    for estimator in (fitted, FrozenEstimator(fitted)):
        model = RebalancedClassifier(estimator, cv="prefit").fit(X, Y)
        assert (model.estimator_, model.forecast_["method"]) == (fitted, "given")
        np.testing.assert_allclose(model.held_out_scores_, model.decision_function(X))
    assert_truthful(RebalancedClassifier(FrozenEstimator(fitted)).fit(X_OTHER, Y_OTHER))


def test_a_prefit_model_gets_the_threshold_of_its_validation_scores():
    fitted = LogisticRegression().fit(X_OTHER, Y_OTHER)
    summary = tauwise.summarize_scores(fitted.decision_function(X), Y)
    expected = tauwise.InProcess().recommend(summary).recommended.threshold.value
    assert RebalancedClassifier(fitted, cv="prefit").fit(X, Y).threshold_ == expected


@pytest.mark.parametrize("y", [THREE, np.c_[Y, THREE == 2]], ids=["many", "labels"])
def test_every_kind_of_target_is_checked_and_can_be_prefit(y):
    fitted = KNeighborsClassifier(3).fit(X[:200, :3], y[:200])
    with pytest.raises(tauwise.DataError, match='cv="prefit"'):
        RebalancedClassifier(FrozenEstimator(fitted)).fit(X[200:, :3], y[200:])
    model = RebalancedClassifier(fitted, cv="prefit").fit(X[200:, :3], y[200:])
    np.testing.assert_allclose(model.held_out_scores_, model.decision_function(X[200:, :3]), 1e-5)


@pytest.mark.parametrize("y", [Y, THREE, np.c_[Y, THREE == 2]], ids=["two", "many", "labels"])
def test_held_out_scores_are_those_of_rows_that_are_new(y):
    model = RebalancedClassifier(LogisticRegression()).fit(X, y)
    by_folds = RebalancedClassifier(LogisticRegression(), cv=20).fit(X, y).held_out_scores_
    fitted = model.decision_function(X)
    assert model.held_out_scores_.shape == fitted.shape
    assert np.std(model.held_out_scores_ - by_folds) < 0.8 * np.std(fitted - by_folds)


def test_a_splitter_decides_the_folds():
    estimator, cv = KNeighborsClassifier(15), StratifiedKFold(3)
    model = RebalancedClassifier(estimator, cv=cv).fit(X, Y)
    expected = cross_val_predict(estimator, X, Y, cv=cv, method="predict_proba")[:, 1]
    assert np.mean(np.isclose(model.held_out_scores_ + model.threshold_, expected)) > 0.99
    forward = RebalancedClassifier(estimator, cv=TimeSeriesSplit(3)).fit(X, Y)
    assert np.isnan(forward.held_out_scores_).tolist() == [True] * 100 + [False] * 300


def test_a_splitter_may_not_split_groups_or_copies():
    rows, y, groups = patients(40, 12, seed=0, visits=3)
    model = RebalancedClassifier(KNeighborsClassifier(1), cv=KFold(3, shuffle=True, random_state=0))
    with pytest.raises(tauwise.DataError, match="StratifiedGroupKFold"):
        model.fit(rows, y, groups=groups)
    assert model.fit(X.repeat(3, 0), Y.repeat(3)).forecast_.expected.balanced_error.value > 0.15
    model.set_params(cv=StratifiedGroupKFold(3)).fit(rows, y, groups=groups)


@pytest.mark.slow
def test_the_seed_decides_the_folds_and_the_number_of_jobs_does_not():
    first, parallel, other = (
        RebalancedClassifier(KNeighborsClassifier(), **given).fit(X, Y).held_out_scores_.tolist()
        for given in ({}, {"n_jobs": 2}, {"random_state": 1})
    )
    assert first == parallel != other


def test_fit_arguments_reach_every_fit():
    booster = HistGradientBoostingClassifier(max_iter=10, early_stopping=True, max_depth=2)
    model = RebalancedClassifier(booster).fit(X[:, :3], Y, X_val=X_TEST[:, :3], y_val=Y_TEST)
    own = booster.fit(X[:, :3], Y, X_val=X_TEST[:, :3], y_val=Y_TEST)
    assert model.estimator_.validation_score_.tolist() == own.validation_score_.tolist()


@pytest.mark.parametrize(
    "estimator",
    [
        VotingClassifier([("one", LogisticRegression())], voting="soft"),
        StackingClassifier([("one", LogisticRegression())], cv=2),
        RFE(LogisticRegression()),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_weights_reach_an_estimator_that_takes_them_as_keywords(estimator):
    rows, weights = X[:, :4], np.where(Y, 20.0, 1.0)
    model = RebalancedClassifier(estimator).fit(rows, Y, weights)
    expected = estimator.fit(rows, Y, sample_weight=weights).predict_proba(rows)
    np.testing.assert_allclose(model.estimator_.predict_proba(rows), expected)


def test_lists_of_words_and_rare_categories_are_taken():
    rng = np.random.default_rng(0)
    words = [[f"w{k}" for k in rng.integers(8 * y, 12 + 8 * y, rng.integers(3, 9))] for y in Y]
    hashed = make_pipeline(FeatureHasher(64, input_type="string"), LogisticRegression())
    assert RebalancedClassifier(hashed).fit(words, Y).score(words, Y) > 0.9
    cells = (X[:, :3] > 0).astype(str)
    cells[7, 0] = "rare"
    model = RebalancedClassifier(make_pipeline(OrdinalEncoder(), CategoricalNB())).fit(cells, Y)
    assert np.flatnonzero(np.isnan(model.held_out_scores_)).tolist() == [7]


def test_polars_frames_with_dates_and_polars_output_are_taken():
    days = [datetime.datetime(2024, 1, 1 + k % 28) for k in range(400)]
    frame = pl.DataFrame({"size": X[:, 0], "shop": ["u", "v"] * 200, "when": days})
    columns = make_column_transformer((StandardScaler(), ["size"]))
    model = RebalancedClassifier(make_pipeline(columns, LogisticRegression())).fit(frame, Y)
    assert model.score(frame, Y) > 0.85
    with config_context(transform_output="polars"):
        rows = X[:, :3] * [1, 1000, 1]
        assert RebalancedClassifier("linear").fit(rows, THREE).score(rows, THREE) > 0.8


def test_a_chain_is_fitted_to_all_the_labels_at_once():
    labels = np.c_[Y, THREE == 2]
    model = RebalancedClassifier(ClassifierChain(LogisticRegression())).fit(X[:, :3], labels)
    assert np.mean(model.predict(X[:, :3]) == labels) > 0.88


def test_the_coefficients_take_in_a_transformers_weight():
    step = ColumnTransformer(
        [("some", StandardScaler(), [3, 1])],
        remainder="passthrough",
        transformer_weights={"some": 3},
    )
    model = RebalancedClassifier(make_pipeline(step, LogisticRegression())).fit(X + 2, Y)
    np.testing.assert_allclose(X @ model.coef_[0] + model.intercept_, model.decision_function(X))


@pytest.mark.parametrize("y", [Y, THREE, np.c_[Y, THREE == 2]], ids=["two", "many", "labels"])
def test_columns_in_another_order_are_never_misread_for_any_kind_of_target(y):
    frame = pd.DataFrame(X[:, :3], columns=[*"abc"])
    chosen = RebalancedClassifier("linear").fit(frame, y)
    np.testing.assert_array_equal(chosen.predict(frame[[*"cba"]]), chosen.predict(frame))
    with pytest.raises(ValueError, match="same order"):
        RebalancedClassifier(LogisticRegression()).fit(frame, y).predict(frame[[*"cba"]])


def test_a_sampler_before_an_svc_of_pairs_is_taken():
    pipeline = pytest.importorskip("imblearn.pipeline")
    smote = pytest.importorskip("imblearn.over_sampling").SMOTE(random_state=0)
    estimator = pipeline.make_pipeline(smote, SVC(decision_function_shape="ovo"))
    assert RebalancedClassifier(estimator).fit(X[:, :3], THREE).score(X[:, :3], THREE) > 0.8


@pytest.mark.slow
def test_lightgbm_stops_early_in_every_fold():
    lightgbm = pytest.importorskip("lightgbm")
    booster = lightgbm.LGBMClassifier(n_estimators=300, verbose=-1, n_jobs=1)
    stop = {
        "eval_set": [(X_OTHER, Y_OTHER)],
        "callbacks": [lightgbm.early_stopping(5, verbose=False)],
    }
    model = RebalancedClassifier(booster).fit(X, Y, **stop)
    assert 0 < model.estimator_.best_iteration_ < 100
    assert_truthful(model)
    assert_truthful(RebalancedClassifier(FrozenEstimator(model.estimator_)).fit(X, Y, **stop))


@pytest.mark.slow
def test_a_frozen_catboost_that_stopped_early_is_not_judged_by_longer_fits():
    booster = pytest.importorskip("catboost").CatBoostClassifier(200, 0.3, 3, **QUIET)
    rows, validation = X[:, :5], (X_OTHER[:, :5], Y_OTHER)
    frozen = FrozenEstimator(booster.fit(rows, Y, eval_set=validation))
    with pytest.raises(tauwise.DataError, match=r'cv="prefit".*eval_set'):
        RebalancedClassifier(frozen).fit(rows, Y)
    assert_truthful(RebalancedClassifier(frozen).fit(rows, Y, eval_set=validation), X_TEST[:, :5])


@pytest.mark.slow
def test_catboost_keeps_its_categories_however_they_were_named():
    make = pytest.importorskip("catboost").CatBoostClassifier
    frame = pd.DataFrame({"size": X[:, 0], "town": np.array([*"abcd"])[np.arange(400) % 4]})
    for estimator, given in [
        (make(10, cat_features=["town"], **QUIET), {}),
        (make(10, **QUIET), {"cat_features": ["town"]}),
        (FrozenEstimator(make(10, **QUIET).fit(frame, Y, cat_features=["town"])), {}),
    ]:
        assert RebalancedClassifier(estimator).fit(frame, Y, **given).score(frame, Y) > 0.85

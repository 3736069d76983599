"""The adapter gives any classifier a threshold near the best, and tells the truth about it."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import (
    LogisticRegression,
    LogisticRegressionCV,
    RidgeClassifier,
    SGDClassifier,
)
from sklearn.metrics import (
    balanced_accuracy_score,
    brier_score_loss,
    log_loss,
    recall_score,
    roc_auc_score,
)
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler, TargetEncoder
from sklearn.svm import SVC, LinearSVC
from sklearn.utils import shuffle
from sklearn.utils.estimator_checks import check_estimator

import tauwise
from tauwise.sklearn import ForecastWarning, RebalancedClassifier, linear_estimator
from tests.support.samples import balanced_error, patients, regret, two_classes

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning",
    "ignore::FutureWarning",
)
without_forecast_warnings = pytest.mark.usefixtures("warnings_are_expected")

X, Y = two_classes(500, 40, seed=8)
X_TEST, Y_TEST = two_classes(6000, 3000, seed=1)


def errors_of(model):
    return model.forecast_["recommended"]["threshold"]["errors"]


def codes_warned(model, *rows):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model.fit(*rows)
    ours = [warning for warning in caught if warning.category is ForecastWarning]
    assert {warning.filename for warning in ours} <= {__file__}
    return [warning.message.code for warning in ours]


def assert_right_and_truthful(model, X_test=X_TEST, y_test=Y_TEST, most_regret=0.01):
    scores = model.decision_function(X_test)
    assert regret(scores, y_test) < most_regret
    assert balanced_error(scores > 0, y_test) == pytest.approx(
        errors_of(model)["balanced"], abs=0.05
    )


@pytest.fixture(autouse=True)
def sound_fits_warn_of_nothing():
    warnings.simplefilter("error", ForecastWarning)


@pytest.fixture
def warnings_are_expected():
    warnings.simplefilter("ignore", ForecastWarning)


@pytest.fixture
def fits(monkeypatch):
    """The keywords of each fit of a logistic regression."""
    seen, fit = [], LogisticRegression.fit

    def counted(self, X, y, sample_weight=None):
        seen.append(sample_weight)
        return fit(self, X, y, sample_weight)

    monkeypatch.setattr(LogisticRegression, "fit", counted)
    return seen


@pytest.mark.parametrize(
    "estimator",
    [
        LogisticRegression(),
        LogisticRegression(max_iter=2),
        LogisticRegression(fit_intercept=False),
        LogisticRegression(solver="liblinear"),
        LogisticRegression(C=0.01, class_weight="balanced"),
        LogisticRegression(C=np.inf),
        LogisticRegressionCV(cv=3, scoring="roc_auc"),
        GridSearchCV(RidgeClassifier(), {"alpha": [1, 1000]}, scoring="roc_auc", cv=2),
        SVC(kernel="linear", C=0.05),
        SVC(kernel="linear", C=np.inf),
        LinearSVC(),
        RidgeClassifier(alpha=30),
        SGDClassifier(random_state=0),
        SGDClassifier("squared_error", learning_rate="adaptive", eta0=1e-3, random_state=0),
        make_pipeline(StandardScaler(), "passthrough", LogisticRegression()),
    ],
    ids=lambda estimator: " ".join(repr(estimator).split()),
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_linear_model_is_cut_well_from_its_one_fit(estimator):
    model = RebalancedClassifier(estimator).fit(X, Y)
    assert model.forecast_["method"] == "one_fit"
    assert_right_and_truthful(model)


@pytest.mark.parametrize(
    "estimator",
    [
        LogisticRegression(l1_ratio=1, solver="liblinear", random_state=0),
        LinearSVC(penalty="l1", C=0.1, random_state=0),
    ],
)
def test_an_l1_penalty_gets_by_with_one_fit_only_where_rows_are_ample(estimator):
    model = RebalancedClassifier(estimator).fit(X, Y)
    assert model.forecast_["method"] == "out_of_fold"
    assert_right_and_truthful(model)
    assert model.fit(X[:, :40], Y).forecast_["method"] == "one_fit"


@pytest.mark.parametrize(
    "estimator",
    [LinearSVC(penalty="l1", random_state=0), SGDClassifier(penalty="elasticnet", random_state=0)],
)
def test_an_l1_penalty_on_wide_rows_is_judged_by_folds(estimator):
    (y, y_test), gaps = (np.repeat([1, 0], rows) for rows in ([60, 140], 500)), []
    for seed in range(20):
        random = np.random.default_rng(seed)
        X, X_test = (random.normal(size=(len(c), 1000)) + 0.13 * c[:, None] for c in (y, y_test))
        model = RebalancedClassifier(estimator)
        codes_warned(model, X, y)
        error = np.mean(model.predict(X_test) != y_test)
        gaps.append(model.forecast_.expected.balanced_error.value - error)
    assert model.forecast_["method"] == "out_of_fold"
    assert np.mean(gaps) == pytest.approx(0, abs=0.04)


def test_a_subclass_is_cut_on_the_scores_that_it_gives():
    class Moved(RidgeClassifier):
        def decision_function(self, X):
            return 3 * super().decision_function(X) + 5

    assert_right_and_truthful(RebalancedClassifier(Moved(alpha=30)).fit(X, Y))


@pytest.mark.parametrize("C", [1e-4, 1])
@pytest.mark.parametrize("loss", ["squared_hinge", "hinge"])
def test_a_penalised_intercept_beside_an_offset_is_allowed_for(loss, C):
    model = RebalancedClassifier(LinearSVC(C=C, loss=loss, random_state=0))
    codes_warned(model, X + 3, Y)
    assert regret(model.decision_function(X_TEST + 3), Y_TEST) < 0.02


@pytest.mark.parametrize(
    "estimator",
    [
        SVC(),
        GaussianNB(),
        LinearDiscriminantAnalysis(),
        RandomForestClassifier(15, min_samples_leaf=3, max_features=0.2, random_state=0),
        make_pipeline(PCA(20, random_state=0), LogisticRegression()),
        make_pipeline(SelectKBest(k=10), SGDClassifier(random_state=0)),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_any_other_model_is_cut_well_from_folds(estimator):
    model = RebalancedClassifier(estimator).fit(X[:, :60], Y)
    assert model.forecast_["method"] == "out_of_fold"
    assert_right_and_truthful(model, X_TEST[:, :60], most_regret=0.025)


def test_features_selected_from_noise_are_not_taken_for_signal():
    noise = np.random.default_rng(0).normal(size=(150, 2000))
    model = RebalancedClassifier(make_pipeline(SelectKBest(k=20), LogisticRegression()))
    assert {"no_signal", "reversed_scores"} & set(codes_warned(model, noise, Y[:150]))
    assert errors_of(model)["interval"]["balanced"][1] > 0.45


def test_a_pipeline_that_oversamples_is_judged_on_the_original_rows():
    pipeline = pytest.importorskip("imblearn.pipeline")
    smote = pytest.importorskip("imblearn.over_sampling").SMOTE(random_state=0)
    model = RebalancedClassifier(pipeline.make_pipeline(smote, LogisticRegression())).fit(X, Y)
    assert model.forecast_["method"] == "out_of_fold"
    assert_right_and_truthful(model)


def test_a_pipeline_takes_frames_of_words_and_lists_of_texts():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"size": X[:, 0], "town": rng.choice([*"abcdefgh"], 500)})
    for encoder, method in ((OneHotEncoder(), "one_fit"), (TargetEncoder(), "out_of_fold")):
        columns = make_column_transformer((encoder, ["town"]), remainder="passthrough")
        model = RebalancedClassifier(make_pipeline(columns, LogisticRegression())).fit(frame, Y)
        assert (model.forecast_["method"], [*model.feature_names_in_]) == (method, [*frame])
        assert balanced_accuracy_score(Y, model.predict(frame)) > 0.88
        assert not hasattr(model, "coef_")

    texts = [" ".join(f"w{k}" for k in rng.integers(10 * y, 20 + 10 * y, 3)) for y in Y]
    for last in (LogisticRegression(), KNeighborsClassifier(25)):
        model = RebalancedClassifier(make_pipeline(TfidfVectorizer(), last)).fit(texts, Y)
        assert model.predict(["w1 w2 w3", "w25 w26 w27"]).tolist() == [0, 1]


def test_a_precomputed_kernel_is_split_both_ways():
    model = RebalancedClassifier(SVC(kernel="precomputed", C=0.01)).fit(X @ X.T, Y)
    assert_right_and_truthful(model, X_TEST @ X.T)


def test_a_frozen_last_step_is_not_judged_on_its_own_training_rows():
    frozen = FrozenEstimator(KNeighborsClassifier(1).fit(X[:, :10], Y))
    model = RebalancedClassifier(make_pipeline("passthrough", frozen)).fit(X[:, :10], Y)
    assert errors_of(model)["balanced"] > 0.1


def test_only_a_classifier_without_scores_is_refused():
    class Voter(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            return self

    with pytest.raises(tauwise.UnsupportedEstimator, match="no score"):
        RebalancedClassifier(Voter()).fit(X, Y)


@pytest.mark.parametrize(("steps", "fitted"), [(100, 1), (5, 2)])
def test_a_frozen_model_is_checked_by_its_gradient_or_else_by_a_copy(fits, steps, fitted):
    frozen = LogisticRegression(max_iter=steps).fit(X, Y)
    model = RebalancedClassifier(FrozenEstimator(frozen)).fit(X, Y)
    assert (len(fits), model.estimator_) == (fitted, frozen)
    assert_right_and_truthful(model)


def test_a_frozen_forest_is_kept_and_judged_by_copies():
    forest = RandomForestClassifier(15, max_features=0.5, random_state=0).fit(X[:, :10], Y)
    trees = forest.estimators_
    model = RebalancedClassifier(FrozenEstimator(forest)).fit(X[:, :10], Y)
    assert model.estimator_.estimators_ is trees
    assert 0 <= model.threshold_ < 0.5
    assert_right_and_truthful(model, X_TEST[:, :10], most_regret=0.025)


@pytest.mark.parametrize("swapped", [False, True])
def test_skewed_features_and_a_hinge_near_collapse_get_a_sound_threshold(swapped):
    def skewed(seed, counts):
        y = np.repeat([1, 0], counts)
        return np.exp(np.random.default_rng(seed).normal(size=(len(y), 8)) + 0.8 * y[:, None]), y

    (X, y), (X_test, y_test) = skewed(2, (100, 1500)), skewed(3, (3000, 3000))
    for estimator in (SVC(kernel="linear"), SGDClassifier(random_state=0)):
        model = RebalancedClassifier(estimator)
        codes_warned(model, X, y != swapped)
        assert_right_and_truthful(model, X_test, y_test != swapped, most_regret=0.03)


@pytest.mark.parametrize("estimator", [None, LogisticRegression(), GaussianNB()], ids=repr)
@without_forecast_warnings
def test_groups_give_a_forecast_for_new_groups(estimator):
    X, y, groups = patients(80, 20, seed=0)
    X_test, y_test, _ = patients(4000, 2000, seed=1, visits=1)
    model = RebalancedClassifier(estimator).fit(X, y, groups=groups)
    low, high = errors_of(model)["interval"]["balanced"]
    assert low < balanced_error(model.predict(X_test), y_test) < high
    by_row = errors_of(RebalancedClassifier(estimator).fit(X, y))["balanced"]
    assert by_row < errors_of(model)["balanced"] - 0.08


@pytest.mark.parametrize("estimator", [LogisticRegression(), GaussianNB()], ids=repr)
def test_oversampled_copies_do_not_mislead(estimator):
    times = np.where(Y, 8, 1)
    model = RebalancedClassifier(estimator).fit(X.repeat(times, axis=0), Y.repeat(times))
    assert_right_and_truthful(model, most_regret=0.025)


@pytest.mark.parametrize("routed", [False, True])
def test_weights_reach_the_estimator_inside_a_pipeline(fits, routed):
    weights = np.random.default_rng(0).uniform(0.5, 2, 500)
    with config_context(enable_metadata_routing=routed):
        model = RebalancedClassifier(make_pipeline(StandardScaler(), LogisticRegression()))
        model.fit(X, Y, sample_weight=weights)
    np.testing.assert_array_equal(fits, [weights])
    assert model.summary_["method"] == "one_fit"


def test_rows_of_no_weight_change_nothing():
    junk = np.random.default_rng(0).normal(size=(100, 150))
    padded = np.r_[X, junk], np.r_[Y, np.arange(100) % 2], np.arange(600) < 500
    plain, weighted = (
        RebalancedClassifier(RidgeClassifier()).fit(*rows) for rows in ((X, Y), padded)
    )
    assert weighted.threshold_ == pytest.approx(plain.threshold_, abs=1e-4)


def test_weights_that_the_estimator_cannot_take_are_warned_of():
    model = RebalancedClassifier(LinearDiscriminantAnalysis())
    assert codes_warned(model, X[:, :5], Y, np.linspace(1, 2, 500)) == ["sample_weight_not_taken"]


@without_forecast_warnings
def test_groups_and_weights_arrive_through_metadata_routing():
    X, y, groups = patients(60, 24, seed=0, visits=4)
    weights, inner = np.linspace(1, 2, len(y)), GroupKFold(2)
    with config_context(enable_metadata_routing=True):
        search = GridSearchCV(
            RidgeClassifier().set_fit_request(sample_weight=True),
            {"alpha": [10, 100]},
            scoring=lambda model, X, y: model.score(X, y),
            cv=inner,
        )
        found = cross_validate(
            RebalancedClassifier(search).set_score_request(sample_weight=False),
            X,
            y,
            cv=GroupKFold(2),
            params={"groups": groups, "sample_weight": weights},
            return_estimator=True,
            return_indices=True,
        )
    rows = found["indices"]["train"][0]
    direct = RebalancedClassifier(search).fit(X[rows], y[rows], weights[rows], groups[rows])
    assert found["estimator"][0].summary_ == direct.summary_
    assert direct.summary_["minority"]["independent_rows"] < y[rows].sum()


def test_a_recall_of_95_holds_in_nine_draws_of_ten_without_waste():
    X_test, y_test = two_classes(8000, 4000, seed=99, d=30)
    objective, recalls, alarms = {"kind": "recall", "at_least": 0.95}, [], 0
    for seed in range(40):
        model = RebalancedClassifier(RidgeClassifier(100), objective=objective)
        with warnings.catch_warnings(record=True, action="always") as caught:
            model.fit(*two_classes(500, 100, seed, d=30))
        alarms += len(caught)
        recalls.append(recall_score(y_test, model.predict(X_test)))
    assert alarms <= 4  # no label is wrong, so `doubtful_labels` should be rare
    assert np.mean(np.array(recalls) >= 0.95) >= 0.8
    assert 0.96 < np.mean(recalls) < 0.985
    assert min(recalls) > 0.925


@pytest.mark.parametrize("objective", [None, {"kind": "recall", "at_least": 0.85}])
def test_swapping_the_labels_names_changes_no_decision(objective):
    results = []
    for rare, common in (("ant", "bee"), ("bee", "ant")):
        estimator = linear_estimator("logistic", 0.1, {rare: 3})
        model = RebalancedClassifier(estimator, objective=objective)
        model.fit(X, np.where(Y, rare, common))
        assert model.minority_class_ == rare
        chance = model.predict_proba(X_TEST)[:, list(model.classes_).index(rare)]
        results.append((model.predict(X_TEST) == rare, chance))
    np.testing.assert_array_equal(results[0][0], results[1][0])
    np.testing.assert_allclose(results[0][1], results[1][1], rtol=1e-4)


def test_a_class_in_doubt_is_asked_for_and_then_gets_the_prevalence():
    rng = np.random.default_rng(0)
    names = np.repeat(["complaint", "other"], 50)
    X = rng.normal(size=(100, 20)) + 0.5 * (names == "complaint")[:, None]
    deployed = rng.normal(size=(5000, 20)) + 0.5 * (np.arange(5000) < 40)[:, None]
    model = RebalancedClassifier(
        LogisticRegression(), objective={"kind": "f1", "prevalence": 0.008}
    )
    with pytest.raises(ValueError, match="pos_label='complaint' or pos_label='other'"):
        model.fit(X, names)
    model.set_params(pos_label="complaint").fit(X, names)
    assert 0.004 < model.predict_proba(deployed)[:, 0].mean() < 0.02
    with pytest.raises(tauwise.DataError, match="not among the labels"):
        model.set_params(pos_label="praise").fit(X, names)


@pytest.mark.parametrize("estimator", [None, LogisticRegression()], ids=repr)
def test_recall_can_be_of_the_commoner_class(estimator):
    model = RebalancedClassifier(estimator, objective={"kind": "recall", "at_least": 0.95})
    with pytest.raises(ValueError, match="pos_label"):
        model.fit(X, 1 - Y)
    draws = [two_classes(500, 40, seed) for seed in range(2, 7)]
    fits = (model.set_params(pos_label=1).fit(X, 1 - y) for X, y in draws)
    assert 0.95 <= np.mean([recall_score(1 - Y_TEST, f.predict(X_TEST)) for f in fits]) < 0.975


@without_forecast_warnings
@pytest.mark.parametrize("rare", [0, 1])
@pytest.mark.parametrize(
    ("objective", "flagged"),
    [({"kind": "recall", "at_least": 1}, 1), ({"kind": "false_positive_rate", "at_most": 0}, 0)],
)
def test_scores_stay_finite_when_every_row_goes_to_one_class(objective, flagged, rare):
    model = RebalancedClassifier(LogisticRegression(), objective=objective, pos_label=rare)
    model.fit(X, Y if rare else 1 - Y)
    assert np.mean(model.predict(X_TEST) == rare) == flagged
    assert roc_auc_score(rare == Y_TEST, model.decision_function(X_TEST)) > 0.9
    assert np.isfinite([model.threshold_, *model.intercept_]).all()


@pytest.mark.parametrize(("scale", "shift"), [(1000, 0), (1, 100)])
def test_other_units_or_an_offset_give_the_same_errors_and_threshold(scale, shift):
    def fitted(scale, shift):
        estimator = LogisticRegression(C=0.1 / scale**2, solver="newton-cholesky", tol=1e-8)
        return RebalancedClassifier(estimator).fit(X * scale + shift, Y)

    plain, changed = fitted(1, 0), fitted(scale, shift)
    assert changed.threshold_ == pytest.approx(plain.threshold_, rel=1e-5)
    assert errors_of(changed)["minority"] == pytest.approx(errors_of(plain)["minority"], rel=1e-5)


def test_what_a_user_must_act_on_is_a_python_warning():
    rng, model = np.random.default_rng(0), RebalancedClassifier(LogisticRegression())
    assert {"no_signal", "reversed_scores"} & set(codes_warned(model, rng.normal(size=X.shape), Y))
    assert "few_minority_rows" in codes_warned(model, X[38:], Y[38:])

    (a, b), share = rng.integers(20, size=(2, 250)), rng.random((250, 1))
    mixed = np.r_[X[a] * share + X[b] * (1 - share), X[40:]], np.repeat([1, 0], [250, 460])
    assert "repeated_rows" in codes_warned(model, *mixed)

    leaky = np.c_[X[:100], 20 * X[:100] @ np.linalg.lstsq(X[:100], 2.0 * Y[:100] - 1)[0]]
    assert "almost_no_error" in codes_warned(model, leaky, Y[:100])
    assert "almost_no_error" in [caveat["code"] for caveat in model.forecast_["warnings"]]


def test_probabilities_are_calibrated_at_the_prevalence_in_deployment():
    objective = {"kind": "balanced_error", "prevalence": 0.5}
    model = RebalancedClassifier(LogisticRegression(), objective=objective).fit(X, Y)
    chance = model.predict_proba(X_TEST)[:, 1]
    assert chance.mean() == pytest.approx(0.5, abs=0.06)
    np.testing.assert_array_equal(chance > 0.5, model.predict(X_TEST))
    uncalibrated = model.estimator_.predict_proba(X_TEST)[:, 1]
    assert brier_score_loss(Y_TEST, chance) < 0.6 * brier_score_loss(Y_TEST, uncalibrated)


@pytest.mark.parametrize(
    "estimator",
    [RidgeClassifier(), SVC(kernel="linear"), make_pipeline(StandardScaler(), LinearSVC())],
    ids=lambda estimator: type(estimator).__name__,
)
@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame])
def test_the_coefficients_have_the_threshold_folded_in(estimator, form):
    rows = 3 * X[:, :20] + 1
    model = RebalancedClassifier(estimator).fit(form(rows), Y)
    assert (model.coef_.shape, model.intercept_.shape) == ((1, 20), (1,))
    by_hand = rows @ model.coef_[0] + model.intercept_
    np.testing.assert_allclose(by_hand, model.decision_function(form(rows)), atol=1e-9)


def test_it_fits_once_over_http_and_predicts_from_a_pickle(server_url, fits, monkeypatch):
    model = RebalancedClassifier(LogisticRegression(), url=server_url, api_key="sesame")
    pipeline = make_pipeline(StandardScaler(), model)
    pipeline.set_output(transform="pandas").fit(pd.DataFrame(X * 50 + 7), Y)
    stored = pickle.dumps(pipeline)
    with tauwise.Client(server_url) as service:
        assert service.tune(model.profile_)["learner"]["C"] > 0

    monkeypatch.delattr(tauwise.Client, "recommend")
    assert regret(pickle.loads(stored).decision_function(X_TEST * 50 + 7), Y_TEST) < 0.01
    assert len(fits) == 1
    assert "sesame" not in f"{stored} {pipeline} {pipeline._repr_html_()} {pipeline.get_params()}"
    assert clone(pipeline)[-1].api_key.value == "sesame"


@pytest.mark.slow
def test_it_needs_no_server_in_a_parallel_search():
    grid = {"estimator__alpha": [1e-3, 1e3]}
    search = GridSearchCV(
        RebalancedClassifier(RidgeClassifier()), grid, scoring="balanced_accuracy", cv=2, n_jobs=2
    )
    assert search.fit(X, Y).best_params_ == {"estimator__alpha": 1e3}


def test_sparse_and_single_precision_features_give_the_same_threshold():
    model = RebalancedClassifier(LogisticRegression(tol=1e-6))
    expected = model.fit(X, Y).threshold_
    for features in (sparse.coo_array(X), X.astype(np.float32)):
        assert model.fit(features, Y).threshold_ == pytest.approx(expected, rel=0.02)


@without_forecast_warnings
def test_long_tailed_digits_beat_plain_training():
    images, digits = shuffle(*load_digits(return_X_y=True), random_state=0)
    counts = np.geomspace(120, 5, 10).astype(int)
    train = np.concatenate([np.flatnonzero(digits == k)[:n] for k, n in enumerate(counts)])
    test = np.setdiff1d(np.arange(len(digits)), train)
    model = RebalancedClassifier(LogisticRegression(C=0.3)).fit(images[train] / 16, digits[train])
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


@without_forecast_warnings
@pytest.mark.parametrize("rare", [0, 1])
@pytest.mark.parametrize("estimator", [GaussianNB(), BernoulliNB()], ids=repr)
def test_naive_bayes_is_cut_well_where_its_probabilities_round_to_one(estimator, rare):
    random = np.random.default_rng(0)
    y, y_test = np.repeat([1, 0], [15, 185]), np.repeat([1, 0], 400)
    rows, new = (random.normal(size=(len(k), 800)) + 0.25 * k[:, None] for k in (y, y_test))
    model = RebalancedClassifier(estimator).fit(rows, y == rare)
    error = balanced_error(model.predict(new), y_test == rare)
    assert error < 0.15
    assert errors_of(model)["balanced"] == pytest.approx(error, abs=0.08)


@pytest.mark.parametrize("encoder", [OneHotEncoder(sparse_output=False), OrdinalEncoder()], ids=str)
def test_a_category_of_one_row_does_not_stop_the_folds(encoder):
    frame = pd.DataFrame(X).rename(columns=str).assign(town=["rare", *["usual"] * (len(X) - 1)])
    columns = make_column_transformer((encoder, ["town"]), remainder="passthrough")
    fitted = make_pipeline(columns, LinearDiscriminantAnalysis()).fit(frame, Y)
    for estimator in (fitted, FrozenEstimator(fitted)):
        model = RebalancedClassifier(estimator).fit(frame, Y)
        assert model.forecast_["method"] == "out_of_fold"
        assert model.estimator_[0].transformers[0][1].handle_unknown == "error"


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_an_estimator_that_fails_on_a_fold_is_named_as_the_cause():
    with pytest.raises(tauwise.DataError, match="missing or infinite scores"):
        RebalancedClassifier(GaussianNB()).fit(0 * X, Y)
    rows = np.r_[np.flatnonzero(Y == 1)[:5], np.flatnonzero(Y == 0)[:20]]
    with pytest.raises(tauwise.DataError, match="with 20 of the 25 it fails"):
        RebalancedClassifier(CalibratedClassifierCV(cv=5)).fit(X[rows], Y[rows])


@pytest.mark.parametrize(("name", "kind"), [("f1", "f1"), ("matthews_corrcoef", "mcc")])
def test_an_objective_can_be_given_by_its_name(name, kind):
    model = RebalancedClassifier(RidgeClassifier(), objective=name).fit(X, Y)
    assert model.forecast_.objective.kind == kind


def test_a_fault_in_the_objective_is_found_before_any_fit(fits):
    with pytest.raises(tauwise.RequestRefused, match="at_least"):
        RebalancedClassifier(LogisticRegression(), objective="recall").fit(X, Y)
    assert not fits


def test_a_models_columns_in_another_order_are_refused():
    frame = pd.DataFrame(X).rename(columns=str)
    with pytest.raises(tauwise.DataError, match="another order"):
        tauwise.summarize(frame.iloc[:, ::-1], Y, model=RidgeClassifier().fit(frame, Y))


@pytest.mark.slow
@without_forecast_warnings
@pytest.mark.parametrize("estimator", [None, LogisticRegression()], ids=repr)
def test_it_passes_scikit_learns_estimator_checks(estimator):
    results = check_estimator(RebalancedClassifier(estimator), on_fail=None, on_skip=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}

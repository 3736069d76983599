"""Many classes from one fit: the summary, its answer, and the adapter."""

import json
import pickle
from functools import cache

import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.metrics import log_loss
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

import tauwise
from tauwise.data.dataset import Dataset, Rows
from tauwise.held_out.record import HeldOut
from tauwise.sklearn import RebalancedClassifier
from tauwise.summary.logits import pack_logits
from tests.support.classes import adam_head, class_errors, fit, gaussian_classes, long_tailed_digits

pytestmark = pytest.mark.filterwarnings("ignore::tauwise.sklearn.ForecastWarning")

TAIL = np.geomspace(50, 2, 40).round().astype(int)


@cache
def service():
    return tauwise.InProcess()


def answer_for(X, y, model, objective=None, **given):
    return service().multiclass(tauwise.summarize(X, y, model=model, **given), objective=objective)


def shifted_errors(answer, logits, y):
    return class_errors(logits + answer["recommended"]["shifts"], y)


def test_thirty_classes_get_thirty_shifts():
    X, y, *_ = gaussian_classes([20] * 30, 40, 3.8)
    assert len(RebalancedClassifier(LogisticRegression()).fit(X, y).shifts_) == 30


@pytest.mark.parametrize(("C", "class_weight"), [(0.01, None), (3, None), (0.1, "balanced")])
def test_a_long_tail_is_repaired_and_forecast_without_bias(C, class_weight):
    forecasts, errors, adjusted, covered = [], [], [], []
    for seed in range(5):
        X, y, X_test, y_test = gaussian_classes(TAIL, 100, 4.5, seed)
        model = fit(X, y, C, class_weight)
        answer, logits = answer_for(X, y, model), model.decision_function(X_test)
        told, got = answer["recommended"]["errors"], shifted_errors(answer, logits, y_test)
        forecasts.append([answer["errors"]["balanced"], told["balanced"]])
        errors.append([class_errors(logits, y_test).mean(), got.mean()])
        adjusted.append(class_errors(logits - np.log(TAIL), y_test).mean())
        low, high = np.transpose(told["interval"]["per_class"])
        covered.append(np.mean((low <= got) & (got <= high)))
    assert np.mean(forecasts, axis=0) == pytest.approx(np.mean(errors, axis=0), abs=0.04)
    assert np.mean(errors, axis=0)[1] < min(np.mean(adjusted) + 0.003, np.mean(errors, axis=0)[0])
    assert np.mean(covered) > 0.8


def test_far_more_columns_than_rows_do_not_flatter_the_rare_classes():
    gaps = []
    for seed in range(8):
        X, y, X_test, y_test = gaussian_classes([100, 30, 15], 3000, 4.5, seed, new=200)
        model = fit(X, y, 0.1, "balanced")
        answer = answer_for(X, y, model)
        got = shifted_errors(answer, model.decision_function(X_test), y_test).mean()
        gaps.append(answer["recommended"]["errors"]["balanced"] - got)
    assert np.mean(gaps) == pytest.approx(0, abs=0.035)  # two standard errors


def test_shifts_beat_logit_adjustment_where_the_penalty_is_strong():
    gains = []
    for seed in range(4):
        X, y, X_test, y_test = long_tailed_digits(seed)
        model = fit(X, y, 0.05)
        logits = model.decision_function(X_test)
        adjusted = class_errors(logits - np.log(np.bincount(y)), y_test).mean()
        gains.append(adjusted - shifted_errors(answer_for(X, y, model), logits, y_test).mean())
    assert np.mean(gains) > 0.03


def test_held_out_leads_are_those_of_really_leaving_a_row_out():
    X, y, *_ = gaussian_classes([70, 60, 50, 40], 80, 2.5)
    model = fit(X, y, 0.3)
    summary = tauwise.summarize(X, y, model=model)
    leads = np.reshape(summary["leads"], (len(y), 3)).max(axis=1) * summary["step"]

    def lead(fitted, row):
        logits = fitted.decision_function(X[[row]])[0]
        return np.delete(logits, y[row]).max() - logits[y[row]]

    rows = np.flatnonzero(y == 3)
    refitted = [lead(fit(np.delete(X, row, 0), np.delete(y, row), 0.3), row) for row in rows]
    trained = [lead(model, row) for row in rows]
    found = np.sort(leads[np.equal(summary["classes"], 3)])
    assert np.abs(found - np.sort(refitted)).mean() < 0.15 * (np.mean(refitted) - np.mean(trained))


def test_classes_of_one_row_are_shifted_and_forecast_from_the_others():
    counts = np.r_[TAIL, [1] * 20]
    X, y, X_test, y_test = gaussian_classes(counts, 60, 5.5)
    model = fit(X, y, 0.3)
    answer, logits = answer_for(X, y, model), model.decision_function(X_test)
    got = shifted_errors(answer, logits, y_test)[-20:].mean()
    assert got < class_errors(logits, y_test)[-20:].mean() - 0.3
    assert np.mean(answer["recommended"]["errors"]["per_class"][-20:]) == pytest.approx(
        got, abs=0.12
    )


def forecast_less_error(X, y, X_test, y_test, model, **given):
    answer = answer_for(X, y, model, **given)
    got = shifted_errors(answer, model.decision_function(X_test), y_test).mean()
    return answer["recommended"]["errors"]["balanced"] - got


def test_classes_of_one_row_are_forecast_without_bias_beside_far_larger_ones():
    splits = [gaussian_classes(np.repeat([15, 1], 30), 60, 5, seed, new=20) for seed in range(16)]
    gaps = [forecast_less_error(*split, fit(*split[:2], 0.5)) for split in splits]
    assert np.mean(gaps) == pytest.approx(0, abs=0.03)


def test_periods_of_independent_rows_leave_the_forecast_of_a_long_tail_as_it_was():
    changes = []
    for seed in range(8):
        split = long_tailed_digits(seed)
        model = fit(*split[:2], 1)
        periods = np.argsort(np.argsort(split[1], kind="stable")) % 5
        by_period = forecast_less_error(*split, model, groups=periods)
        changes.append(by_period - forecast_less_error(*split, model))
    assert np.mean(changes) == pytest.approx(0, abs=0.015)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_weak_penalty_on_unequal_columns_that_stops_the_solver_short_is_forecast_as_it_is():
    gaps, scales = [], np.geomspace(1, 0.01, 30)
    for seed in range(4):
        X, y, X_test, y_test = gaussian_classes([8] * 30, 30, 10, seed)
        X, X_test = X * scales + 3, X_test * scales + 3
        model = LogisticRegression(C=30_000, max_iter=25).fit(X, y)
        gaps.append(forecast_less_error(X, y, X_test, y_test, model))
    assert np.mean(gaps) == pytest.approx(0, abs=0.04)


def test_a_forecast_by_folds_allows_for_the_rows_that_a_fold_takes_from_rare_classes():
    gaps, covered = [], []
    for seed in range(8):
        X, y, X_test, y_test = gaussian_classes(TAIL[::2], 40, 4.0, seed)
        model = RebalancedClassifier(RidgeClassifier(alpha=100), cv=5).fit(X, y)
        told = model.forecast_["recommended"]["errors"]
        error = class_errors(model.decision_function(X_test), y_test).mean()
        gaps.append(told["balanced"] - error)
        covered.append(told["interval"]["balanced"][0] <= error <= told["interval"]["balanced"][1])
    assert abs(np.mean(gaps)) < 0.025
    assert sum(covered) >= 7


@pytest.mark.parametrize("d", [140, 200])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_a_ridge_with_about_as_many_columns_as_rows_is_forecast_truly(d, class_weight):
    # Its error peaks where the two are equal, so folds are over 10 points off on either side.
    gaps = []
    for seed in range(12):
        X, y, X_test, y_test = gaussian_classes([60, 50, 40, 30, 20], d, 4, seed)
        model = RebalancedClassifier(RidgeClassifier(class_weight=class_weight)).fit(X, y)
        error = class_errors(model.decision_function(X_test), y_test).mean()
        gaps.append(model.forecast_.expected.balanced_error.value - error)
    assert abs(np.mean(gaps)) < 0.03


@pytest.mark.parametrize("sizes", [[90, 30], [60, 30, 20, 10]])
@pytest.mark.parametrize("alpha", [1e-10, 1e-16])
def test_a_wide_ridge_is_held_out_alike_under_any_negligible_penalty(sizes, alpha):
    X, y, *_ = gaussian_classes(sizes, 1000, 5)
    usual, slight = (
        RebalancedClassifier(RidgeClassifier(each, solver="svd")).fit(X, y).held_out_scores_
        for each in (1e-3, alpha)
    )
    assert np.asarray(slight) == pytest.approx(np.asarray(usual), abs=0.02)


@pytest.mark.parametrize("frozen", [False, True])
def test_a_ridge_that_stopped_early_is_not_judged_by_its_minimum(frozen):
    gaps = []
    for seed in range(6):
        X, y, X_test, y_test = gaussian_classes([60, 30, 20, 10], 125, 4, seed, new=300)
        ridge = RidgeClassifier(solver="lsqr", max_iter=3).fit(X, y)
        model = RebalancedClassifier(FrozenEstimator(ridge) if frozen else ridge).fit(X, y)
        error = np.mean(model.predict(X_test) != y_test)
        gaps.append(model.forecast_.expected.balanced_error.value - error)
    assert abs(np.mean(gaps)) < 0.08  # its minimum errs some 35 points more


@pytest.mark.parametrize("sizes", [[80, 20], [40, 30, 30]])
def test_lda_with_nearly_as_many_columns_as_rows_is_not_judged_at_the_peak_of_its_error(sizes):
    gaps = []
    for seed in range(12):
        X, y, X_test, y_test = gaussian_classes(sizes, 75, 4, seed, new=300)
        model = RebalancedClassifier(LinearDiscriminantAnalysis()).fit(X, y)
        error = np.mean(model.predict(X_test) != y_test)
        gaps.append(model.forecast_.expected.balanced_error.value - error)
    assert abs(np.mean(gaps)) < 0.06  # five folds are some 20 points off


def test_probabilities_are_calibrated_for_the_priors():
    X, y, X_test, y_test = gaussian_classes(TAIL, 100, 4.5)
    model = RebalancedClassifier(LogisticRegression(C=0.01), objective={"priors": [1] * 40}).fit(
        X, y
    )
    chances = model.predict_proba(X_test)
    right = chances.argmax(axis=1) == y_test
    assert chances.max(axis=1).mean() == pytest.approx(right.mean(), abs=0.06)
    assert log_loss(y_test, chances) < 0.5 * log_loss(
        y_test, model.estimator_.predict_proba(X_test)
    )


def test_costs_and_priors_lower_what_they_name():
    X, y, X_test, y_test = gaussian_classes([200, 100, 60, 40], 20, 2, new=1500)
    names = np.array(["a", "b", "c", "d"])

    def errors(objective):
        model = RebalancedClassifier(LogisticRegression(), objective=objective).fit(X, names[y])
        told = model.forecast_["recommended"]["errors"]["objective"]
        return class_errors(model.decision_function(X_test), y_test), told

    shares, costs, priors = np.bincount(y) / len(y), [1, 1, 30, 1], [0.85, 0.05, 0.05, 0.05]
    plain, _ = errors(None)
    costly, told = errors({"costs": {names[2]: 30}})
    assert costly @ (shares * costs) < 0.7 * plain @ (shares * costs)
    assert told == pytest.approx(costly @ (shares * costs), rel=0.35)
    assert (
        errors({"priors": dict(zip(names, priors, strict=True))})[0] @ priors < 0.7 * plain @ priors
    )
    with pytest.raises(tauwise.UnsupportedEstimator, match="no positive"):
        errors({"kind": "f1"})


def test_the_most_confused_pair_is_the_one_that_lies_close():
    X, y, *_ = gaussian_classes([40] * 25, 30, 9)
    X[y == 7] += X[y == 3].mean(axis=0) - X[y == 7].mean(axis=0) + 0.2
    answer = answer_for(X, y, fit(X, y, 0.1))
    first = answer["recommended"]["confused_pairs"][0]
    assert {first["label"], first["predicted"]} == {3, 7}
    assert answer["confusion"] is None


def test_groups_are_left_out_whole_and_counted_as_one():
    X, y, X_test, y_test = gaussian_classes(np.geomspace(20, 3, 15).astype(int), 80, 3.5)
    groups = np.repeat(np.arange(len(y)), 5)
    X, y = X[groups] + 0.2 * np.random.default_rng(1).normal(size=(len(groups), 80)), y[groups]
    model = fit(X, y, 0.05)
    grouped, ungrouped = answer_for(X, y, model, groups=groups), answer_for(X, y, model)
    got = shifted_errors(grouped, model.decision_function(X_test), y_test).mean()
    low, high = grouped["recommended"]["errors"]["interval"]["balanced"]
    assert ungrouped["recommended"]["errors"]["balanced"] < 0.1 < low < got < high
    assert high - low > 0.12


def speakers(seed, count=20, rows=25):
    """Each says all five words in a voice of their own. The test rows are of new speakers."""
    X, y, X_test, y_test = gaussian_classes([count * rows // 5] * 5, 300, 3, seed, new=300)
    random = np.random.default_rng(seed + 100)
    groups = random.permutation(len(y)) % count
    voices = 0.6 * random.normal(size=(count + len(y_test), 300))
    return X + voices[groups], y, groups, X_test + voices[count:], y_test


@pytest.mark.parametrize("train", [lambda X, y: fit(X, y, 0.1), lambda X, y: adam_head(X, y, 3e-3)])
def test_groups_that_have_every_class_are_forecast_truly(train):
    gaps = []
    for seed in range(3):
        X, y, groups, X_test, y_test = speakers(seed)
        model = train(X, y)
        weights, bias = model if isinstance(model, tuple) else (model.coef_, model.intercept_)
        answer = answer_for(X, y, model, groups=groups)
        got = shifted_errors(answer, X_test @ weights.T + bias, y_test).mean()
        gaps.append(answer["recommended"]["errors"]["balanced"] - got)
    assert np.mean(gaps) == pytest.approx(0, abs=0.05)


@pytest.mark.parametrize("estimator", [LogisticRegression(), LinearSVC(C=0.01)])
def test_beside_a_rare_class_only_groups_with_something_in_common_get_folds(estimator):
    X, y, groups, *_ = speakers(0)
    X, y, groups = X[80:], y[80:], groups[80:]
    for given, method in [(groups, "out_of_fold"), (np.arange(len(y)) % 20, "one_fit")]:
        assert RebalancedClassifier(estimator).fit(X, y, groups=given).forecast_.method == method


def test_folds_reach_the_minimum_on_columns_that_are_nearly_collinear():
    X, y, X_test, y_test = gaussian_classes([3000, 300, 300, 300], 60, 3, new=1000)
    rotation = np.linalg.qr(np.random.default_rng(1).normal(size=(60, 60)))[0]
    X, X_test = (rows * np.geomspace(1, 1e4, 60) @ rotation for rows in (X, X_test))
    model = LogisticRegression(solver="newton-cholesky").fit(X, y)
    answer = answer_for(X, y, model, groups=np.arange(len(y)) % 10)
    got = shifted_errors(answer, model.decision_function(X_test), y_test).mean()
    assert answer["recommended"]["errors"]["balanced"] == pytest.approx(got, abs=0.025)


def test_a_class_of_one_speaker_keeps_its_logits_beside_the_folds():
    X, y, groups, *_ = speakers(0)
    kept = (y > 0) | (groups == 0)
    model = RebalancedClassifier("linear").fit(X[kept], y[kept], groups=groups[kept])
    assert model.forecast_["method"] == "out_of_fold"
    assert np.isfinite(model.held_out_scores_).all()


def test_a_rows_weight_counts_as_its_copies_do():
    X, y, *_ = gaussian_classes([60, 30, 15, 8], 20, 2.5)
    weights = np.random.default_rng(0).integers(0, 4, len(y))
    model = LogisticRegression(tol=1e-8, max_iter=1000).fit(X, y, sample_weight=weights)
    weighted = answer_for(X, y, model, sample_weight=weights)["errors"]
    copied = answer_for(X.repeat(weights, axis=0), y.repeat(weights), model)["errors"]
    assert weighted["per_class"] == pytest.approx(copied["per_class"], abs=0.06)


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_bare_weights_sparse_rows_and_units_change_nothing(class_weight):
    X, y, *_ = gaussian_classes(TAIL[::3], 50, 4)
    model = fit(X, y, 0.1, class_weight)
    wanted = answer_for(X, y, model)["recommended"]["shifts"]
    rescaled = model.coef_ / 1000, model.intercept_ - 7e-3 * model.coef_.sum(axis=1)
    for rows, same in [(sparse.csr_array(X), model), (1000 * X + 7, rescaled)]:
        assert answer_for(rows, y, same)["recommended"]["shifts"] == pytest.approx(wanted, abs=0.03)


def test_a_fit_that_stopped_early_is_forecast_as_it_is():
    forecasts, errors = [], []
    for seed in range(4):
        X, y, X_test, y_test = gaussian_classes(TAIL, 100, 4.5, seed)
        model = LogisticRegression(C=100, tol=1e-3).fit(X, y)
        answer = answer_for(X, y, model)
        forecasts.append(answer["recommended"]["errors"]["balanced"])
        errors.append(shifted_errors(answer, model.decision_function(X_test), y_test).mean())
    assert np.mean(forecasts) == pytest.approx(np.mean(errors), abs=0.05)


@pytest.mark.parametrize(
    "estimator",
    [
        LogisticRegression(),
        LinearSVC(C=0.02),
        RidgeClassifier(10),
        SGDClassifier(random_state=0, alpha=0.1),
        SVC(),
        RandomForestClassifier(20, min_samples_leaf=10, random_state=0),
        "frozen ridge",
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_the_adapter_repairs_any_estimator(estimator):
    X, y, X_test, y_test = gaussian_classes([400, 200, 40, 20, 12, 8], 15, 2.2, new=300)
    if estimator == "frozen ridge":
        estimator = FrozenEstimator(RidgeClassifier(10).fit(X, y))
    model = pickle.loads(pickle.dumps(RebalancedClassifier(estimator).fit(X, y)))
    got = np.mean(model.predict(X_test) != y_test)
    assert got < np.mean(model.estimator_.predict(X_test) != y_test) - 0.03
    assert model.forecast_.expected.balanced_error.value == pytest.approx(got, abs=0.1)


@pytest.mark.parametrize(
    ("estimator", "d", "length"),
    [(GaussianNB(), 30, 3.3), (DecisionTreeClassifier(random_state=0), 4, 4)],
    ids=["bayes", "tree"],
)
def test_shifts_do_no_harm_where_most_rivals_have_no_probability(estimator, d, length):
    sizes, found = np.geomspace(30, 3, 30).round().astype(int), []
    for seed in range(12):
        X, y, X_test, y_test = gaussian_classes(sizes, d, length, seed)
        model = RebalancedClassifier(estimator).fit(X, y)
        got, plain = (np.mean(each.predict(X_test) != y_test) for each in (model, model.estimator_))
        found.append([got, plain, model.forecast_["recommended"]["errors"]["balanced"]])
    got, plain, told = np.mean(found, axis=0)
    assert got < plain + 0.01
    assert got - 0.02 < told < got + 0.1  # folds shrink the tail's classes, and so forecast high


def test_a_level_that_all_of_a_rows_scores_share_changes_no_shift():
    X, y, X_test, y_test = gaussian_classes(TAIL, 30, 3, new=10)
    logits = fit(X, y, 0.1).decision_function(X_test)
    shifts = [
        service().multiclass(tauwise.summarize_scores(scores, y_test))["recommended"]["shifts"]
        for scores in (logits, logits - 10)
    ]
    assert shifts[0] == pytest.approx(shifts[1], abs=0.01)


@pytest.mark.parametrize("sizes", [[60, 30, 10], [60, 30, 20, 10]])
def test_a_linear_svc_has_a_score_for_each_class_and_no_coefficients(sizes):
    X, y, X_test, _ = gaussian_classes(sizes, 10, 3)
    by_class, by_pair = (
        RebalancedClassifier(SVC(kernel="linear", decision_function_shape=shape)).fit(X, y)
        for shape in ("ovr", "ovo")
    )
    assert by_pair.decision_function(X_test) == pytest.approx(by_class.decision_function(X_test))
    assert not hasattr(by_class, "coef_")
    assert not hasattr(by_class, "intercept_")


@pytest.mark.parametrize("estimator", [None, LogisticRegression()], ids=repr)
def test_a_class_with_no_weight_is_as_if_it_were_not_there(estimator):
    X, y, X_test, _ = gaussian_classes([60, 30, 20, 10], 10, 3)
    weighted = RebalancedClassifier(estimator).fit(X, y, sample_weight=y != 1)
    without = RebalancedClassifier(estimator).fit(X[y != 1], y[y != 1])
    assert weighted.classes_.tolist() == [0, 2, 3]
    assert weighted.predict_proba(X_test) == pytest.approx(without.predict_proba(X_test), abs=1e-3)


def test_the_adapter_chooses_a_weak_penalty_where_a_quiet_direction_holds_the_signal():
    X, y, X_test, y_test = gaussian_classes([200, 100, 50, 30], 6, 4, new=200)
    loud = [
        40 * np.random.default_rng(seed).normal(size=(len(rows), 1))
        for seed, rows in enumerate((y, y_test))
    ]
    model = RebalancedClassifier().fit(X + 3 * loud[0], y)
    assert np.mean(model.predict(X_test + 3 * loud[1]) != y_test) < 0.15


@pytest.mark.filterwarnings("error")
def test_logits_with_no_spread_are_summarised_without_overflow():
    summary = tauwise.summarize_scores(np.eye(3).repeat(2, axis=0), [0, 0, 1, 1, 2, 2])
    assert max(summary["leads"]) < 0


def test_costs_may_be_keyed_by_numpy_labels():
    X, y, *_ = gaussian_classes([90, 40, 10], 3, 2)
    summary = tauwise.summarize_scores(X, y)
    plain, numpy = ({"costs": {label: 30}} for label in (1, np.int64(1)))
    shifts = service().multiclass(summary, objective=plain).recommended.shifts
    assert service().multiclass(summary, objective=numpy).recommended.shifts == shifts
    assert service().threshold(X, y, objective=numpy).recommended.shifts == shifts


def test_scores_and_their_probabilities_give_the_same_shifts():
    X, y, X_test, y_test = gaussian_classes([90, 40, 10, 5], 10, 2)
    logits = fit(X, y, 0.1).decision_function(X_test)
    shifts = [
        service().multiclass(tauwise.summarize_scores(scores, y_test))["recommended"]["shifts"]
        for scores in (logits, softmax(logits, axis=1))
    ]
    assert shifts[0] == pytest.approx(shifts[1], abs=0.02)
    assert np.argsort(shifts[0]).tolist() == [0, 1, 2, 3]


def test_random_labels_are_flagged_and_perfect_ones_are_not():
    for length, codes in [(0, ["no_signal"]), (40, [])]:
        X, y, *_ = gaussian_classes([80, 40, 20, 10, 5], 30, length)
        answer = answer_for(X, y, fit(X, y, 1))
        assert [caveat["code"] for caveat in answer["warnings"]] == codes
    assert answer["recommended"]["errors"]["balanced"] < 0.02


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda X, y: (np.where(X[4, 1] == X, np.nan, X), y), "not_finite"),
        (lambda X, y: (X, np.minimum(y, 2)), "bad_shape"),
        (lambda X, y: (X[::10], y[::10]), "too_few_rows"),
    ],
)
def test_rows_that_cannot_be_the_models_are_refused(change, code):
    X, y, *_ = gaussian_classes([10] * 4, 3, 2)
    with pytest.raises(tauwise.DataError) as error:
        tauwise.summarize(*change(X, y), model=fit(X, y, 1))
    assert error.value.code == code


@pytest.mark.parametrize("C", [1e6, np.inf])
def test_a_fit_with_no_penalty_to_speak_of_is_at_its_optimum(C):
    X, y, X_test, y_test = gaussian_classes([300, 150, 80, 40], 10, 2, new=500)
    model = fit(X, y, C)
    answer = answer_for(X, y, model)
    got = shifted_errors(answer, model.decision_function(X_test), y_test).mean()
    assert answer["recommended"]["errors"]["balanced"] == pytest.approx(got, abs=0.04)
    assert not answer["warnings"]


def test_rows_that_are_all_the_same_are_guessed():
    X, y = np.ones((60, 4)), np.repeat([0, 1, 2], [30, 20, 10])
    answer = answer_for(X, y, fit(X, y, 1))
    assert answer["recommended"]["errors"]["balanced"] == pytest.approx(2 / 3, abs=0.05)
    assert [caveat["code"] for caveat in answer["warnings"]] == ["no_signal"]


@pytest.mark.parametrize("classes", [10, 30, 100])
def test_constant_columns_under_balanced_weights_are_forecast_no_better_than_guessing(classes):
    y = np.repeat(np.arange(classes), np.geomspace(30, 1, classes).astype(int))
    forecast = RebalancedClassifier().fit(np.zeros((len(y), 3)), y).forecast_
    assert 1 - 1 / classes - 0.005 < forecast["recommended"]["errors"]["balanced"]
    assert "no_signal" in [caveat["code"] for caveat in forecast["warnings"]]


@pytest.mark.parametrize("class_weight", ["balanced", None])
def test_classes_that_nearly_tie_along_one_feature_are_forecast_without_bias(class_weight):
    gaps = []
    for seed in range(6):
        X, y, X_test, y_test = gaussian_classes(TAIL, 1, 0.6, seed)
        model = fit(X, y, 20, class_weight)
        answer = answer_for(X, y, model)
        got = shifted_errors(answer, model.decision_function(X_test), y_test).mean()
        gaps.append(answer["recommended"]["errors"]["balanced"] - got)
    assert np.mean(gaps) == pytest.approx(0, abs=0.015)


@pytest.mark.parametrize(
    "model",
    [LogisticRegression(C=1e-5, tol=1e-10, solver="newton-cholesky"), LogisticRegression(C=np.inf)],
)
def test_shifts_repair_a_softmax_with_an_extreme_penalty(model):
    for seed in range(3):
        X, y, X_test, y_test = gaussian_classes([100, 50, 25, 15, 10], 35, 3.2, seed, new=200)
        model = clone(model).fit(X, y)
        errors = shifted_errors(answer_for(X, y, model), model.decision_function(X_test), y_test)
        usual = class_errors(fit(X, y, 1, "balanced").decision_function(X_test), y_test)
        assert errors.mean() < usual.mean() + 0.1


def test_a_softmax_with_no_penalty_that_separates_its_rows_is_forecast_truly():
    gaps = []
    for seed in range(6):
        X, y, X_test, y_test = gaussian_classes([100, 50, 25, 15, 10], 35, 3.2, seed, new=200)
        model = RebalancedClassifier(LogisticRegression(C=np.inf)).fit(X, y)
        error = np.mean(model.predict(X_test) != y_test)
        gaps.append(model.forecast_.expected.balanced_error.value - error)
    assert np.mean(gaps) == pytest.approx(0, abs=0.05)


def test_a_model_of_class_means_is_not_harmed_and_its_interval_holds():
    counts = np.repeat([1, 2, 6], [40, 40, 20])
    X, y, X_test, y_test = gaussian_classes(counts, 16, 6, new=10)
    means = np.add.reduceat(X, counts.cumsum() - counts) / counts[:, None]
    bias = -(means**2).sum(axis=1) / 2
    answer, logits = answer_for(X, y, (means, bias)), X_test @ means.T + bias
    got = shifted_errors(answer, logits, y_test).mean()
    low, high = answer["recommended"]["errors"]["interval"]["balanced"]
    assert low < got < min(high, class_errors(logits, y_test).mean() + 0.01)


@pytest.mark.parametrize(
    ("counts", "d", "length", "rate"),
    [
        ([400, 80, 30], 100, 2, 0.01),
        (TAIL[::2] * 2, 300, 4.5, 0.01),
        ([30] * 10, 1500, 5, 0.01),
        ([30] * 10, 1500, 5, 0.001),
    ],
    ids=["narrow", "long tail", "wide, in long steps", "wide, near its random start"],
)
def test_a_head_trained_with_adam_is_forecast_without_bias(counts, d, length, rate):
    gaps = []
    for seed in range(4):
        X, y, X_test, y_test = gaussian_classes(counts, d, length, seed, new=200)
        weights, bias = adam_head(X, y, rate, seed=seed)
        answer = answer_for(X, y, (weights, bias))
        got = shifted_errors(answer, X_test @ weights.T + bias, y_test).mean()
        gaps.append(answer["recommended"]["errors"]["balanced"] - got)
    assert np.mean(gaps) == pytest.approx(0, abs=0.035)


@pytest.mark.slow
def test_ten_thousand_classes_fit_in_a_few_megabytes():
    counts, random = np.repeat([1, 2, 9], [4000, 4000, 2000]), np.random.default_rng(0)
    data = Dataset.of(Rows(None, counts.sum()), np.repeat(np.arange(10_000), counts))

    class Logits:
        def __getitem__(self, rows):
            noise = random.standard_normal((len(rows), 10_000), np.float32)
            noise[np.arange(len(rows)), data.y[rows]] += 5
            return noise + np.log(counts, dtype=np.float32)

    summary = pack_logits(data, HeldOut(Logits(), "given"))
    answer = service().multiclass(summary)
    assert len(json.dumps(summary)) < 5e6
    assert len(json.dumps(answer)) < 2e6
    shifts = np.array(answer["recommended"]["shifts"])
    assert shifts[:4000].mean() - shifts[-2000:].mean() == pytest.approx(np.log(9), abs=0.3)

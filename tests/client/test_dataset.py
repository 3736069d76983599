"""Copies decide which rows are held out together, and weights how common the classes are."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight

import tauwise
from tauwise.data.dataset import Dataset, Rows
from tauwise.data.groups import groups_of, joined
from tauwise.sklearn import RebalancedClassifier
from tests.support.samples import balanced_error, two_classes

pytestmark = pytest.mark.filterwarnings("ignore::tauwise.sklearn.ForecastWarning")

PRECISION = {"kind": "precision", "at_least": 0.8}


def distinct_rows(X, y):
    return Dataset.of(Rows.of(X, len(y)), y).copies.max() + 1


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, pd.DataFrame, pl.DataFrame])
def test_flags_repeat_by_chance_and_measurements_do_not(form):
    rng, y = np.random.default_rng(0), np.arange(400) % 2
    flags = rng.integers(2, size=(400, 4)).astype(float)
    assert distinct_rows(form(flags), y) == 400
    measured = np.c_[flags, rng.normal(size=(400, 3))]
    assert distinct_rows(form(np.r_[measured, measured]), np.r_[y, y]) == 400


def test_oversampled_fingerprints_and_texts_are_copies():
    rng, y = np.random.default_rng(0), np.arange(300) < 30
    rows = np.r_[np.arange(300), rng.integers(30, size=240)]
    bits = (rng.random((300, 1024)) < 0.1).astype(np.uint8)
    texts = np.array([f"message {k}" for k in range(300)], dtype=object)
    words = [[f"w{k}"] * (1 + k % 3) for k in rows]
    for X in (bits[rows], list(texts[rows]), words, pd.DataFrame({"bits": list(bits[rows])})):
        assert distinct_rows(X, y[rows]) == 300


@pytest.mark.parametrize("noisy", [True, False])
def test_kinds_that_recur_in_a_table_of_categories_are_independent(noisy):
    rng = np.random.default_rng(1)
    traits = np.hstack([np.eye(40), *(np.eye(4)[rng.integers(4, size=40)] for _ in range(6))])
    rates = np.where(np.arange(40) % 3 == 1, 0.85, 0.05) if noisy else np.arange(40) % 3 == 1
    shares = np.ones(40) if noisy else 1 / np.arange(1, 41) ** 1.2
    kinds = rng.choice(40, 500, p=shares / shares.sum())
    assert distinct_rows(traits[kinds], rng.random(500) < rates[kinds]) == 500


def test_a_commonplace_row_is_no_copy_and_chains_no_groups():
    X = np.random.default_rng(0).normal(size=(400, 300))
    X[::4], X[1] = 0, X[2]
    assert distinct_rows(X, np.arange(400) >= 390) == 398  # the small class has two zeros
    groups = np.arange(400) // 4
    np.testing.assert_array_equal(joined(groups, (np.arange(400) + 1) // 2), groups)


def test_a_copy_joins_two_groups_and_a_missing_group_stands_alone():
    groups = groups_of(["a", "a", None, "b", "c", float("nan")], 6)
    assert joined(groups, np.array([0, 1, 2, 1, 3, 4])).tolist() == [0, 0, 1, 0, 2, 3]


@pytest.mark.parametrize("estimator", ["linear", LogisticRegression()], ids=repr)
def test_repeated_majority_rows_leave_the_counts_and_the_minority(estimator):
    X, y = two_classes(300, 200, seed=0, d=20)
    rows, names = np.r_[:200, np.arange(200, 300).repeat(10)], np.array(["ok", "fraud"])
    model = RebalancedClassifier(estimator, objective={"kind": "recall", "at_least": 0.95})
    summary = model.fit(X[rows], names[y[rows]]).summary_
    assert (summary["n_minority"], summary["n_majority"]) == (200, 1000)
    assert summary["majority"]["independent_rows"] == pytest.approx(100)
    assert model.minority_class_ == summary["labels"]["minority"] == "fraud"
    assert np.mean(model.predict(two_classes(4000, 4000, seed=1, d=20)[0]) == "fraud") > 0.93


def test_copies_of_many_classes_are_counted_but_add_no_evidence():
    X, y = two_classes(120, 20, seed=0, d=5)
    y, rows = y + 2 * (np.arange(120) > 80), np.r_[:120, :20]
    answer = RebalancedClassifier(LogisticRegression()).fit(X[rows], y[rows]).forecast_
    weighted = RebalancedClassifier(LogisticRegression()).fit(X, y, np.bincount(rows)).forecast_
    assert answer["counts"] == [61, 40, 39]
    assert answer.expected.balanced_error == pytest.approx(weighted.expected.balanced_error)


def prevalence_of(weights, y):
    summary = tauwise.summarize_scores(np.arange(len(y)), y, sample_weight=weights)
    return summary["prevalence"], summary.get("prevalence_in_doubt", False)


def test_weights_are_frequencies_unless_they_favour_the_rare_class():
    rng, y = np.random.default_rng(0), np.arange(2000) < 100
    balanced, counts = compute_sample_weight("balanced", y), rng.integers(1, 5, 2000)
    one_changed = balanced * np.where(np.arange(2000) == 3, 2, 1)
    for weights in (balanced, one_changed, balanced * rng.uniform(0.5, 1.5, 2000)):
        assert prevalence_of(weights, y) == (pytest.approx(0.05), False)
    for weights in (counts, np.where(y, 1, 10), np.where(y, 1, 10) * counts):
        assert prevalence_of(weights, y) == (pytest.approx(weights @ y / weights.sum()), False)


def test_the_prevalence_never_jumps_as_the_weights_change():
    y, noise = np.arange(2000) < 100, np.random.default_rng(0).normal(size=2000)
    balanced = compute_sample_weight("balanced", y)
    found = [prevalence_of(balanced * np.exp(s * noise), y)[0] for s in np.linspace(0, 2, 101)]
    assert np.abs(np.diff(found)).max() < 0.04


def test_a_prevalence_in_doubt_is_asked_for_only_where_it_matters():
    X, y = two_classes(1000, 100, seed=0, d=5)
    amounts = np.random.default_rng(0).lognormal(1.2 * y)
    RebalancedClassifier(RidgeClassifier()).fit(X, y, amounts)
    with pytest.raises(tauwise.RequestRefused, match="give its `prevalence`"):
        RebalancedClassifier(RidgeClassifier(), objective=PRECISION).fit(X, y, amounts)
    model = RebalancedClassifier(RidgeClassifier(), objective=PRECISION | {"prevalence": 0.1})
    assert model.fit(X, y, amounts).forecast_.objective.prevalence == 0.1
    with pytest.raises(tauwise.RequestRefused, match="give its `priors`"):
        model.set_params(objective="cost").fit(X, y + 2 * (np.arange(1000) > 600), amounts)


@pytest.mark.parametrize(
    "estimator", [RidgeClassifier(100), SVC(kernel="linear", C=0.01)], ids=repr
)
def test_balanced_class_weights_count_rows_where_scikit_learn_does(estimator):
    X, y = two_classes(400, 80, seed=0, d=100)
    named, by_count = (
        RebalancedClassifier(estimator.set_params(class_weight=each)).fit(X, y, np.where(y, 1, 10))
        for each in ("balanced", {0: 200 / 320, 1: 200 / 80})
    )
    assert named.threshold_ == pytest.approx(by_count.threshold_, abs=1e-6)


@pytest.mark.parametrize("ratio", [1.2, 3])
def test_tied_scores_stay_tied_when_they_are_held_out(ratio):
    n, y = 3000, np.arange(3000) < 1000
    marked = np.random.default_rng(0).choice(n, 80, replace=False)
    X = sparse.csr_array((np.ones(80), (marked, np.arange(80))), shape=(n, 80))
    estimator = LogisticRegression(class_weight={True: ratio}, tol=1e-8, solver="newton-cg")
    model = RebalancedClassifier(estimator).fit(X, y)
    assert np.ptp(model.held_out_scores_) == 0
    assert balanced_error(model.predict(0 * X), y) == 0.5
    assert model.forecast_.expected.balanced_error.value == pytest.approx(0.5, abs=0.04)


def test_ties_that_were_overfitted_are_still_corrected():
    rng, gaps = np.random.default_rng(0), []
    for _ in range(5):
        X, y = np.eye(100)[rng.integers(100, size=600)], rng.random(600) < 0.2
        model = RebalancedClassifier(LogisticRegression()).fit(X, y)
        gaps.append(model.forecast_.expected.balanced_error.value - 0.5)
    assert abs(np.mean(gaps)) < 0.04

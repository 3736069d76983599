"""With no arguments the adapter chooses the scaling, C and the weights, and fits once."""

import math
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.utils import indexable

import tauwise
from tauwise.held_out.linear import linear_model_of
from tauwise.sklearn import RebalancedClassifier, choose, linear_estimator
from tests.support.samples import balanced_error, patients, two_classes

X, Y = two_classes(400, 40, seed=8)


@pytest.fixture(scope="module")
def service():
    return tauwise.InProcess()


@pytest.fixture(autouse=True)
def nothing_is_deprecated_or_unconverged():
    warnings.simplefilter("error")
    warnings.filterwarnings("ignore", module="(?!sklearn|tauwise)")


def business(n, minority, seed):
    """Ratios in several units, an area in the millions, and twelve one-hot towns."""
    rng, y = np.random.default_rng(seed), (np.arange(n) < minority).astype(int)
    ratios = (rng.normal(size=(n, 10)) + 0.8 * y[:, None]) * np.geomspace(0.1, 300, 10) + 5
    towns = np.eye(12)[rng.integers(12 - 6 * y)]
    return np.c_[towns, ratios, np.exp(rng.normal(13, 1.2, n)).round()], y


def words(n, minority, seed):
    """Sparse rows of unit length, in which the rarest words are a thousandth as common."""
    rng, y = np.random.default_rng(seed), (np.arange(n) < minority).astype(int)
    rates = 3 / np.arange(1, 1001) * np.where((np.arange(1000) % 7 == 3) & (y[:, None] > 0), 4, 1)
    counts = np.log1p(rng.poisson(rates))
    return sparse.csr_array(counts / np.linalg.norm(counts, axis=1, keepdims=True)), y


def error_of(model, X, y):
    return balanced_error(model.predict(X), y)


def test_it_fits_once_and_beats_the_default_c(monkeypatch):
    fits, fit = [], LogisticRegression.fit
    monkeypatch.setattr(LogisticRegression, "fit", lambda *given: fits.append(1) or fit(*given))
    model, test = RebalancedClassifier("linear").fit(X, Y), two_classes(6000, 3000, seed=1)
    assert len(fits) == 1
    assert (model.choice_.scaled, model.summary_["method"]) == (False, "one_fit")
    default = RebalancedClassifier(LogisticRegression()).fit(X, Y)
    assert error_of(model, *test) < error_of(default, *test) - 0.01


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame, sparse.coo_matrix])
def test_numbers_in_wild_units_are_scaled_and_one_hot_columns_are_not(form):
    (X, y), (X_test, y_test) = business(900, 40, seed=0), business(4000, 2000, seed=1)
    model = RebalancedClassifier("linear").fit(form(X), y)
    assert model.choice_.scaled_columns == list(range(12, 23))
    real, forecast = error_of(model, form(X_test), y_test), model.forecast_["recommended"]
    assert real < 0.125
    assert forecast["threshold"]["errors"]["balanced"] == pytest.approx(real, abs=0.04)

    scores = model.decision_function(form(X))
    np.testing.assert_allclose(X @ model.coef_[0] + model.intercept_, scores, atol=1e-9)
    rows = indexable(form(X))[0]
    by_recipe = clone(model.choice_.estimator).fit(rows, y).decision_function(rows)
    np.testing.assert_allclose(by_recipe - model.threshold_, scores)


@pytest.mark.parametrize(
    ("scale", "shift"), [(np.r_[1, np.full(19, 1000)], 0), (1e-9, 0), (1e9, 0), (1, 1e6)]
)
def test_one_quiet_column_or_unwieldy_values_are_scaled_and_an_offset_is_removed(scale, shift):
    weights, (X_test, y_test) = np.full(400, 1 / 400), two_classes(2000, 1000, seed=1, d=20)
    model = RebalancedClassifier("linear").fit(X[:, :20] * scale + shift, Y, weights)
    assert model.choice_.scaled != bool(shift)
    assert error_of(model, X_test * scale + shift, y_test) < 0.09


def test_word_counts_are_left_alone_and_a_length_beside_them_is_scaled(service):
    (X, y), test = words(400, 60, seed=0), words(1000, 500, seed=1)
    model = RebalancedClassifier("linear").fit(X, y)
    assert not model.choice_.scaled
    assert error_of(model, *test) < 0.2
    lengths = np.random.default_rng(0).integers(50, 5000, size=(400, 1))
    assert choose(sparse.hstack([X, lengths]), y, service).scaled_columns[-1] == 1000
    assert len(choose(sparse.hstack([X, lengths]), y, service).scaled_columns) < 10


@pytest.mark.parametrize("measured", [3, 0])
def test_flags_that_mark_most_failures_do_not_flag_everyone(measured):
    def draw(seed):
        rng, y = np.random.default_rng(seed), np.repeat([1, 0], [60, 1940])
        flags = np.zeros((2000, 3))
        flags[np.arange(2, 60), rng.integers(3, size=58)] = 1
        return np.c_[rng.normal(size=(2000, measured)) + 0.7 * y[:, None], flags], y

    warnings.simplefilter("ignore", tauwise.sklearn.ForecastWarning)
    model = RebalancedClassifier("linear").fit(*draw(0))
    assert error_of(model, *draw(1)) < 0.03
    assert model.forecast_["recommended"]["threshold"]["errors"]["balanced"] < 0.05


def test_columns_left_in_their_own_units_are_not_drowned_by_the_loudest(service):
    units, (X_test, y_test) = np.r_[1, 2, 3, 100, 300], two_classes(2000, 1000, seed=1, d=5)
    choice = choose(X[:, :5] * units, Y, service, scale=False)
    model = RebalancedClassifier(choice).fit(X[:, :5] * units, Y)
    assert error_of(model, X_test * units, y_test) < 0.08


def test_a_minority_that_keeps_to_a_few_categories_is_not_taken_for_oversampled():
    rng, y = np.random.default_rng(0), np.arange(1000) < 100
    X = np.hstack([np.eye(8)[rng.integers(8 - 5 * y)] for _ in range(3)])
    model = RebalancedClassifier("linear").fit(X, y)
    assert model.profile_["copies_minority"] > 0.5
    assert model.summary_["minority"]["independent_rows"] > 90


def test_groups_call_for_a_stronger_penalty(service):
    X, y, groups = patients(60, 20, seed=0)
    by_row, by_group = (choose(X, y, service, groups=each) for each in (None, groups))
    assert by_group.learner["C"] < by_row.learner["C"] / 3
    assert by_group.profile is None


def test_the_choice_is_the_same_in_any_unit_and_for_any_total_weight(service):
    plain = choose(X, Y, service).learner["C"]
    assert choose(100 * X, Y, service).learner["C"] == pytest.approx(plain / 1e4)
    heavy = choose(X, Y, service, sample_weight=np.full(400, 10))
    assert heavy.learner["C"] == pytest.approx(plain / 10)


@pytest.mark.parametrize("loss", ["logistic", "hinge", "squared_hinge", "square", "max_margin"])
def test_any_loss_can_be_chosen_for_and_its_forecast_is_of_that_model(service, loss):
    choice = choose(X, Y, service, loss=loss)
    model = RebalancedClassifier(choice).fit(X, Y)
    assert model.profile_ is choice.profile
    forecast = choice.tuning["recommended"]["threshold"]["errors"]["balanced"]
    assert error_of(model, *two_classes(4000, 2000, seed=1)) == pytest.approx(forecast, abs=0.05)


def test_what_the_user_names_is_kept(service):
    X, y = business(300, 40, seed=0)
    names = np.where(y, "churned", "stayed")
    named = choose(X, names, service, C=0.5, class_weight={"churned": 3}, scale=False)
    assert named.learner == {
        "kind": "logistic",
        "C": 0.5,
        "class_weight": {"minority": 3, "majority": 1},
    }
    assert named.estimator.class_weight == {"churned": 3}
    assert choose(X, y, service, class_weight=None).estimator[-1].class_weight is None
    assert choose(X, y, service, C=math.inf).learner["C"] is None
    assert choose(X[:, :14], y, service, scale=True).scaled_columns == [12, 13]


@pytest.mark.parametrize(
    ("X", "y"),
    [
        (np.ones((20, 3)), np.arange(20) < 5),
        (np.arange(20)[:, None] < 5, np.arange(20) < 5),
        (X[38:42], Y[38:42]),
        (X[:, :1], Y),
    ],
    ids=["constant", "the label itself", "four rows", "one column"],
)
def test_rows_that_the_theory_cannot_describe_still_get_a_model(X, y):
    warnings.simplefilter("ignore", tauwise.sklearn.ForecastWarning)
    model = RebalancedClassifier("linear").fit(X, y)
    assert np.isfinite(model.predict_proba(X)).all()
    assert error_of(model, X, y) <= (0.1 if np.ptp(X * 1) and len(y) > 4 else 0.5)


@pytest.mark.parametrize("loss", ["logistic", "hinge", "squared_hinge", "square"])
def test_an_estimator_has_the_loss_and_the_c_that_it_was_built_for(loss):
    read = linear_model_of(linear_estimator(loss, 0.04, "balanced").fit(X, Y), 150)
    assert (read.loss, read.penalty, read.class_weight) == (loss, 25, "balanced")


@pytest.mark.parametrize(("n", "d", "classes"), [(300, 20, 2), (500, 384, 5), (12_000, 384, 5)])
def test_float32_rows_are_fitted_without_a_failed_line_search(n, d, classes):
    rng = np.random.default_rng(0)
    y = rng.choice(classes, n, p=[*[0.08] * (classes - 1), 1.08 - 0.08 * classes])
    X = np.float32(rng.normal(size=(n, d)) + rng.normal(size=(classes, d))[y] * 3 / d**0.5)
    assert RebalancedClassifier("linear").fit(X, y).summary_["method"] == "one_fit"


def test_a_missing_label_among_texts_is_named():
    labels = pd.Series(np.where(Y, "yes", "no")).mask(np.arange(len(Y)) == 7)
    with pytest.raises(tauwise.DataError, match="label of row 7"):
        RebalancedClassifier("linear").fit(pd.DataFrame(X), labels)


@pytest.mark.filterwarnings("ignore::tauwise.sklearn.ForecastWarning")
def test_groups_that_are_given_replace_the_frames_own_in_the_notes():
    frame = pd.DataFrame(X[:, :5]).add_prefix("x").assign(patient_id=np.arange(len(Y)) // 5)
    model = RebalancedClassifier("linear")
    assert "is used as the group" in model.fit(frame, Y).forecast_.notes[0]
    assert "in place of" in model.fit(frame, Y, groups=np.arange(len(Y)) % 9).forecast_.notes[0]

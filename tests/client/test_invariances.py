"""What should make no difference to the estimator makes none, for every kind of target."""

from functools import cache

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.utils.class_weight import compute_sample_weight

from tauwise.sklearn import RebalancedClassifier, linear_estimator

pytestmark = pytest.mark.filterwarnings("ignore::tauwise.sklearn.ForecastWarning")

ESTIMATORS = {"default": None, "linear": "linear", "wrapped": linear_estimator("logistic", 0.1)}
ROWS = 240


def drawn(target, seed, rows=ROWS):
    rng = np.random.default_rng(seed)
    classes = rng.choice(3, rows, p=[0.65, 0.25, 0.1])
    X = (rng.normal(size=(rows, 12)) + 1.5 * np.eye(12)[classes]).round(3)
    y = {"two": 1 * (classes == 2), "many": classes, "labels": np.eye(3, dtype=int)[classes, 1:]}
    return (
        X,
        y[target],
        compute_sample_weight("balanced", classes == 2 if target != "many" else classes),
    )


def answer(estimator, X, y, weights, X_new):
    model = RebalancedClassifier(ESTIMATORS[estimator]).fit(X, y, weights)
    forecasts = model.forecast_ if isinstance(model.forecast_, list) else [model.forecast_]
    return model.predict_proba(X_new), [each.expected.balanced_error.value for each in forecasts]


@cache
def usual_answer(estimator, target, seed):
    return answer(estimator, *drawn(target, seed), drawn(target, 99)[0])


def of_rows(rows):
    return lambda X, y, weights, X_new: (X[rows], y[rows], weights[rows], X_new)


def of_features(change):
    return lambda X, y, weights, X_new: (change(X), y, weights, change(X_new))


def respelt(X, y, weights, X_new):
    return X, y == 1 if y.ndim == 2 else np.array(["ant", "bee", "cat"])[y], weights, X_new


CHANGES = {
    "row order": (of_rows(np.random.default_rng(0).permutation(ROWS)), 1e-3),
    "one duplicate": (of_rows(np.r_[:ROWS, 0]), 0.02),
    "a rounded weight": (lambda X, y, w, new: (X, y, w + 1e-9 * np.eye(ROWS)[0], new), 1e-4),
    "label spelling": (respelt, 1e-6),
    "an offset": (of_features(lambda X: X + 100 * np.eye(12)[0]), 1e-3),
    "float32": (of_features(lambda X: X.astype(np.float32)), 1e-3),
    "sparse": (of_features(sparse.csr_array), 1e-3),
    "pandas": (of_features(pd.DataFrame), 1e-6),
    "Polars": (of_features(pl.DataFrame), 1e-6),
}


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("target", ["two", "many", "labels"])
@pytest.mark.parametrize(
    "estimator", [pytest.param("default", marks=pytest.mark.slow), "linear", "wrapped"]
)
def test_the_answer_is_the_same(estimator, target, change, seed):
    changed, tolerance = CHANGES[change]
    chances, forecasts = answer(estimator, *changed(*drawn(target, seed), drawn(target, 99)[0]))
    usual_chances, usual_forecasts = usual_answer(estimator, target, seed)
    assert np.abs(chances - usual_chances).mean() < tolerance
    assert forecasts == pytest.approx(usual_forecasts, abs=tolerance)


@pytest.mark.parametrize(("offset", "dtype"), [(1.7e9 * np.eye(12)[0], float), (300, np.float32)])
def test_a_timestamp_or_a_level_in_float32_costs_the_chosen_model_nothing(offset, dtype):
    moved = of_features(lambda X: (X + offset).astype(dtype))
    chances, _ = answer("linear", *moved(*drawn("two", 0), drawn("two", 99)[0]))
    assert np.abs(chances - usual_answer("linear", "two", 0)[0]).max() < 0.01

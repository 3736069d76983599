"""Forecasts and refusals against models that scikit-learn and SciPy really fit."""

import numpy as np
import pytest
from scipy.optimize import linprog, minimize
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.svm import SVC, LinearSVC

from tauwise_solver.questions.recommend import recommend
from tauwise_solver.refusal import Refusal
from tauwise_solver.study import Component, Isotropic, Learner, Objective, PerClass, Spectrum, Study
from tauwise_solver.theory.population import population_of

WIDE = Isotropic(n=400, n_minority=80, d=200, signal=1.5)
TALL = Isotropic(n=1500, n_minority=300, d=100, signal=1.0)
SPIKED = Spectrum(500, 100, (Component(5, 40, 2.0), Component(0.5, 200, 0.8)))


def sample(dataset, seed):
    """Rows, labels of ±1, the minority's mean and each column's variance."""
    population = population_of(dataset)
    sizes = population.dimensions.astype(int)
    variances = np.repeat(population.variances, sizes)
    mean = np.repeat(np.sqrt(population.signals_squared / sizes), sizes)
    y = np.where(np.arange(dataset.n) < dataset.n_minority, 1, -1)
    noise = np.random.default_rng(seed).standard_normal((len(y), len(mean)))
    return y[:, None] * mean + noise * np.sqrt(variances), y, mean, variances


def assert_forecast_matches(dataset, learner, fit):
    """Mean scores, spread, norm and cosine, each within 4 standard errors and 2% of 12 fits."""
    observed = []
    for seed in range(12):
        X, y, mean, variances = sample(dataset, seed)
        beta, intercept = fit(X, y)
        norm, shift = np.linalg.norm(beta), beta @ mean
        cosine = shift / norm / np.linalg.norm(mean)
        observed.append([intercept, shift, np.sqrt(beta**2 @ variances), norm, cosine])
    answer = recommend(Study(dataset, learner, Objective()))
    high, low, parameters = answer.scores.minority, answer.scores.majority, answer.parameters
    norm = 1 / parameters.kappa if parameters.kappa else parameters.norm
    midpoint, shift = (high.mean + low.mean) / 2, (high.mean - low.mean) / 2
    expected = np.array([midpoint, shift, high.std, norm, parameters.rho])
    allowed = 4 * np.std(observed, axis=0, ddof=1) / np.sqrt(12) + 0.02 * np.abs(expected)
    np.testing.assert_array_less(np.abs(np.mean(observed, axis=0) - expected), allowed)


@pytest.mark.parametrize(
    ("dataset", "learner", "estimator"),
    [
        (WIDE, Learner("max_margin"), SVC(kernel="linear", C=1e6)),
        (SPIKED, Learner("max_margin"), SVC(kernel="linear", C=1e6)),
        (TALL, Learner("logistic"), LogisticRegression(C=np.inf, tol=1e-8, max_iter=1000)),
        (SPIKED, Learner("logistic", 0.1), LogisticRegression(C=0.1, tol=1e-8, max_iter=1000)),
        (
            WIDE,
            Learner("logistic", 0.01, class_weight="balanced"),
            LogisticRegression(C=0.01, class_weight="balanced", tol=1e-8),
        ),
        (TALL, Learner("hinge", 0.02), SVC(kernel="linear", C=0.02)),
        (
            SPIKED,
            Learner("hinge", 0.003, class_weight=PerClass(3, 0.5)),
            SVC(kernel="linear", C=0.003, class_weight={1: 3, -1: 0.5}),
        ),
        (WIDE, Learner("squared_hinge", 0.01), LinearSVC(C=0.01, intercept_scaling=100, tol=1e-8)),
        (TALL, Learner("square"), RidgeClassifier(alpha=1e-9)),
        (SPIKED, Learner("square", 0.01), RidgeClassifier(alpha=50)),
    ],
)
def test_each_learner_matches_scikit_learn(dataset, learner, estimator):
    def fit(X, y):
        estimator.fit(X, y)
        return estimator.coef_.ravel(), estimator.intercept_[0]

    assert_forecast_matches(dataset, learner, fit)


def test_tau_and_offsets_match_direct_minimisation():
    """The printed theorem 4.3 has λ/τ where λ/τ² is right, and would fail here."""

    def fit(X, y):
        scale, offset = np.where(y > 0, 3.0, 1.0), np.where(y > 0, 0.5, -0.25)
        design = np.column_stack([X, np.ones(len(y))]) * (y / scale)[:, None]

        def loss(weights):
            margins = design @ weights - offset / scale
            return np.logaddexp(0, -margins).sum(), -design.T @ (1 / (1 + np.exp(margins)))

        weights = minimize(loss, np.zeros(design.shape[1]), jac=True, method="L-BFGS-B").x
        return weights[:-1], weights[-1]

    assert_forecast_matches(TALL, Learner("logistic", tau=3, offsets=PerClass(0.5, -0.25)), fit)


def refusal_code(dataset, learner):
    try:
        recommend(Study(dataset, learner, Objective()))
    except Refusal as refusal:
        return refusal.code
    return None


@pytest.mark.parametrize(("n", "code"), [(370, None), (620, "not_separable")])
def test_separability_matches_a_linear_programme(n, code):
    dataset = Isotropic(n, n // 5, 100, 1.0)  # the threshold is at n = 485
    X, y, _, _ = sample(dataset, 0)
    constraints = -y[:, None] * np.column_stack([X, np.ones(n)])
    programme = linprog(np.zeros(101), constraints, -np.ones(n), bounds=(None, None))
    assert refusal_code(dataset, Learner("max_margin")) == code
    assert programme.success == (code is None)


@pytest.mark.parametrize(("signal", "code"), [(0.5, "degenerate_fit"), (1.1, None)])
def test_the_hinge_is_refused_where_it_really_collapses(signal, code):
    dataset = Isotropic(2000, 100, 20, signal)
    X, y, _, _ = sample(dataset, 0)
    # β = 0 is optimal when the minority's mean is a mix of majority rows, none above 1/100.
    rows = np.column_stack([X, np.ones(len(y))])
    mix = linprog(np.zeros(1900), A_eq=rows[y < 0].T, b_eq=rows[y > 0].sum(axis=0), bounds=(0, 1))
    assert refusal_code(dataset, Learner("hinge", 0.05)) == code
    assert mix.success == (code is not None)


@pytest.mark.parametrize(("C", "code"), [(3e-4, "intercept_undetermined"), (2e-3, None)])
def test_the_intercept_is_free_where_every_row_really_is_inside_the_margin(C, code):
    dataset = Isotropic(400, 200, 50, 1.0)
    model = SVC(kernel="linear", C=C).fit(*sample(dataset, 0)[:2])
    assert refusal_code(dataset, Learner("hinge", C)) == code
    assert (len(model.support_) == 400) == (code is not None)

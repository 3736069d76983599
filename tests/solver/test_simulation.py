"""The simulated fits are the real learners' optima, and their means match the theory."""

import numpy as np
import orjson
import pytest
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.svm import SVC

from tauwise_solver.ask import work_of
from tauwise_solver.refusal import Refusal
from tauwise_solver.simulation.experiment import Experiment, conclude, design
from tauwise_solver.simulation.fitting import Fitter, NoFit
from tauwise_solver.simulation.trial import run_trial
from tauwise_solver.study import (
    Component,
    Isotropic,
    Learner,
    Objective,
    PerClass,
    Proportions,
    Spectrum,
    Study,
)

WEIGHTS, OFFSETS = PerClass(3.0, 0.5), PerClass(0.5, 0.2)
LOSSES = {
    "logistic": lambda t: np.logaddexp(0, -t),
    "squared_hinge": lambda t: np.maximum(1 - t, 0) ** 2,
    "square": lambda t: (1 - t) ** 2,
}


def sample(n, d):
    labels = np.where(np.arange(n) < n // 4, 1.0, -1.0)
    noise = np.random.default_rng(0).standard_normal((n, d))
    return noise + np.outer(labels, np.full(d, d**-0.5)), labels


def coefficients(fit):
    return np.append(fit.weights, fit.intercept)


def simulate(dataset, learner, repeats):
    plan = design(Experiment(Study(dataset, learner, Objective()), repeats, seed=0))
    return conclude(plan, [run_trial(plan, repeat) for repeat in range(repeats)])


@pytest.mark.parametrize("shape", [(120, 10), (40, 90)])
@pytest.mark.parametrize(
    ("kind", "estimator"),
    [
        ("logistic", LogisticRegression(C=0.3, solver="newton-cholesky", tol=1e-10)),
        ("hinge", SVC(kernel="linear", C=0.3, tol=1e-8)),
        ("square", RidgeClassifier(alpha=1 / (2 * 0.3))),
    ],
)
def test_fits_agree_with_scikit_learn(kind, estimator, shape):
    X, y = sample(*shape)
    estimator.set_params(class_weight={1: WEIGHTS.minority, -1: WEIGHTS.majority}).fit(X, y)
    fit = Fitter(X, y).fit(Learner(kind, C=0.3, class_weight=WEIGHTS))
    expected = np.append(estimator.coef_, estimator.intercept_)
    assert coefficients(fit) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("kind", LOSSES)
def test_tau_weights_and_offsets_enter_the_loss_as_defined(kind):
    X, y = sample(60, 5)

    def objective(theta):
        margins = y * (X @ theta[:-1] + theta[-1])
        loss = np.where(
            y > 0, 3.0 * LOSSES[kind]((margins - 0.5) / 2), 0.5 * LOSSES[kind](margins - 0.2)
        )
        return loss.sum() + theta[:-1] @ theta[:-1] / (2 * 0.3)

    fit = Fitter(X, y).fit(Learner(kind, 0.3, 2.0, WEIGHTS, OFFSETS))
    assert coefficients(fit) == pytest.approx(minimize(objective, np.zeros(6)).x, abs=1e-4)


def test_the_hard_margin_is_the_shortest_fit_that_clears_both_margins():
    X, y = sample(30, 20)
    margins = np.where(y > 0, 3.5, 1.2)
    expected = minimize(
        lambda theta: theta[:-1] @ theta[:-1],
        np.zeros(21),
        constraints={"type": "ineq", "fun": lambda t: y * (X @ t[:-1] + t[-1]) - margins},
        tol=1e-10,
    )
    fit = Fitter(X, y).fit(Learner("max_margin", tau=3.0, offsets=OFFSETS))
    assert coefficients(fit) == pytest.approx(expected.x, abs=1e-4)


@pytest.mark.parametrize(
    ("kind", "shape"), [("max_margin", (200, 3)), ("logistic", (30, 20)), ("hinge", (30, 20))]
)
def test_a_dataset_with_no_optimum_gives_no_fit(kind, shape):
    with pytest.raises(NoFit):
        Fitter(*sample(*shape)).fit(Learner(kind))


@pytest.mark.parametrize(
    "learner",
    [
        Learner("max_margin", tau=2.0),
        *(Learner(kind, 0.05, 2.0, "balanced", OFFSETS) for kind in [*LOSSES, "hinge"]),
    ],
    ids=lambda learner: learner.kind,
)
def test_the_means_match_the_theory(learner):
    components = (Component(4.0, 30, 1.5), Component(0.5, 120, 0.8))
    result = simulate(Spectrum(250, 50, components), learner, repeats=16)
    assert result.fitted == 16
    repairs = result.recommended
    for errors in (repair.errors for repair in (result, *vars(repairs).values())):
        for comparison in (errors.minority, errors.majority, result.auc, result.parameters.rho):
            assert comparison.mean == pytest.approx(
                comparison.theory, abs=4 * comparison.standard_error
            )


def test_repeats_with_no_fit_are_counted_and_flagged():
    result = simulate(Isotropic(110, 55, 30, 1.0), Learner("max_margin"), repeats=20)
    assert 0 < result.fitted < 20
    assert "repeats_without_fit" in [warning.code for warning in result.warnings]


def test_a_ratio_alone_cannot_be_simulated():
    with pytest.raises(Refusal, match="`n` and `d`"):
        simulate(Proportions(2, 0.1, 1.0), Learner(), repeats=1)


def test_parts_stored_by_the_first_release_are_completed_with_the_recipe():
    body = {
        "dataset": {"n": 60, "d": 30, "pi": 0.2, "signal": 1.5},
        "learner": {"kind": "logistic", "C": 1},
        "repeats": 4,
    }
    work = work_of("simulations", orjson.dumps(body))
    parts = [work.compute(part, 2) for part in range(2)]
    names = ["rho", "beta0", "norm", "kappa", "auc"] + [
        f"{model}.{error}"
        for model in ("trained", "threshold", "tau")
        for error in ("minority", "majority", "balanced")
    ]
    old = orjson.dumps([{name: trial[name] for name in names} for trial in orjson.loads(parts[0])])
    assert work.combine([old, parts[1]]) == work.combine(parts)

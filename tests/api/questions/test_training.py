"""The recipe in `recommended.training`: its promises, and models really trained with it."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, ndtr
from sklearn.datasets import load_digits
from sklearn.svm import SVC

import tauwise
from tauwise_solver.simulation.fitting import Fitter
from tauwise_solver.study import Learner, PerClass

PAPER = {"n": 10_000, "d": 4000, "pi": 0.15, "signal": 1.75}
# Each objective, and the field of `errors` that it minimises, or with a minus sign maximises.
OBJECTIVES = [
    ({"kind": "balanced_error"}, 1, "balanced"),
    ({"kind": "cost", "false_negative": 9, "false_positive": 2}, 1, "objective"),
    ({"kind": "recall", "at_least": 0.8}, 1, "majority"),
    ({"kind": "recall", "at_least": 0.8, "positive": "majority"}, 1, "minority"),
    ({"kind": "false_positive_rate", "at_most": 0.05}, 1, "minority"),
    ({"kind": "precision", "at_least": 0.6}, 1, "minority"),
    ({"kind": "fbeta", "beta": 2}, -1, "objective"),
    ({"kind": "mcc"}, -1, "objective"),
]


def following(answer):
    """The learner that the recipe describes."""
    recipe = answer["recommended"]["training"]
    return answer["learner"] | {name: recipe[name] for name in ("tau", "class_weight", "offsets")}


def fit_logistic(learner, X, y):
    """By L-BFGS from zero at its default tolerance, as a training service would."""

    def by_row(pair):
        return np.where(y == 1, pair["minority"], pair["majority"])

    scale, weight = np.where(y == 1, learner["tau"], 1), by_row(learner["class_weight"])
    signed = np.column_stack([X, np.ones(len(y))]) * (2 * y - 1)[:, None]
    ridge = np.append(np.full(X.shape[1], 1 / learner["C"]), 0)

    def loss(theta):
        t = (signed @ theta - by_row(learner["offsets"])) / scale
        value = weight @ np.logaddexp(0, -t) + ridge @ theta**2 / 2
        return value, ridge * theta - signed.T @ (weight * expit(-t) / scale)

    theta = minimize(loss, np.zeros(len(ridge)), jac=True, method="L-BFGS-B").x
    return theta[:-1], theta[-1]


def test_it_is_never_worse_than_the_threshold_and_is_what_its_learner_gives(
    ask, any_dataset, any_learner
):
    for objective, sign, field in OBJECTIVES:
        answer = ask("recommend", any_dataset, learner=any_learner, objective=objective)
        recipe, threshold = (answer["recommended"][k]["errors"] for k in ("training", "threshold"))
        assert sign * recipe[field] <= sign * threshold[field] + 1e-9, objective
        again = ask("recommend", any_dataset, learner=following(answer), objective=objective)
        for name in ("minority", "majority"):
            assert again["errors"][name] == pytest.approx(recipe[name], abs=1e-6), objective


@pytest.mark.parametrize(
    "dataset",
    [
        {"n": 15_000, "d": 22, "pi": 0.017, "signal": 2.78},
        {"n": 63_000, "d": 690, "pi": 0.067, "signal": 2.33},
        {"n": 35_000, "d": 31, "pi": 0.21, "signal": 3.47},
        {"n": 200, "d": 50_000, "pi": 0.1, "signal": 5},
    ],
)
def test_a_hard_margins_recipe_holds_however_few_rows_are_support_vectors(ask, dataset):
    objective = {"kind": "false_positive_rate", "at_most": 0.05}
    answer = ask("recommend", dataset, learner={"kind": "max_margin"}, objective=objective)
    recipe = answer["recommended"]["training"]
    printed = following(answer) | {"kind": recipe["loss"], "C": recipe["C"]}
    errors = ask("recommend", dataset, learner=printed)["errors"]
    for name in ("minority", "majority"):
        assert errors[name] == pytest.approx(recipe["errors"][name], abs=0.01)


def test_where_tau_alone_reaches_the_optimum_it_is_that_tau_and_nothing_else(ask):
    answer = ask("recommend", PAPER)
    recipe = answer["recommended"]["training"]
    assert recipe["tau"] == pytest.approx(4.41857207988)
    assert recipe["class_weight"] == {"minority": 1, "majority": 1}
    assert recipe["offsets"] == {"minority": 0, "majority": 0}
    assert answer["warnings"] == []


def test_where_tau_would_have_to_be_negative_offsets_do_the_job(ask):
    answer = ask("recommend", {"delta": 2, "pi": 0.01, "signal": 1.5})
    recipe = answer["recommended"]["training"]
    assert recipe["tau"] == 1
    assert recipe["offsets"] == pytest.approx({"minority": 1.2012669, "majority": -1.2012669})
    assert recipe["errors"]["balanced"] == pytest.approx(0.291847407847)
    assert answer["warnings"] == []


def test_with_rows_to_spare_the_mildest_recipe_wins_the_tie(ask):
    dataset = {"n": 1e6, "d": 10, "pi": 0.1, "signal": 1}
    learner = {"kind": "logistic", "C": 1, "offsets": {"minority": 1, "majority": 1}}
    recipe = ask("recommend", dataset, learner=learner)["recommended"]["training"]
    assert (recipe["tau"], recipe["class_weight"]["minority"]) == (1, 1)
    assert sum(recipe["offsets"].values()) == pytest.approx(2)


@pytest.mark.parametrize(("at_least", "missed"), [(1, 0), (0, 1)])
def test_an_infinite_threshold_still_has_a_recipe_that_can_be_sent_back(ask, at_least, missed):
    objective = {"kind": "recall", "at_least": at_least}
    beside_the_threshold = {"delta": 17.99, "pi": 0.15, "signal": 1.75}
    answer = ask("recommend", beside_the_threshold, objective=objective)
    again = ask("recommend", beside_the_threshold, learner=following(answer))["errors"]
    assert (again["minority"], again["majority"]) == pytest.approx((missed, 1 - missed), abs=1e-9)


def test_real_gaussian_fits_do_as_forecast_and_beat_the_threshold(ask, make_world):
    world = make_world([(1.0, 150, 1.5)])
    answer = ask("recommend", world.dataset(40, 400), learner={"kind": "logistic", "C": 1})
    errors = []
    for _ in range(12):
        weights, intercept = fit_logistic(following(answer), *world.draw(40, 400))
        margins = weights @ world.mean + np.array([intercept, -intercept])
        errors.append(ndtr(-margins / np.linalg.norm(weights)))
    forecast = answer["recommended"]["training"]["errors"]
    expected = forecast["minority"], forecast["majority"]
    assert np.mean(errors, axis=0) == pytest.approx(expected, abs=0.02)
    assert np.mean(errors) < answer["recommended"]["threshold"]["errors"]["balanced"] - 0.01


def test_on_real_digits_it_beats_balanced_weights_and_tau_alone(ask):
    X, digits = load_digits(return_X_y=True)
    X, y, rng = X / 16, (digits == 8).astype(int), np.random.default_rng(0)
    errors = []
    for _ in range(6):
        train = rng.permutation(len(y)) < 250
        profile, learner = tauwise.summarize(X[train], y[train]), {"kind": "logistic", "C": 1}
        answer = ask("recommend", profile, learner=learner)
        weighted = ask("recommend", profile, learner=learner | {"class_weight": "balanced"})
        tau_alone = answer["learner"] | {"tau": answer["recommended"]["tau"]["value"]}
        for each in (following(answer), weighted["learner"], tau_alone):
            weights, intercept = fit_logistic(each, X[train], y[train])
            wrong = (X[~train] @ weights + intercept > 0) != y[~train]
            errors.append(np.mean([wrong[y[~train] == label].mean() for label in (0, 1)]))
    recipe, balanced, tau = np.reshape(errors, (-1, 3)).mean(axis=0)
    assert recipe < min(balanced, tau) - 0.005


@pytest.mark.parametrize("kind", ["logistic", "hinge"])
def test_tune_gives_a_recipe_that_no_other_c_much_improves(ask, spiked, kind):
    def error(answer):
        return answer["recommended"]["training"]["errors"]["balanced"]

    dataset = spiked.dataset(40, 400)
    tuned = error(ask("tune", dataset, learner={"kind": kind}))
    for C in (0.002, 0.02, 0.2, 2):
        assert tuned < error(ask("recommend", dataset, learner={"kind": kind, "C": C})) + 0.002


@pytest.mark.slow
def test_a_hinge_that_collapses_on_skewed_features_is_given_a_recipe_that_does_not(ask):
    rng = np.random.default_rng(0)

    def draw(n_minority, n_majority):
        y = np.repeat([1, 0], [n_minority, n_majority])
        return rng.exponential(size=(len(y), 3)) + 1.3 * y[:, None], y

    (X, y), (X_test, y_test) = draw(40, 600), draw(2000, 2000)
    answer = ask("recommend", tauwise.summarize(X, y), learner={"kind": "hinge", "C": 1})
    assert "near_degenerate_fit" in [warning["code"] for warning in answer["warnings"]]
    assert np.abs(SVC(kernel="linear", tol=1e-6).fit(X, y).coef_).max() < 1e-3

    recipe = answer["recommended"]["training"]
    pairs = (PerClass(**recipe[name]) for name in ("class_weight", "offsets"))
    fit = Fitter(X, 2.0 * y - 1).fit(Learner("hinge", 1, recipe["tau"], *pairs))
    error = np.mean((X_test @ fit.weights + fit.intercept > 0) != y_test)
    assert error == pytest.approx(recipe["errors"]["balanced"], abs=0.05)
    assert error < 0.2


def test_the_recipe_for_a_hinge_that_may_collapse_keeps_a_floor_on_recall(ask):
    rng, y = np.random.default_rng(0), np.repeat([1, 0], [40, 400])
    fields = {
        "learner": {"kind": "hinge", "C": 1},
        "objective": {"kind": "recall", "at_least": 0.9},
    }
    forecasts = []
    for distance in np.linspace(1.0, 1.2, 8):
        X = rng.exponential(size=(440, 4)) + distance * y[:, None]
        ways = ask("recommend", tauwise.summarize(X, y), **fields)["recommended"]
        forecasts.append([ways[way]["errors"]["objective"] for way in ("threshold", "training")])
    at_threshold, with_recipe = np.min(forecasts, axis=0)
    assert at_threshold < 0.9 < with_recipe

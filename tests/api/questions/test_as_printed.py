"""Models that are trained exactly as an answer says, to the digits that a page prints."""

from itertools import product

import numpy as np
import pytest
from scipy.special import ndtr
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.svm import SVC, LinearSVC

import tauwise
from tauwise.sklearn import linear_estimator
from tauwise_solver.losses import PENALISED

CLASSES = {each.__name__: each for each in (LogisticRegression, RidgeClassifier, SVC, LinearSVC)}
DATASET = {"n": 600, "d": 300, "pi": 0.1, "signal": 1.5}
CAP = {"kind": "false_positive_rate", "at_most": 0.05}
WEIGHTS = {"minority": 4, "majority": 0.5}
LEARNERS = [{"kind": "max_margin"}] + [
    {"kind": kind, "C": C, "class_weight": weights}
    for kind in PENALISED
    for C, weights in ((1e-5, None), (1e-3, WEIGHTS), (1, "balanced"))
]
each_learner = pytest.mark.parametrize("learner", LEARNERS, ids=lambda of: str(list(of.values())))


def mean_errors(train, draws):
    """Exact, over models whose weights and intercept `train(X, y)` gives."""
    rng, y, errors = np.random.default_rng(0), np.arange(600) < 60, []
    for _ in range(draws):
        X = rng.normal(size=(600, 300))
        X[:, 0] += np.where(y, 1.5, -1.5)
        weights, intercept = train(X, y)
        margins = 1.5 * weights[0] + np.array([intercept, -intercept])
        errors.append(ndtr(-margins / np.linalg.norm(weights)))
    return np.mean(errors, axis=0)


def assert_as_forecast(errors, forecast):
    assert errors[0] == pytest.approx(forecast["minority"], abs=0.04)
    assert errors[1] == pytest.approx(forecast["majority"], abs=0.015)


@pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
@each_learner
def test_the_threshold_holds_for_the_printed_estimator(ask, learner):
    answer = ask("recommend", DATASET, learner=learner, objective=CAP)
    threshold = answer["recommended"]["threshold"]

    def train(X, y):
        model = eval(answer["learner"]["estimator"], dict(CLASSES)).fit(X, y)
        return model.coef_.ravel(), model.intercept_.item() - threshold["value"]

    assert_as_forecast(mean_errors(train, 8), threshold["errors"])


@each_learner
def test_the_library_builds_the_same_estimator(ask, learner):
    y = np.arange(60) < 15
    profile = tauwise.summarize(np.random.default_rng(0).normal(size=(60, 200)) + y[:, None] / 4, y)
    printed = eval(
        ask("recommend", profile, learner=learner)["learner"]["estimator"], dict(CLASSES)
    )
    weights = learner.get("class_weight")
    by_label = {0: 0.5, 1: 4} if weights == WEIGHTS else weights
    built = linear_estimator(learner["kind"], learner.get("C"), by_label)
    assert (type(printed), printed.get_params()) == (type(built), built.get_params())


def test_there_is_no_estimator_for_what_scikit_learn_cannot_train(ask):
    tall = DATASET | {"d": 5, "signal": 1}

    def estimator(**learner):
        return ask("recommend", tall, learner=learner)["learner"]["estimator"]

    assert np.inf == eval(estimator(), dict(CLASSES)).C
    assert estimator(kind="logistic", C=1, tau=2) is None
    assert estimator(kind="logistic", C=1, offsets={"minority": 1, "majority": 0}) is None
    assert estimator(kind="hinge", C=None, class_weight="balanced") is None


def to_three_digits(value):
    if isinstance(value, dict):
        return {name: to_three_digits(each) for name, each in value.items()}
    return float(f"{value:.3g}") if isinstance(value, float) else value


@pytest.mark.slow
@pytest.mark.parametrize(
    "learner", [LEARNERS[0], *LEARNERS[1::3], LEARNERS[3]], ids=lambda of: str(list(of.values()))
)
def test_the_recipe_holds_in_pytorch_with_three_digits_and_nothing_else(ask, learner):
    torch = pytest.importorskip("torch")
    recipe = ask("recommend", DATASET, learner=learner, objective=CAP)["recommended"]["training"]
    loss = pytest.importorskip("tauwise.torch").RebalancedLoss(**to_three_digits(recipe))

    def train(X, y):
        X, y, theta = torch.tensor(X), torch.tensor(y), torch.zeros(301).double().requires_grad_()
        optimiser = torch.optim.LBFGS([theta], max_iter=200, line_search_fn="strong_wolfe")

        def objective():
            optimiser.zero_grad()
            total = loss(X @ theta[1:] + theta[0], y) + loss.penalty(theta[1:], len(y))
            total.backward()
            return total

        optimiser.step(objective)
        return theta[1:].detach().numpy(), theta[0].item()

    assert_as_forecast(mean_errors(train, 5), recipe["errors"])


KNIFE_EDGE = (
    {"n": 36_000, "d": 16, "pi": 0.019, "signal": 0.89},
    {"kind": "hinge", "C": 52, "class_weight": "balanced"},
    {"kind": "precision", "at_least": 0.5},
)


@pytest.mark.parametrize(
    ("dataset", "learner", "objective"), [KNIFE_EDGE, *((DATASET, each, CAP) for each in LEARNERS)]
)
def test_a_recipe_survives_a_change_of_one_percent(ask, dataset, learner, objective):
    answer = ask("recommend", dataset, learner=learner, objective=objective)
    recipe, threshold = answer["recommended"]["training"], answer["recommended"]["threshold"]
    assert recipe["errors"]["minority"] < threshold["errors"]["minority"] + 0.002
    trained = answer["learner"] | {k: recipe[k] for k in ("tau", "class_weight", "offsets")}
    for factor, name in product((0.99, 1.01), ("tau", "class_weight", "offsets")):
        given = trained[name]
        changed = (
            given * factor if name == "tau" else given | {"minority": given["minority"] * factor}
        )
        errors = ask("recommend", dataset, learner=trained | {name: changed})["errors"]
        for side in ("minority", "majority"):
            assert errors[side] == pytest.approx(recipe["errors"][side], abs=0.03, rel=0.05)
        assert errors["majority"] < 1.4 * recipe["errors"]["majority"]

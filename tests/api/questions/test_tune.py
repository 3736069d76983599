import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer

import tauwise
from tauwise_solver import constants

ISOTROPIC = {"n": 1000, "d": 500, "pi": 0.1, "signal": 1.5}


def balanced(answer):
    return answer["recommended"]["threshold"]["errors"]["balanced"]


def test_the_answer_is_the_recommendation_for_the_chosen_learner(ask, any_dataset, any_learner):
    answer = ask("tune", any_dataset, learner={"kind": any_learner["kind"]})
    plain = ask("recommend", any_dataset, learner=answer["learner"])
    assert answer["recommended"] == plain["recommended"]
    assert answer["errors"] == plain["errors"]
    assert balanced(answer) <= balanced(ask("recommend", any_dataset, learner=any_learner)) + 1e-3


def test_the_learner_is_logistic_unless_named(ask, any_dataset):
    assert ask("tune", any_dataset)["learner"]["kind"] == "logistic"


def test_the_search_marks_its_choice(ask, spiked):
    answer = ask("tune", spiked.dataset(40, 400))
    search = answer["search"]
    curve, point = search["curves"][search["chosen_curve"]], search["chosen_point"]
    assert search["C"][point] == answer["learner"]["C"]
    assert curve["class_weight"] == answer["learner"]["class_weight"]
    assert curve["loss"][point] == pytest.approx(balanced(answer))
    assert curve["eligible"][point]


@pytest.mark.parametrize("kind", ["logistic", "hinge", "squared_hinge", "square"])
def test_real_models_do_as_forecast_and_no_worse_than_with_another_c(ask, spiked, kind):
    dataset = spiked.dataset(50, 250)

    def real_error(answer):
        spiked.rng = np.random.default_rng(1)
        threshold = answer["recommended"]["threshold"]["value"]
        return spiked.mean_errors(answer["learner"], 50, 250, threshold, repeats=8).mean()

    answer = ask("tune", dataset, learner={"kind": kind})
    tuned = real_error(answer)
    assert tuned == pytest.approx(balanced(answer), abs=0.015)
    for factor in (0.05, 50):
        other = answer["learner"] | {"C": answer["learner"]["C"] * factor, "class_weight": None}
        assert tuned < real_error(ask("recommend", dataset, learner=other))


@pytest.mark.parametrize("pi", [0.02, 0.2, 0.499, 0.5])
@pytest.mark.parametrize("n", [200, 20_000])
def test_the_hinge_stays_clear_of_an_undetermined_intercept(ask, n, pi):
    dataset = ISOTROPIC | {"n": n, "pi": pi}
    learner = ask("tune", dataset, learner={"kind": "hinge"})["learner"]
    assert balanced(ask("recommend", dataset, learner=learner | {"C": learner["C"] / 4})) < 0.5


@pytest.mark.parametrize("pi", [0.1, 0.5])
def test_staying_clear_costs_the_hinge_little(ask, pi):
    hinge, square = (
        ask("tune", ISOTROPIC | {"pi": pi}, learner={"kind": k}) for k in ("hinge", "square")
    )
    assert balanced(hinge) < balanced(square) + 0.004


def test_scores_keep_a_spread_that_an_optimiser_can_resolve(ask):
    # Here the error falls all the way to C = 0.
    assert ask("tune", ISOTROPIC)["scores"]["majority"]["std"] >= 0.05


def test_separable_rows_keep_a_penalty_that_an_optimiser_can_feel(ask, make_world):
    # A loud component with no signal makes the least shrinkage best.
    answer = ask("tune", make_world([(1e3, 3, 0.0), (1.0, 400, 3.0)]).dataset(100, 400))
    search = answer["search"]
    assert answer["scores"]["majority"]["std"] <= 2.5
    assert not search["curves"][search["chosen_curve"]]["eligible"][-1]


def test_ties_go_to_no_weights_and_an_ordinary_c(ask):
    learner = ask("tune", {"n": 1e6, "d": 10, "pi": 0.1, "signal": 1.0})["learner"]
    assert learner["class_weight"] == {"minority": 1, "majority": 1}
    assert 1 <= learner["C"] <= 10


def test_other_units_only_rescale_c(ask, spiked):
    X, y = spiked.draw(30, 200)
    plain, scaled = (ask("tune", tauwise.summarize(X * factor, y)) for factor in (1, 1000))
    assert scaled["learner"]["C"] == pytest.approx(plain["learner"]["C"] / 1e6)
    assert balanced(scaled) == pytest.approx(balanced(plain), abs=1e-5)


def test_the_objective_is_what_is_minimised(ask, spiked):
    answer = ask("tune", spiked.dataset(40, 400), objective={"kind": "recall", "at_least": 0.9})
    errors = answer["recommended"]["threshold"]["errors"]
    curves = answer["search"]["curves"]
    least = min(np.array(curve["loss"])[curve["eligible"]].min() for curve in curves)
    assert errors["minority"] == pytest.approx(0.1)
    assert errors["majority"] == pytest.approx(least, abs=5e-4)


def test_a_hard_margin_is_told_that_it_has_nothing_to_tune(ask):
    answer = ask("tune", ISOTROPIC, learner={"kind": "max_margin"})
    assert answer["search"] is None
    assert "nothing_to_tune" in [warning["code"] for warning in answer["warnings"]]


def test_a_ratio_alone_is_refused(ask):
    problem = ask("tune", {"delta": 2, "pi": 0.1, "signal": 1}, status=422)
    assert problem["field"] == "dataset.delta"


@pytest.mark.parametrize("factor", [1, 100])
def test_unscaled_columns_are_tuned_to_no_worse_than_the_default_c(ask, factor):
    X, y = load_breast_cancer(return_X_y=True)
    X[:, 3] *= factor
    profile = tauwise.summarize(X[::2], y[::2])
    plain = ask("recommend", profile, learner={"kind": "logistic", "C": 1})
    assert balanced(ask("tune", profile)) < balanced(plain) + 0.003


@pytest.mark.parametrize("signal", [1.0, 1.1])
def test_the_hinge_stays_clear_of_a_collapse(ask, signal):
    dataset = {"n": 3200, "d": 8, "n_minority": 200, "signal": signal}
    search = ask("tune", dataset, learner={"kind": "hinge"})["search"]
    weaker = dataset | {"signal": constants.COLLAPSE_MARGIN * signal}
    vary, collapsing = {"input": "C", "values": search["C"]}, 0
    for curve in search["curves"]:
        learner = {"kind": "hinge", "class_weight": curve["class_weight"]}
        status = ask("sweep", weaker, learner=learner, vary=vary)["columns"]["status"]
        collapses = np.array(status) == "degenerate_fit"
        assert not (collapses & curve["eligible"]).any()
        collapsing += (collapses & np.not_equal(curve["loss"], None)).sum()
    assert collapsing


def test_on_a_tall_real_table_the_hinge_is_weighted_near_balance(ask):
    X, y = load_breast_cancer(return_X_y=True)
    rows = np.append(np.flatnonzero(y == 0)[:30], np.flatnonzero(y == 1))
    answer = ask("tune", tauwise.summarize(X[rows, :4], y[rows]), learner={"kind": "hinge"})
    search = answer["search"]
    assert "balanced" in search["curves"][search["chosen_curve"]]["name"]
    assert "near_degenerate_fit" not in [warning["code"] for warning in answer["warnings"]]

import numpy as np
import pytest

import tauwise
from tauwise_solver.simulation.fitting import Fitter
from tauwise_solver.study import Learner, PerClass

CLASSES = {"minority": 1, "majority": 0}


def observed(scores, y):
    return {name: scores[y == label].tolist() for name, label in CLASSES.items()}


def codes(answer):
    return [warning["code"] for warning in answer["warnings"]]


def test_the_setting_of_the_papers_figure_1(ask):
    answer = ask("logits", {"n": 10000, "d": 4000, "pi": 0.15, "signal": 1.75})
    minority, majority = answer["minority"], answer["majority"]
    kappa, beta0, rho = 0.94469434713, -0.596006783985, 0.723465510863
    assert minority["training"]["point_mass"]["score"] / answer["norm"] == pytest.approx(kappa)
    assert majority["training"]["point_mass"]["score"] / answer["norm"] == pytest.approx(-kappa)
    assert minority["test"]["mean"] / answer["norm"] == pytest.approx(1.75 * rho + beta0)
    assert minority["test"]["error"] == pytest.approx(0.251410453314)
    assert minority["training"]["error"] == majority["training"]["error"] == 0
    assert minority["support_vectors"] > 0.5 > majority["support_vectors"]
    transport = minority["transport"]
    assert transport["training"] == pytest.approx(np.maximum(transport["test"], 1))


def test_each_distribution_has_the_mass_and_mean_that_it_states(ask, any_dataset, any_learner):
    answer = ask("logits", any_dataset, learner=any_learner | {"tau": 1.5})
    for law in (answer[name][part] for name in CLASSES for part in ("training", "test")):
        score, density = np.array(law["score"]), np.array(law["density"])
        atom = law["point_mass"] or {"score": 0, "share": 0}
        assert np.all(np.diff(score) >= 0)
        assert np.trapezoid(density, score) + atom["share"] == pytest.approx(1, abs=2e-3)
        mean = np.trapezoid(score * density, score) + atom["score"] * atom["share"]
        assert mean == pytest.approx(law["mean"], abs=5e-3)


@pytest.mark.parametrize("kind", ["max_margin", "logistic", "hinge", "squared_hinge", "square"])
def test_training_scores_of_scikit_learn_follow_the_forecast(ask, spiked, kind):
    learner = {"kind": kind} if kind == "max_margin" else {"kind": kind, "C": 0.01}
    dataset, y, scores = spiked.dataset(100, 300), [], []
    learner = ask("logits", dataset, learner=learner)["learner"]
    for _ in range(10):
        X, labels = spiked.draw(100, 300)
        scores.append(spiked.train(learner, X, labels).decision_function(X))
        y.append(labels)
    y, scores = np.concatenate(y), np.concatenate(scores)
    answer = ask("logits", dataset, learner=learner, observed=observed(scores, y))

    assert "observed_scores_differ" not in codes(answer)
    for name, label in CLASSES.items():
        margins, forecast = (2 * label - 1) * scores[y == label], answer[name]
        assert forecast["observed"]["relative_w2"] < 0.1
        assert np.mean(margins < 0) == pytest.approx(forecast["training"]["error"], abs=0.025)
        assert margins.std() == pytest.approx(forecast["training"]["std"], rel=0.12)
        if kind in ("logistic", "square"):
            assert forecast["support_vectors"] is None
        else:
            assert np.mean(margins < 1.002) == pytest.approx(forecast["support_vectors"], abs=0.03)


@pytest.mark.parametrize("kind", ["logistic", "hinge"])
def test_tau_weights_and_offsets_shape_the_training_scores(ask, spiked, kind):
    learner = Learner(kind, 0.03, 2.0, PerClass(3.0, 0.8), PerClass(0.5, -0.2))
    draws = [spiked.draw(100, 300) for _ in range(6)]
    fits = [Fitter(X, 2.0 * y - 1).fit(learner) for X, y in draws]
    scores = [X @ fit.weights + fit.intercept for (X, _), fit in zip(draws, fits, strict=True)]
    sent = observed(np.concatenate(scores), np.concatenate([y for _, y in draws]))
    fields = vars(learner) | {
        "class_weight": vars(learner.class_weight),
        "offsets": vars(learner.offsets),
    }
    answer = ask("logits", spiked.dataset(100, 300), learner=fields, observed=sent)
    assert max(answer[name]["observed"]["relative_w2"] for name in CLASSES) < 0.1


def test_a_profile_describes_its_own_model_and_no_other(ask, make_world):
    world = make_world([(9.0, 20, 2.0), (1.0, 180, 1.2)], minority_spread=1.4)
    X, y = world.draw(200, 600)
    profile, learner = tauwise.summarize(X, y), {"kind": "logistic", "C": 0.1}
    scores = world.train(
        ask("logits", profile, learner=learner)["learner"], X, y
    ).decision_function(X)
    right = ask("logits", profile, learner=learner, observed=observed(scores, y))
    assert right["minority"]["observed"]["relative_w2"] < 0.2
    assert "observed_scores_differ" not in codes(right)
    for wrong_learner, wrong_scores in ((learner | {"C": 0.001}, scores), (learner, -scores)):
        wrong = ask("logits", profile, learner=wrong_learner, observed=observed(wrong_scores, y))
        assert "observed_scores_differ" in codes(wrong)


def test_the_distance_from_one_score_is_the_root_mean_square_gap_to_it(ask):
    dataset, sent = {"n": 500, "d": 50, "pi": 0.2, "signal": 1}, {"minority": [2], "majority": [-1]}
    answer = ask("logits", dataset, observed=sent)
    for name, (score,) in sent.items():
        law = answer[name]["training"]
        expected = np.hypot(law["mean"] - score, law["std"])
        assert answer[name]["observed"]["w2"] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("scores", [[], [0.0] * 100_001, ["1"]])
def test_observed_scores_are_a_bounded_list_of_numbers(ask, scores):
    dataset = {"n": 500, "d": 50, "pi": 0.2, "signal": 1}
    problem = ask("logits", dataset, status=422, observed={"minority": scores, "majority": [0]})
    assert problem["field"].startswith("observed.minority")

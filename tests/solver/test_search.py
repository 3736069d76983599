"""Each objective's threshold and τ against a brute-force search."""

import random
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr

from tauwise_solver.kernel.decision import Aim, Goal, best_threshold, errors_at, objective_value
from tauwise_solver.kernel.problem import Scores
from tauwise_solver.per_class import PerClass
from tauwise_solver.questions.recommend import recommend
from tauwise_solver.refusal import Refusal
from tauwise_solver.study import Isotropic, Learner, Objective, Study
from tauwise_solver.theory.grid import forecast_grid
from tauwise_solver.theory.population import population_of

PREVALENCE = 0.08
OBJECTIVES = [
    Objective("balanced_error", PREVALENCE),
    Objective("cost", PREVALENCE, cost_ratio=5),
    Objective("recall", PREVALENCE, limit=0.8),
    Objective("false_positive_rate", PREVALENCE, limit=0.05),
    Objective("f1", PREVALENCE),
    Objective("fbeta", PREVALENCE, beta=2),
    Objective("precision", PREVALENCE, limit=0.3),
    Objective("mcc", PREVALENCE),
]


def loss(objective, missed, flagged):
    """The objective from its definition. A broken constraint is worse than any kept one."""
    found, false_alarms = PREVALENCE * (1 - missed), (1 - PREVALENCE) * flagged
    called = np.maximum(found + false_alarms, 1e-300)
    spread = np.maximum(called * (1 - called), 1e-12) * PREVALENCE * (1 - PREVALENCE)
    return {
        "balanced_error": (missed + flagged) / 2,
        "cost": 5 * PREVALENCE * missed + false_alarms,
        "recall": np.where(missed <= 0.2 + 1e-8, flagged, 1 + missed),
        "false_positive_rate": np.where(flagged <= 0.05 + 1e-8, missed, 1 + flagged),
        "f1": -2 * found / (found + false_alarms + PREVALENCE),
        "fbeta": -5 * found / (found + false_alarms + 4 * PREVALENCE),
        "precision": np.where(found >= (0.3 - 1e-8) * (found + false_alarms), missed, 2),
        "mcc": (PREVALENCE * called - found) / np.sqrt(spread),
    }[objective.kind]


def answers(objective, count):
    rng = random.Random(objective.kind)
    while count:
        n, pi = 10 ** rng.uniform(2.5, 4.5), 10 ** rng.uniform(-2, -0.31)
        dataset = Isotropic(n, n * pi, n * 10 ** rng.uniform(-2, 1), rng.uniform(0.3, 3))
        kind = rng.choice(["auto", "logistic", "hinge", "squared_hinge", "square"])
        learner = Learner(
            kind,
            None if kind == "auto" else 10 ** rng.uniform(-4, 2),
            rng.choice([1, 2.5]),
            rng.choice([PerClass(1, 1), "balanced"]),
            rng.choice([PerClass(0, 0), PerClass(0.5, -0.25)]),
        )
        try:
            yield dataset, recommend(Study(dataset, learner, objective))
            count -= 1
        except Refusal:
            continue


@pytest.mark.parametrize("objective", OBJECTIVES, ids=lambda objective: objective.kind)
def test_no_threshold_beats_the_recommended_one(objective):
    for _, answer in answers(objective, 30):
        high, low, best = (
            answer.scores.minority,
            answer.scores.majority,
            answer.recommended.threshold,
        )
        grid = np.linspace(low.mean - 9 * low.std, high.mean + 9 * high.std, 5001)
        cuts = np.append(
            grid, {"minority": -np.inf, "majority": np.inf}.get(best.always, best.value)
        )
        missed, flagged = ndtr((cuts - high.mean) / high.std), ndtr((low.mean - cuts) / low.std)
        assert (best.errors.minority, best.errors.majority) == pytest.approx(
            (missed[-1], flagged[-1])
        )
        losses = loss(objective, missed, flagged)
        assert losses[-1] <= losses.min() + 1e-12


@pytest.mark.parametrize("objective", OBJECTIVES, ids=lambda objective: objective.kind)
def test_no_tau_beats_the_recommended_one(objective):
    for dataset, answer in answers(objective, 40):
        best, population = answer.recommended.tau, population_of(dataset)
        taus = np.append(np.geomspace(1e-3, 1e3, 601), best.value)
        retrained = forecast_grid(population, answer.learner, objective, tau=taus)
        _, missed, flagged, _ = retrained.at_zero
        assert (best.errors.minority, best.errors.majority) == pytest.approx(
            (missed[-1], flagged[-1]), abs=1e-7
        )
        least = loss(objective, missed, flagged)[retrained.status == 0].min()
        assert loss(objective, best.errors.minority, best.errors.majority) <= least + 1e-7


def test_the_best_tau_can_lie_below_one_and_fall_short():
    answer = recommend(Study(Isotropic(4000, 800, 400, 1), Learner("logistic"), Objective()))
    tau = answer.recommended.tau
    assert tau.value == pytest.approx(0.27, abs=0.01)
    assert tau.errors.balanced == pytest.approx(0.2206, abs=5e-5)
    assert not tau.attained


@pytest.mark.parametrize("aim", [Aim.COST, Aim.F_SCORE, Aim.PRECISION, Aim.CORRELATION])
@pytest.mark.parametrize("skews", [(0.0, 0.0), (0.5, 0.1), (-0.3, 0.6), (0.0, -0.4)])
def test_no_cut_beats_the_best_one_for_unequal_or_skewed_classes(aim, skews):
    rng = random.Random(0)
    cuts = []
    for _ in range(30):
        scores = Scores(0.0, rng.uniform(0, 1.5), rng.uniform(0.4, 2.5), 1.0, *skews)
        odds, level = 10 ** rng.uniform(-1.5, 1.5), rng.uniform(0.2, 0.9)
        goal = Goal(aim, odds, level, positive=rng.choice([1, -1]))
        cuts.append(best_threshold(goal, scores))
        least = min(
            objective_value(goal, errors_at(scores, cut)) for cut in np.linspace(-25, 25, 501)
        )
        assert objective_value(goal, errors_at(scores, cuts[-1])) <= least + 1e-9
    assert np.isfinite(cuts).any()
    assert any(skews) or aim == Aim.CORRELATION or np.isinf(cuts).any()


def test_an_infinite_threshold_is_null_and_names_the_class():
    study = Study(Isotropic(1000, 100, 500, 0), Learner(), Objective("cost"))
    threshold = recommend(study).recommended.threshold
    assert (threshold.value, threshold.always) == (None, "majority")
    assert threshold.errors.precision is None
    threshold = recommend(
        replace(study, objective=Objective("recall", limit=1))
    ).recommended.threshold
    assert (threshold.value, threshold.always) == (None, "minority")

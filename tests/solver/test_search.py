"""Each objective's threshold and τ against a brute-force search."""

import random
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr

from tauwise_solver.kernel.decision import best_threshold, errors_at, objective_value
from tauwise_solver.kernel.problem import Criterion, Scores
from tauwise_solver.objectives import criterion_of
from tauwise_solver.questions.recommend import recommend
from tauwise_solver.refusal import Refusal
from tauwise_solver.study import Isotropic, Learner, Objective, PerClass, Study
from tauwise_solver.theory.forecast import forecast_grid
from tauwise_solver.theory.population import population_of

PREVALENCE = 0.08
OBJECTIVES = [
    Objective(kind, terms, PREVALENCE)
    for kind, terms in {
        "balanced_error": {},
        "cost": {"false_negative": 5, "false_positive": 1},
        "recall": {"at_least": 0.8},
        "false_positive_rate": {"at_most": 0.05},
        "f1": {},
        "fbeta": {"beta": 2},
        "precision": {"at_least": 0.3},
        "mcc": {},
        "flag_rate": {"at_most": 0.05},
    }.items()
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
        "flag_rate": np.where(called <= 0.05 + 1e-8, missed, 1 + called),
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
        missed, flagged = retrained.minority_error, retrained.majority_error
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


@pytest.mark.parametrize("objective", OBJECTIVES, ids=lambda objective: objective.kind)
def test_no_threshold_beats_the_best_one_for_classes_of_unequal_spread(objective):
    rng, found = random.Random(0), []
    for _ in range(60):
        scores = Scores(0.0, rng.uniform(0, 1.5), rng.uniform(0.4, 2.5), 1.0)
        either = replace(objective, positive=rng.choice(["minority", "majority"]))
        criterion = criterion_of(either, rng.uniform(0.03, 0.97))
        found.append(best_threshold(criterion, scores))
        values = [
            objective_value(criterion, errors_at(scores, threshold))
            for threshold in [*np.linspace(-25, 25, 501), found[-1]]
        ]
        assert values[-1] <= min(values) + 1e-9
    assert np.isfinite(found).any()


def test_a_budget_on_all_flagged_rows_is_a_bound_like_the_others():
    """At a prevalence of 0.1, 0.1·recall + 0.9·false-positive rate may be 0.05."""
    criterion = Criterion(1.0, 0.0, bounded=-1.0, level=0.05 / 0.9, slope=-0.1 / 0.9)
    scores = Scores(0.0, 1.0, 1.3, 1.0)
    missed, flagged = errors_at(scores, best_threshold(criterion, scores))
    assert 0.1 * (1 - missed) + 0.9 * flagged == pytest.approx(0.05)


def test_an_infinite_threshold_is_null_and_names_the_class():
    costs = Objective("cost", {"false_negative": 1, "false_positive": 1})
    study = Study(Isotropic(1000, 100, 500, 0), Learner(), costs)
    threshold = recommend(study).recommended.threshold
    assert (threshold.value, threshold.always) == (None, "majority")
    assert threshold.errors.precision is None
    threshold = recommend(
        replace(study, objective=Objective("recall", {"at_least": 1}))
    ).recommended.threshold
    assert (threshold.value, threshold.always) == (None, "minority")

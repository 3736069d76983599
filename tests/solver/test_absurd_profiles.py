"""Whatever gets past validation ends in the right answer or a refusal, after bounded work."""

from dataclasses import replace

import numpy as np
import orjson
import pytest

import tauwise
from tauwise_solver.ask import ask
from tauwise_solver.kernel.problem import Status
from tauwise_solver.questions.learning_curve import LearningCurve, with_likely_shape
from tauwise_solver.refusal import Refusal
from tauwise_solver.study import Isotropic, Learner, Objective, Study
from tauwise_solver.summaries.profile import Profile
from tauwise_solver.theory.forecast import forecast_grid
from tauwise_solver.theory.population import population_of

WIDE = Isotropic(1000, 100, 500, 1.5)
# For each question, its own fields, and a figure of its answer that does not depend on the units.
QUESTIONS = {
    "recommend": ({}, lambda answer: answer["recommended"]["threshold"]["value"]),
    "tune": ({}, lambda answer: answer["recommended"]["threshold"]["errors"]["balanced"]),
    "logits": ({}, lambda answer: answer["minority"]["training"]["error"]),
    "plan": ({"target": {"balanced_error": 0.1}}, lambda answer: answer["floor"]),
    "sweep": (
        {"vary": {"input": "tau", "start": 0.1, "stop": 10}, "include": ["tau"]},
        lambda answer: answer["columns"]["threshold_balanced_error"],
    ),
}


@pytest.fixture(scope="module")
def profile():
    y = (np.arange(120) < 20).astype(int)
    return tauwise.summarize(np.random.default_rng(0).normal(size=(120, 10)) + 0.5 * y[:, None], y)


def answer_to(name, profile, C, **factors):
    edited = {key: np.multiply(profile[key], factor).tolist() for key, factor in factors.items()}
    body = {"dataset": profile | edited, "learner": {"kind": "logistic", "C": C}}
    return orjson.loads(ask(name, orjson.dumps(body | QUESTIONS[name][0])))


@pytest.mark.parametrize("factors", [{"ridge": 1e140}, {"ridge": 1e12}, {"trace": 1e-99}])
@pytest.mark.parametrize("name", QUESTIONS)
def test_a_profile_whose_ridges_contradict_its_trace_is_refused(profile, factors, name):
    with pytest.raises(Refusal) as refused:
        answer_to(name, profile, 1, **factors)
    assert (refused.value.code, refused.value.field) == ("contradictory_fields", "dataset.ridge")


@pytest.mark.parametrize("factor", [1e-12, 1e12])
@pytest.mark.parametrize("name", QUESTIONS)
def test_a_profile_in_far_other_units_gets_the_same_answer(profile, factor, name):
    """Scaling both the ridges and the trace is scaling the features, which a scaled C undoes."""
    figure = QUESTIONS[name][1]
    scaled = answer_to(name, profile, 1 / factor, ridge=factor, trace=factor)
    assert figure(scaled) == pytest.approx(figure(answer_to(name, profile, 1)), rel=1e-3)


@pytest.mark.parametrize("name", ["recommend", "logits", "sweep"])
def test_on_absurdly_large_features_a_penalty_counts_for_nothing(profile, name):
    figure = QUESTIONS[name][1]
    huge = answer_to(name, profile, 1, ridge=1e140, trace=1e140)
    assert figure(huge) == pytest.approx(figure(answer_to(name, profile, None)), rel=1e-3)


def test_cases_with_no_solution_do_not_spoil_those_after_them():
    signals = np.append(np.full(20, np.nan), 1.0)
    fits = forecast_grid(
        population_of(WIDE), Learner("logistic", 1.0), Objective(), signal_factor=signals
    )
    assert fits.status.tolist() == [Status.NOT_CONVERGED] * 20 + [Status.SOLVED]


def test_a_learning_curve_that_is_all_noise_is_not_explored_for_ever():
    curve = LearningCurve(
        Study(WIDE, Learner(), Objective()), population_of(WIDE), "both", "balanced_error"
    )
    curve.errors = lambda sizes: np.random.default_rng(0).random(len(sizes))
    assert len(curve.explore(0.5)[0]) <= 2000


def test_blocks_beyond_the_reach_of_the_ridges_keep_their_measured_shape(profile):
    population = population_of(Profile.model_validate(profile).dataset())
    shrunk = replace(population, blocks=population.blocks * [1e-200, 1, 1e-200])
    assert with_likely_shape(shrunk).mahalanobis_signal == pytest.approx(1)

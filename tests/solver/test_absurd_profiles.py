"""Whatever gets past validation ends in an answer or a refusal, after a bounded amount of work."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import orjson
import pytest

import tauwise
from tauwise_solver.ask import ask
from tauwise_solver.kernel.problem import Status
from tauwise_solver.questions.extrapolation import with_likely_shape
from tauwise_solver.questions.learning_curve import LearningCurve
from tauwise_solver.refusal import Refusal
from tauwise_solver.requests.profile import ProfileInput
from tauwise_solver.study import Isotropic, Learner, Objective, Study
from tauwise_solver.theory.grid import forecast_grid
from tauwise_solver.theory.population import population_of

WIDE = Isotropic(1000, 100, 500, 1.5)
QUESTIONS = {
    "recommend": {},
    "tune": {},
    "logits": {},
    "plan": {"target": {"balanced_error": 0.1}},
    "sweep": {"vary": {"input": "tau", "start": 0.1, "stop": 10}, "include": ["tau"]},
}


@pytest.fixture(scope="module")
def profile():
    y = (np.arange(120) < 20).astype(int)
    return tauwise.summarize(np.random.default_rng(0).normal(size=(120, 30)) + 0.4 * y[:, None], y)


@pytest.mark.parametrize(
    "factors",
    [{"ridge": 1e140}, {"ridge": 1e12}, {"trace": 1e-99}, {"ridge": 1e140, "trace": 1e140}],
)
@pytest.mark.parametrize("name", QUESTIONS)
def test_an_edited_profile_is_answered_or_refused(profile, factors, name):
    edited = profile | {
        k: np.multiply(profile[k], factor).tolist() for k, factor in factors.items()
    }
    body = {"dataset": edited, "learner": {"kind": "logistic", "C": 1}} | QUESTIONS[name]
    with suppress(Refusal):
        assert orjson.loads(ask(name, orjson.dumps(body)))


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
    population = population_of(ProfileInput.model_validate(profile).dataset())
    shrunk = replace(population, blocks=population.blocks * [1e-200, 1, 1e-200])
    assert with_likely_shape(shrunk).mahalanobis_signal == pytest.approx(1)

"""Random studies from the whole domain, and how each one ends."""

import math
import random
from collections.abc import Iterator
from typing import get_args

from tauwise_solver.kernel.batch import Search
from tauwise_solver.losses import LearnerKind
from tauwise_solver.objectives import OBJECTIVES
from tauwise_solver.refusal import Refusal
from tauwise_solver.study import (
    ClassName,
    Component,
    Dataset,
    Isotropic,
    Learner,
    Objective,
    ObjectiveKind,
    PerClass,
    Spectrum,
    Study,
)
from tauwise_solver.theory.forecast import forecast, forecasts
from tauwise_solver.theory.population import population_of

GREATEST_RESIDUAL = 1e-9


def random_studies(count: int, seed: int) -> Iterator[Study]:
    rng = random.Random(seed)
    for _ in range(count):
        yield Study(_dataset(rng), _learner(rng), _objective(rng))


def ending(study: Study) -> str:
    """`solved` if the residual bears the answer out, else the refusal's code or `bad_residual`."""
    try:
        population = population_of(study.dataset)
        forecasts(population, study.learner, study.objective, Search.TAU)
        (fit,) = forecasts(population, study.learner, study.objective, Search.RESIDUAL)
    except Refusal as refusal:
        return refusal.code
    return "solved" if fit.residual < GREATEST_RESIDUAL else "bad_residual"


def _log_uniform(rng: random.Random, low: float, high: float) -> float:
    """With a share of the draws on the bounds themselves."""
    value = math.exp(rng.uniform(math.log(low), math.log(high)))
    return rng.choices([value, low, high], [0.94, 0.03, 0.03])[0]


def _dataset(rng: random.Random) -> Dataset:
    while True:
        pi, d = _log_uniform(rng, 1e-6, 0.5), _log_uniform(rng, 1, 1e9)
        n = d * _log_uniform(rng, 1e-4, 1e5)
        if n * pi >= 2 and n <= 1e12:
            break
    signal = rng.choices([rng.uniform(0, 20), _log_uniform(rng, 1e-3, 20), 0], [5, 14, 1])[0]
    if rng.random() < 0.1:
        n = max(min(_beside_threshold(rng, pi, signal) * d, 1e12, 1e5 * d), 2 / pi)
    if rng.random() < 0.7:
        return Isotropic(n, n * pi, d, signal)
    shares = [rng.random() ** 3 for _ in range(rng.randint(2, 6))]
    components = []
    for share in shares:
        variance, part = _log_uniform(rng, 1e-3, 1e3), rng.random() / len(shares)
        dimensions = max(d * share / sum(shares), 1)
        components.append(Component(variance, dimensions, signal * math.sqrt(variance * part)))
    return Spectrum(n, n * pi, tuple(components))


def _beside_threshold(rng: random.Random, pi: float, signal: float) -> float:
    population = population_of(Isotropic(1, pi, 1, signal))
    threshold = forecast(population, Learner("square", 1.0), Objective()).separability_threshold
    return threshold * (1 + rng.choice([-1, 1, 1]) * _log_uniform(rng, 1e-9, 0.1))


def _learner(rng: random.Random) -> Learner:
    learner = Learner(rng.choice([*get_args(LearnerKind), "logistic", "hinge"]))
    if learner.kind not in ("auto", "max_margin") and rng.random() < 0.8:
        learner.C = _log_uniform(rng, 1e-6, 1e6)
    if rng.random() < 0.3:
        learner.tau = _log_uniform(rng, 1e-3, 1e3)
    weights = PerClass(_log_uniform(rng, 1e-3, 1e3), _log_uniform(rng, 1e-3, 1e3))
    if rng.random() < 0.5:
        learner.class_weight = "balanced" if rng.random() < 0.5 else weights
    if rng.random() < 0.2:
        learner.offsets = PerClass(rng.uniform(-1, 5), rng.uniform(-3, 1))
    return learner


def _objective(rng: random.Random) -> Objective:
    kind = rng.choice(get_args(ObjectiveKind))
    prevalence = _log_uniform(rng, 1e-4, 0.9) if rng.random() < 0.3 else None
    terms = {"false_negative": _log_uniform(rng, 1e-2, 1e4), "false_positive": 1.0}
    terms["at_least"] = terms["at_most"] = rng.choice([rng.random(), _log_uniform(rng, 1e-4, 0.5)])
    terms["beta"] = _log_uniform(rng, 0.1, 10)
    own = {name: terms[name] for name in OBJECTIVES[kind].terms}
    return Objective(kind, own, prevalence, positive=rng.choice(get_args(ClassName)))

"""The solver, called from Python, beside the textbook's way."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import orjson

from benchmarks.domain import answer
from benchmarks.speed import inputs, textbook
from benchmarks.speed.inputs import Body
from benchmarks.speed.table import ROUNDS, Timing, baseline, costs, cpu_times, faster
from tauwise_solver.ask import QUESTIONS
from tauwise_solver.losses import PENALISED
from tauwise_solver.theory.forecast import forecast
from tauwise_solver.theory.population import population_of
from tests.support.domain import random_studies

Job = tuple[Callable[[Any], object], list[Any]]


def job(path: str, body: Callable[[], Body], count: int) -> Job:
    question = QUESTIONS[path.removeprefix("/v1/")]
    return question.solve, [question.parse(orjson.dumps(body())) for _ in range(count)]


def solver() -> None:
    _, studies = recommendations = job("/v1/recommend", _isotropic_study, 20_000)
    datasets = [study.dataset for study in studies]
    _require_agreement(studies[:50])
    domain = list(random_studies(10_000, seed=7))
    objectives = {
        f"logistic, for the objective {objective['kind']}": job(
            "/v1/recommend", partial(_logistic_study, objective), 200
        )
        for objective in inputs.OBJECTIVES
    }
    single_solves = {
        f"one solve: {kind}, {dataset.__name__}": _single_solves(dataset, kind)
        for kind in PENALISED
        for dataset in (inputs.isotropic, inputs.spectrum, inputs.profile)
    }
    searches = {
        f"with all that it recommends: {kind}": job(
            "/v1/recommend", partial(_isotropic_study, kind), 500
        )
        for kind in PENALISED
    }
    seconds = cpu_times(
        {
            "textbook": (textbook.solve, datasets[:300]),
            "max-margin": recommendations,
            "sweep": job("/v1/sweep", lambda: inputs.sweep(100), 20),
            "textbook calibration": (textbook.calibrate, datasets[:40]),
            "calibration": job("/v1/calibration", _isotropic_study, 3000),
            "domain": (answer, domain),
            **single_solves,
            **searches,
            **objectives,
        }
    )
    base = Timing.of(seconds["textbook"])
    baseline("textbook max-margin solve", base)
    faster(
        "max-margin, with all that it recommends",
        Timing.of(seconds["max-margin"]),
        base,
        300,
    )
    faster(
        "the same, per point of a 10,000-point sweep",
        Timing.of(seconds["sweep"], 10_000),
        base,
        500,
    )
    for name in single_solves:
        faster(name, Timing.of(seconds[name]), base, 30)
    for name in searches:
        faster(name, Timing.of(seconds[name]), base, 15 if name.endswith("logistic") else None)
    for name in objectives:
        faster(name, Timing.of(seconds[name]), base)
    faster("any recommendation, anywhere in the domain", Timing.of(seconds["domain"]), base)
    # Timed again, so that a pause of the machine or the collector does not pass for a corner.
    in_turn = [study for turn in range(ROUNDS) for study in domain[turn::ROUNDS]]
    slowest = [in_turn[i] for i in np.argsort(seconds["domain"])[-20:]]
    corner = max(cpu_times({"again": (answer, slowest)})["again"])
    costs(
        "the slowest of those 10,000, against 10 ms",
        Timing.of([corner]),
        base,
        round(0.01 / base.median, 1),
    )
    base = Timing.of(seconds["textbook calibration"])
    baseline("textbook solve with calibration", base)
    faster("max-margin with calibration", Timing.of(seconds["calibration"]), base, 200)


def questions() -> None:
    datasets = [study.dataset for study in job("/v1/recommend", _isotropic_study, 100)[1]]
    jobs = {name: job(path, body, 15) for name, (path, body) in inputs.QUESTIONS.items()}
    seconds = cpu_times({"textbook": (textbook.solve, datasets), **jobs})
    base = Timing.of(seconds["textbook"])
    baseline("textbook max-margin solve", base)
    for name in jobs:
        costs(name, Timing.of(seconds[name]), base)


def _isotropic_study(kind: str = "max_margin") -> Body:
    return inputs.study(inputs.isotropic(), kind)


def _logistic_study(objective: Body) -> Body:
    return _isotropic_study("logistic") | {"objective": objective}


def _single_solves(dataset: Callable[[], Body], kind: str) -> Job:
    """From a population to the fit and its threshold. A profile is estimated beforehand."""
    _, studies = job("/v1/recommend", lambda: inputs.study(dataset(), kind), 500)
    arguments = [(population_of(s.dataset), s.learner, s.objective) for s in studies]
    return lambda case: forecast(*case), arguments


def _require_agreement(studies: list[Any]) -> None:
    """A baseline is only fair if it solves the same problem. It finds a wrong root now and then."""
    fits = [forecast(population_of(s.dataset), s.learner, s.objective) for s in studies]
    agreeing = sum(
        abs(textbook.solve(study.dataset)[0] - fit.rho) < 1e-6
        for study, fit in zip(studies, fits, strict=True)
    )
    if agreeing < 0.8 * len(studies):
        raise SystemExit(f"The baseline agrees on only {agreeing} of {len(studies)} inputs.")

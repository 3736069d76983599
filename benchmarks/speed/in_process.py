"""The solver, called from Python, beside the textbook's way."""

from collections.abc import Callable
from functools import partial
from typing import Any

import orjson

from benchmarks.domain import ending, random_studies
from benchmarks.speed import inputs, textbook
from benchmarks.speed.inputs import Body
from benchmarks.speed.table import Timing, baseline, costs, cpu_times, faster
from tauwise_solver.ask import QUESTIONS
from tauwise_solver.questions.recommend import recommend
from tauwise_solver.theory.forecast import forecast
from tauwise_solver.theory.population import population_of

Job = tuple[Callable[[Any], object], list[Any]]


def job(path: str, body: Callable[[], Body], count: int) -> Job:
    question = QUESTIONS[path.removeprefix("/v1/")]
    return question.solve, [question.parse(orjson.dumps(body())) for _ in range(count)]


def solver() -> None:
    _, studies = recommendations = job("/v1/recommend", _isotropic_study, 20_000)
    datasets = [study.dataset for study in studies]
    _require_agreement(studies[:50])
    single_solves = {
        f"one solve: {kind}, {dataset.__name__}": _single_solves(dataset, kind)
        for kind in inputs.LOSSES
        for dataset in (inputs.isotropic, inputs.spectrum, inputs.profile)
    }
    searches = {
        f"with the search for τ: {kind}": job("/v1/recommend", partial(_isotropic_study, kind), 500)
        for kind in inputs.LOSSES
    }
    seconds = cpu_times(
        {
            "textbook": (textbook.solve, datasets[:300]),
            "max-margin": recommendations,
            "sweep": job("/v1/sweep", lambda: inputs.sweep(100), 20),
            "textbook calibration": (textbook.calibrate, datasets[:40]),
            "calibration": job("/v1/calibration", _isotropic_study, 3000),
            "domain": (ending, list(random_studies(10_000, seed=7))),
            **single_solves,
            **searches,
        }
    )
    base = Timing.of(seconds["textbook"])
    baseline("textbook max-margin solve", base)
    faster(
        "max-margin, with τ and the separability threshold",
        Timing.of(seconds["max-margin"]),
        base,
        200,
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
        faster(name, Timing.of(seconds[name]), base)
    faster("any learner with τ, anywhere in the domain", Timing.of(seconds["domain"]), base)
    costs("the slowest of those 10,000", Timing.of([max(seconds["domain"])]), base)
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


def _single_solves(dataset: Callable[[], Body], kind: str) -> Job:
    """From a population to the fit and its threshold. A profile is estimated beforehand."""
    _, studies = job("/v1/recommend", lambda: inputs.study(dataset(), kind), 500)
    arguments = [(population_of(s.dataset), s.learner, s.objective) for s in studies]
    return lambda case: forecast(*case), arguments


def _require_agreement(studies: list[Any]) -> None:
    """A baseline is only fair if it solves the same problem. It finds a wrong root now and then."""
    agreeing = sum(
        abs(textbook.solve(study.dataset)[0] - recommend(study).parameters.rho) < 1e-6
        for study in studies
    )
    if agreeing < 0.8 * len(studies):
        raise SystemExit(f"The baseline agrees on only {agreeing} of {len(studies)} inputs.")

"""How many rows does a target error take?"""

from dataclasses import dataclass, replace

import numpy as np

from tauwise_solver import constants
from tauwise_solver.answers.recommendation import Bounds, Errors
from tauwise_solver.caveats import Caveat, caveat, caveats
from tauwise_solver.errors import errors_of
from tauwise_solver.kernel.batch import Fit
from tauwise_solver.kernel.problem import Array
from tauwise_solver.questions import learning_curve as curves
from tauwise_solver.questions.assessment import assess, warnings_of
from tauwise_solver.questions.recommend import finite
from tauwise_solver.study import Objective, Study, require_rows
from tauwise_solver.theory.forecast import Column, forecast, listed, prevalence_of
from tauwise_solver.theory.population import population_of, with_unit_signal

MORE_ROWS = 100

Band = tuple[curves.LearningCurve, curves.LearningCurve]
"""The best and the worst curve that a profile leaves plausible."""


@dataclass
class Target:
    """The error to reach at the recommended threshold."""

    measure: curves.Measure
    value: float


@dataclass
class PlanQuestion:
    study: Study
    target: Target
    grow: curves.Growth = "both"


@dataclass
class Stage:
    """A training set of one size."""

    n: float
    n_minority: float
    threshold: float | None
    """The recommended threshold at this size; null when it is infinite."""
    errors: Errors
    """At that threshold. The prevalence in deployment is the same at every size."""


@dataclass
class MoreRows:
    """What a further batch of rows of one class would give. Null where there would be no fit."""

    rows: int
    """The size of the batch."""
    minority: Stage | None
    majority: Stage | None


@dataclass
class PlanInterval:
    """90% intervals, each as [low, high]. An end is null where no size reaches the target."""

    n: tuple[float | None, float | None]
    n_minority: tuple[float | None, float | None]
    floor: Bounds


@dataclass
class Curve:
    """The learning curve, as columns. It covers the present size and the planned one."""

    n: list[float]
    n_minority: list[float]
    error: list[float | None]
    """The target's measure at the recommended threshold; null where there is no fit."""
    low: list[float | None] | None
    """For a profile, the lower end of a 90% interval on `error`; otherwise null."""
    high: list[float | None] | None


@dataclass
class Plan:
    """The least training set that reaches a target."""

    attainable: bool
    n: float | None
    """The least number of rows in all, which may be fewer than there are; null if unattainable."""
    n_minority: float | None
    """The minority's rows among them. When both classes grow it is n·π, not rounded."""
    floor: float
    """The least value of the target's measure at any size. Growing only the minority stops at the
    majority's size."""
    interval: PlanInterval | None
    """For a profile; otherwise null."""
    target: Target
    grow: curves.Growth
    present: Stage | None
    """The dataset as sent; null if it has no fit."""
    planned: Stage | None
    """The dataset at `n`; null if unattainable."""
    more_rows: MoreRows
    curve: Curve
    warnings: list[Caveat]


def plan(question: PlanQuestion) -> Plan:
    study, target = question.study, question.target
    require_rows(study.dataset, "A plan counts rows.")
    population = population_of(study.dataset)
    # Labelling more rows of one class leaves the share of it in deployment as it is.
    objective = replace(study.objective, prevalence=prevalence_of(population, study.objective))
    study = replace(study, objective=objective)
    curve = curves.LearningCurve(study, population, question.grow, target.measure)
    n, n_minority = np.array([population.n]), np.array([population.n_minority])
    present, band = _stage(curve, n, n_minority), None
    model = assess(population, study.learner, study.objective) if present else None
    if present and model and population.profile:
        own = model.estimate.threshold
        present.threshold, present.errors = own.value, replace(own.errors, interval=None)
        curve.study = replace(study, objective=model.exact_objective())
        curve, band = _extrapolated(curve)

    sizes, errors = curve.explore(target.value)
    if np.isinf(errors).all():
        forecast(population, study.learner, study.objective)  # Its refusal says what to send.
    least = _least(sizes, errors, target.value)
    planned = _stage(curve, *curve.rows(np.array([least]))) if least else None
    more_rows = MoreRows(
        MORE_ROWS,
        _stage(curve, n + MORE_ROWS, n_minority + MORE_ROWS),
        _stage(curve, n + MORE_ROWS, n_minority),
    )
    warnings = warnings_of(model, study.dataset) if model else []
    return Plan(
        planned is not None,
        planned.n if planned else None,
        planned.n_minority if planned else None,
        float(errors.min()),
        _interval(band, target.value) if band else None,
        target,
        question.grow,
        present,
        planned,
        more_rows,
        _drawn(curve, band, least),
        warnings + _caveats(curve, sizes, errors <= target.value),
    )


def _least(sizes: Array, errors: Array, target: float) -> float | None:
    reaching = sizes[errors <= target]
    return float(reaching[0]) if len(reaching) else None


def _stage(curve: curves.LearningCurve, n: Array, n_minority: Array) -> Stage | None:
    fit = Fit(*(column.item() for column in curve.solved(n, n_minority)))
    if fit.status:
        return None
    pair = fit.threshold_minority_error, fit.threshold_majority_error
    objective = curve.study.objective
    errors = errors_of(*pair, objective, prevalence_of(curve.population, objective))
    return Stage(n.item(), n_minority.item(), finite(fit.threshold), errors)


def _extrapolated(curve: curves.LearningCurve) -> tuple[curves.LearningCurve, Band | None]:
    """For a profile: the curves through its present error, and through that interval's ends.

    Each has the measured shape up to the present size, and the likely one beyond it. That shape
    is a guess, so the outer two curves also draw apart as the rows grow.
    """
    errors = assess(curve.population, curve.study.learner, Objective()).estimate.threshold.errors
    assert errors.interval, "a profile's errors have one"
    wanted, halves = [errors.balanced, *errors.interval.balanced], []
    for population in (
        with_unit_signal(curve.population),
        curves.with_likely_shape(curve.population),
    ):
        signals = curves.signals_giving(wanted, population, curve.study.learner)
        if signals is None:
            return curve, None
        halves.append([replace(curve, population=population, signal_factor=s) for s in signals])
    unseen = 0.0, constants.UNSEEN_SIGNAL, -constants.UNSEEN_SIGNAL
    likely, best, worst = (
        replace(below, beyond=replace(above, unseen=factor))
        for below, above, factor in zip(*halves, unseen, strict=True)
    )
    return likely, (best, worst)


def _interval(band: Band, target: float) -> PlanInterval:
    ends = []
    for curve in band:
        sizes, errors = curve.explore(target)
        least = _least(sizes, errors, target)
        rows = [column.item() for column in curve.rows(np.array([least]))] if least else [None] * 2
        ends.append((*rows, min(float(errors.min()), 1.0)))
    return PlanInterval(*zip(*ends, strict=True))


def _drawn(curve: curves.LearningCurve, band: Band | None, least: float | None) -> Curve:
    marks = [curve.present, least] if least else [curve.present]
    lower, upper = curve.limits()
    reach = min(upper, max(marks) * (10 if least else 1000))
    sizes = np.union1d(curves.whole_sizes(max(lower, min(marks) / 10), reach, 20), marks)
    n, n_minority = curve.rows(sizes)
    low, high = (listed(end.errors(sizes)) for end in band) if band else (None, None)
    return Curve(n.tolist(), n_minority.tolist(), listed(curve.errors(sizes)), low, high)


def _caveats(curve: curves.LearningCurve, sizes: Array, met: Column) -> list[Caveat]:
    if not met.any():
        return caveats(minority_alone_falls_short=curve.grow == "minority")
    found, first = [], met.argmax()
    if not met[first:].all():
        n, _ = curve.rows(sizes[first:][~met[first:]])
        found.append(caveat("target_lost_again", rows=n[0]))
    if curve.population.profile and sizes[first] > constants.FAR_EXTRAPOLATION * curve.present:
        found.append(caveat("far_extrapolation", factor=constants.FAR_EXTRAPOLATION))
    return found

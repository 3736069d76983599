"""Put one case or a grid of them to the kernel, and turn its failures into refusals."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from tauwise_solver.kernel.batch import Case, Fit, Search, solve_batch
from tauwise_solver.kernel.problem import Array, Loss, Side, Status
from tauwise_solver.losses import LOSSES, LearnerKind
from tauwise_solver.objectives import criterion_of
from tauwise_solver.refusal import Refusal
from tauwise_solver.study import Learner, Objective, PerClass
from tauwise_solver.theory.estimator import estimator_text
from tauwise_solver.theory.population import Population

_KINDS: dict[float, LearnerKind] = {loss.code: kind for kind, loss in LOSSES.items()}
_CODES = {"auto": float(Loss.AUTO)} | {kind: float(code) for code, kind in _KINDS.items()}
_COLUMNS = len(Fit._fields)
Column = Any
"""A number or an array of them, in a record whose fields are declared as numbers."""


def forecast(population: Population, learner: Learner, objective: Objective) -> Fit:
    """The model that the learner gives. Raises a refusal where there is none."""
    return forecasts(population, learner, objective, Search.NONE)[0]


def forecasts(
    population: Population, learner: Learner, objective: Objective, search: Search
) -> list[Fit]:
    """The same, and then the model that the search finds."""
    case = _case_of(population, learner, objective)
    rows = _solved(population, np.fromiter(case, float, len(case))[None], search).tolist()
    fits = [tuple.__new__(Fit, row) for (row,) in rows]  # in a third of the constructor's time
    if fits[-1].status:
        raise refusal_of(fits[-1], population)
    return fits


def forecast_grid(
    population: Population, learner: Learner, objective: Objective, **columns: Column
) -> Column:
    """A `Fit` whose fields are arrays. Where there is no fit the errors are NaN."""
    return search_grid(population, learner, objective, Search.NONE, **columns)[0]


def search_grid(
    population: Population,
    learner: Learner,
    objective: Objective,
    search: Search,
    **columns: Column,
) -> list[Column]:
    """The same, and then the models that the search finds.

    `columns` replace fields of `Case`, and broadcast. Balanced weights and the default prevalence
    follow the class counts. Each solve starts from its neighbour along the last axis.
    """
    if "n_minority" in columns:
        counts = {name: columns[name] for name in ("n_minority", "n_majority")}
        population = replace(population, **counts)
    case = list(_case_of(population, learner, objective))
    for name, column in columns.items():
        case[Case._fields.index(name)] = column
    cases = np.empty((*np.broadcast(*columns.values()).shape, len(case)))
    for i, column in enumerate(case):
        cases[..., i] = column
    models = _solved(population, cases.reshape(-1, len(case)), search)
    return [Fit(*rows.T.reshape(_COLUMNS, *cases.shape[:-1])) for rows in models]


def _solved(population: Population, cases: Array, search: Search) -> Array:
    """By model, a row of `Fit` for each row of `cases`."""
    fits = np.empty((1 + (search > 0), len(cases), _COLUMNS))
    solve_batch(cases, population.blocks, population.spreads, fits, int(search))
    return fits


def _case_of(population: Population, learner: Learner, objective: Objective) -> tuple[float, ...]:
    """The fields of `Case`, and then those of `Criterion`."""
    weights = class_weights(population, learner)
    return (
        _CODES[learner.kind],
        learner.C or math.inf,
        learner.tau,
        population.n_minority,
        population.n_majority,
        weights.minority,
        weights.majority,
        learner.offsets.minority,
        learner.offsets.majority,
        1.0,
        1.0,
        *criterion_of(objective, prevalence_of(population, objective)),
    )


def class_weights(population: Population, learner: Learner) -> PerClass:
    if isinstance(learner.class_weight, PerClass):
        return learner.class_weight
    half = population.n / 2
    return PerClass(half / population.n_minority, half / population.n_majority)


def resolved_learner(population: Population, asked: Learner, fit: Fit) -> Learner:
    """With no `auto` and no `balanced`."""
    kind, weights = _KINDS[fit.loss], class_weights(population, asked)
    estimator = estimator_text(kind, asked, fit, population)
    return Learner(kind, asked.C, asked.tau, weights, asked.offsets, estimator)


def prevalence_of(population: Population, objective: Objective) -> float:
    """The minority's share in deployment."""
    return objective.prevalence or population.n_minority / population.n


def sides_of(population: Population, learner: Learner) -> tuple[Side, Side]:
    """The minority and the majority, as the learner sees them."""
    weights, offsets = class_weights(population, learner), learner.offsets
    return (
        Side(1.0, population.n_minority, weights.minority, learner.tau, offsets.minority),
        Side(-1.0, population.n_majority, weights.majority, 1.0, offsets.majority),
    )


def separability_threshold(fit: Fit, population: Population) -> float:
    """δ*(0) as rows per column, counting the columns that add no dimension too."""
    if population.profile is None:
        return fit.separability_threshold
    return fit.separability_threshold * float(population.dimensions.sum()) / population.d


def refusal_of(fit: Fit, population: Population) -> Refusal:
    field, message = _REFUSALS[status := Status(int(fit.status))]
    if population.profile and "{threshold" in message:
        message += " That threshold is estimated from the profile, and your rows may differ."
    ratio, threshold = population.n / population.d, separability_threshold(fit, population)
    return Refusal(status.name.lower(), field, message.format(ratio=ratio, threshold=threshold))


_REFUSALS = {
    Status.NOT_SEPARABLE: (
        "learner.kind",
        "n/d = {ratio:.6g} is past the separability threshold of {threshold:.6g}, so no hard "
        "margin exists. Send the learner `hinge` or `logistic` with a C, or `auto`.",
    ),
    Status.SEPARABLE: (
        "learner.C",
        "n/d = {ratio:.6g} is below the separability threshold of {threshold:.6g}, so without a "
        "penalty this loss has no unique minimum. Send a finite C, or the learner `max_margin`.",
    ),
    Status.UNDERDETERMINED: (
        "learner.C",
        "With no more rows than dimensions (n/d = {ratio:.6g}), least squares without a penalty "
        "has no unique solution. Send a finite C.",
    ),
    Status.DEGENERATE_FIT: (
        "learner",
        "The best fit ignores the features (β = 0): either one class outweighs the other too "
        "far for the hinge, or the offsets leave no room between the margins. Send "
        '`"class_weight": "balanced"`, offsets that add up to more than −(1 + τ), or the '
        "learner `logistic`.",
    ),
    Status.INTERCEPT_UNDETERMINED: (
        "learner.C",
        "C is so small that every row is inside the margin, and with equal class totals the "
        "hinge then leaves the intercept free. Send a larger C, or the learner `squared_hinge`.",
    ),
    Status.NOT_CONVERGED: (
        "learner",
        "The equations did not converge, so there is no number to trust. Send a less extreme C, "
        "τ, class weight or offset, and please report this request.",
    ),
}


def listed(values: Array) -> list[float | None]:
    """A column of an answer, in which whatever is not finite is None."""
    finite = np.isfinite(values)
    column: list[float | None] = (
        values if finite.all() else np.where(finite, values, np.array(None))
    ).tolist()
    return column

"""Many cases at once: columns of inputs in, columns of outcomes out, with no Python per case."""

from dataclasses import replace
from typing import Any

import numpy as np

from tauwise_solver.kernel.batch import Case
from tauwise_solver.kernel.fit import Fit
from tauwise_solver.kernel.problem import Array
from tauwise_solver.study import Learner, Objective
from tauwise_solver.theory.forecast import case_of, solve_cases
from tauwise_solver.theory.population import Population

Column = Any
"""A number or an array of them, in a record whose fields are declared as numbers."""


def forecast_grid(
    population: Population, learner: Learner, objective: Objective, **columns: Column
) -> Column:
    """A `Fit` whose fields are arrays. Where there is no fit the errors are NaN."""
    return fits_in(solve_grid(population, learner, objective, 1, columns)[0])


def solve_grid(
    population: Population,
    learner: Learner,
    objective: Objective,
    models: int,
    columns: dict[str, Column],
) -> Array:
    """Fits as rows of numbers, by model and then by point.

    `columns` replace fields of `Case`, and broadcast. Balanced weights and the default prevalence
    follow the class counts. Each solve starts from its neighbour along the last axis.
    """
    if "n_minority" in columns:
        counts = {name: columns[name] for name in ("n_minority", "n_majority")}
        population = replace(population, **counts)
    case = list(case_of(population, learner, objective))
    for name, column in columns.items():
        case[Case._fields.index(name)] = column
    cases = np.empty((*np.broadcast(*columns.values()).shape, len(case)))
    for i, column in enumerate(case):
        cases[..., i] = column
    rows = solve_cases(population, cases.reshape(-1, len(case)), models)
    return rows.reshape(models, *cases.shape[:-1], len(Fit._fields))


def fits_in(rows: Array) -> Column:
    return Fit(*np.moveaxis(rows, -1, 0))


def listed(values: Array) -> list[float | None]:
    """A column of an answer, in which whatever is not finite is None."""
    finite = np.isfinite(values)
    column: list[float | None] = (
        values if finite.all() else np.where(finite, values, np.array(None))
    ).tolist()
    return column

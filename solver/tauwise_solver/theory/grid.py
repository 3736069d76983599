"""Many cases at once: columns of inputs in, columns of outcomes out, with no Python per case."""

from dataclasses import replace
from typing import Any

import numpy as np

from tauwise_solver.kernel.fit import COLUMNS, read_columns
from tauwise_solver.kernel.problem import Array
from tauwise_solver.study import Learner, Objective
from tauwise_solver.theory.forecast import case_of, solve_cases
from tauwise_solver.theory.population import Population

Column = Any
"""A number or an array of them, in a record whose fields are declared as numbers."""


def forecast_grid(
    population: Population, learner: Learner, objective: Objective, **columns: Array | float
) -> Column:
    """A `Fit` whose fields are arrays. `columns` replace fields of `Case`, and broadcast.

    Balanced weights and the default prevalence follow the class counts. Each solve starts from
    its neighbour along the last axis. Where there is no fit the errors are NaN.
    """
    return fits_in(solve_grid(population, learner, objective, 1, columns)[0])


def solve_grid(
    population: Population,
    learner: Learner,
    objective: Objective,
    models: int,
    columns: dict[str, Column],
) -> Array:
    """The same as bare numbers, by model, then by point, with a fit's row along the last axis."""
    changes = dict(columns)
    counts = {name: changes.pop(name) for name in ("n_minority", "n_majority") if name in changes}
    case = case_of(replace(population, **counts), learner, objective)._replace(**changes)
    shape = np.broadcast_shapes(*(np.shape(column) for column in columns.values()))
    cases = np.empty((*shape, len(case)))
    for i, column in enumerate(case):
        cases[..., i] = column
    rows = solve_cases(population, cases.reshape(-1, len(case)), models)
    return rows.reshape(models, *shape, COLUMNS)


def fits_in(rows: Array) -> Column:
    return read_columns(list(np.moveaxis(rows, -1, 0)))


def with_unit_signal(population: Population) -> Population:
    """The population whose `signal_factor` is its Mahalanobis signal.

    The class means keep their direction. If they coincide, each dimension gets an equal share.
    """
    blocks, signal = population.blocks.copy(), population.mahalanobis_signal
    if signal > 0:
        blocks[:, 2] /= signal**2
    else:
        blocks[:, 2] = population.variances * population.dimensions / population.dimensions.sum()
    return replace(population, blocks=blocks)


def listed(values: Array) -> list[float | None]:
    """A column of an answer, in which whatever is not finite is None."""
    finite = np.isfinite(values)
    column: list[float | None] = (
        values if finite.all() else np.where(finite, values, np.array(None))
    ).tolist()
    return column

"""The kernel's one entry point. It serves a single request and a sweep of 100,000 alike."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple

from tauwise_solver.kernel.compilation import compiled, declare
from tauwise_solver.kernel.decision import best_threshold, errors_at, objective_value
from tauwise_solver.kernel.equations import evaluate
from tauwise_solver.kernel.existence import regime_status, separability_threshold
from tauwise_solver.kernel.newton import residual_of
from tauwise_solver.kernel.problem import (
    Array,
    Criterion,
    Loss,
    Problem,
    Side,
    Solution,
    Status,
    totals_of,
    unsolved,
)
from tauwise_solver.kernel.recipe import best_recipe, is_fragile, is_steady
from tauwise_solver.kernel.sides import sides_of, with_tau
from tauwise_solver.kernel.solve import EXACT, NO_GUESS, solve
from tauwise_solver.kernel.tau import best_tau


class Fit(NamedTuple):
    """One trained model. Unless it is `SOLVED`, all but the first five fields mean nothing."""

    status: float
    """A `Status`."""
    loss: float
    """A `Loss`, and never `AUTO`."""
    separable: float
    separability_threshold: float
    """As rows per dimension of the blocks."""
    fragile: float
    """Whether it is a hinge that needs better balanced weights to be sure of β ≠ 0."""
    steady: float
    """Whether it survives a change of 1%. It is known only where a `Search` says so."""
    tau: float
    weight_minority: float
    weight_majority: float
    rho: float
    norm: float
    prox_parameter: float
    z: float
    residual: float
    """Of the four equations, if the `Search` asked for that check."""
    midpoint: float
    """This and the next three are its `Scores`."""
    shift: float
    std_minority: float
    std_majority: float
    minority_error: float
    """At a threshold of 0, like the majority's."""
    majority_error: float
    threshold_from_midpoint: float
    threshold_minority_error: float
    threshold_majority_error: float
    value_at_zero: float
    """Of the objective, as a number to minimise."""
    value_at_threshold: float

    @property
    def threshold(self) -> float:
        return self.midpoint + self.threshold_from_midpoint


class Search(IntEnum):
    """Which model to find beside a case's own."""

    RESIDUAL = -1
    """None, but how well the case's own meets the equations."""
    NONE = 0
    TAU = 1
    """The best τ, and whether that model is steady at a threshold of 0."""
    RECIPE = 2
    """The best τ and class weights, and whether the case's own model is steady at its threshold."""


class Case(NamedTuple):
    """The first columns of a row of input. Those of a `Criterion` follow."""

    loss: float
    C: float
    tau: float
    n_minority: float
    n_majority: float
    weight_minority: float
    weight_majority: float
    offset_minority: float
    offset_majority: float
    dimension_factor: float
    """Multiplies every block's dimensions."""
    signal_factor: float
    """Multiplies every block's signal."""


_CASE_COLUMNS, _COLUMNS = len(Case._fields), len(Case._fields + Criterion._fields)
_LOSSES = tuple(Loss)
# The hardest real cases take some hundreds of evaluations. One that uses all of these is absurd,
# as its neighbours most likely are. So each failure halves what the rest of the batch may use.
_MOST_EVALUATIONS = 3000


# Interpreted, a logistic solve takes about 10 ms, and a search takes ten times as long.
@compiled(500, size=lambda cases, _, __, fits, ___: len(cases) * 10 ** (len(fits) - 1), nogil=True)
def solve_batch(cases: Array, blocks: Array, spreads: Array, fits: Array, search: int) -> None:
    """Write each case's `Fit` in `fits[0]`, and in `fits[1]` the one that a `Search` finds.

    A case that fails does not spoil the rest. Each solve starts from the one before it.
    """
    scaled = np.empty(blocks.shape)
    guess, budget = NO_GUESS, _MOST_EVALUATIONS
    for i in range(len(cases)):
        row = _as_tuple(cases[i])
        case, criterion = Case(*row[:_CASE_COLUMNS]), Criterion(*row[_CASE_COLUMNS:])
        for j in range(len(blocks)):
            scaled[j, 0] = blocks[j, 0]
            scaled[j, 1] = blocks[j, 1] * case.dimension_factor
            scaled[j, 2] = blocks[j, 2] * case.signal_factor**2
        problem, threshold = _problem_of(case, criterion, scaled, spreads, budget)
        status = Status.NOT_CONVERGED if math.isnan(threshold) else regime_status(problem)
        solution = solve(problem, guess, EXACT) if status == Status.SOLVED else unsolved(status)
        guess = solution.point
        for model in range(len(fits)):
            if model == 1 and solution.status == Status.SOLVED:
                if search == Search.TAU:
                    problem, solution = best_tau(problem, solution)
                else:
                    problem, solution = best_recipe(problem, solution)
            for j, value in enumerate(_fit_of(problem, threshold, solution, search, model)):
                fits[model, i, j] = value
        if solution.status == Status.NOT_CONVERGED:
            budget //= 2


def _as_tuple(row: Array) -> tuple[float, ...]:
    """numba unpacks only tuples, whose length it knows."""
    return tuple(row)


declare(_as_tuple, lambda _: lambda row: to_fixed_tuple(row, _COLUMNS))


def _problem_of(
    case: Case, criterion: Criterion, blocks: Array, spreads: Array, budget: int
) -> tuple[Problem, float]:
    """The problem, with `auto` resolved, and its separability threshold."""
    minority = Side(1.0, case.n_minority, case.weight_minority, case.tau, case.offset_minority)
    majority = Side(-1.0, case.n_majority, case.weight_majority, 1.0, case.offset_majority)
    loss, totals = _LOSSES[int(case.loss)], totals_of(blocks)
    threshold = separability_threshold(minority, majority, spreads, totals.mahalanobis_squared)
    separable = (case.n_minority + case.n_majority) / totals.dimensions < threshold
    if loss == Loss.AUTO:
        loss = Loss.MAX_MARGIN if separable else Loss.LOGISTIC
    if loss == Loss.MAX_MARGIN:
        # Weights mean nothing to a constraint. These make the class with more rows the heavy one.
        minority = Side(1.0, case.n_minority, case.tau, case.tau, case.offset_minority)
        majority = Side(-1.0, case.n_majority, 1.0, 1.0, case.offset_majority)
    problem = Problem(
        loss, case.C, minority, majority, blocks, spreads, totals, separable, budget, criterion
    )
    return with_tau(problem, case.tau), threshold


def _fit_of(
    problem: Problem, separability: float, solution: Solution, search: int, model: int
) -> tuple[float, ...]:
    """The fields of `Fit`."""
    criterion, (minority, majority) = problem.criterion, sides_of(problem)
    scores, best, residual, steady = solution.scores, math.nan, math.nan, False
    if solution.status == Status.SOLVED:
        best = best_threshold(criterion, scores)
        if search == Search.RESIDUAL:
            residual = residual_of(evaluate(problem, solution.point, False))
        elif search == (Search.TAU if model else Search.RECIPE):
            steady = is_steady(problem, solution, 0.0 if model else scores.midpoint + best)
    at_zero, at_best = errors_at(scores, -scores.midpoint), errors_at(scores, best)
    signal = math.sqrt(problem.totals.signal_squared)
    rho = scores.shift / (solution.norm * (signal if signal > 0 else 1.0))
    regime = 1.0 * solution.status.value, 1.0 * problem.loss.value, 1.0 * problem.separable
    flags = separability, 1.0 * is_fragile(problem), 1.0 * steady
    recipe = minority.scale, minority.weight, majority.weight
    fitted = rho, solution.norm, solution.prox_parameter, solution.z, residual
    values = objective_value(criterion, at_zero), objective_value(criterion, at_best)
    return (*regime, *flags, *recipe, *fitted, *scores[:], *at_zero, best, *at_best, *values)

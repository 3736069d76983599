"""The kernel's one entry point. It serves a single request and a sweep of 100,000 alike."""

import math
from typing import NamedTuple

import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple

from tauwise_solver.kernel.compilation import compiled, jitable
from tauwise_solver.kernel.decision import Aim, Goal, best_threshold, errors_at, objective_value
from tauwise_solver.kernel.doubt import readings
from tauwise_solver.kernel.equations import evaluate
from tauwise_solver.kernel.existence import regime_status, separability_threshold
from tauwise_solver.kernel.problem import (
    Array,
    Loss,
    Problem,
    Side,
    Solution,
    Status,
    totals_of,
    unsolved,
    with_tau,
)
from tauwise_solver.kernel.solve import NO_GUESS, solve
from tauwise_solver.kernel.tau import Trial, best_tau_of_max_margin, search_tau


class Case(NamedTuple):
    """The columns of a row of input."""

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
    aim: float
    level: float
    quantile: float
    extras: float
    """`FIND_TAU`, `CHECK_RESIDUAL`, their sum, or 0."""


class Outcome(NamedTuple):
    """The columns of a row of output. What was not reached or not asked for is NaN."""

    status: float
    loss: float
    separability_threshold: float
    """As rows per dimension of the blocks."""
    separable: float
    rho: float
    norm: float
    prox_parameter: float
    z: float
    midpoint: float
    shift: float
    std_minority: float
    std_majority: float
    skew_minority: float
    skew_majority: float
    minority_error: float
    majority_error: float
    cut: float
    """The best threshold, less the midpoint."""
    threshold_minority_error: float
    threshold_majority_error: float
    threshold_objective: float
    log_tau: float
    tau_minority_error: float
    tau_majority_error: float
    tau_objective: float
    residual: float


FIND_TAU, CHECK_RESIDUAL = 1, 2
_CASE_COLUMNS, _OUTCOME_COLUMNS = len(Case._fields), len(Outcome._fields)
_LOSSES, _AIMS = tuple(Loss), tuple(Aim)


@compiled
def solve_batch(cases: Array, blocks: Array, spreads: Array, outcomes: Array) -> None:
    """Fill a row of `outcomes` for each row of `cases`. One that fails does not spoil the rest."""
    scaled = np.empty(blocks.shape)
    guess = NO_GUESS
    for i in range(len(cases)):
        case = Case(*to_fixed_tuple(cases[i], _CASE_COLUMNS))
        for j in range(len(blocks)):
            scaled[j, 0] = blocks[j, 0]
            scaled[j, 1] = blocks[j, 1] * case.dimension_factor
            scaled[j, 2] = blocks[j, 2] * case.signal_factor**2
        problem, threshold = _problem_of(case, scaled, spreads)
        status = Status.NOT_CONVERGED if math.isnan(threshold) else regime_status(problem)
        solution = solve(problem, guess) if status == Status.SOLVED else unsolved(status)
        outcome, guess = _outcome_of(case, problem, threshold, solution), solution.point
        for column in range(_OUTCOME_COLUMNS):
            outcomes[i, column] = outcome[column]


@jitable
def _problem_of(case: Case, blocks: Array, spreads: Array) -> tuple[Problem, float]:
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
    problem = Problem(loss, case.C, minority, majority, blocks, spreads, totals, separable)
    return with_tau(problem, case.tau), threshold


@jitable
def _best_tau(case: Case, problem: Problem, goal: Goal, solution: Solution) -> Trial:
    if solution.status != Status.SOLVED or not int(case.extras) & FIND_TAU:
        return Trial(math.nan, 0.0, math.nan, unsolved(solution.status).scores, NO_GUESS)
    if problem.loss == Loss.MAX_MARGIN:
        return best_tau_of_max_margin(problem, goal, solution)
    return search_tau(problem, goal, solution.point if case.tau == 1 else NO_GUESS)


@jitable
def _residual(case: Case, problem: Problem, solution: Solution) -> float:
    if solution.status != Status.SOLVED or not int(case.extras) & CHECK_RESIDUAL:
        return math.nan
    a, b, c, d = evaluate(problem, solution.point).residuals
    return abs(a.value) + abs(b.value) + abs(c.value) + abs(d.value)


@jitable
def _outcome_of(case: Case, problem: Problem, threshold: float, solution: Solution) -> Outcome:
    goal = Goal(_AIMS[int(case.aim)], case.level, case.quantile)
    best = _best_tau(case, problem, goal, solution)
    status = solution.status if best.objective_value < math.inf else Status.NOT_CONVERGED
    scores, judged = readings(problem.spreads, solution.z, goal, solution.scores)
    judged_cut = best_threshold(goal, judged) if status == Status.SOLVED else math.nan
    cut = judged_cut + (judged.midpoint - scores.midpoint)
    as_trained = errors_at(scores, -scores.midpoint)
    at_cut = errors_at(scores, cut)
    at_tau = errors_at(best.scores, -best.scores.midpoint)
    signal = math.sqrt(problem.totals.signal_squared)
    return Outcome(
        float(status.value),
        float(problem.loss.value),
        threshold,
        1.0 if problem.separable else 0.0,
        solution.scores.shift / (solution.norm * (signal if signal > 0 else 1.0)),
        solution.norm,
        solution.prox_parameter,
        solution.z,
        scores.midpoint,
        scores.shift,
        scores.std_minority,
        scores.std_majority,
        scores.skew_minority,
        scores.skew_majority,
        as_trained[0],
        as_trained[1],
        cut,
        at_cut[0],
        at_cut[1],
        objective_value(goal, errors_at(judged, judged_cut)),
        best.log_tau,
        at_tau[0],
        at_tau[1],
        math.nan if math.isnan(best.log_tau) else best.objective_value,
        _residual(case, problem, solution),
    )

"""From a problem to its solution: check that a fit exists, then find it."""

import math

from tauwise_solver.kernel.dual import Vector
from tauwise_solver.kernel.equations import has_z
from tauwise_solver.kernel.existence import margin_status
from tauwise_solver.kernel.nested import nested_root
from tauwise_solver.kernel.newton import Pace, newton
from tauwise_solver.kernel.problem import Loss, Problem, Side, Solution, Status, unsolved
from tauwise_solver.kernel.sides import margin, total_weight

NO_GUESS = (math.nan, math.nan, math.nan, math.nan)
EXACT, ROUGH = 1e-6, 3e-2
"""The longest last step of Newton's method: for an answer, and for a scan that only ranks."""


def solve(problem: Problem, guess: Vector, last_step: float) -> Solution:
    """From a nearby problem's point, a cold start, in short steps, or else by nested brackets."""
    status = margin_status(problem)
    if status != Status.SOLVED:
        return unsolved(status)
    if problem.loss != Loss.LOGISTIC:  # Only quadrature is dear enough to be worth stinting.
        last_step = EXACT
    pace = Pace(12.0, 60, last_step == ROUGH)
    for attempt in range(1 if math.isnan(guess[0]) else 0, 4):
        if attempt == 1:
            guess = cold_start(problem)
        elif attempt == 2:
            pace = Pace(3.0, 120, False)
        elif attempt == 3:
            guess = nested_root(problem, guess)
        solution = newton(problem, guess, last_step, pace)
        if solution.status == Status.SOLVED:
            return solution
    return unsolved(Status.NOT_CONVERGED)


def cold_start(problem: Problem) -> Vector:
    """A point within a few e-folds of the solution, from a model β = length·(μ + noise)."""
    light, heavy, totals = problem.light, problem.heavy, problem.totals
    rows = 4 / (1 / light.rows + 1 / heavy.rows)
    variance = totals.trace / totals.dimensions
    room = max(margin(light) + margin(heavy), 0.1 * light.scale)
    softness = light.scale if problem.loss == Loss.LOGISTIC else 0.0
    # A heavy penalty sets the length at 2·C·(total weight); a light one lets it reach the margins.
    penalty = 0.5 / (problem.C * total_weight(light))
    reach = totals.signal_squared + totals.trace / rows + variance
    length = 1 / (penalty + 2 * reach / (room + 4 * softness))
    sigma = length * math.sqrt(totals.signal_variance + totals.trace_of_square / rows)

    z = _cold_z(problem, rows, sigma) if has_z(problem) else 0.0
    total = 0.5 * length * totals.trace
    V = problem.C * totals.trace / (variance + z) * z
    if not has_z(problem):
        V = totals.dimensions / _curvature(problem, sigma)
    return (
        _cold_gap(problem.loss, light, total, sigma, V),
        _cold_gap(problem.loss, heavy, total, sigma, V),
        math.log(z if has_z(problem) else V),
        math.log(sigma),
    )


def _cold_z(problem: Problem, rows: float, sigma: float) -> float:
    """The penalty over the loss's curvature, plus the ridge implicit in interpolating the rows."""
    totals = problem.totals
    z = 1 / (problem.C * _curvature(problem, sigma))
    if problem.loss == Loss.SQUARE:
        rows = problem.light.rows + problem.heavy.rows
        return z + (totals.trace / rows if rows < totals.dimensions else 0.0)
    if problem.separable:
        z += 0.5 * totals.trace / rows + 0.3 * totals.trace / totals.dimensions
    return z


def _curvature(problem: Problem, sigma: float) -> float:
    """Roughly the second derivative of the summed loss in the intercept."""
    light, heavy = problem.light, problem.heavy
    if problem.loss == Loss.SQUARE:
        return 2 * (total_weight(light) / light.scale + total_weight(heavy) / heavy.scale)
    if problem.loss == Loss.LOGISTIC:
        return total_weight(light) / (sigma + min(light.scale, heavy.scale))
    if problem.loss == Loss.HINGE:
        return total_weight(light) / sigma
    gradient = 2 * total_weight(light) / light.scale
    return gradient + min(gradient / sigma, 2 * total_weight(heavy) / heavy.scale)


def _cold_gap(loss: Loss, side: Side, total: float, sigma: float, V: float) -> float:
    """The unknown at which a class's prox residuals add up to about `total`."""
    per_row, prox = total / side.rows, V * side.weight / side.scale
    if loss == Loss.LOGISTIC:
        return math.log(per_row / (sigma + side.scale) + min(per_row / prox, 1.0)) + 0.5
    if loss == Loss.HINGE:
        return math.log(per_row / sigma + min(per_row / prox, 1.0)) + 1.0
    gap = per_row * (1 + 0.5 * side.scale / prox)
    return math.log(gap / sigma) + (0.0 if loss == Loss.SQUARE else 1.0)

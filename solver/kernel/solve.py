"""From a problem to its solution: check that a fit exists, then find it."""

import math

from solver.kernel.compilation import jitable
from solver.kernel.dual import Vector
from solver.kernel.existence import margin_status
from solver.kernel.nested import nested_root
from solver.kernel.newton import newton
from solver.kernel.problem import Problem, Solution, Status, unsolved

NO_GUESS = (math.nan, math.nan, math.nan, math.nan)


@jitable
def solve(problem: Problem, guess: Vector) -> Solution:
    """Solve from a nearby problem's point, else from a cold start, else by nested brackets."""
    status = margin_status(problem)
    if status != Status.SOLVED:
        return unsolved(status)
    for attempt in range(1 if math.isnan(guess[0]) else 0, 3):
        if attempt == 1:
            guess = cold_start(problem)
        elif attempt == 2:
            guess = nested_root(problem, guess)
        solution = newton(problem, guess)
        if solution.status == Status.SOLVED:
            return solution
    return unsolved(Status.NOT_CONVERGED)


@jitable
def cold_start(problem: Problem) -> Vector:
    light, heavy, totals = problem.light, problem.heavy, problem.totals
    rows = 4 / (1 / light.rows + 1 / heavy.rows)
    return (0.5, 0.0, math.log(totals.trace / rows), 0.0)

"""Newton's method on all four equations at once: a handful of steps from a fair start."""

import math

import numpy as np

from tauwise_solver.kernel.dual import Vector, moved
from tauwise_solver.kernel.equations import State, evaluate, solution_at
from tauwise_solver.kernel.problem import Array, Problem, Solution, Status, unsolved

# Next to a boundary of the domain one direction is flat, and steps along it are rounding noise.
ROUNDING = 1e-11
_LONGEST_STEP = 12.0
_NO_STEP = (0.0, 0.0, 0.0, 0.0)
_MOST_STEPS = 30


def newton(problem: Problem, point: Vector, last_step: float) -> Solution:
    """Convergence is quadratic, so the error left is about the square of `last_step`."""
    system = np.empty((4, 5))
    origin, step, share, previous = point, _NO_STEP, 0.0, math.inf
    for _ in range(_MOST_STEPS):
        state = evaluate(problem, point)
        residual = load_system(system, state)
        # The residual may grow a little: near a boundary the way down is a curved valley.
        if not residual < 2 * previous and share > 0.01:
            share *= 0.4
        else:
            origin, step, previous = point, _solve_linear(system), residual
            length = abs(step[0]) + abs(step[1]) + abs(step[2]) + abs(step[3])
            if residual < last_step and length < last_step:
                return solution_at(problem, point, state, step)
            if residual < ROUNDING:
                return solution_at(problem, point, state, _NO_STEP)
            if not length < math.inf:
                break
            share = min(1.0, _LONGEST_STEP / length)
        point = moved(origin, step, share)
    return unsolved(Status.NOT_CONVERGED)


def load_system(system: Array, state: State) -> float:
    """Write [Jacobian | residual] into `system`, and return the residual's size."""
    size = 0.0
    for i in range(4):
        row = state.residuals[i]
        system[i, 0], system[i, 1], system[i, 2], system[i, 3] = row.d0, row.d1, row.d2, row.d3
        system[i, 4] = row.value
        size += abs(row.value)
    return size


def eliminate(system: Array, pivot: int) -> None:
    """Clear the column below a pivot."""
    for i in range(pivot + 1, 4):
        factor = system[i, pivot] / system[pivot, pivot]
        for j in range(pivot, 5):
            system[i, j] -= factor * system[pivot, j]


def _solve_linear(system: Array) -> Vector:
    """The Newton step, by Gaussian elimination with partial pivoting."""
    for k in range(3):
        for i in range(k + 1, 4):
            if abs(system[i, k]) > abs(system[k, k]):
                for j in range(k, 5):
                    system[i, j], system[k, j] = system[k, j], system[i, j]
        eliminate(system, k)
    for k in range(3, -1, -1):
        for j in range(k + 1, 4):
            system[k, 4] -= system[k, j] * system[j, 4]
        system[k, 4] /= system[k, k]
    return -system[0, 4], -system[1, 4], -system[2, 4], -system[3, 4]

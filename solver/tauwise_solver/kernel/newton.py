"""Newton's method on all four equations at once: a handful of steps from a fair start.

Next to a boundary of the domain one direction is flat, and Newton's step runs off along it. But the
equations are those of a saddle point, and each residual rises with its own unknown. So a step that
is too long is taken again with a multiple of the identity added to the Jacobian, which turns it
toward the residuals' own flow (pseudo-transient continuation: Kelley and Keyes, 1998).
"""

import math
from typing import NamedTuple

import numpy as np

from tauwise_solver.kernel.dual import Vector, moved
from tauwise_solver.kernel.equations import State, evaluate, solution_at
from tauwise_solver.kernel.problem import Array, Problem, Solution, Status, unsolved

# Below this residual, steps along a flat direction are rounding noise.
ROUNDING = 1e-11
_NO_STEP = (0.0, 0.0, 0.0, 0.0)


class Pace(NamedTuple):
    longest_step: float
    most_steps: int
    coarse: bool
    """Whether the quadrature may be."""


def newton(problem: Problem, point: Vector, last_step: float, pace: Pace) -> Solution:
    """Convergence is quadratic, so the error left is about the square of `last_step`."""
    system = np.empty((4, 5))
    origin, step, share, previous = point, _NO_STEP, 0.0, math.inf
    for _ in range(pace.most_steps):
        state = evaluate(problem, point, pace.coarse)
        residual = residual_of(state)
        # The residual may grow a little: near a boundary the way down is a curved valley.
        if not residual < max(2 * previous, 0.1) and share > 0.01:
            share *= 0.4
        else:
            origin, previous = point, residual
            step, length = _step(system, state, 0.0)
            if residual < last_step and length < last_step:
                return solution_at(problem, point, state, step)
            if residual < ROUNDING:
                return solution_at(problem, point, state, _NO_STEP)
            if not length < pace.longest_step:
                step, length = _step(system, state, 1.2 * residual / pace.longest_step)
            if not length < math.inf:
                break
            share = min(1.0, pace.longest_step / length)
        point = moved(origin, step, share)
    return unsolved(Status.NOT_CONVERGED)


def residual_of(state: State) -> float:
    a, b, c, d = state.residuals
    return abs(a.value) + abs(b.value) + abs(c.value) + abs(d.value)


def load_system(system: Array, state: State, damping: float) -> None:
    """Write [Jacobian + damping·I | residual] into `system`."""
    for i, row in enumerate(state.residuals):
        system[i, 0], system[i, 1], system[i, 2], system[i, 3] = row.d0, row.d1, row.d2, row.d3
        system[i, i], system[i, 4] = system[i, i] + damping, row.value


def eliminate(system: Array, pivot: int) -> None:
    """Clear the column below a pivot."""
    for i in range(pivot + 1, 4):
        factor = system[i, pivot] / system[pivot, pivot]
        for j in range(pivot, 5):
            system[i, j] -= factor * system[pivot, j]


def _step(system: Array, state: State, damping: float) -> tuple[Vector, float]:
    """The step and its length, by Gaussian elimination with partial pivoting in `system`."""
    load_system(system, state, damping)
    for k in range(3):
        for i in range(k + 1, 4):
            if abs(system[i, k]) > abs(system[k, k]):
                for j in range(k, 5):
                    system[i, j], system[k, j] = system[k, j], system[i, j]
        eliminate(system, k)
    length = 0.0
    for k in range(3, -1, -1):
        for j in range(k + 1, 4):
            system[k, 4] -= system[k, j] * system[j, 4]
        system[k, 4] /= system[k, k]
        length += abs(system[k, 4])
    return (-system[0, 4], -system[1, 4], -system[2, 4], -system[3, 4]), length

"""The sure way to a solution, for when Newton's method wanders off.

The equations are those of a saddle point, so each changes sign once along its own unknown after
the ones before it have been solved. That makes four nested one-dimensional roots, and each can be
bracketed. Gaussian elimination on the Jacobian gives every level its own slope, and tells the
levels inside it how to follow.
"""

import math

import numpy as np

from tauwise_solver.kernel.dual import Vector
from tauwise_solver.kernel.equations import evaluate
from tauwise_solver.kernel.newton import ROUNDING, eliminate, load_system
from tauwise_solver.kernel.problem import Array, Problem

# How far each unknown may go from its start. An inner level may have no root, and rests there.
_RANGE = (150.0, 150.0, 250.0, 150.0)
_LOW, _HIGH, _STRIDE = 0, 1, 2


def nested_root(problem: Problem, start: Vector) -> Vector:
    """A point at or very near the solution, for `newton` to check and finish."""
    x, system, brackets = np.empty(4), np.empty((4, 5)), np.empty((4, 3))
    for level in range(4):
        x[level] = start[level]
        _reopen(brackets, level)
    for _ in range(problem.budget):
        load_system(system, evaluate(problem, (x[0], x[1], x[2], x[3]), False), 0.0)
        level = _innermost_unsolved(system, brackets, x, start)
        if level == 4:
            break
        moves = system[:, 4]
        target = _next_point(brackets, level, x[level], system[level, 4], system[level, level])
        moves[level] = _within_range(target, start, level) - x[level]
        x[level] += moves[level]
        for inner in range(level - 1, -1, -1):
            move = 0.0
            for j in range(inner + 1, level + 1):
                move -= system[inner, j] * moves[j] / system[inner, inner]
            moves[inner] = move if abs(move) < 3 * abs(moves[level]) + 1 else 0.0
            x[inner] = _within_range(x[inner] + moves[inner], start, inner)
            _reopen(brackets, inner)
    return x[0], x[1], x[2], x[3]


def _innermost_unsolved(system: Array, brackets: Array, x: Array, start: Vector) -> int:
    """Eliminate the solved levels from `system`, and return the first that is not; 4 if none."""
    for level in range(4):
        residual, slope = system[level, 4], system[level, level]
        closed = brackets[level, _HIGH] - brackets[level, _LOW] < 1e-14 * (1 + abs(x[level]))
        resting = _within_range(x[level] - math.copysign(1.0, residual), start, level) == x[level]
        if not (abs(residual) < 0.1 * ROUNDING or closed or resting):
            return level
        if resting or not slope > 1e3 * abs(residual):
            # No smooth root here, so this unknown stays put while the outer ones move.
            for j in range(5):
                system[level, j] = 1.0 if j == level else 0.0
        eliminate(system, level)
    return 4


def _next_point(brackets: Array, level: int, x: float, residual: float, slope: float) -> float:
    """Newton's step where it is safe; else a bisection or, with no bracket yet, a longer stride."""
    brackets[level, _HIGH if residual > 0 else _LOW] = x
    low, high, stride = brackets[level, _LOW], brackets[level, _HIGH], brackets[level, _STRIDE]
    target = x - residual / slope
    if not (low < target < high and abs(target - x) < stride):
        if high - low == math.inf:
            stride = max(2 * stride, 0.5)
            brackets[level, _STRIDE] = stride
            return float(x - stride if residual > 0 else x + stride)
        target = 0.5 * (low + high)
    # Only ever shorter steps are taken on trust, so a poor slope cannot stall the level.
    brackets[level, _STRIDE] = 0.7 * abs(target - x)
    return float(target)


def _reopen(brackets: Array, level: int) -> None:
    brackets[level, _LOW], brackets[level, _HIGH] = -math.inf, math.inf
    brackets[level, _STRIDE] = 2.0


def _within_range(x: float, start: Vector, level: int) -> float:
    return min(max(x, start[level] - _RANGE[level]), start[level] + _RANGE[level])

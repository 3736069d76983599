"""Solve the K-class equations by damped iteration with Anderson acceleration."""

from collections import deque
from contextlib import suppress

import numpy as np

from tauwise_solver.kernel.problem import Array
from tauwise_solver.multiclass.equations import Equations
from tauwise_solver.multiclass.expectations import Quadrature
from tauwise_solver.multiclass.model import Limit, Mixture
from tauwise_solver.refusal import Refusal

TOLERANCE = 1e-3
"""On the state: about a thousandth of a standard deviation, well under the quadrature's error."""
NEAR_ENOUGH = 0.06
"""Where the iteration wanders and does not settle, its best state is taken if it is within this,
which is about the quadrature's error on the rarest contrasts."""
FEW_CLASSES = 10
COARSE_POINTS = 64
MEMORY = 12
SHORTEST, LONGEST = 0.1, 0.7
"""The range of a plain step, as a share of the residual."""


def solve(mixture: Mixture, weights: Array, penalty: float) -> Limit:
    """The limit of the fit that minimises Σ weight·loss + penalty·|W|²/2, or a refusal."""
    equations = Equations(mixture, weights, penalty)
    classes = len(weights)
    fine = 4096 if classes <= 3 else 1024 if classes <= 6 else 512 if classes <= 14 else 384
    # A few points find the neighbourhood cheaply. Should they lead astray, start over with many,
    # unless there are so many classes that it would take seconds.
    for coarse in (COARSE_POINTS, fine) if classes <= FEW_CLASSES else (COARSE_POINTS,):
        with suppress(FloatingPointError, np.linalg.LinAlgError):
            return _refine(equations, coarse, fine)
    raise Refusal(
        "not_converged",
        "C",
        "The equations did not converge. That happens under a weak penalty, when some classes "
        "are all but separable and others overlap. Use a smaller `C`.",
    )


@np.errstate(over="raise", invalid="raise", divide="raise")
def _refine(equations: Equations, coarse: int, fine: int) -> Limit:
    """Iterate in rounds, each of which shares out the points anew where the last one ended."""
    few = len(equations.weights) <= FEW_CLASSES
    stages = [
        (coarse, 0.02, [10] * (8 if few and coarse < fine else 5)),
        (fine, 0.01, [20 if few else 15]),
        (fine, TOLERANCE, [30, 50] if few else [20, 20]),
    ]
    secants: deque[tuple[Array, Array]] = deque(maxlen=MEMORY)
    state, visited = equations.first_guess(), []
    for points, tolerance, rounds in stages:
        for steps in rounds:
            near = equations.limit(state)
            quadrature = Quadrature(equations.mixture, equations.weights, points, near)
            state, settled, best = _iterate(equations, quadrature, state, secants, tolerance, steps)
            visited += [best] if points == fine else []
            if settled:
                break
    if not settled:
        size, state = min(visited, key=lambda pair: pair[0])
        if size > NEAR_ENOUGH:
            raise FloatingPointError("the iteration did not settle")
    return equations.limit(state)


def _iterate(
    equations: Equations,
    quadrature: Quadrature,
    state: Array,
    secants: deque[tuple[Array, Array]],
    tolerance: float,
    steps: int,
) -> tuple[Array, bool, tuple[float, Array]]:
    """The last state; whether both its residual and the step from it are within tolerance; and the
    least residual that was met, with its state."""
    damping, last, best = LONGEST, None, (np.inf, state)
    for count in range(steps):
        limit = equations.limit(state)
        residual = equations.residual(state, limit, quadrature.sums(limit))
        size = np.abs(residual).max()
        best = min(best, (size, state), key=lambda pair: pair[0])
        direction = residual.copy()
        direction[: equations.rank] *= 2  # the curvature is the slow part
        if last is not None:
            secants.append(((state - last[0]).ravel(), (direction - last[1]).ravel()))
            bounced = np.vdot(direction, last[1]) < -np.vdot(last[1], last[1]) / 2
            damping = np.clip(damping * (0.5 if bounced else 1.2), SHORTEST, LONGEST)
        last = state, direction

        step = damping * direction
        # Every other step is plain, so that the fast modes settle before the next extrapolation.
        if count % 2:
            leap = _anderson(secants, direction, damping)
            if size < 1 and np.vdot(leap, direction) > 0:
                step = leap
            else:
                secants.clear()
        if size < tolerance and np.abs(step).max() < 5 * tolerance:
            return state + residual, True, best
        state = state + step / max(1, np.abs(step).max())
    return state, False, best


def _anderson(secants: deque[tuple[Array, Array]], direction: Array, damping: float) -> Array:
    """The step after mixing past states so as to cancel as much of the residual as they can."""
    moves, changes = (np.array(part) for part in zip(*secants, strict=True))
    lengths = np.linalg.norm(changes, axis=1, keepdims=True).clip(1e-100)
    moves, changes = moves / lengths, changes / lengths
    normal = changes @ changes.T + 1e-6 * np.eye(len(changes))
    mix = np.linalg.solve(normal, changes @ direction.ravel())
    step: Array = damping * direction - (mix @ (moves + damping * changes)).reshape(direction.shape)
    return step

"""Two convex minimisers for θ = (weights, intercept), the intercept unpenalised.

Each row of `signed` is y·(x, 1), so that `signed @ θ` holds the margins y·f(x).
"""

from collections.abc import Callable

import numpy as np
import scipy

from tauwise_solver.kernel.derivatives import loss_derivatives
from tauwise_solver.kernel.problem import Array
from tauwise_solver.losses import LossFunction

MAX_STEPS = 100
ROWS_AT_ONCE = 2048
STAGES = [100.0**-power for power in range(1, 13)]


class NoFit(Exception):
    """This dataset has no optimum, such as a hard margin for rows that cannot be separated."""


def minimise_smooth(
    signed: Array, loss: LossFunction, offsets: Array, scales: Array, costs: Array, penalty: float
) -> Array:
    """Σ cost·loss((margin − offset)/scale) + penalty·|weights|²/2."""
    theta = np.zeros(signed.shape[1])
    # Under a faint penalty the loss acts like a wall, along which Newton's method crawls.
    # Relaxing a stronger penalty by stages keeps each start near its optimum.
    stages = [stage for stage in STAGES if stage > 10 * penalty > 0 and loss.monotone]
    for stage in [*stages, penalty]:
        theta = _damped_newton(signed, loss, offsets, scales, costs, stage, theta)
    return theta


def _damped_newton(
    signed: Array,
    loss: LossFunction,
    offsets: Array,
    scales: Array,
    costs: Array,
    penalty: float,
    theta: Array,
) -> Array:
    ridge = _ridge(signed, penalty)

    def evaluate(theta: Array) -> tuple[float, Array, Array]:
        arguments = (signed @ theta - offsets) / scales
        values, slopes, curvatures = loss_derivatives(loss.code, arguments)
        gradient = signed.T @ (costs * slopes / scales) + ridge * theta
        value = float(costs @ values + ridge @ theta**2 / 2)
        return value, gradient, costs * curvatures / scales**2

    value, gradient, curvatures = evaluate(theta)
    for _ in range(MAX_STEPS):
        step = -_factorise(signed, curvatures, ridge)(gradient)
        decrease = -gradient @ step
        if decrease <= 1e-12 * value:
            return np.asarray(theta + step)
        length = 1.0
        while (trial := evaluate(theta + length * step))[0] > value - 1e-4 * length * decrease:
            length /= 2
        theta, (value, gradient, curvatures) = theta + length * step, trial
        if penalty == 0 and loss.monotone:
            _refuse_if_separated(signed @ theta)
    raise NoFit


def minimise_hinge(signed: Array, targets: Array, costs: Array | None, penalty: float) -> Array:
    """Σ cost·(target − margin)₊ + penalty·|weights|²/2; with no costs, margin ≥ target is a must.

    Mehrotra's predictor-corrector interior-point method (Nocedal and Wright, section 16.6). Row 0
    of `slacks` is how far each margin, with its shortfall, exceeds its target, and row 1, for a
    soft margin, is the shortfall. `duals` holds their multipliers, which add up to the costs.
    """
    ridge, theta = _ridge(signed, penalty), np.zeros(signed.shape[1])
    duals = np.ones((1, len(signed))) if costs is None else np.stack([costs / 2, costs / 2])
    slacks = np.full_like(duals, max(1.0, np.abs(targets).max()))
    unmet = 1.0  # What is left of the starting point's violation of the linear equations.
    for _ in range(MAX_STEPS):
        gap = float(np.sum(slacks * duals))
        # With a penalty, the squared error of the weights is at most 2·gap/penalty.
        scale = ridge @ theta**2 if penalty else np.sum(slacks[1] * costs)
        if gap <= 1e-7 * scale and unmet <= 1e-7:
            return theta
        if penalty == 0:
            _refuse_if_separated(signed @ theta)
        if costs is None and np.linalg.norm(signed.T @ duals[0]) < 1e-8 * duals.sum():
            raise NoFit  # The duals give a point in both classes' convex hulls.
        direction = _newton_system(signed, targets, ridge, theta, slacks, duals)
        _, slack_step, dual_step = direction(-slacks * duals)
        length = min(_reach(slacks, slack_step), _reach(duals, dual_step), 1.0)
        predicted = np.sum((slacks + length * slack_step) * (duals + length * dual_step))
        centre = (predicted / gap) ** 3 * gap / slacks.size
        step, slack_step, dual_step = direction(centre - slacks * duals - slack_step * dual_step)
        length = min(0.99 * _reach(slacks, slack_step), 0.99 * _reach(duals, dual_step), 1.0)
        theta = theta + length * step
        slacks, duals = slacks + length * slack_step, duals + length * dual_step
        unmet *= 1 - length
    raise NoFit


def _newton_system(
    signed: Array, targets: Array, ridge: Array, theta: Array, slacks: Array, duals: Array
) -> Callable[[Array], tuple[Array, Array, Array]]:
    """Gives the steps of θ, slacks and duals that change slacks·duals by a wanted amount."""
    signs = np.array([[1.0], [-1.0]])[: len(slacks)]
    weights = 1 / np.sum(slacks / duals, axis=0)
    solve = _factorise(signed, weights, ridge)
    imbalance = signed.T @ duals[0] - ridge * theta
    violation = targets + np.sum(signs * slacks, axis=0) - signed @ theta

    def direction(change: Array) -> tuple[Array, Array, Array]:
        residual = violation + np.sum(signs * change / duals, axis=0)
        step = solve(imbalance + signed.T @ (weights * residual))
        dual_step = signs * weights * (residual - signed @ step)
        return step, (change - slacks * dual_step) / duals, dual_step

    return direction


def _factorise(signed: Array, weights: Array, ridge: Array) -> Callable[[Array], Array]:
    """A solver for the matrix signedᵀ·diag(weights)·signed + diag(ridge)."""
    matrix = np.diag(ridge)
    for start in range(0, len(signed), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        scaled = signed[rows] * np.sqrt(weights[rows])[:, None]
        matrix += scaled.T @ scaled
    # Rounding can cost the matrix its definiteness. Damping changes the steps, not their limit.
    np.fill_diagonal(matrix, np.maximum(matrix.diagonal() * (1 + 1e-13), 1e-30))
    factor = scipy.linalg.cho_factor(matrix.T, overwrite_a=True, check_finite=False)
    return lambda vector: scipy.linalg.cho_solve(factor, vector, check_finite=False)


def _ridge(signed: Array, penalty: float) -> Array:
    return np.append(np.full(signed.shape[1] - 1, penalty), 0.0)


def _reach(values: Array, step: Array) -> float:
    """How far along the step the values stay positive."""
    return 1 / max(float(np.max(-step / values)), 1e-9)


def _refuse_if_separated(margins: Array) -> None:
    """With no penalty, longer weights then always fit at least as well."""
    if margins.min() > 0:
        raise NoFit

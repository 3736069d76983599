"""Fits a `Learner` to rows of data.

No library's estimator takes τ and offsets, and none has a true hard margin. Both methods here are
second-order, so their cost can be told before they start. They find θ = (weights, intercept), where
each row of `signed` is y·(x, 1), so that `signed @ θ` holds the margins y·f(x).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy

from tauwise_solver.kernel.derivatives import loss_derivatives
from tauwise_solver.kernel.problem import Array
from tauwise_solver.losses import LOSSES, LossFunction
from tauwise_solver.study import Learner, PerClass

MAX_STEPS = 100
ROWS_AT_ONCE = 2048
STAGES = [100.0**-power for power in range(1, 13)]


class LinearModel(NamedTuple):
    """The score is x·weights + intercept."""

    weights: Array
    intercept: float


class Fitter:
    """Holds one training set, with labels +1 for the minority and −1 for the majority."""

    def __init__(self, features: Array, labels: Array) -> None:
        # The penalty keeps the weights in the rows' span, so wide data needs only n coordinates.
        self._basis: Array | None = None
        if features.shape[1] > len(features):
            self._basis, triangle = scipy.linalg.qr(features.T, mode="economic", check_finite=False)
            features = triangle.T
        self._minority = labels > 0
        # With rows of length about 1, one set of tolerances serves data in any units.
        self._length = float(np.linalg.norm(features) / np.sqrt(len(features)))
        self._signed = np.column_stack([features, np.full(len(features), self._length)])
        self._signed *= (labels / self._length)[:, None]
        self._unit_margin: Array | None = None

    def fit(self, learner: Learner) -> LinearModel:
        """The learner must be resolved: no `auto`, no `balanced`. Raises `NoFit`."""
        try:
            solution = self._solve(learner)
        except np.linalg.LinAlgError:
            raise NoFit from None
        weights = solution[:-1] / self._length
        return LinearModel(
            weights if self._basis is None else self._basis @ weights, float(solution[-1])
        )

    def _solve(self, learner: Learner) -> Array:
        loss = LOSSES[learner.kind]
        if loss.hard:
            return self._max_margin(learner)
        assert isinstance(learner.class_weight, PerClass)
        costs, offsets = self._by_row(learner.class_weight), self._by_row(learner.offsets)
        scales = self._by_row(PerClass(learner.tau, 1.0))
        penalty = 0.0 if learner.C is None else 1 / (learner.C * self._length**2 * costs.mean())
        costs /= costs.mean()
        if loss.kinked:
            return minimise_hinge(self._signed, offsets + scales, costs / scales, penalty)
        return minimise_smooth(self._signed, loss, offsets, scales, costs, penalty)

    def _max_margin(self, learner: Learner) -> Array:
        """Other margins than ±1 only stretch and shift the score, so one fit serves every τ."""
        if self._unit_margin is None:
            self._unit_margin = minimise_hinge(self._signed, np.ones(len(self._signed)), None, 1.0)
        minority, majority = learner.offsets.minority + learner.tau, learner.offsets.majority + 1
        solution = self._unit_margin * (minority + majority) / 2
        solution[-1] += (minority - majority) / 2
        return solution

    def _by_row(self, values: PerClass) -> Array:
        return np.where(self._minority, float(values.minority), float(values.majority))


class NoFit(Exception):
    """This dataset has no optimum, such as a hard margin for rows that cannot be separated."""


def minimise_smooth(
    signed: Array, loss: LossFunction, offsets: Array, scales: Array, costs: Array, penalty: float
) -> Array:
    """Σ cost·loss((margin − offset)/scale) + penalty·|weights|²/2."""

    def evaluate(theta: Array, ridge: Array) -> tuple[float, Array, Array]:
        arguments = (signed @ theta - offsets) / scales
        values, slopes, curvatures = loss_derivatives(loss.code, arguments)
        gradient = signed.T @ (costs * slopes / scales) + ridge * theta
        return (
            float(costs @ values + ridge @ theta**2 / 2),
            gradient,
            costs * curvatures / scales**2,
        )

    def damped_newton(theta: Array, ridge: Array) -> Array:
        value, gradient, curvatures = evaluate(theta, ridge)
        for _ in range(MAX_STEPS):
            step = -_factorise(signed, curvatures, ridge)(gradient)
            if -gradient @ step <= 1e-12 * value:
                return np.asarray(theta + step)
            while (trial := evaluate(theta + step, ridge))[0] > value + 1e-4 * gradient @ step:
                step /= 2
            theta, (value, gradient, curvatures) = theta + step, trial
            if penalty == 0 and loss.monotone:
                _refuse_if_separated(signed @ theta)
        raise NoFit

    # Under a faint penalty the loss acts like a wall, along which Newton's method crawls.
    # Relaxing a stronger penalty by stages keeps each start near its optimum.
    stages = [stage for stage in STAGES if stage > 10 * penalty > 0 and loss.monotone]
    theta = np.zeros(signed.shape[1])
    for stage in [*stages, penalty]:
        theta = damped_newton(theta, _ridge(signed, stage))
    return theta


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

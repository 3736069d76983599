"""The four equations that fix a linear classifier in high dimensions.

With u a row's prox residual, and summing over the two classes,

    U_y = n_y·scale_y·E[u]      W = Σ n_y·scale_y²·E[u²]      D = Σ n_y·E[−du/dZ]

    U₊ = U₋      D = T      m = A·γ      σ² = A₂·γ² + T₂·W/T²      where γ = (U₊ + U₋)/T.

The unknowns are each class's gap from its mean score to its margin, log z (or log V with no
penalty) and log σ. Gaps replace m and the intercept, which under a heavy penalty would have to be
known to more digits than a float has. Every equation is the logarithm of a ratio, and so is close
to linear over many decades.
"""

import math
from typing import NamedTuple

from tauwise_solver.kernel.compilation import declare
from tauwise_solver.kernel.dual import (
    Dual,
    Vector,
    chain,
    constant,
    exp,
    extrapolate,
    log_ratio,
    moved,
)
from tauwise_solver.kernel.logistic import logistic_moments
from tauwise_solver.kernel.problem import Loss, Problem, Scores, Side, Solution, Status
from tauwise_solver.kernel.prox_residual import (
    ResidualMoments,
    hinge_moments,
    margin_moments,
    softened,
    square_moments,
)
from tauwise_solver.kernel.sides import excess_weight, margin
from tauwise_solver.kernel.spectrum import spread_at, spread_values, sums_at


class State(NamedTuple):
    """The equations at one point."""

    residuals: tuple[Dual, Dual, Dual, Dual]
    """Each rises with the unknown of the same index, once those before it are solved for."""
    midpoint: Dual
    shift: Dual
    gamma: Dual
    omega_squared: Dual
    """W/T²"""
    V: Dual


def has_z(problem: Problem) -> bool:
    return problem.loss == Loss.MAX_MARGIN or math.inf > problem.C


def evaluate(problem: Problem, point: Vector, coarse: bool = False) -> State:
    """`coarse` allows a quadrature of half the digits."""
    first, second = Dual(point[0], 1.0, 0.0, 0.0, 0.0), Dual(point[1], 0.0, 1.0, 0.0, 0.0)
    third = Dual(point[2], 0.0, 0.0, 1.0, 0.0)
    sigma = exp(Dual(point[3], 0.0, 0.0, 0.0, 1.0))
    log_z = third if has_z(problem) else constant(-math.inf)
    z = exp(log_z)
    T, T2, A, A2 = sums_at(problem.blocks, z.value, log_z)
    V = T * z * problem.C if has_z(problem) else exp(third)

    # Beside the separability threshold σ is huge, and is fixed by differences that need them all.
    ordinary = sigma.value < 30 * max(problem.light.scale, problem.heavy.scale)
    stride = 2.0 if coarse and ordinary else 1.0
    light_gap, light = _side(problem, problem.light, first, sigma, V, log_z, stride)
    heavy_gap, heavy = _side(problem, problem.heavy, second, sigma, V, log_z, stride)
    gamma = (light.mean + heavy.mean) / T
    omega_squared = (light.square + heavy.square) / T / T
    shift = A * gamma

    balance = log_ratio(heavy.mean, light.mean)
    if problem.loss == Loss.HINGE or problem.loss == Loss.LOGISTIC:
        # Near its cap u hardly moves, but its slack does. This term has the same root.
        balance = balance + log_ratio(light.slack + V * excess_weight(problem), heavy.slack)
    residuals = (
        _closure(problem, light_gap, heavy_gap, shift, sigma),
        balance,
        log_ratio(light.slope + heavy.slope, T),
        log_ratio(sigma * sigma, A2 * gamma * gamma + T2 * omega_squared),
    )
    midpoint = (heavy_gap - light_gap + (margin(problem.light) - margin(problem.heavy))) * (
        0.5 * problem.light.sign
    )
    return State(residuals, midpoint, shift, gamma, omega_squared, V)


def _side(
    problem: Problem, side: Side, unknown: Dual, sigma: Dual, V: Dual, log_z: Dual, stride: float
) -> tuple[Dual, ResidualMoments]:
    """A class's gap, and its terms of U, W and D."""
    prox_factor, std_factor = spread_at(problem.spreads, side.sign, log_z)
    s = sigma * std_factor / side.scale
    v = V * prox_factor * (side.weight / side.scale**2)
    gap = _gap(problem.loss, unknown, s)
    if problem.loss == Loss.LOGISTIC:
        moments = logistic_moments(gap, s, v, stride)
    elif problem.loss == Loss.HINGE:
        moments = hinge_moments(gap, s, v)
    else:
        moments = square_moments(gap, s) if problem.loss == Loss.SQUARE else margin_moments(gap, s)
        if problem.loss != Loss.MAX_MARGIN:
            moments = softened(moments, v)
    rows = constant(side.rows) / prox_factor
    return gap * side.scale, ResidualMoments(
        rows * moments.mean * side.scale,
        rows * moments.square * side.scale**2,
        rows * moments.slope * std_factor * std_factor,
        rows * moments.slack * side.scale,
    )


def _gap(loss: Loss, unknown: Dual, s: Dual) -> Dual:
    """A gap, from an unknown that is close to the logarithm of the E[u] that it causes."""
    above = exp(unknown)
    if loss == Loss.SQUARE:
        return s * above
    root = math.sqrt(unknown.value**2 + 4)
    below = chain((root - unknown.value) / 2, (unknown.value / root - 1) / 2, unknown)
    depth = math.sqrt(2 * below.value)
    gap = s * (above - chain(depth, 1 / depth, below))
    return gap + above - below if loss == Loss.LOGISTIC else gap


def _closure(problem: Problem, light_gap: Dual, heavy_gap: Dual, shift: Dual, sigma: Dual) -> Dual:
    """The two gaps and the distance between the class means add up to that between the margins."""
    between_margins = constant(margin(problem.light) + margin(problem.heavy))
    # Each term goes to the side of the equation where it is positive.
    right = sigma + (problem.light.scale if problem.loss == Loss.LOGISTIC else 0.0)
    left = right + shift * 2.0
    for term in (light_gap, heavy_gap, between_margins * -1.0):
        if term.value > 0:
            left = left + term
        else:
            right = right - term
    return log_ratio(left, right)


def solution_at(problem: Problem, point: Vector, state: State, step: Vector) -> Solution:
    """The solution, one small last step from the point at which `state` was evaluated."""
    point = moved(point, step, 1.0)
    log_z = point[2] if has_z(problem) else -math.inf
    z, sigma = math.exp(log_z), math.exp(point[3])
    gamma, omega_squared = extrapolate(state.gamma, step), extrapolate(state.omega_squared, step)
    blocks, norm_squared = problem.blocks, 0.0
    for j in range(len(blocks)):
        inverse = 1 / (blocks[j, 0] + z)
        norm_squared += (gamma * inverse) ** 2 * blocks[j, 2]
        norm_squared += omega_squared * inverse * inverse * blocks[j, 1] * blocks[j, 0]
    scores = Scores(
        extrapolate(state.midpoint, step),
        extrapolate(state.shift, step),
        sigma * spread_values(problem.spreads, 1.0, z)[1],
        sigma * spread_values(problem.spreads, -1.0, z)[1],
    )
    V = extrapolate(state.V, step)
    return Solution(Status.SOLVED, point, scores, math.sqrt(norm_squared), V, z)


# It keeps no array, and counting references to the problem's is a good part of its time.
declare(evaluate, _nrt=False)

"""How far training has moved each row's own score, for one logistic output of a model.

It moves it by V·g, where g = weight·(y − p) is the row's residual and V its leverage under the
Hessian XᵀHX + λ. Most of that Hessian comes from a few rows: the rare class's own, and the others
that most resemble them. Those are treated exactly, as a block, and the rest by their covariance.

Plain leave-one-out would halve a class of two rows, and forecast for a model that nobody has. So
only the part of V that a row does not share with its classmates is taken back. For the same reason
a group is left out one class at a time. Without its rows of other classes too, a row's competitors
would be weakened while its own class stayed whole, and the forecast would be optimistic.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import lapack
from scipy.special import expit

from tauwise._typing import Array
from tauwise.held_out.softmax.covariance import LowRankCovariance

LARGEST_BLOCK = 256
"""The most rows that are chosen for their curvature, or that are left out together."""
_NEWTON_STEPS = 4
# In logits. Nearer than this to the optimum, one linear step gives the residuals well enough.
_SETTLED = 0.25


@dataclass(frozen=True)
class Block:
    """Some training rows, as one output of the model sees them."""

    features: Any
    mine: Array
    """Whether each is of the class toward which the output rises."""
    log_odds: Array
    weights: Array
    cells: Array
    """A number that is shared by the rows of one group and class, which are left out together."""
    coupling: Array | float = 1.0
    """The factor by which the model's other outputs change each row's curvature."""


@dataclass(frozen=True)
class Remainder:
    """The rest of that output's training problem."""

    covariance: LowRankCovariance
    penalty: float
    mass: float
    """The summed curvature of the rows outside the block."""
    gradient: Array
    """(d,) Of the whole objective, with the rows centred."""
    net: float
    """The sum of all the rows' residuals."""


def rows_in_a_block(rows: int, design_effect: float = 1) -> int:
    """With so many each, the outputs' blocks together cost about two passes over the data.

    Where `design_effect` rows say no more than one, it takes more of them.
    """
    return min(int(np.sqrt(4 * rows * design_effect) + 16 * design_effect), rows, LARGEST_BLOCK)


def corrections_of(block: Block, remainder: Remainder) -> tuple[Array, Array]:
    """How far each row's score falls when its cell is new, and its leverage when it alone is."""
    kernel, drift = remainder.covariance.kernel(
        block.features, remainder.penalty, remainder.mass, remainder.gradient
    )
    kernel += 1 / remainder.mass  # the intercept
    drift -= remainder.net / remainder.mass

    # A solver that stopped early leaves weights that are not the sum of the rows' residuals. So the
    # residuals are those of the fit when it is finished within the block.
    start = block.weights * (block.mine - expit(block.log_odds))
    residual, moved = start, np.zeros(len(start))
    for steps in range(_NEWTON_STEPS):
        curvature = block.weights * block.coupling * logistic_curvature(block.log_odds + moved)
        curvature = np.maximum(curvature, 1e-7 / kernel.diagonal())
        root = np.sqrt(curvature)
        slack = _inverse(root[:, None] * kernel * root)
        step = slack @ (root * (kernel @ (residual - start) - drift - moved)) / root
        if steps + 1 == _NEWTON_STEPS or np.abs(step) @ curvature <= _SETTLED * curvature.sum():
            break
        moved += step.clip(-2, 2)
        residual = block.weights * (block.mine - expit(block.log_odds + moved))
    residual = residual - curvature * step

    leverage = (np.eye(len(residual)) - slack) / (root[:, None] * root)
    together = block.cells[:, None] == block.cells
    _remove_intercept(leverage, 1 / (remainder.mass + curvature.sum()), ~block.mine)
    _remove_shared(leverage, curvature, np.flatnonzero(block.mine), together)
    single = leverage.diagonal() / np.maximum(1 - curvature * leverage.diagonal(), 1e-9)
    if np.count_nonzero(together) == len(residual):
        correction = single * residual
    else:
        leverage *= together
        correction = np.linalg.solve(
            np.eye(len(residual)) - leverage * curvature, leverage @ residual
        )
    return correction, single


def mass_outside(total: float, squares: float, inside: Array, leverage: float) -> float:
    """The curvature of the rows outside the block, from all the rows' sum and summed squares.

    A row's curvature h counts as h/(1 + leverage·h), since the fit partly follows that row.
    """
    outside = max(total - inside.sum(), 1e-4 * total, 1e-12)
    typical = min(max(squares - inside @ inside, 0) / outside, inside.mean())
    return float(outside / (1 + leverage * typical))


def logistic_curvature(log_odds: Array) -> Array:
    """p·(1 − p)"""
    return np.asarray(0.5 / (1 + np.cosh(log_odds)))


def _remove_shared(leverage: Array, curvature: Array, own: Array, together: Array) -> None:
    """Take from the own rows' leverages the part by which each moves its whole class, as shown
    by its effect on the rows of other cells."""
    square = own[:, None], own
    within, own_curvature, same = leverage[square], curvature[own], together[square]
    if same.all():
        return
    give = np.maximum(1 - (within * same) @ own_curvature, 1e-6)
    apart = own_curvature[:, None] * own_curvature * ~same
    shared = np.vdot(apart, within) / (give @ apart @ give)
    leverage[square] = within - max(shared, 0) * give[:, None] * give


def _remove_intercept(leverage: Array, intercept: float, others: Array) -> None:
    """Cut the intercept's leverage on other classes' rows down to the most that the weights have.

    It does not shrink with the weights, so in small logits it would drown the signal. Under any
    usual penalty it is kept whole, as forecasts are optimistic without it.
    """
    of_weights = leverage.diagonal().max() - intercept
    leverage -= np.clip(intercept - of_weights, 0, intercept) * np.outer(others, others)


def _inverse(matrix: Array) -> Array:
    """(I + matrix)⁻¹, of a positive semidefinite one, which is overwritten."""
    np.fill_diagonal(matrix, matrix.diagonal() * (1 + 1e-10) + 1)
    factor = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)[0]
    root = lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
    return np.asarray(root.T @ root)

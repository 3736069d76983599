"""How far training has moved each row's own score, for one logistic output of a model.

It moves it by V·g, where g is the row's force and V its leverage under the Hessian XᵀHX + λ. Most
of that Hessian comes from a few rows: the rare class's own, and the others that most resemble them.
Those are treated exactly, as a block, and the rest as a cloud with the covariance of all the rows.

Plain leave-one-out would halve a class of two rows, and forecast for a model that nobody has. So
only the part of V that a row does not share with its classmates is taken back.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import lapack
from scipy.special import expit

from tauwise._typing import Array
from tauwise.held_out.softmax.cloud import Cloud

LARGEST_BLOCK = 256
"""The most rows that are chosen for their stiffness, or that are left out together."""
_NEWTON_STEPS = 4
# In logits. Nearer than this to the optimum, one linear step gives the forces well enough.
_SETTLED = 0.25
# The ridge of the regression of the weights on the block, as a share of a row's square.
_REGRESSION_RIDGE = 0.1


@dataclass(frozen=True)
class Block:
    """Some training rows, as one output of the model sees them."""

    features: Any
    mine: Array
    """Whether each is of the class toward which the output rises."""
    log_odds: Array
    weights: Array
    units: Array
    coupling: Array | float = 1.0
    """The factor by which the model's other outputs change each row's stiffness."""


@dataclass(frozen=True)
class Surroundings:
    """The rest of that output's training problem."""

    cloud: Cloud
    penalty: float
    mass: float
    """The summed stiffness of the rows outside the block."""
    gradient: Array
    """(d,) Of the whole objective, with the rows centred."""
    net: float
    """The sum of all the rows' forces."""


def rows_in_a_block(rows: int, bulk: float = 1) -> int:
    """With so many each, the outputs' blocks together cost about two passes over the data.

    Where `bulk` rows say no more than one, it takes more of them.
    """
    return min(int(np.sqrt(4 * rows * bulk) + 16 * bulk), rows, LARGEST_BLOCK)


def penalty_in_effect(penalty: float, weights: Array, pull: Array) -> float:
    """A solver that stops while the rows still pull the weights outward has acted as a stronger
    penalty would: the one that balances that pull."""
    size = float(np.vdot(weights, weights))
    return max(penalty, float(np.vdot(weights, pull)) / size) if size else penalty


def falls_of(block: Block, around: Surroundings) -> tuple[Array, Array]:
    """How far each row's score falls when its unit is new, and its leverage when it alone is.

    The falls of the class's own rows are NaN if they are all one unit.
    """
    kernel, drift = around.cloud.kernel(
        block.features, around.penalty, around.mass, around.gradient
    )
    size = kernel.diagonal().mean()
    kernel += 1 / around.mass  # the intercept
    drift -= around.net / around.mass

    # A solver that stopped early leaves weights that are not the sum of the rows' forces. So the
    # fit is finished within the block, and what that changes is then regressed on its rows.
    start = block.weights * (block.mine - expit(block.log_odds))
    force, moved = start, np.zeros(len(start))
    for steps in range(_NEWTON_STEPS):
        stiffness = block.weights * block.coupling * bell(block.log_odds + moved)
        stiffness = np.maximum(stiffness, 1e-7 / kernel.diagonal())
        root = np.sqrt(stiffness)
        slack = _inverse(root[:, None] * kernel * root)
        step = slack @ (root * (kernel @ (force - start) - drift - moved)) / root
        if steps + 1 == _NEWTON_STEPS or np.abs(step) @ stiffness <= _SETTLED * stiffness.sum():
            break
        moved += step.clip(-2, 2)
        force = block.weights * (block.mine - expit(block.log_odds + moved))
    force = force - stiffness * step
    if steps:
        ridge = _REGRESSION_RIDGE * size + 1e-9 / around.mass
        force -= np.linalg.solve(kernel + ridge * np.eye(len(force)), moved + step)

    leverage = (np.eye(len(force)) - slack) / (root[:, None] * root)
    together = block.units[:, None] == block.units
    lone = _remove_shared(leverage, stiffness, np.flatnonzero(block.mine), together)
    single = leverage.diagonal() / np.maximum(1 - stiffness * leverage.diagonal(), 1e-9)
    if np.count_nonzero(together) == len(force):
        fall = single * force
    else:
        leverage *= together
        fall = np.linalg.solve(np.eye(len(force)) - leverage * stiffness, leverage @ force)
    fall[block.mine & lone] = np.nan
    return fall, single


def mass_outside(total: float, squares: float, inside: Array, leverage: float) -> float:
    """The stiffness left to the cloud, from its sum and summed squares over all the rows.

    A row yields as it is pushed, by its leverage, and so resists the less.
    """
    outside = max(total - inside.sum(), 1e-4 * total, 1e-12)
    typical = min(max(squares - inside @ inside, 0) / outside, inside.mean())
    return float(outside / (1 + leverage * typical))


def bell(log_odds: Array) -> Array:
    """p·(1 − p)"""
    return np.asarray(0.5 / (1 + np.cosh(log_odds)))


def _remove_shared(leverage: Array, stiffness: Array, own: Array, together: Array) -> bool:
    """Take from the own rows' leverages the part by which each moves its whole class, as shown
    by its effect on the rows of other units. True if there are none."""
    square = own[:, None], own
    within, pulls, same = leverage[square], stiffness[own], together[square]
    if same.all():
        return True
    give = np.maximum(1 - (within * same) @ pulls, 1e-6)
    apart = pulls[:, None] * pulls * ~same
    shared = np.vdot(apart, within) / (give @ apart @ give)
    leverage[square] = within - max(shared, 0) * give[:, None] * give
    return False


def _inverse(matrix: Array) -> Array:
    """(I + matrix)⁻¹, of a positive semidefinite one, which is overwritten."""
    np.fill_diagonal(matrix, matrix.diagonal() * (1 + 1e-10) + 1)
    factor = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)[0]
    root = lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
    return np.asarray(root.T @ root)

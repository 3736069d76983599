"""The held-out scores of many logistic regressions on the same rows, such as one for each label."""

from typing import Any

import numpy as np
from scipy.special import expit

from tauwise._typing import Array
from tauwise.held_out.softmax.block import (
    Block,
    Surroundings,
    bell,
    falls_of,
    mass_outside,
    penalty_in_effect,
    rows_in_a_block,
)
from tauwise.held_out.softmax.cloud import Cloud

_CERTAIN = 30.0


def held_out_scores(
    X: Any,
    cloud: Cloud,
    row_squares: Array,
    coefficients: Array,
    penalty: float,
    scores: Array,
    rare: Array,
    weights: Array,
    units: Array,
) -> Array:
    """The scores that one of them would give its training rows, were they new.

    Args:
        X: all the rows, as an array or in CSR form.
        cloud: their covariance.
        row_squares: from `cloud.squares`.
        coefficients: the model's, whose score rises toward the rarer class.
        penalty: 1/C.
        scores: the model's, for each row.
        rare: whether each row is of that class.
        weights: each row's weight in training, which is 0 if it was not trained on.
        units: a code for each row, shared by its copies.
    """
    log_odds = scores.clip(-_CERTAIN, _CERTAIN)
    force, stiffness = weights * (rare - expit(log_odds)), weights * bell(log_odds)
    pull = force.astype(X.dtype) @ X - force.sum() * cloud.centre
    penalty = penalty_in_effect(penalty, coefficients, pull)
    gradient = penalty * coefficients - pull
    total, squares = stiffness.sum(), stiffness @ stiffness

    # The rare class's rows come first, up to three quarters of the block.
    size = min(rows_in_a_block(len(scores)), int(np.count_nonzero(weights)))
    priority, own = stiffness.copy(), np.flatnonzero(rare & (weights > 0))
    priority[own[np.argsort(-stiffness[own])[: 3 * size // 4 + 1]]] = np.inf
    rows = np.sort(np.argpartition(priority, -size)[-size:])
    leverage = float(cloud.leverage_amid(penalty, total, squares))
    mass = mass_outside(total, squares, stiffness[rows], leverage)
    inside, leverages = falls_of(
        Block(X[rows], rare[rows], log_odds[rows], weights[rows], units[rows]),
        Surroundings(cloud, penalty, mass, gradient, force.sum()),
    )

    # If the solver stopped early, a Newton step gives the forces that are in the coefficients.
    whole = (stiffness / (1 + leverage * stiffness)).sum()
    step = cloud.solve(penalty, whole, gradient)
    force += stiffness * (X @ step.astype(X.dtype) - cloud.centre @ step - force.sum() / whole)
    # Rows outside the block are taken to be like the block's, in proportion to their size.
    sizes = row_squares @ cloud.inverse(penalty, mass)
    fall = force * sizes * (leverages.sum() / max(sizes[rows].sum(), 1e-300))
    fall[rows] = np.where(np.isnan(inside), fall[rows], inside)
    return np.asarray(scores - fall)

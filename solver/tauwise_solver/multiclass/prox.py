"""The proximal map of the cross-entropy, for many rows at once.

A row is described by its rivals' leads r: the other classes' logits less its own. Its loss is
log(1 + Σ exp r), which keeps full precision however confident the model is.
"""

import numpy as np

from tauwise_solver.multiclass.model import Array

TOLERANCE = 1e-3
MAX_STEPS = 100
MAX_HALVINGS = 40


def loss_and_probabilities(leads: Array) -> tuple[Array, Array]:
    """Each row's cross-entropy, and the probability that the model gives each rival."""
    top = leads.max(axis=-1, initial=0.0)
    odds = np.exp(leads - top[..., None])
    excess = odds.sum(axis=-1) + np.expm1(-top)
    return top + np.log1p(excess), odds / (1 + excess)[..., None]


def stiffness(probabilities: Array, prox: Array) -> Array:
    """I + H·V for each row, where H = diag(p) − ppᵀ is the Hessian of its loss."""
    matrix: Array = prox - probabilities[..., None, :] @ prox
    matrix *= probabilities[..., None]
    np.einsum("...ii->...i", matrix)[...] += 1
    return matrix


def train(leads: Array, prox: Array, start: Array) -> Array:
    """Solve t = leads − V·p(t). `leads` is classes × rows × rivals, with one V for each class.

    This is Newton's method on the convex ½·qᵀVq + loss(leads − Vq), begun at t = `start`.
    Rows drop out as they converge. Raises FloatingPointError if any does not.
    """
    classes, rows, rivals = leads.shape
    trained = start.reshape(-1, rivals).copy()
    active = np.arange(classes * rows)
    v = np.repeat(prox, rows, axis=0)
    t = trained.copy()
    q = ((leads - start) @ np.linalg.inv(prox)).reshape(-1, rivals)
    loss, p = loss_and_probabilities(t)
    for _ in range(MAX_STEPS):
        step = np.linalg.solve(stiffness(p, v), (p - q)[..., None])[..., 0]
        move = np.matvec(v, step)
        length, loss, p = _line_search(t, move, loss, np.vecdot(q, move), np.vecdot(step, move))
        q += length[:, None] * step
        t -= length[:, None] * move
        trained[active] = t
        # At a large V rounding keeps the residual up after the steps have become negligible.
        error = np.minimum(np.abs(np.matvec(v, p - q)).max(axis=1), np.abs(move).max(axis=1))
        unsettled = error > TOLERANCE
        if not unsettled.any():
            return trained.reshape(leads.shape)
        active, v, t, q, loss, p = (each[unsettled] for each in (active, v, t, q, loss, p))
    raise FloatingPointError("the proximal map did not converge")


def _line_search(
    t: Array, move: Array, loss: Array, slope: Array, curvature: Array
) -> tuple[Array, Array, Array]:
    """Halve each row's step until its objective falls: the lengths, losses and probabilities."""
    length = np.ones(len(t))
    new_loss, p = loss_and_probabilities(t - move)
    # Over so short a move the loss is all but quadratic, and comparing values would test rounding.
    rows = np.flatnonzero(np.abs(move).max(axis=1) > 0.1)
    for _ in range(MAX_HALVINGS):
        penalty = length[rows] * (slope[rows] + length[rows] * curvature[rows] / 2)
        rows = rows[new_loss[rows] + penalty > loss[rows]]
        if not rows.size:
            break
        length[rows] /= 2
        new_loss[rows], p[rows] = loss_and_probabilities(t[rows] - length[rows, None] * move[rows])
    return length, new_loss, p

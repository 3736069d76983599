"""The proximal map of the cross-entropy, for many rows at once.

A row is described by its relative logits, as in `softmax`.

V, on those, is taken to be a diagonal plus a constant. That is exact for each competing class by
itself, and for all of up to three classes. It makes a Newton step cost K and not K³.
"""

from dataclasses import dataclass

import numpy as np

from tauwise_solver.kernel.problem import Array
from tauwise_solver.softmax import loss_and_probabilities

TOLERANCE = 1e-3
MAX_STEPS = 60
MAX_HALVINGS = 40


@dataclass(frozen=True)
class Leverage:
    """V = own·11ᵀ + diag(diagonal), with the competitors along the first axis."""

    own: Array
    diagonal: Array

    @classmethod
    def nearest(cls, matrices: Array) -> "Leverage":
        """From a matrix for each class, as (1, classes, 1) and (competitors, classes, 1)."""
        diagonals = matrices.diagonal(axis1=1, axis2=2)
        # The competitors that are hardest to move a row against are those that it meets.
        nearness = diagonals.min(axis=1, keepdims=True) / diagonals
        weights = nearness[:, None] * nearness[..., None] * (1 - np.eye(diagonals.shape[1]))
        own = (weights * matrices).sum(axis=(1, 2)) / weights.sum(axis=(1, 2)).clip(1e-100)
        own = own.clip(0, 0.999 * diagonals.min(axis=1))
        return cls(own[None, :, None], (diagonals.T - own)[..., None])

    def times(self, vectors: Array) -> Array:
        return np.asarray(self.diagonal * vectors + self.own * vectors.sum(axis=0))

    def solve(self, vectors: Array) -> Array:
        scaled = vectors / self.diagonal
        level = self.own * scaled.sum(axis=0) / (1 + self.own * (1 / self.diagonal).sum(axis=0))
        return np.asarray(scaled - level / self.diagonal)

    def softened(self, p: Array, right: Array) -> tuple[Array, Array]:
        """H(I + VH)⁻¹ is diag(a) − aaᵀ/total, where H is the Hessian of the loss. Gives both."""
        a = p / (1 + self.diagonal * p)
        return a, a.sum(axis=0) + right / (1 + self.own[0] * right)


def train(relative: Array, prox: Leverage, start: Array) -> Array:
    """Solve t = relative − V·p(t), for competitors × classes × rows and a V for each class.

    This is Newton's method on the convex ½·qᵀVq + loss(relative − Vq), begun at t = `start`.
    Rows drop out as they converge. Raises FloatingPointError if any does not.
    """
    competitors, _, rows = relative.shape
    trained = start.reshape(competitors, -1).copy()
    active = np.arange(trained.shape[1])
    v = Leverage(*(np.repeat(part[..., 0], rows, axis=1) for part in (prox.own, prox.diagonal)))
    t, q = trained.copy(), prox.solve(relative - start).reshape(competitors, -1)
    loss, p = loss_and_probabilities(t)
    for _ in range(MAX_STEPS):
        step = _newton_step(v, p, np.exp(-loss), p - q)
        move = v.times(step)
        slope, curvature = np.einsum("rn,rn->n", q, move), np.einsum("rn,rn->n", step, move)
        longest = np.abs(move).max(axis=0)
        length, loss, p = _line_search(t, move, longest, loss, slope, curvature)
        q += length * step
        t -= length * move
        # At a large V rounding keeps the residual up after the steps have become negligible.
        unsettled = np.minimum(np.abs(v.times(p - q)).max(axis=0), longest) > TOLERANCE
        trained[:, active] = t
        if not unsettled.any():
            return trained.reshape(relative.shape)
        active, loss, t, q, p, *parts = (
            each.compress(unsettled, axis=-1) for each in (active, loss, t, q, p, v.own, v.diagonal)
        )
        v = Leverage(*parts)
    raise FloatingPointError("the proximal map did not converge")


def _newton_step(v: Leverage, p: Array, right: Array, residual: Array) -> Array:
    """(I + HV)⁻¹·residual"""
    shrink, own_shrink = 1 / (1 + v.diagonal * p), 1 / (1 + v.own[0] * right)
    a, scaled = p * shrink, residual * shrink
    level = own_shrink * residual.sum(axis=0) - scaled.sum(axis=0)
    return np.asarray(scaled + a * (level / (a.sum(axis=0) + right * own_shrink)))


def _line_search(
    t: Array, move: Array, longest: Array, loss: Array, slope: Array, curvature: Array
) -> tuple[Array, Array, Array]:
    """Halve each row's step until its objective falls: the lengths, losses and probabilities."""
    length = np.ones(len(loss))
    new_loss, p = loss_and_probabilities(t - move)
    # Over so short a move the loss is all but quadratic, and comparing values would test rounding.
    rows = np.flatnonzero(longest > 0.1)
    for _ in range(MAX_HALVINGS):
        penalty = length[rows] * (slope[rows] + length[rows] * curvature[rows] / 2)
        rows = rows[new_loss[rows] + penalty > loss[rows]]
        if not rows.size:
            break
        length[rows] /= 2
        shorter = t[:, rows] - length[rows] * move[:, rows]
        new_loss[rows], p[:, rows] = loss_and_probabilities(shorter)
    return length, new_loss, p

"""The minimum of a penalised loss.

A model is held as its training scores t and its residuals α: its weights are Aᵀα/penalty, so the
penalty's term in the objective is α·t/2, and no step needs the weights themselves.
"""

from dataclasses import dataclass

import numpy as np

from tauwise._typing import Array
from tauwise.held_out.binary.design import Design
from tauwise.held_out.binary.influence import Influence, influence_of
from tauwise.held_out.binary.losses import Loss

_MAX_STEPS, _MAX_HALVINGS = 25, 30
# A Newton step that moves the scores by less than this share of their spread is the last one.
SETTLED = 0.05
# Scores may spread further, but the loss's curvature still changes within a unit of them.
_WIDEST_SPREAD = 4.0


@dataclass(frozen=True)
class Optimum:
    """The exact minimum of the loss's quadratic approximation about some scores."""

    scores: Array
    residuals: Array
    loss: Loss
    penalty: float
    influence: Influence

    def is_near(self, scores: Array, share: float = SETTLED) -> bool:
        """Whether the approximation was taken close enough to its minimum to stand for the loss."""
        weights = self.influence.curvature + self.influence.curvature.mean()
        step = np.sqrt(np.average((self.scores - scores) ** 2, weights=weights))
        return bool(step <= share * min(self.scores.std(), _WIDEST_SPREAD))


def newton_step(design: Design, loss: Loss, penalty: float, scores: Array) -> Optimum:
    residuals, curvature = loss.derivatives(scores)
    influence = influence_of(design, curvature, penalty)
    # Taking out a constant that the intercept will put back keeps small differences exact.
    level = scores.mean() if design.free_intercept else 0.0
    working = influence.curvature * (scores - level) + residuals
    reached = level + influence.moved(working[:, None])[:, 0]
    residuals -= influence.curvature * (reached - scores)
    return Optimum(reached, residuals, loss, penalty, influence)


def minimise(design: Design, loss: Loss, penalty: float, start: Optimum | None) -> Optimum | None:
    """By Newton's method with a backtracking search, from a model for any penalty if that helps.

    None if it does not settle, as with no penalty on rows that can be separated.
    """

    def objective(scores: Array, residuals: Array) -> float:
        return loss.value(scores) + float(residuals @ scores) / 2

    starts = [(np.zeros(design.n), np.zeros(design.n))]
    if design.free_intercept:  # the best constant of the logistic loss
        earlier, later = np.bincount(loss.signs > 0, loss.weights, 2)
        starts.append((np.full(design.n, np.log(later / earlier)), np.zeros(design.n)))
    if start and start.penalty:
        starts.append((start.scores, start.residuals * penalty / start.penalty))
    scores, residuals = min(starts, key=lambda point: objective(*point))
    for _ in range(_MAX_STEPS):
        found = newton_step(design, loss, penalty, scores)
        if found.is_near(scores):
            return found
        value, best = objective(scores, residuals), None
        for halvings in range(_MAX_HALVINGS):
            share = 0.5**halvings
            trial = (
                scores + share * (found.scores - scores),
                residuals + share * (found.residuals - residuals),
            )
            if (reached := objective(*trial)) < value:
                value, best = reached, trial
            elif best:
                break
        if not best:
            break
        scores, residuals = best
    return None

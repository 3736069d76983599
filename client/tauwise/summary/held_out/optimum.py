"""The minimum of a penalised loss, and the scores that its rows would get if each were left out.

A model is held as its training scores t and its forces α: its weights are Aᵀα/penalty, so the
penalty's term in the objective is α·t/2, and no step needs the weights themselves.
"""

from dataclasses import dataclass

import numpy as np

from tauwise.summary.centred import Array
from tauwise.summary.held_out.design import Design
from tauwise.summary.held_out.influence import Influence, influence_of
from tauwise.summary.held_out.losses import Loss
from tauwise.summary.units import Codes

_MAX_STEPS, _MAX_HALVINGS = 25, 30
# A Newton step that moves the scores by less than this share of their spread is the last one.
_SETTLED = 0.05


@dataclass(frozen=True)
class Optimum:
    """The exact minimum of the loss's quadratic approximation about some scores."""

    scores: Array
    forces: Array
    penalty: float
    influence: Influence

    def is_near(self, scores: Array) -> bool:
        """Whether the approximation was taken close enough to its minimum to stand for the loss."""
        weights = self.influence.curvature + self.influence.curvature.mean()
        step = np.sqrt(np.average((self.scores - scores) ** 2, weights=weights))
        return bool(step <= _SETTLED * min(self.scores.std(), 4.0))


def newton_step(design: Design, loss: Loss, penalty: float, scores: Array) -> Optimum:
    forces, curvature = loss.derivatives(scores)
    influence = influence_of(design, curvature, penalty)
    # Taking out a constant that the intercept will put back keeps small differences exact.
    level = scores.mean() if design.free_intercept else 0.0
    working = influence.curvature * (scores - level) + forces
    reached = level + influence.moved(working[:, None])[:, 0]
    return Optimum(reached, forces - influence.curvature * (reached - scores), penalty, influence)


def minimise(design: Design, loss: Loss, penalty: float, start: Optimum | None) -> Optimum | None:
    """By Newton's method with a backtracking search, from a model for any penalty if that helps.

    None if it does not settle, as with no penalty on rows that can be separated.
    """

    def objective(scores: Array, forces: Array) -> float:
        return loss.value(scores) + float(forces @ scores) / 2

    starts = [(np.zeros(design.n), np.zeros(design.n))]
    if start:
        starts.append((start.scores, start.forces * penalty / start.penalty))
    scores, forces = min(starts, key=lambda point: objective(*point))
    for _ in range(_MAX_STEPS):
        found = newton_step(design, loss, penalty, scores)
        if found.is_near(scores):
            return found
        value, best = objective(scores, forces), None
        for halvings in range(_MAX_HALVINGS):
            share = 0.5**halvings
            trial = (
                scores + share * (found.scores - scores),
                forces + share * (found.forces - forces),
            )
            if (reached := objective(*trial)) < value:
                value, best = reached, trial
            elif best:
                break
        if not best:
            break
        scores, forces = best
    return None


def optimism(optimum: Optimum, of_row: Codes, weights: Array, units: Codes | None) -> Array:
    """How far each row's score was moved by its own unit's being in the training set.

    Without its group G, a row's score is lower by Q_GG·(I − H·Q_GG)⁻¹·g_G: the approximate
    leave-one-out of Rahnama Rad and Maleki. But leaving G out moves other rows too, above all
    through the intercept, and a new row will meet the model that has G in it. So what the rest
    of the row's class would lose is not counted.
    """
    influence = optimum.influence
    units = np.arange(len(of_row)) if units is None else units
    root = np.sqrt(influence.curvature)
    # The force that would take a unit's pull off the model, allowing for the model's giving way.
    forces = np.empty(len(of_row))
    for members in _by_size(units):
        forces[members] = influence.released(members, (optimum.forces / root)[members])
    forces *= root
    drop = (forces - optimum.forces) / influence.curvature

    of_class = np.eye(2)[of_row] * weights[:, None]
    lost = influence.moved(of_class) * forces[:, None] - of_class * drop[:, None]
    for k in (0, 1):
        others = of_class[:, k].sum() - np.bincount(units, of_class[:, k])
        others[others <= 1e-9 * of_class[:, k].sum()] = np.inf
        drop[of_row == k] -= (np.bincount(units, lost[:, k]) / others)[units[of_row == k]]
    return np.asarray(drop)


def _by_size(units: Codes) -> list[Array]:
    """For each size of unit, (units, size) row numbers."""
    order = np.argsort(units, kind="stable")
    sizes = np.bincount(units)[units[order]]
    return [order[sizes == size].reshape(-1, size) for size in np.unique(sizes)]

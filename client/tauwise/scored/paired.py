"""A candidate's objective as a mean over the rows, so that two candidates can be paired.

A count of mistakes would waste most of what few rows say. So each row has a chance of a mistake,
from a Gaussian kernel about the decision's boundary, which narrows as the rows grow. The objective
is linearised in each class's mean chance (the delta method).
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from tauwise._typing import Array
from tauwise.constants import CONSTANTS
from tauwise.data.dataset import Dataset
from tauwise.held_out.calibration import balanced
from tauwise.scored.mixture import EDGES
from tauwise_solver.answers.recommendation import Threshold
from tauwise_solver.errors import errors_of
from tauwise_solver.estimation.estimate import estimate
from tauwise_solver.estimation.held_out import held_out_scores
from tauwise_solver.kernel.decision import best_threshold, errors_at, objective_value
from tauwise_solver.kernel.problem import Scores
from tauwise_solver.objectives import OBJECTIVES, criterion_of, resolved
from tauwise_solver.study import ScoresStudy

_STEP = 0.01  # of a probit, for a derivative


@dataclass(frozen=True)
class Paired:
    loss: float
    """The objective, with its sign set so that less is better."""
    terms: Array
    """Up to a constant for each class, their mean under `balanced` weights varies as the loss."""
    slope: float
    """How fast the loss rises with the probits of all the classes' errors."""


def measure_of(asked: ScoresStudy) -> tuple[str, int]:
    """What is compared, and 1 if less of it is better or else −1. All candidates keep a bound, so
    there it is what the bound leaves free."""
    objective = asked.objective
    if criterion_of(objective, asked.prevalence).bounded:
        return ("false-positive rate", 1) if objective.kind == "recall" else ("recall", -1)
    at_chance, better = (
        OBJECTIVES[objective.kind].value(error, error, 0.5, **objective.terms) or 0.0
        for error in (0.5, 0.25)
    )
    return resolved(objective, asked.prevalence).measure, 1 if better < at_chance else -1


def of_two_classes(scores: Array, data: Dataset, asked: ScoresStudy, cut: Threshold) -> Paired:
    """The kernel works on the solver's scale, where both classes are nearly Gaussian."""
    held_out, curves = held_out_scores(asked.dataset), np.empty((3, EDGES))
    estimate(held_out, asked.objective, asked.prevalence, curves)
    edges, of_row = np.sort(held_out.own_units(curves[0])), data.classes.of_row
    latent, weights = np.interp(scores, edges, np.arange(EDGES)), balanced(data.weights, of_row)
    value = cut.value if cut.value is not None else -np.inf if cut.always == cut.above else np.inf
    boundary = np.interp(np.clip(value, scores.min(), scores.max()), edges, np.arange(EDGES))
    means = np.bincount(of_row, 2 * weights * latent)
    spread = max(np.average((latent - means[of_row]) ** 2, weights=data.weights) ** 0.5, 1e-9)
    width = CONSTANTS.paired_bandwidth * min(held_out.rows) ** (-1 / 3)
    chances = ndtr((boundary - latent) * (2 * of_row - 1) / (width * spread))
    smoothed = ndtri(np.bincount(of_row, 2 * weights * chances).clip(1e-9, 1 - 1e-9))

    criterion, sign = criterion_of(asked.objective, asked.prevalence), measure_of(asked)[1]

    def loss_at(probits: Array) -> float:
        if criterion.bounded:  # slide along the binormal ROC curve until the bound just holds
            curve = Scores(0.0, max(-float(probits.sum()) / 2, 1e-6), 1.0, 1.0)
            return objective_value(criterion, errors_at(curve, best_threshold(criterion, curve)))
        minority, majority = ndtr(probits[[data.minority, 1 - data.minority]]).tolist()
        return sign * (
            errors_of(minority, majority, asked.objective, asked.prevalence).objective or 0
        )

    # The kernel widens a Gaussian class by this factor, which is taken out again.
    widening = np.hypot(1, width)
    loss = loss_at(widening * smoothed)
    slopes = np.array([loss_at(widening * smoothed + _STEP * e) - loss for e in np.eye(2)]) / _STEP
    factors = 2 * slopes * widening / _density(smoothed)
    return Paired(loss, factors[of_row] * chances, float(slopes.sum()))


def of_many_classes(logits: Array, data: Dataset, costs: Array) -> Paired:
    """The loss is Σ cost·class error, for logits that are already shifted."""
    of_row, weights = data.classes.of_row, balanced(data.weights, data.classes.of_row)
    own = np.arange(len(of_row)), of_row
    relative = logits - logits[own][:, None]
    relative[own] = -np.inf
    deficits = relative.max(axis=1)
    low, high = np.quantile(deficits, [0.16, 0.84])
    width = data.independent_rows.sum() ** (-1 / 3) * (high - low) / 2
    chances = ndtr(deficits / max(width, 1e-100))
    errors = np.bincount(of_row, len(costs) * weights * chances)
    terms = len(costs) * costs[of_row] * chances
    return Paired(float(costs @ errors), terms, float(costs @ _density(ndtri(errors.clip(0, 1)))))


def _density(probits: Array) -> Array:
    return np.asarray(np.exp(-(probits**2) / 2) / np.sqrt(2 * np.pi))

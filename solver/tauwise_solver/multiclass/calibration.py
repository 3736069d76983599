"""The temperature and shifts that turn held-out logits into calibrated probabilities.

A free shift would overfit a class of two rows. So each is linear in four traits of its class,
fitted to all classes together, plus a residual that is shrunk toward 0.
"""

from dataclasses import dataclass

import numpy as np

from tauwise_solver import constants
from tauwise_solver.kernel.problem import Array
from tauwise_solver.softmax import fit_softmax, loss_and_probabilities
from tauwise_solver.summaries.multiclass import HeldOutLogits

_LEAST_SLOPE = 0.01
_RESIDUAL_STEPS = 4


@dataclass(frozen=True)
class SoftmaxFit:
    """Were the classes equally common, their probabilities would be softmax(slope·z + offsets)."""

    slope: float
    offsets: Array
    self_influence: Array
    """(rows,) How much each row has raised its own class's offset."""


def calibrate(logits: HeldOutLogits, shares: Array) -> SoftmaxFit:
    """Maximise the likelihood of the rows, given each one's share of its class."""
    count, own, others = len(logits.sizes), logits.classes, logits.rivals.T
    rows = np.bincount(own, minlength=count)
    totals = rows**constants.CLASS_POWER
    weights = totals[own] * shares
    unit = weights.sum() / (weights @ weights)  # so that the weights add up to the effective rows
    weights, totals = weights * unit, totals * unit
    spread = float(np.sqrt(np.mean(logits.spreads**2)))
    traits = _traits(logits)

    # Everything is a competing class's less the row's own, laid out as (…, competitors, rows).
    centred = (logits.leads.T - logits.means[others] + logits.means[own]) / spread
    design = np.concatenate([centred[None], traits[:, others] - traits[:, None, own]])
    log_totals = np.log(totals.clip(1e-100))
    base = np.log(logits.stands_for)[:, None] + log_totals[others] - log_totals[own]
    precision = np.array([constants.SLOPE_PRIOR, *[constants.TRAIT_PRIOR] * len(traits)]) ** -2
    start = np.append(2.0, np.zeros(len(traits)))
    line, _ = fit_softmax(design, base, weights, precision, start, 0.05, _LEAST_SLOPE)

    # The residuals take Newton steps with a diagonal Hessian, since there may be thousands.
    base += np.tensordot(line, design, 1)
    prior = totals.clip(1e-9) / rows.clip(1) / constants.RESIDUAL_PRIOR**2
    residuals = np.zeros(count)
    for _ in range(_RESIDUAL_STEPS):
        chances = loss_and_probabilities(base + residuals[others] - residuals[own])[1]
        wrong, weighted = chances.sum(axis=0), chances * weights
        gradient = np.bincount(others.ravel(), weighted.ravel(), count) + prior * residuals
        gradient -= np.bincount(own, weights * wrong, count)
        curvature = np.bincount(others.ravel(), (weighted * (1 - chances)).ravel(), count) + prior
        curvature += np.bincount(own, weights * wrong * (1 - wrong), count)
        # Two classes that are confused each close the whole gap, so a full step would overshoot.
        residuals -= (0.7 * gradient / curvature).clip(-1, 1)

    slope = line[0] / spread
    offsets = line[1:] @ traits + residuals - slope * logits.means
    return SoftmaxFit(slope, offsets, weights * wrong / curvature[own])


def _traits(logits: HeldOutLogits) -> Array:
    """(4, K) Each class's size in two forms, and its logit's mean and spread, standardised."""
    traits = np.array([np.log(logits.sizes), logits.sizes**-0.5, logits.means, logits.spreads])
    least = np.array([0.1, 0.01, *[0.01 * logits.spreads.mean()] * 2])
    traits -= traits.mean(axis=1, keepdims=True)
    return np.asarray(traits / np.maximum(traits.std(axis=1), least)[:, None])

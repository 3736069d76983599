"""The temperature and shifts that turn held-out logits into calibrated probabilities.

A free shift would overfit a class of two rows. So each is a line in four things that are known of
every class, fitted to all classes together, plus a departure that the class's own rows must earn.
"""

from dataclasses import dataclass

import numpy as np

from tauwise_solver.multiclass.question import Array, HeldOutLogits

# A class counts as this power of its rows. At 0 a few rare rows would decide the fit, and at 1 the
# rare classes, which the shifts are for, would have no say.
_CLASS_POWER = 0.5
# Prior standard deviations, in logits: of each coefficient of the line, and of a departure.
_LINE_PRIOR, _DEPARTURE_PRIOR = 3.0, 1.0
# And of the slope, in logits for each spread of the scores. It holds where no row is wrong.
_SLOPE_PRIOR = 10.0
_LEAST_SLOPE = 0.01
_MAX_STEPS, _DEPARTURE_STEPS = 30, 4


@dataclass(frozen=True)
class Calibration:
    """Were the classes equally common, their probabilities would be softmax(slope·z + offsets)."""

    slope: float
    offsets: Array
    flattery: Array
    """(rows,) How much each row has raised its own class's offset."""


def calibrate(logits: HeldOutLogits, shares: Array) -> Calibration:
    """Maximise the likelihood of the rows, given each one's share of its class."""
    count, own, rivals = len(logits.counts), logits.classes, logits.rivals.T
    rows = np.bincount(own, minlength=count)
    totals = rows**_CLASS_POWER
    weights = totals[own] * shares
    unit = weights.sum() / (weights @ weights)  # so that the weights add up to the effective rows
    weights, totals = weights * unit, totals * unit
    spread = float(np.sqrt(np.mean(logits.spreads**2)))
    traits = _traits(logits)

    # Everything is a rival's less the row's own, and is laid out as (…, R, rows).
    centred = (logits.leads.T - logits.means[rivals] + logits.means[own]) / spread
    design = np.concatenate([centred[None], traits[:, rivals] - traits[:, None, own]])
    log_totals = np.log(totals.clip(1e-100))
    base = np.log(logits.stands_for)[:, None] + log_totals[rivals] - log_totals[own]
    precision = np.array([_SLOPE_PRIOR, *[_LINE_PRIOR] * len(traits)]) ** -2
    line = _newton(design, base, weights, precision)

    base += np.tensordot(line, design, 1)
    prior = totals.clip(1e-9) / rows.clip(1) / _DEPARTURE_PRIOR**2
    departures = np.zeros(count)
    for _ in range(_DEPARTURE_STEPS):
        chances = _softmax(base + departures[rivals] - departures[own])[1]
        wrong = chances.sum(axis=0)
        pushes = chances * weights
        slopes = np.bincount(rivals.ravel(), pushes.ravel(), count) + prior * departures
        slopes -= np.bincount(own, weights * wrong, count)
        curvature = np.bincount(rivals.ravel(), (pushes * (1 - chances)).ravel(), count) + prior
        curvature += np.bincount(own, weights * wrong * (1 - wrong), count)
        # Two classes that are confused each close the whole gap, so a full step would overshoot.
        departures -= (0.7 * slopes / curvature).clip(-1, 1)

    slope = line[0] / spread
    offsets = line[1:] @ traits + departures - slope * logits.means
    return Calibration(slope, offsets, weights * wrong / curvature[own])


def _traits(logits: HeldOutLogits) -> Array:
    """(4, K) Each class's size in two forms, and its logit's mean and spread, standardised."""
    traits = np.array([np.log(logits.counts), logits.counts**-0.5, logits.means, logits.spreads])
    least = np.array([0.1, 0.01, *[0.01 * logits.spreads.mean()] * 2])
    traits -= traits.mean(axis=1, keepdims=True)
    return np.asarray(traits / np.maximum(traits.std(axis=1), least)[:, None])


def _newton(design: Array, base: Array, weights: Array, precision: Array) -> Array:
    """The slope, which stays positive, and the line's coefficients."""
    flat = design.reshape(len(design), -1)

    def at(point: Array) -> tuple[float, Array]:
        losses, chances = _softmax(base + (point @ flat).reshape(base.shape))
        return float(weights @ losses + precision @ point**2 / 2), chances

    point = np.zeros(len(design))
    point[0] = 2.0
    value, chances = at(point)
    for _ in range(_MAX_STEPS):
        means = np.einsum("prn,rn->pn", design, chances)
        gradient = means @ weights + precision * point
        hessian = (flat * (chances * weights).ravel()) @ flat.T - (means * weights) @ means.T
        hessian += np.diag(precision + 1e-12 * hessian.diagonal())
        step = np.linalg.solve(hessian, gradient)
        if point[0] - step[0] < _LEAST_SLOPE:
            step[0] = point[0] - _LEAST_SLOPE
            step[1:] = np.linalg.solve(hessian[1:, 1:], gradient[1:] - hessian[1:, 0] * step[0])
        if step @ gradient < 0.05:
            return np.asarray(point - step)
        for length in 0.25 ** np.arange(6):
            if (tried := at(point - length * step))[0] < value:
                break
        else:
            break
        point, (value, chances) = point - length * step, tried
    return point


def _softmax(leads: Array) -> tuple[Array, Array]:
    """From (R, rows): each row's cross-entropy, and the chance of each of its rivals."""
    top = leads.max(axis=0, initial=0.0)
    odds = np.exp(np.maximum(leads - top, -50))
    total = odds.sum(axis=0) + np.exp(-top)
    return top + np.log(total), odds / total

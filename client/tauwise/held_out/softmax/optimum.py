"""The minimum of a penalised cross-entropy: whether a model is at one, and how to reach it."""

from dataclasses import replace
from functools import partial

import numpy as np
import scipy  # Its optimisers load at their first use, which most summaries never make.

from tauwise._typing import Array, Codes
from tauwise.held_out.binary.design import Design
from tauwise.held_out.binary.scores import PARALLEL
from tauwise.held_out.softmax.residuals import Softmax, probabilities_of, residuals_of

# With no penalty the rows' gradients cancel, to under this share of what chance would leave.
_CANCELLED = 0.1


def at_its_minimum(model: Softmax, design: Design, of_row: Codes) -> Softmax | None:
    """With the usual class weights, if any, under which the loss's negative gradient vanishes or
    lies along the weights, and with the penalty that its length gives."""
    totals, centred = np.bincount(of_row, model.row_weights), model.weights - model.weights.mean(0)
    spread, size = np.sqrt(design.variances.sum()), float(np.linalg.norm(centred))
    for power in (0, 1, 0.5) if size else ():
        weights = model.row_weights * (totals.mean() / totals.clip(1e-100))[of_row] ** power
        weighted = Softmax(centred, model.bias, weights, 0)
        sums = residuals_of(weighted, design.matrix, of_row, 1)
        length = np.linalg.norm(sums.penalty[:, None] * centred)
        slight = _CANCELLED * spread * np.linalg.norm(sums.own)
        if length < slight or np.linalg.norm(sums.gradient) < (2 - 2 * PARALLEL) ** 0.5 * length:
            return replace(weighted, penalty=float(max(length, slight / 10) / size))
    return None


def untrained(model: Softmax, of_row: Codes) -> Softmax:
    """The best constant."""
    totals = np.bincount(of_row, model.row_weights)
    return replace(model, weights=0 * model.weights, bias=np.log(totals + 1e-9 * totals.max()))


def minimised(start: Softmax, design: Design, of_row: Codes, steps: int) -> Softmax:
    """By L-BFGS, along the centred rows' principal axes, each scaled by about its curvature."""
    mass, (variances, axes) = start.row_weights.sum() / len(start.bias) / 4, design.principal_axes
    scales = (design.penalties(start.penalty) + mass * np.append(variances, 1)) ** -0.5

    def model_at(point: Array) -> Softmax:
        coefficients = point.reshape(len(start.bias), -1) * scales
        weights = coefficients[:, :-1] @ axes.T
        bias = coefficients[:, -1] - weights @ design.centre
        return replace(start, weights=weights.astype(start.weights.dtype), bias=bias)

    def objective(point: Array) -> tuple[float, Array]:
        model = model_at(point)
        value = model.penalty * float(np.sum(model.weights**2, dtype=float)) / 2
        gradient, net = model.penalty * model.weights.astype(float), np.zeros(len(model.bias))
        for span, block, slopes, _ in probabilities_of(model, design.matrix):
            own, weights = (np.arange(len(slopes)), of_row[span]), model.row_weights[span]
            value -= weights @ np.log(slopes[own], dtype=float)
            slopes[own] -= 1
            slopes *= weights[:, None].astype(slopes.dtype)
            gradient += slopes.T @ block
            net += slopes.sum(axis=0, dtype=float)
        gradient -= np.outer(net, design.centre)
        return value, (np.c_[gradient @ axes, net] * scales).ravel()

    point = np.c_[start.weights @ axes, start.bias + start.weights @ design.centre] / scales
    options = {"maxiter": steps, "maxcor": 5, "ftol": 1e-5, "gtol": 0}
    search = partial(scipy.optimize.minimize, method="L-BFGS-B", jac=True, options=options)
    return model_at(search(objective, point.ravel()).x)

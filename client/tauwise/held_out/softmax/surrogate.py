"""The held-out logits of a softmax model that is at no known minimum, as after Adam or SGD.

Each class's weights are matched with a mixture of surrogates, which are at the minimum for some
penalty. The class takes the same mixture of their held-out logits, plus those of the remainder.
"""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import scipy  # Its optimisers load at their first use, which most summaries never make.

from tauwise._typing import Array, Codes
from tauwise.data.dataset import Dataset
from tauwise.held_out.binary.design import Design
from tauwise.held_out.binary.scores import PARALLEL
from tauwise.held_out.remainder import optimism_of_remainder
from tauwise.held_out.softmax.logits import HeldOutLogits
from tauwise.held_out.softmax.residuals import Softmax, loss_and_gradient, residuals_of

# Of L-BFGS, for each surrogate. Each goes on from the last, and twice as many change no forecast.
_STEPS = 15
# With no penalty the rows' gradients cancel, to under this share of what chance would leave.
_CANCELLED = 0.1


def at_its_minimum(model: Softmax, X: Any, of_row: Codes) -> Softmax | None:
    """With the usual class weights, if any, under which the loss's negative gradient vanishes or
    lies along the weights. Its length gives the penalty, so only a floor is set here."""
    totals, centred = np.bincount(of_row, model.row_weights), model.weights - model.weights.mean(0)
    spread, size = np.sqrt(Design(X, 0.0).variances.sum()), float(np.linalg.norm(centred))
    for power in (0, 1, 0.5) if size else ():
        weights = model.row_weights * (totals.mean() / totals.clip(1e-100))[of_row] ** power
        sums = residuals_of(weighted := Softmax(centred, model.bias, weights, 0), X, of_row, 1)
        length = np.linalg.norm(sums.penalty[:, None] * centred)
        slight = _CANCELLED * spread * np.linalg.norm(sums.own)
        if length < slight or np.linalg.norm(sums.gradient) < (2 - 2 * PARALLEL) ** 0.5 * length:
            return replace(weighted, penalty=float(slight / 10 / size))
    return None


class SurrogateLogits:
    """Indexed as `HeldOutLogits` is."""

    def __init__(self, model: Softmax, X: Any, data: Dataset) -> None:
        self._X, rows = X, data.distinct
        design = Design(rows.of(X), math.inf)
        surrogates = _surrogates(model, design, rows.of_row)
        # Adding one vector to every class's weights changes no probability, so they are centred.
        weights, bias, self._parts = model.weights - model.weights.mean(axis=0), model.bias, []
        for shares, each in zip(_shares(weights, surrogates), surrogates, strict=True):
            if shares.any():
                self._parts.append((shares, HeldOutLogits(each, X, data)))
                weights, bias = weights - shares[:, None] * each.weights, bias - shares * each.bias
        optimism = optimism_of_remainder(design.matrix, rows, weights.T)
        self._optimism = rows.spread(optimism, np.zeros((X.shape[0], 1)))
        weights += model.weights.mean(axis=0)
        self._remainder = replace(model, weights=weights.astype(X.dtype), bias=bias)

    def __getitem__(self, rows: Codes) -> Array:
        logits = self._remainder.logits(self._X[rows]) - self._optimism[rows]
        return sum((shares * held_out[rows] for shares, held_out in self._parts), logits)


def _surrogates(model: Softmax, design: Design, of_row: Codes) -> list[Softmax]:
    """About a decade of C apart, from a mere difference of the class means to a hard margin."""
    least, greatest = design.range_of_C()
    totals = np.bincount(of_row, model.row_weights)
    found = [replace(model, weights=0 * model.weights, bias=np.log(totals + 1e-9 * totals.max()))]
    for C in np.geomspace(least, greatest, 1 + round(math.log10(greatest / least))):
        start = replace(found[-1], penalty=model.row_weights.mean() / C)
        found.append(_minimised(start, design, of_row))
    return found[1:]


def _minimised(start: Softmax, design: Design, of_row: Codes) -> Softmax:
    """The search is over the centred rows' coefficients, scaled by about their curvature."""
    mass = start.row_weights.sum() / len(start.bias) / 4
    scales = (design.penalties(start.penalty) + mass * np.append(design.variances, 1)) ** -0.5

    def model_at(point: Array) -> Softmax:
        weights, bias = np.hsplit(point.reshape(len(start.bias), -1) * scales, [-1])
        bias = bias[:, 0] - weights @ design.centre
        return replace(start, weights=weights.astype(start.weights.dtype), bias=bias)

    def objective(point: Array) -> tuple[float, Array]:
        value, gradient = loss_and_gradient(model_at(point), design, of_row)
        return value, (gradient * scales).ravel()

    point = np.c_[start.weights, start.bias + start.weights @ design.centre] / scales
    options = {"maxiter": _STEPS, "maxcor": 5, "ftol": 1e-5, "gtol": 0}
    search = partial(scipy.optimize.minimize, method="L-BFGS-B", jac=True, options=options)
    return model_at(search(objective, point.ravel()).x)


def _shares(weights: Array, surrogates: list[Softmax]) -> Array:
    """(surrogates, K), none negative. Adam gives each class a step of its own size."""
    shares = np.empty((len(surrogates), len(weights)))
    for k, wanted in enumerate(weights):
        columns = np.array([each.weights[k] for each in surrogates], float)
        lengths = np.linalg.norm(columns, axis=1) + 1e-300
        shares[:, k] = scipy.optimize.nnls(columns.T / lengths, wanted, maxiter=1000)[0] / lengths
    return shares

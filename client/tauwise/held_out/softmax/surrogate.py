"""The held-out logits of a softmax model that is at no known minimum, as after Adam or SGD.

Each class's weights are matched with a mixture of surrogates, which are at the minimum for some
penalty. The class takes the same mixture of their held-out logits, plus those of the remainder.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import scipy  # Its optimisers load at their first use, which most summaries never make.

from tauwise._typing import Array, Codes
from tauwise.data.dataset import Dataset
from tauwise.held_out.binary.design import Design
from tauwise.held_out.remainder import optimism_of_remainder
from tauwise.held_out.softmax.optimum import minimised, untrained
from tauwise.held_out.softmax.refits import held_out_at_minimum
from tauwise.held_out.softmax.residuals import Softmax

# Each takes so many steps of L-BFGS from the last. Twice as many of either gain next to nothing.
_SURROGATES, _STEPS = 5, 15


class SurrogateLogits:
    """Indexed as `HeldOutLogits` is."""

    def __init__(self, model: Softmax, X: Any, data: Dataset, design: Design) -> None:
        self._X, rows = X, data.distinct
        surrogates = _surrogates(model, design, rows.of_row)
        # Adding one vector to every class's weights changes no probability, so they are centred.
        weights, bias, self._parts = model.weights - model.weights.mean(axis=0), model.bias, []
        for shares, each in zip(_shares(weights, surrogates), surrogates, strict=True):
            if shares.any():
                self._parts.append((shares, held_out_at_minimum(each, X, data, design).scores))
                weights, bias = weights - shares[:, None] * each.weights, bias - shares * each.bias
        optimism = optimism_of_remainder(design.matrix, rows, weights.T)
        self._optimism = rows.spread(optimism, np.zeros((X.shape[0], 1)))
        weights += model.weights.mean(axis=0)
        self._remainder = replace(model, weights=weights.astype(X.dtype), bias=bias)

    def __getitem__(self, rows: Codes) -> Array:
        logits = self._remainder.logits(self._X[rows]) - self._optimism[rows]
        return sum((shares * held_out[rows] for shares, held_out in self._parts), logits)


def _surrogates(model: Softmax, design: Design, of_row: Codes) -> list[Softmax]:
    """From a strong penalty to an all but hard margin."""
    found = [untrained(model, of_row)]
    for C in np.geomspace(*design.range_of_C(), _SURROGATES + 1)[1:]:
        start = replace(found[-1], penalty=model.row_weights.mean() / C)
        found.append(minimised(start, design, of_row, _STEPS))
    return found[1:]


def _shares(weights: Array, surrogates: list[Softmax]) -> Array:
    """(surrogates, K), none negative. Adam gives each class a step of its own size."""
    shares = np.empty((len(surrogates), len(weights)))
    for k, wanted in enumerate(weights):
        columns = np.array([each.weights[k] for each in surrogates], float)
        lengths = np.linalg.norm(columns, axis=1) + 1e-300
        shares[:, k] = scipy.optimize.nnls(columns.T / lengths, wanted, maxiter=1000)[0] / lengths
    return shares

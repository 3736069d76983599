"""The optimism of a model that is at no known minimum, estimated from surrogates that are.

Its training scores are matched with a mixture of theirs, and it takes the same mixture of their
optimism.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import scipy  # Its optimisers load at their first use, which most summaries never make.
from scipy import sparse

from tauwise._typing import Array, Codes
from tauwise.constants import CONSTANTS
from tauwise.held_out.binary.design import Design
from tauwise.held_out.binary.losses import Loss
from tauwise.held_out.binary.optimism import optimism
from tauwise.held_out.binary.optimum import Optimum, minimise

_SURROGATES = 6
# The correlation from which the surrogates so far are enough.
_MATCHED = 0.998
_MOST_OUTSTANDING = 10
# With this many rows to a column there is little optimism, and any minimum gives it.
_MANY_ROWS = 30


class Match:
    """Finds the shares of some models, none negative, that best give the fitted scores.

    The two classes count equally, since it is the minority that is overfitted. A few columns that
    carry much of the signal are set aside: Adam gives them less weight than any surrogate does, and
    L1 more, while it is the weight on all the other columns that overfits.
    """

    def __init__(self, design: Design, of_row: Codes, weights: Array, fitted: Array) -> None:
        weights = weights / np.bincount(of_row, weights)[of_row]
        gap = np.abs(design.transposed_times(weights * (2 * of_row - 1))[:-1])
        gap /= np.sqrt(design.variances * (weights @ weights)) + 1e-300
        columns = np.argsort(-gap)[: min(_MOST_OUTSTANDING, design.d // 10)]
        columns = columns[
            gap[columns] > CONSTANTS.outstanding_column * max(1, 1.5 * np.median(gap))
        ]
        values = design.matrix[:, columns]
        values = values.toarray() if sparse.issparse(values) else values
        self._root = np.sqrt(weights)[:, None]
        self._aside = np.linalg.qr(np.column_stack([np.ones(design.n), values]) * self._root)[0]
        self._fitted = fitted

    def shares(self, models: list[Optimum]) -> tuple[Array, float]:
        """With the mixture's correlation."""
        columns = np.column_stack([*(model.scores for model in models), self._fitted]) * self._root
        columns -= self._aside @ (self._aside.T @ columns)
        lengths = np.linalg.norm(columns, axis=0) + 1e-300
        columns /= lengths
        shares, residual = scipy.optimize.nnls(columns[:, :-1], columns[:, -1], maxiter=1000)
        return shares * lengths[-1] / lengths[:-1], math.sqrt(max(1 - residual**2, 0))


def surrogate_optimism(
    design: Design, loss: Loss, own: Optimum | None, match: Match, groups: Codes | None
) -> Array:
    """`own` is the minimum that the model was trained toward, if that is known."""
    designs, models = ([design], [own]) if own else ([], [])
    shares, correlation = match.shares(models) if own else (np.zeros(0), 0.0)
    smooth = loss if loss.kind == "square" else replace(loss, kind="logistic")
    for family in _families(design):
        path = _path(family, smooth)
        while correlation < _MATCHED and (model := next(path, None)):
            designs.append(family)
            models.append(model)
            shares, correlation = match.shares(models)
    surrogate = (
        shares[k] * optimism(designs[k], models[k], groups) for k in np.flatnonzero(shares)
    )
    return sum(surrogate, np.zeros(design.n))


def _families(design: Design) -> Iterator[Design]:
    """Descent moves the intercept no faster than any weight. Stopped early, it leaves part of the
    intercept's work to the weights, which overfit the majority too, as if there were none."""
    yield design
    if design.free_intercept and design.n < _MANY_ROWS * design.d:
        yield Design(design.matrix, intercept_scaling=0.0)


def _path(design: Design, loss: Loss) -> Iterator[Optimum]:
    latest = None
    count = _SURROGATES if design.n < _MANY_ROWS * design.d else _SURROGATES // 2
    for C in np.geomspace(*design.range_of_C(), count) / loss.weights.mean():
        if not (latest := minimise(design, loss, 1 / C, latest)):
            return
        yield latest

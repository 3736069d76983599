"""The held-out logits of a ridge classifier of many classes, which all share one Hessian.

Folds misjudge a ridge, since its error peaks where it has as many rows as columns.
"""

from typing import Any

import numpy as np

from tauwise._threads import threads_for
from tauwise.data.dataset import Dataset
from tauwise.held_out.binary.design import Design
from tauwise.held_out.binary.influence import influence_of
from tauwise.held_out.binary.optimism import corrections
from tauwise.held_out.binary.optimum import SETTLED
from tauwise.held_out.linear import LinearModel
from tauwise.held_out.record import HeldOut


def from_ridge(X: Any, data: Dataset, model: LinearModel) -> HeldOut | None:
    """None unless the model is a ridge at its minimum, and small enough to factorise."""
    if model.loss != "square" or not model.penalty or model.penalty_per_row:
        return None
    rows, design = data.distinct, Design(data.distinct.of(X), model.intercept_scaling)
    if not design.can_be_factored:
        return None
    weights = rows.weights * model.class_weights[rows.of_row]
    curvature, targets = 2 * weights[:, None], 2 * np.eye(len(data.counts))[rows.of_row] - 1
    with threads_for(design.work):
        influence = influence_of(design, curvature[:, 0], model.penalty)
        minimum = influence.moved(curvature * targets)
        fitted = X @ model.weights.T.astype(X.dtype) + model.bias
        if np.mean((rows.of(fitted) - minimum) ** 2) > SETTLED**2 * minimum.var(axis=0).mean():
            return None
        residuals = curvature * (targets - minimum)
        optimism = corrections(influence, residuals, rows.of_row, weights, rows.groups)[0]
    logits = rows.spread(rows.of(fitted) - optimism, fitted)
    logits[(data.independent_rows < 2)[data.classes.of_row]] = np.nan
    return HeldOut(logits, "each_against_rest")

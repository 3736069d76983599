"""From any fitted linear model to its rows' held-out scores.

A model at the minimum of a known loss gives them exactly, to second order. Any other is matched
with a mixture of models that are at such a minimum, and takes on their optimism.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from tauwise._typing import Array, Codes
from tauwise.constants import CONSTANTS
from tauwise.data.dataset import Distinct
from tauwise.held_out.binary.design import Design
from tauwise.held_out.binary.lasso import lasso_scores
from tauwise.held_out.binary.losses import Loss
from tauwise.held_out.binary.optimism import optimism
from tauwise.held_out.binary.optimum import SETTLED, minimise, newton_step
from tauwise.held_out.binary.surrogate import surrogate_optimism
from tauwise.held_out.linear import LinearModel
from tauwise.held_out.remainder import optimism_of_remainder

# With ample rows, an optimiser's default tolerance stops up to a tenth of the spread short, which
# changes the optimism by next to nothing.
_ROUGHLY_SETTLED = 0.15
PARALLEL = 0.99
"""The cosine between bare weights and a loss's negative gradient that identifies the loss."""


def held_out_scores(
    matrix: Any, rows: Distinct, model: LinearModel, fitted: Array
) -> tuple[Array, bool]:
    """The scores that the training rows would get if they were new, and whether the model was at
    the minimum of a known loss on them.

    Args:
        matrix: the rows, as an array of floats or in CSR form.
        rows: their two classes, weights and groups.
        model: with one output, which rises toward the later class.
        fitted: its scores for those rows.
    """
    if not np.ptp(fitted):
        return fitted, True
    design, weights, groups = Design(matrix, model.intercept_scaling), rows.weights, rows.groups
    if model.loss:
        trained_with = weights * model.class_weights[rows.of_row]
        loss = Loss(model.loss, 2.0 * rows.of_row - 1, trained_with, min(1.0, fitted.std() / 2))
        penalty = model.penalty
    else:
        loss, penalty = _likely_objective(design, model, rows.of_row, fitted, weights)

    own = None
    if penalty or (penalty == 0 and design.n > design.d):
        step = newton_step(design, loss, penalty, fitted)
        if step.is_near(fitted, _ROUGHLY_SETTLED if design.has_ample_rows else SETTLED):
            return fitted - optimism(design, step, groups), True
        if model.loss and np.corrcoef(step.scores, fitted)[0, 1] > CONSTANTS.related_minimum:
            own = minimise(design, loss, penalty, step)
    if not model.loss:
        loss = replace(loss, kind="logistic", weights=weights)  # it is at no minimum after all

    borrowed, remainder = surrogate_optimism(design, rows, model, loss, own)
    surrogate = fitted - borrowed
    if (lasso := lasso_scores(design, loss, model, fitted, groups)) is None:
        return surrogate - optimism_of_remainder(matrix, rows, remainder[:, None])[:, 0], False
    # A sparse model's own scores are unbiased, and the surrogates' steadier. The majority has
    # the rows to show whether those are biased.
    majority = rows.of_row == np.bincount(rows.of_row).argmax()
    gap = abs(np.mean((lasso - surrogate)[majority]))
    agree = gap < CONSTANTS.lasso_agreement * lasso[majority].std()
    return ((lasso + surrogate) / 2, False) if agree else (lasso, True)


def _likely_objective(
    design: Design, model: LinearModel, of_row: Codes, fitted: Array, weights: Array
) -> tuple[Loss, float | None]:
    """The loss and the penalty of bare weights. At a minimum the residuals sum to 0, which gives
    the class weights, and the negative gradient lies along the weights, which gives the penalty."""
    own, totals = model.weights[0], np.bincount(of_row, weights)
    minority, length = totals.argmin(), np.linalg.norm(own)
    # Only the logistic loss is taken on trust, since optimisers are content with less in it.
    for kind in ("square", "squared_hinge", "logistic"):
        loss = Loss(kind, 2.0 * of_row - 1, weights)
        sums = np.abs(np.bincount(of_row, loss.derivatives(fitted)[0]))
        if design.free_intercept and sums.all():
            ratio = np.clip(
                sums[1 - minority] / sums[minority], 1, 10 * totals.max() / totals.min()
            )
            loss = replace(loss, weights=weights * np.where(of_row == minority, ratio, 1))
        gradient = design.transposed_times(loss.derivatives(fitted)[0])[:-1]
        along = float(gradient @ own / length)
        if along > PARALLEL * np.linalg.norm(gradient):
            break
    return loss, float(along / length) if along > 0 else None

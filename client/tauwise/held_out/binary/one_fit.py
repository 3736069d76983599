"""From any fitted linear model to its rows' held-out scores.

A model at the minimum of a known loss gives them exactly, to second order. Any other is matched
with a mixture of models that are at such a minimum, and borrows their optimism.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tauwise._typing import Array, Codes
from tauwise.data.labels import Classes
from tauwise.held_out.binary.borrowing import Match, borrowed_optimism
from tauwise.held_out.binary.design import Design
from tauwise.held_out.binary.lasso import lasso_scores
from tauwise.held_out.binary.losses import Loss
from tauwise.held_out.binary.optimism import optimism
from tauwise.held_out.binary.optimum import SETTLED, minimise, newton_step
from tauwise.held_out.linear import LinearModel, class_weights_of

# With ample rows, an optimiser's default tolerance stops up to a tenth of the spread short, which
# changes the optimism by next to nothing.
_ROUGHLY_SETTLED = 0.15
# The correlation with a Newton step's scores from which a model's own minimum is worth finding.
_RELATED = 0.8
# The cosine between a bare model's weights and a loss's pull on them that shows it to be that loss.
_PARALLEL = 0.99
# Two estimates of a class's mean score agree within this share of its spread.
_AGREEMENT = 0.25


@dataclass(frozen=True)
class HeldOut:
    scores: Array
    borrowed: bool
    """Whether the model was not at the minimum of a known loss."""


def held_out(
    matrix: Any,
    classes: Classes,
    model: LinearModel,
    fitted: Array,
    weights: Array,
    units: Codes | None,
) -> HeldOut:
    """The scores that the model's training rows would get if they were new.

    Args:
        matrix: the rows, as an array of floats or in CSR form.
        classes: their two classes.
        model: with one output, which rises toward the later class.
        fitted: its scores for those rows.
        weights: the rows' weights in training, without the class weights.
        units: the rows to leave out together.
    """
    if not np.ptp(fitted):
        return HeldOut(fitted, borrowed=False)
    design = Design(matrix, model.intercept_scaling)
    if model.loss:
        loss, penalty = _stated_aim(model, classes, fitted, weights)
    else:
        loss, penalty = _likely_aim(design, model, classes.of_row, fitted, weights)

    own = None
    if penalty or (penalty == 0 and design.n > design.d):
        step = newton_step(design, loss, penalty, fitted)
        if step.is_near(fitted, _ROUGHLY_SETTLED if design.has_ample_rows else SETTLED):
            return HeldOut(fitted - optimism(design, step, units), borrowed=False)
        if model.loss and np.corrcoef(step.scores, fitted)[0, 1] > _RELATED:
            own = minimise(design, loss, penalty, step)

    if not model.loss:
        loss = replace(loss, kind="logistic", weights=weights)  # it is at no minimum after all
    match = Match(design, classes.of_row, weights, fitted)
    borrowed = fitted - borrowed_optimism(design, loss, own, match, units)

    if (lasso := lasso_scores(design, loss, model, fitted, units)) is None:
        return HeldOut(borrowed, borrowed=True)
    # A sparse model's own scores are unbiased, and the borrowed ones steadier. The majority has
    # the rows to show whether those are biased.
    majority = classes.of_row == classes.counts.argmax()
    agree = abs(np.mean((lasso - borrowed)[majority])) < _AGREEMENT * lasso[majority].std()
    return HeldOut((lasso + borrowed) / 2 if agree else lasso, borrowed=bool(agree))


def _stated_aim(
    model: LinearModel, classes: Classes, fitted: Array, weights: Array
) -> tuple[Loss, float | None]:
    """The loss and the penalty that an estimator says it was trained toward."""
    weights = weights * class_weights_of(model, classes, weights)[classes.of_row]
    loss = Loss(str(model.loss), 2.0 * classes.of_row - 1, weights, min(1.0, fitted.std() / 2))
    return loss, model.penalty and model.penalty * (len(fitted) if model.penalty_per_row else 1)


def _likely_aim(
    design: Design, model: LinearModel, of_row: Codes, fitted: Array, weights: Array
) -> tuple[Loss, float | None]:
    """The same for bare weights. At a minimum the forces cancel along the intercept, which gives
    the class weights, and point along the weights, which gives the penalty."""
    own, totals = model.weights[0], np.bincount(of_row, weights)
    minority, length = totals.argmin(), np.linalg.norm(own)
    # Only the logistic loss is taken on trust, since optimisers are content with less in it.
    for kind in ("square", "squared_hinge", "logistic"):
        loss = Loss(kind, 2.0 * of_row - 1, weights)
        pulls = np.abs(np.bincount(of_row, loss.derivatives(fitted)[0]))
        if design.free_intercept and pulls.all():
            ratio = np.clip(
                pulls[1 - minority] / pulls[minority], 1, 10 * totals.max() / totals.min()
            )
            loss = replace(loss, weights=weights * np.where(of_row == minority, ratio, 1))
        gradient = design.transposed_times(loss.derivatives(fitted)[0])[:-1]
        along = float(gradient @ own / length)
        if along > _PARALLEL * np.linalg.norm(gradient):
            break
    return loss, float(along / length) if along > 0 else None

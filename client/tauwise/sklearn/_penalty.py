"""The one choice of C: by the loss to expect on new rows, drawn toward the usual value."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tauwise._typing import Array
from tauwise.constants import CONSTANTS
from tauwise.data.dataset import Dataset, Distinct
from tauwise.data.duplicates import projection_of
from tauwise.data.features import features_of
from tauwise.data.groups import folds_of, renumbered
from tauwise.held_out.binary.design import Design
from tauwise.held_out.binary.losses import Loss
from tauwise.held_out.binary.optimism import to_second_order
from tauwise.held_out.binary.optimum import Optimum, minimise
from tauwise.held_out.calibration import balanced, brier_scores, calibrate
from tauwise.held_out.one_fit import from_one_fit
from tauwise.sklearn._estimators import linear_estimator, within_precision

# Rows times columns times classes, beyond which trial fits cost more than they can gain.
_MOST_TRIAL_WORK = 2e9
# The search in one direction ends at a loss this many times the least.
_CLEARLY_WORSE = 1.01
# The search keeps this many majority rows for each minority row, and at least the second number.
_MAJORITY_KEPT = 4, 1000

LossAt = Callable[[float], float]
"""From C to the loss to expect, which is infinite where there is no fit."""


def best_C(X: Any, data: Dataset, loss: str, class_weights: Array) -> float:
    """For X as an array of floats or in CSR form."""
    rows = data.distinct
    design = Design(rows.of(X), math.inf)
    if not (variance := design.variances.sum()):
        return 1.0
    mean_weight = np.mean(rows.weights * class_weights[rows.of_row])
    usual = float(CONSTANTS.usual_C[not data.is_binary] / variance / mean_weight)
    if data.is_binary:
        loss_at = _by_newton(X, _thinned(X, rows), loss, class_weights)
    elif X.size * len(data.counts) <= _MOST_TRIAL_WORK:
        loss_at = _by_trial_fits(X, data, class_weights)
    else:
        return usual
    # The rows behind a balanced mean. Of two unequal classes, that is about the minority's.
    evidence = len(data.counts) ** 2 / np.sum(4 / data.independent_rows)
    least, greatest = np.array(design.range_of_C()) / mean_weight
    losses, factor = {usual: loss_at(usual)}, 10**0.5 if data.is_binary else 10

    def with_caution(C: float) -> float:
        return losses[C] * (1 + CONSTANTS.caution * math.log10(C / usual) ** 2 / evidence)

    # In a table, a flat stretch may end in a gain once the quiet directions count.
    upward = losses.__getitem__ if design.n > design.d else with_caution
    for step, loss_of in ((factor, upward), (1 / factor, with_caution)):
        C = usual
        while least / 1.01 < (C := C * step) < greatest * 1.01:
            losses[C] = loss_at(C)
            if loss_of(C) > _CLEARLY_WORSE * min(map(loss_of, losses)):
                break
        if (best := min(losses, key=with_caution)) != usual:
            break
    return best


def _by_newton(X: Any, rows: Distinct, kind: str, class_weights: Array) -> LossAt:
    """No estimator is fitted: each minimum is a few Newton steps from the last."""
    design, groups = Design(rows.of(X), math.inf), rows.groups
    loss = Loss(kind, 2.0 * rows.of_row - 1, rows.weights * class_weights[rows.of_row])
    if not design.can_be_factored:
        groups = folds_of(rows.of_row, groups, 5)
    optimum: Optimum | None = None

    def loss_at(C: float) -> float:
        nonlocal optimum
        if not (optimum := minimise(design, loss, 1 / C, optimum)):
            return math.inf
        return _brier(optimum.scores - to_second_order(optimum, groups), rows)

    return loss_at


def _by_trial_fits(X: Any, data: Dataset, class_weights: Array) -> LossAt:
    rows, by_class = data.distinct, dict(enumerate(class_weights))

    def loss_at(C: float) -> float:
        trial = linear_estimator("logistic", C, by_class).set_params(tol=1e-5)
        within_precision(trial, X).fit(rows.of(X), rows.of_row, rows.weights)
        return _brier(from_one_fit(features_of(X), data, trial).scores[rows.positions], rows)

    return loss_at


def _brier(scores: Array, rows: Distinct) -> float:
    evenly = balanced(rows.weights, rows.of_row)
    logits = calibrate(scores, rows.of_row, evenly).logits(scores)
    return float(evenly @ brier_scores(logits, rows.of_row))


def _thinned(X: Any, rows: Distinct) -> Distinct:
    """With a sample of a large majority, which takes on its weight. It is the minority that is
    overfitted. The sample is evenly spaced along a projection, so the rows' order is no matter."""
    counts = np.bincount(rows.of_row)
    wanted = max(_MAJORITY_KEPT[0] * counts.min(), _MAJORITY_KEPT[1])
    if counts.max() <= wanted:
        return rows
    in_majority = rows.of_row == counts.argmax()
    along = rows.of(projection_of(X))
    ranked = np.flatnonzero(in_majority)[np.argsort(along[in_majority], kind="stable")]
    sample = ranked[((np.arange(wanted) + 0.5) * len(ranked) / wanted).astype(int)]
    kept = np.append(np.flatnonzero(~in_majority), sample)
    weights = rows.weights[kept]
    weights[-wanted:] *= rows.weights[ranked].sum() / weights[-wanted:].sum()
    groups = None if rows.groups is None else renumbered(rows.groups[kept])
    return Distinct(rows.positions[kept], rows.places, rows.of_row[kept], weights, groups)

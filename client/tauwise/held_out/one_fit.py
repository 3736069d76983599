"""The held-out scores of a fitted linear model, with no further fit of its estimator."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from tauwise._errors import DataError, UnsupportedEstimator
from tauwise._threads import threads_for
from tauwise._typing import Array
from tauwise.data.dataset import Dataset
from tauwise.data.features import Features
from tauwise.held_out.binary.design import Design
from tauwise.held_out.binary.scores import held_out_scores
from tauwise.held_out.linear import LinearModel, linear_model_of
from tauwise.held_out.record import HeldOut, with_ties_kept
from tauwise.held_out.ridge import from_ridge
from tauwise.held_out.softmax.optimum import at_its_minimum
from tauwise.held_out.softmax.refits import held_out_at_minimum
from tauwise.held_out.softmax.residuals import Softmax
from tauwise.held_out.softmax.surrogate import SurrogateLogits


def from_one_fit(features: Features, data: Dataset, model: Any) -> HeldOut:
    """`features` are the dataset's rows as the model sees them."""
    linear = linear_model_of(model, features.shape[1]).trained_on(data)
    _require_its_classes(linear, data)
    data.require_rows_to_hold_out()
    X = features.finite_matrix()
    if data.is_binary:
        with threads_for(X.size * min(X.shape)):
            return _of_two_classes(X, data, linear)
    with threads_for(X.size * len(data.counts) // 10):
        if linear.is_softmax:
            return _of_softmax(X, data, linear)
        exact = from_ridge(X, data, linear)
        return exact or HeldOut(_each_against_the_rest(X, data, linear), "each_against_rest")


def _require_its_classes(model: LinearModel, data: Dataset) -> None:
    outputs = max(len(model.classes or model.weights), 2)
    if outputs != len(data.counts):
        message = (
            f"The model has {outputs:,} classes but y has {len(data.counts):,}. Give the rows that "
            "trained it, with every class among them."
        )
        raise DataError("bad_shape", "model", message)
    if model.by_pairs:
        message = (
            "SVC trains a model for each pair of classes, which one fit cannot describe. Use "
            "LinearSVC, or give its out-of-fold scores to tauwise.summarize_scores."
        )
        raise UnsupportedEstimator("unsupported_estimator", "model", message)


def _of_two_classes(X: Any, data: Dataset, model: LinearModel) -> HeldOut:
    if len(model.weights) == 2:  # a softmax of two outputs is the logistic of their difference
        model = replace(model, weights=np.diff(model.weights, axis=0), bias=np.diff(model.bias))
    fitted, rows = model.scores(X), data.distinct
    scores, is_exact = held_out_scores(rows.of(X), rows, model, rows.of(fitted))
    scores = with_ties_kept(scores, rows.of(fitted), rows.of_row)
    return HeldOut(rows.spread(scores, fitted), "one_fit" if is_exact else "borrowed", fitted)


def _of_softmax(X: Any, data: Dataset, linear: LinearModel) -> HeldOut:
    rows = data.distinct
    row_weights = rows.weights * linear.class_weights[rows.of_row]
    model = Softmax(linear.weights.astype(X.dtype), linear.bias, row_weights, linear.penalty or 0)
    design = Design(rows.of(X), math.inf)
    at_minimum = model if model.penalty else at_its_minimum(model, design, rows.of_row)
    if at_minimum:
        return held_out_at_minimum(at_minimum, X, data, design)
    return HeldOut(SurrogateLogits(model, X, data, design), "borrowed")


def _each_against_the_rest(X: Any, data: Dataset, model: LinearModel) -> Array:
    """Other losses train each class as a problem of two, and are held out as one."""
    rows, lone = data.distinct, data.independent_rows < 2
    logits, distinct_X = np.empty((X.shape[0], len(lone))), rows.of(X)
    # Least squares weighs a row alike in every problem; the others only in its own class's.
    everywhere = model.loss == "square" and not model.penalty_per_row
    for k in range(len(lone)):
        one, own = model.output(k), rows.of_row == k
        logits[:, k] = fitted = one.scores(X)
        if not lone[k]:
            weights = rows.weights * np.where(own | everywhere, model.class_weights[rows.of_row], 1)
            pair = replace(rows, of_row=own.astype(np.intp), weights=weights)
            scores, _ = held_out_scores(distinct_X, pair, one, rows.of(fitted))
            logits[:, k] = rows.spread(scores, fitted)
    logits[lone[data.classes.of_row]] = np.nan
    return logits

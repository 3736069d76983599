"""The summary of a fitted model, or of held-out scores, of three or more classes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from tauwise._errors import DataError, UnsupportedEstimator
from tauwise._threads import threads_for
from tauwise._typing import Array
from tauwise.data.features import Features
from tauwise.data.groups import copies_of, joined
from tauwise.data.labels import Classes
from tauwise.held_out.binary.one_fit import held_out
from tauwise.held_out.linear import LinearModel, class_weights_of, linear_model_of, unwrapped
from tauwise.held_out.softmax.forces import Softmax, inferred
from tauwise.held_out.softmax.softmax import held_out_logits
from tauwise.summary.logits import counted, lots_of, pack_logits, sample_of
from tauwise.summary.model import matrix_of

Lots = Iterator[tuple[Array, Array]]

PROBABILITY_FLOOR = 1e-6
"""Added to a probability before its logarithm is taken, since a forest's are often 0."""


def summarize_multiclass_model(
    features: Features,
    classes: Classes,
    model: Any,
    *,
    groups: Array | None = None,
    sample_weight: Array | None = None,
) -> dict[str, Any]:
    """The held-out logits of a sample of the rows, packed."""
    linear = _with_an_output_for_each_class(model, classes, features.shape[1])
    X = matrix_of(features)
    require_finite(X, features)
    weights = np.ones(X.shape[0]) if sample_weight is None else sample_weight
    rows = counted(classes, weights)
    units = joined(groups, copies_of(X, classes.of_row))
    if lone_classes(classes, rows, units).all():
        units = groups
    lone = lone_classes(classes, rows, units)
    if lone.all():
        field, unit = ("y", "row") if groups is None else ("groups", "group")
        message = (
            f"No label has more than one {unit}, so nothing shows how a new {unit} will score. "
            "Check that these are class labels."
        )
        raise DataError("too_few_rows", field, message)

    chosen = sample_of(classes, rows, units)
    with threads_for(X.size * len(lone) // 10):
        if is_softmax(linear):
            softmax, factor = _softmax(linear, X, classes, weights)
            held = held_out_logits(softmax, X, classes, units, chosen)
            lots: Lots = ((rows, logits / factor) for rows, logits in held)
            method = "one_fit" if factor == 1 else "borrowed"
        else:
            lots = _each_against_the_rest(linear, X, classes, weights, units, chosen, lone)
            method = "each_against_rest"
        return pack_logits(lots, classes, method=method, units=units, weights=sample_weight)


def summarize_multiclass_scores(
    scores: Array,
    classes: Classes,
    *,
    groups: Array | None = None,
    sample_weight: Array | None = None,
    method: str = "given",
    probabilities: bool | None = None,
) -> dict[str, Any]:
    """From a finite score or probability for each row and class, in sorted label order.

    They are taken for probabilities, unless told, if each row's are positive and add up to 1.
    """
    if scores.shape[1] != len(classes.labels):
        message = (
            f"The scores have {scores.shape[1]:,} columns, and y has {len(classes.labels):,} "
            "labels. Give a column for each label, in sorted order."
        )
        raise DataError("bad_shape", "scores", message)
    if probabilities is None:
        probabilities = bool(scores.min() >= 0 and np.allclose(scores.sum(axis=1), 1, atol=0.01))
    rows = counted(classes, np.ones(len(scores)) if sample_weight is None else sample_weight)
    if method == "out_of_fold":
        # A class that lies in one fold was scored by a model that had seen it.
        lone = lone_classes(classes, rows, groups)
        rows = rows if lone.all() else rows[~lone[classes.of_row[rows]]]
    lots = lots_of(sample_of(classes, rows, groups), len(classes.labels))
    return pack_logits(
        ((lot, logits_of(scores[lot]) if probabilities else scores[lot]) for lot in lots),
        classes,
        method=method,
        units=groups,
        weights=sample_weight,
        probabilities=probabilities,
    )


def logits_of(probabilities: Array) -> Array:
    """What the shifts are added to, for a model that gives only probabilities."""
    return np.asarray(np.log(probabilities + PROBABILITY_FLOOR))


def is_softmax(model: LinearModel) -> bool:
    """Whether it was trained by cross-entropy, as a model that does not say is taken to be."""
    return model.loss in ("logistic", None) and not model.penalty_per_row


def require_finite(X: Any, features: Features) -> None:
    """Of the rows as `matrix_of` gives them."""
    with np.errstate(invalid="ignore", over="ignore"):
        finite = np.isfinite(X @ np.ones(X.shape[1], X.dtype))
    if not finite.all():
        row = int(finite.argmin())
        values = features.block(slice(row, row + 1), slice(None))[0]
        column = int(np.abs(values).argmax())
        raise features.not_finite(row, column, values[column])


def lone_classes(classes: Classes, rows: Array, units: Array | None) -> Array:
    """Whether each class's rows, of these, are all one unit."""
    count = len(classes.counts)
    cells = (rows if units is None else units[rows]) * count + classes.of_row[rows]
    return np.asarray(np.bincount(np.unique(cells) % count, minlength=count) < 2)


def _with_an_output_for_each_class(model: Any, classes: Classes, d: int) -> LinearModel:
    if hasattr(unwrapped(model), "support_vectors_"):
        message = (
            "SVC trains a model for each pair of classes, which one fit cannot describe. Use "
            "LinearSVC, or give its out-of-fold scores to tauwise.summarize_scores."
        )
        raise UnsupportedEstimator("unsupported_estimator", "model", message)
    linear = linear_model_of(model, d)
    if len(linear.weights) != len(classes.labels):
        message = (
            f"The model has {len(linear.classes or linear.weights):,} classes but y has "
            f"{len(classes.labels):,}. Give the rows that trained it, with every class among them."
        )
        raise DataError("bad_shape", "model", message)
    return linear


def _softmax(
    linear: LinearModel, X: Any, classes: Classes, weights: Array
) -> tuple[Softmax, float]:
    """The optimum that stands for the model, and the factor from the model's logits to its own."""
    row_weights = weights * class_weights_of(linear, classes, weights)[classes.of_row]
    model = Softmax(linear.weights.astype(X.dtype), linear.bias, row_weights, linear.penalty or 0)
    if linear.penalty:
        return model, 1.0
    balanced = class_weights_of(replace(linear, class_weight="balanced"), classes, weights)
    powers = (0.0,) if linear.loss else (0.0, 0.5, 1.0)
    weightings = [row_weights * balanced[classes.of_row] ** power for power in powers]
    return inferred(model, X, classes.of_row, weightings)


def _each_against_the_rest(
    linear: LinearModel,
    X: Any,
    classes: Classes,
    weights: Array,
    units: Array | None,
    chosen: Array,
    lone: Array,
) -> Lots:
    """Other losses train each class as a problem of two, and are held out as one."""
    chosen = chosen[~lone[classes.of_row[chosen]]]
    logits = np.empty((len(chosen), len(lone)))
    class_weights = class_weights_of(linear, classes, weights)[classes.of_row]
    # Least squares weighs a row alike in every problem; the others only in its own class's.
    everywhere = linear.loss == "square" and not linear.penalty_per_row
    for k, size in enumerate(classes.counts):
        mine = classes.of_row == k
        one = replace(
            linear,
            weights=linear.weights[[k]],
            bias=linear.bias[[k]],
            classes=None,
            class_weight=None,
        )
        scores = np.asarray(X @ one.weights[0].astype(X.dtype) + one.bias[0], dtype=float)
        if not lone[k]:
            pair = Classes([False, True], np.array([len(mine) - size, size]), mine.astype(np.intp))
            trained_with = weights * np.where(mine | everywhere, class_weights, 1)
            scores = held_out(X, pair, one, scores, trained_with, units).scores
        logits[:, k] = scores[chosen]
    yield chosen, logits

"""A summary for each column of a matrix of labels.

A label that has none is given as `{"problem": …}`, which names it and spoils no other.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from tauwise._errors import DataError
from tauwise._progress import tracker
from tauwise._threads import threads_for
from tauwise._typing import Array, Json
from tauwise.data.features import Features, features_of
from tauwise.data.groups import copies_of, joined
from tauwise.data.label_matrix import LabelMatrix, label_matrix_of
from tauwise.data.labels import Classes
from tauwise.held_out.linear import LinearModel, class_weights_of, linear_model_of, unwrapped
from tauwise.held_out.softmax.cloud import Cloud, cloud_of
from tauwise.held_out.softmax.logistic import held_out_scores
from tauwise.profile.in_memory import profile_in_memory
from tauwise.profile.iterative import is_worth_iterating
from tauwise.profile.label_curves import TotalScatter
from tauwise.profile.statistics import binary_profile
from tauwise.summary.model import matrix_of, summarize_model
from tauwise.summary.multiclass import is_softmax, require_finite
from tauwise.summary.scores import pack_scores

# The share of the rows that may be copies, before each label is held out by itself.
_FEW_COPIES = 0.02
# A common label leaves most of its stiffness to the cloud, which then needs a larger sample.
_CLOUD_ROWS = 640


def summarize_labels(features: Features, y: Any, progress: bool | None = None) -> list[Json]:
    """The profile of each label."""
    n, d = features.shape
    labels, work = label_matrix_of(y, n), n * d * min(n, d)
    with threads_for(work):
        large = is_worth_iterating(features)
        total = None if large else TotalScatter(features, labels, tracker(progress, work))

        def profile(label: int, known: Array, classes: Classes) -> Json:
            if total and (curves := total.curves(label, labels.column(label))):
                return binary_profile(curves, classes.labels)
            return profile_in_memory(_some_rows(features, known), classes, progress)

        return each_label(labels, profile)


def summarize_label_models(
    features: Features,
    y: Any,
    model: Any,
    *,
    groups: Array | None = None,
    sample_weight: Array | None = None,
) -> list[Json]:
    """Each label's held-out scores, from a model with an output for each or from one for each."""
    n, d = features.shape
    labels = label_matrix_of(y, n)
    outputs = _outputs(model, len(labels.names), d)
    X = matrix_of(features)
    require_finite(X, features)
    weights = np.ones(n) if sample_weight is None else sample_weight
    units = joined(groups, copies_of(X, np.zeros(n, np.intp)))
    codes = np.arange(n) if units is None else units
    independent = codes.max() + 1 >= (1 - _FEW_COPIES) * n

    @cache
    def shared() -> tuple[Cloud, Array]:
        cloud = cloud_of(X, np.asarray(X.mean(axis=0, dtype=float)).ravel(), codes, _CLOUD_ROWS)
        return cloud, cloud.squares(X)

    def summary(label: int, known: Array, classes: Classes) -> Json:
        linear = outputs(label)
        known_groups, known_weights = (_at(values, known) for values in (groups, sample_weight))
        free = (
            np.isinf(linear.intercept_scaling) and np.bincount(classes.of_row, weights[known]).all()
        )
        if not (independent and free and is_softmax(linear) and linear.penalty):
            some = _some_rows(features, known)
            return summarize_model(
                some, classes, linear, groups=known_groups, sample_weight=known_weights
            )
        fitted = np.asarray(X @ linear.weights[0].astype(X.dtype) + linear.bias[0], dtype=float)
        trained_with = np.zeros(n)
        trained_with[known] = class_weights_of(linear, classes, weights[known])[classes.of_row]
        rare = int(classes.counts.argmin())
        sign = 2 * rare - 1
        scores = sign * held_out_scores(
            X,
            *shared(),
            sign * linear.weights[0],
            linear.penalty,
            sign * fitted,
            labels.column(label) == rare,
            trained_with * weights,
            codes,
        )
        return pack_scores(
            scores[known], classes, method="one_fit", weights=known_weights, fitted=fitted[known]
        )

    with threads_for(X.size):
        return each_label(labels, summary)


def summarize_label_scores(
    scores: Array,
    y: Any,
    *,
    groups: Array | None = None,
    sample_weight: Array | None = None,
    method: str = "given",
) -> list[Json]:
    """From a finite score or probability for each row and label."""
    labels = label_matrix_of(y, len(scores))
    if scores.shape != labels.cells.shape:
        message = f"The scores have shape {scores.shape}, and y has {labels.cells.shape}."
        raise DataError("bad_shape", "scores", f"{message} Give a score for each of its cells.")
    probabilities = bool(scores.min() >= 0 and scores.max() <= 1)

    def summary(label: int, known: Array, classes: Classes) -> Json:
        return pack_scores(
            scores[known, label],
            classes,
            method=method,
            groups=_at(groups, known),
            weights=_at(sample_weight, known),
            probabilities=probabilities,
        )

    return each_label(labels, summary)


def each_label(labels: LabelMatrix, summary: Callable[[int, Array, Classes], Json]) -> list[Json]:
    """The summary of each label, from its known rows and their classes, or else its problem."""
    summaries = []
    for label in range(len(labels.names)):
        try:
            summaries.append(summary(label, *labels.classes(label)))
        except DataError as error:
            if error.code == "not_finite":
                raise
            summaries.append(labels.problem(label, error.code, error.field, error.message))
    return summaries


def _outputs(model: Any, count: int, d: int) -> Callable[[int], LinearModel]:
    """Each label's model. That of a label with one class is never asked for."""
    model = unwrapped(model)
    models = getattr(model, "estimators_", model)
    if isinstance(models, Sequence) and any(hasattr(each, "coef_") for each in models):

        def output(label: int) -> LinearModel:
            if not hasattr(models[label], "coef_"):
                raise DataError("not_fitted", "model", "It has no fitted linear model.")
            return linear_model_of(models[label], d)

        found = len(models)
    else:
        whole = linear_model_of(model, d)

        def output(label: int) -> LinearModel:
            weights, bias = whole.weights[[label]], whole.bias[[label]]
            return replace(whole, weights=weights, bias=bias, classes=None, class_weight=None)

        found = len(whole.weights)
    if found != count:
        message = f"The model has {found:,} outputs, and y has {count:,} labels."
        raise DataError("bad_shape", "model", message)
    return output


def _some_rows(features: Features, rows: Array) -> Features:
    if len(rows) == features.shape[0]:
        return features
    whole = features.compressed
    some = features.block(rows, slice(None)) if whole is None else whole[rows]
    return replace(features_of(some, features.names), narrow=features.narrow, positions=rows)


def _at(values: Array | None, rows: Array) -> Array | None:
    return None if values is None else values[rows]

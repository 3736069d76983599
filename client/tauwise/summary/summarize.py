"""From features and labels, and perhaps a model, to a summary for the service."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tauwise._errors import DataError
from tauwise._typing import Array, Codes, Json
from tauwise.data.dataset import Dataset, Rows
from tauwise.data.features import features_of, is_dask
from tauwise.data.label_matrix import is_label_matrix, label_matrix_of
from tauwise.data.labels import as_array, classes_of
from tauwise.held_out.linear import model_of_each_label
from tauwise.held_out.one_fit import from_one_fit
from tauwise.held_out.record import HeldOut, logits_of
from tauwise.profile.batches import summarize_batches
from tauwise.profile.dask import summarize_dask
from tauwise.profile.in_memory import profile_in_memory
from tauwise.summary.logits import pack_logits
from tauwise.summary.periods import allow_for_time
from tauwise.summary.scores import pack_scores

_WITHOUT_A_MODEL = {
    "groups": "How far a model overfits its groups shows only once it is fitted. Fit one and give "
    "it too, or use tauwise.sklearn.RebalancedClassifier, which chooses one.",
    "sample_weight": "Give the model that was fitted with those weights. To weight whole classes "
    "in a forecast, give the learner a `class_weight`.",
}


def summarize(
    X: Any,
    y: Any = None,
    *,
    model: Any = None,
    groups: Any = None,
    sample_weight: Any = None,
    progress: bool | None = None,
    columns: Sequence[str] | None = None,
) -> Any:
    """Reduce a training set to a summary: a small plain dict with no features, ready for JSON.

    Without a model it is a profile, from which the service forecasts any learner. With one it
    holds the scores that the model would give its training rows if they were new, and the service
    answers for that very model, in its own units. X is never changed.

    Args:
        X: the features exactly as the model sees them: an array, memory map, pandas or Polars
            frame, SciPy sparse matrix or tensor, with one row per example. Without a model it may
            also be a Dask array or frame, or, with no y, an iterable of batches.
        y: one label per row, of any type. Of two labels the rarer is the minority. Or a matrix of
            0 and 1, with −1 or NaN where unknown, which gives a list with a summary for each
            column; `{"problem": …}` stands for one that has none.
        model: a linear model that was fitted to these rows, converged or not: a scikit-learn
            estimator, a `torch.nn.Linear`, or `(weights, bias)`. Its score rises toward the label
            that sorts last.
        groups: the patient, speaker or other source of each row. The answer is then about new
            groups. It needs a model.
        sample_weight: the weights with which the model was fitted. They also weigh each row's
            error. They need a model.
        progress: whether to show a profile's progress on standard error. By default a long run
            does.
        columns: names for the columns of an array, to use in error messages.

    Raises:
        DataError: the data cannot be summarised. The message names the cause and the place.
        UnsupportedEstimator: the model is not linear. `summarize_scores` takes any model's scores.
    """
    if model is None and (y is None or is_dask(X)):
        for name, given in (("groups", groups), ("sample_weight", sample_weight)):
            if given is not None:
                raise _model_needed(name)
        if y is None:
            return summarize_batches(X, progress=progress, columns=columns)
        return summarize_dask(X, y, columns)

    features = features_of(X, columns)
    n, d = features.shape
    rows = Rows.of(None if model is None else features.finite_matrix(), n, sample_weight, groups)
    if model is None:
        if rows.groups is not None and rows.groups.max() < n - 1:
            raise _model_needed("groups")
        if rows.sample_weight is not None and (rows.sample_weight != 1).any():
            raise _model_needed("sample_weight")
        if not is_label_matrix(y):
            return profile_in_memory(features, classes_of(y, n), progress)
        return label_matrix_of(y, n).each(
            rows, lambda _, known, data: profile_in_memory(features.at(known), data.classes)
        )

    _require_same_order(features.names, getattr(model, "feature_names_in_", ()))

    def of_model(data: Dataset, model: Any) -> Json:
        return summary_of(data, from_one_fit(features_of(data.rows.X), data, model))

    if not is_label_matrix(y):
        return of_model(Dataset.of(rows, y), model)
    labels = label_matrix_of(y, n)
    models = model_of_each_label(model, len(labels.names), d)
    return labels.each(rows, lambda label, _, data: of_model(data, models[label]))


def summarize_scores(
    scores: Any, y: Any, *, groups: Any = None, sample_weight: Any = None, time: Any = None
) -> Any:
    """Reduce any classifier's scores of rows that it was not trained on to a summary.

    Args:
        scores: out-of-fold or validation scores, or probabilities. For two classes, one for each
            row, rising toward the label that sorts last. Or a column for each class, in sorted
            label order.
        y: one label per row, of any type; or a matrix of labels, with a score for each cell.
        groups: the source of each row. The intervals then count groups, and not rows.
        sample_weight: how much each row's error counts.
        time: when each row arose. The intervals then allow for how much periods differ.

    Raises:
        DataError: the message names the cause and the place.
    """
    table = table_of(scores)
    rows = Rows.of(None, len(table), sample_weight, groups, time)
    if not is_label_matrix(y):
        data = Dataset.of(rows, y)
        return summary_of(data, given_scores(table, data))
    labels = label_matrix_of(y, len(table))
    if table.shape != labels.cells.shape:
        message = f"The scores have shape {table.shape}, and y has {labels.cells.shape}."
        raise DataError("bad_shape", "scores", f"{message} Give a score for each of its cells.")
    whole = HeldOut(table, "given", probabilities=bool(table.min() >= 0 and table.max() <= 1))

    def of_label(label: int, known: Codes, data: Dataset) -> Json:
        return summary_of(data, replace(whole, scores=table[known, label]))

    return labels.each(rows, of_label)


def summary_of(data: Dataset, held_out: HeldOut) -> Json:
    summary = (pack_scores if data.is_binary else pack_logits)(data, held_out)
    if data.periods is not None:
        allow_for_time(summary, data, held_out, data.periods)
    return summary


def table_of(scores: Any) -> Array:
    """(rows, columns) of finite floats."""
    values = as_array(scores)
    table = features_of(values[:, None] if values.ndim == 1 else values).matrix()
    if not np.isfinite(table).all():
        row = int(np.isfinite(table).all(axis=1).argmin())
        message = f"The score of row {row} (counting from 0) is missing or infinite."
        raise DataError("not_finite", "scores", message)
    return np.asarray(table)


def given_scores(table: Array, data: Dataset) -> HeldOut:
    """They are taken for probabilities if they lie from 0 to 1, and any columns add up to 1."""
    columns, classes = table.shape[1], len(data.counts)
    if columns != classes and (columns, classes) != (1, 2):
        message = (
            f"The scores have {columns:,} columns, and y has {classes:,} labels. Give a column for "
            "each label, in sorted order."
        )
        raise DataError("bad_shape", "scores", message)
    probabilities = bool(table.min() >= 0 and table.max() <= 1)
    probabilities &= columns == 1 or np.allclose(table.sum(axis=1), 1, atol=0.01)
    return HeldOut(scores_in(table, probabilities), "given", probabilities=probabilities)


def scores_in(table: Array, probabilities: bool) -> Array:
    """One for each row of two classes, and for more a logit for each class."""
    if table.shape[1] > 2:
        return logits_of(table) if probabilities else table
    return table[:, -1] if probabilities or table.shape[1] == 1 else table[:, 1] - table[:, 0]


def _model_needed(field: str) -> DataError:
    """A profile describes independent rows that count equally, and would mislead about others."""
    return DataError("model_needed", field, f"`{field}` needs `model`. {_WITHOUT_A_MODEL[field]}")


def _require_same_order(names: Sequence[Any] | None, fitted: Sequence[Any]) -> None:
    """The weights go by position, and would be given to the wrong columns."""
    if names is not None and set(names) == set(fitted) and list(names) != list(fitted):
        message = (
            "X has the model's columns in another order. Give `X[list(model.feature_names_in_)]`."
        )
        raise DataError("bad_shape", "X", message)

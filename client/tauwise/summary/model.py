"""The summary of a fitted linear model of two classes."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from tauwise._errors import DataError
from tauwise._typing import Array, Codes
from tauwise.data.features import Features
from tauwise.data.groups import copies_of, units_to_leave_out
from tauwise.data.labels import Classes
from tauwise.held_out.binary.one_fit import held_out
from tauwise.held_out.linear import LinearModel
from tauwise.summary.scores import pack_scores

# Up to this size a float64 copy costs little, and keeps scores exact beside a large offset.
_SMALL_CELLS = 2**22


def summarize_model(
    features: Features,
    classes: Classes,
    model: LinearModel,
    *,
    groups: Codes | None = None,
    sample_weight: Array | None = None,
) -> dict[str, Any]:
    """The rows' held-out scores, packed."""
    model = _with_one_output(model)
    matrix = matrix_of(features)
    fitted = _scores(matrix, model, features)
    weights = np.ones(len(fitted)) if sample_weight is None else sample_weight
    units = units_to_leave_out(classes, groups, copies_of(matrix, classes.of_row), weights)
    found = held_out(matrix, classes, model, fitted, weights, units)
    return pack_scores(
        found.scores,
        classes,
        method="borrowed" if found.borrowed else "one_fit",
        groups=units,
        weights=sample_weight,
        fitted=fitted,
    )


def matrix_of(features: Features) -> Any:
    """All the rows as floats, in CSR form or an array, which is the caller's own if it is large."""
    matrix = features.compressed
    if matrix is None:
        matrix = features.block(slice(None), slice(None))
    single = features.narrow and matrix.size > _SMALL_CELLS
    return matrix.astype(np.float32 if single else float, copy=False)


def _with_one_output(model: LinearModel) -> LinearModel:
    """A softmax over two outputs is the logistic function of their difference."""
    outputs = len(model.classes or model.weights)
    if outputs > 2:
        message = f"The model has {outputs:,} classes but y has two. Give the rows that trained it."
        raise DataError("bad_shape", "model", message)
    if len(model.weights) == 1:
        return model
    return replace(model, weights=np.diff(model.weights, axis=0), bias=np.diff(model.bias))


def _scores(matrix: Any, model: LinearModel, features: Features) -> Array:
    with np.errstate(invalid="ignore", over="ignore"):
        scores = matrix @ model.weights[0].astype(matrix.dtype) + model.bias[0]
    if not np.isfinite(scores).all():
        row = int(np.isfinite(scores).argmin())
        values = matrix[[row]].toarray()[0] if sparse.issparse(matrix) else matrix[row]
        column = int(np.abs(values).argmax())
        raise features.not_finite(row, column, values[column])
    return np.asarray(scores, dtype=float)

"""A fitted linear model's weights and bias, for the columns as they came."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from tauwise._typing import Array
from tauwise.held_out.linear import is_by_pairs, is_linear
from tauwise.sklearn._multilabel import LabelModels
from tauwise.sklearn._pipelines import steps_of


def line_of(model: Any) -> tuple[Array, Array]:
    if isinstance(model, LabelModels):
        lines = [None if each is None else line_of(each) for each in model.estimators_]
        blank = 0 * next(line for line in lines if line)[0], np.zeros(1)
        coefficients, intercepts = zip(*(line or blank for line in lines), strict=True)
        return np.vstack(coefficients), np.concatenate(intercepts)
    (before, last), line = steps_of(model), None
    if is_linear(last) and not is_by_pairs(last):
        weights = np.atleast_2d(last.coef_.toarray() if sparse.issparse(last.coef_) else last.coef_)
        line = weights.astype(float), np.resize(last.intercept_, len(weights))
        for step in reversed(before):
            line = line and _before_scaling(step, *line)
    if line is None:
        raise AttributeError(
            "The model's scores are not linear in X, so it has no coef_. For coefficients, fit "
            'RebalancedClassifier("linear").'
        )
    return line


def _before_scaling(step: Any, weights: Array, bias: Array) -> tuple[Array, Array] | None:
    """The weights and bias that give the same scores from the columns as they came.

    None unless the fitted step does no more than pick columns and standardise them.
    """
    if isinstance(step, StandardScaler):
        weights = weights / (step.scale_ if step.with_std else 1.0)
        return weights, bias - (weights @ step.mean_ if step.with_mean else 0)
    if not isinstance(step, ColumnTransformer):
        unchanged = isinstance(step, FunctionTransformer) and step.func is None
        return (weights, bias) if unchanged else None
    raw, factors = np.zeros((len(weights), step.n_features_in_)), step.transformer_weights or {}
    for name, inner, _ in step.transformers_:
        part = weights[:, step.output_indices_[name]] * factors.get(name, 1)
        if part.size:
            if (line := _before_scaling(inner, part, bias)) is None:
                return None
            raw[:, step._transformer_to_input_indices[name]] += line[0]
            bias = line[1]
    return raw, bias

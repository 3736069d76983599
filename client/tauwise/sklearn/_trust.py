"""Where one fit is enough to tell how new rows will score."""

from typing import Any

from sklearn.compose import ColumnTransformer
from sklearn.pipeline import FeatureUnion, Pipeline

from tauwise.held_out.linear import is_linear

_LINEAR_MODULES = ("sklearn.linear_model.", "sklearn.svm.")
# A decomposition is not among them: it never sees the labels, but its components lean toward the
# training rows, which then reach further along them than new rows will.
_BLIND_MODULES = (
    "sklearn.feature_extraction.",
    "sklearn.feature_selection._variance_threshold",
    "sklearn.impute._base",
    "sklearn.preprocessing._data",
    "sklearn.preprocessing._discretization",
    "sklearn.preprocessing._encoders",
    "sklearn.preprocessing._function_transformer",
    "sklearn.preprocessing._polynomial",
    "sklearn.random_projection",
)


def is_plain_linear(model: Any) -> bool:
    """Whether this fitted model was found by descending a loss of its linear scores."""
    modules = (kind.__module__ for kind in type(model).__mro__)
    nearest = next((module for module in modules if module.startswith("sklearn.")), "")
    return nearest.startswith(_LINEAR_MODULES) and is_linear(model)


def is_blind(step: Any) -> bool:
    """Whether a transformer is known to treat new rows as it treats its training rows."""
    if step is None or isinstance(step, str):
        return True
    if isinstance(step, Pipeline):
        return all(is_blind(inner) for _, inner in step.steps)
    if isinstance(step, FeatureUnion):
        return all(is_blind(inner) for _, inner in step.transformer_list)
    if isinstance(step, ColumnTransformer):
        return all(is_blind(inner) for _, inner, _ in step.transformers_)
    return type(step).__module__.startswith(_BLIND_MODULES)

"""The steps of a fitted model, and whether one fit is enough to tell how new rows will score."""

from typing import Any

from sklearn.compose import ColumnTransformer
from sklearn.pipeline import FeatureUnion, Pipeline

from tauwise.held_out.linear import is_linear, unwrapped

_LINEAR_MODULES = ("sklearn.linear_model.", "sklearn.svm.")
# A decomposition is not among them: it never sees the labels, but its components lean toward the
# training rows, which then reach further along them than new rows will.
_UNSUPERVISED_MODULES = (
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


def steps_of(model: Any) -> tuple[list[Any], Any]:
    """A model's earlier steps, in order, and its last."""
    model = unwrapped(model)
    if not isinstance(model, Pipeline):
        return [], model
    before, last = steps_of(model[-1])
    own = [step for _, step in model.steps[:-1] if step not in (None, "passthrough")]
    return own + before, last


def features_seen(model: Any, X: Any) -> Any:
    """X as the fitted model's last step gets it. A sampler acts only in training."""
    for step in steps_of(model)[0]:
        X = X if hasattr(step, "fit_resample") else step.transform(X)
    return X


def is_linear_head(model: Any) -> bool:
    """Whether this fitted model descended a loss of its linear scores, after steps that treat new
    rows like their own."""
    before, last = steps_of(model)
    modules = (kind.__module__ for kind in type(last).__mro__)
    nearest = next((module for module in modules if module.startswith("sklearn.")), "")
    linear = nearest.startswith(_LINEAR_MODULES) and is_linear(last)
    overridden = linear and not last.decision_function.__module__.startswith("sklearn.")
    return linear and not overridden and all(map(_is_unsupervised, before))


def _is_unsupervised(step: Any) -> bool:
    if step is None or isinstance(step, str):
        return True
    if isinstance(step, Pipeline):
        return all(_is_unsupervised(inner) for _, inner in step.steps)
    if isinstance(step, FeatureUnion):
        return all(_is_unsupervised(inner) for _, inner in step.transformer_list)
    if isinstance(step, ColumnTransformer):
        return all(_is_unsupervised(inner) for _, inner, _ in step.transformers_)
    return type(step).__module__.startswith(_UNSUPERVISED_MODULES)

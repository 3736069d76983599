"""Fitting copies of a user's estimator, with the weights, groups and arguments that it takes."""

import inspect
from contextlib import suppress
from copy import copy, deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn import config_context, get_config
from sklearn.base import clone
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping
from sklearn.utils.validation import _check_method_params

from tauwise._typing import Codes, Json
from tauwise.data.dataset import Dataset, rows_at
from tauwise.held_out.linear import unwrapped


@dataclass(frozen=True)
class Fitting:
    """How the caller wants models fitted and judged."""

    cv: Any
    n_jobs: int | None
    seed: int
    fit_params: Json

    def fit(self, model: Any, data: Dataset, kept: Codes | None = None) -> Any:
        """Fit this unfitted model to the rows, or to some of them."""
        X, y = data.rows.X, data.y
        given = {name: getattr(data.rows, name) for name in ("sample_weight", "groups", "time")}
        metadata = {name: values for name, values in given.items() if values is not None}
        own = self.fit_params
        if kept is not None:
            metadata, own = (_check_method_params(X, each, kept) for each in (metadata, own))
            X, y = rows_to_score(model, X, kept, kept), y[kept]
        if metadata and get_config()["enable_metadata_routing"]:
            router = MetadataRouter(owner="RebalancedClassifier").add(
                estimator=model, method_mapping=MethodMapping().add(caller="fit", callee="fit")
            )
            # What the estimator has asked for holds. If it has not said, it gets what it can take.
            with suppress(UnsetMetadataPassedError):
                routed = router.route_params(caller="fit", params=metadata).estimator.fit
                return model.fit(X, y, **routed, **own)
            with config_context(enable_metadata_routing=False):
                return model.fit(X, y, **keywords_of(model, metadata) | own)
        return model.fit(X, y, **keywords_of(model, metadata) | own)

    def taking(self, X: Any, kept: Codes) -> "Fitting":
        """For some of the rows."""
        return replace(self, fit_params=_check_method_params(X, self.fit_params, kept))


def rows_to_score(model: Any, X: Any, rows: Codes, trained_on: Codes) -> Any:
    """A precomputed kernel has a column for each training row."""
    X = rows_at(X, rows)
    is_kernel = hasattr(model, "__sklearn_tags__") and model.__sklearn_tags__().input_tags.pairwise
    return _safe_indexing(X, trained_on, axis=1) if is_kernel else X


def unfitted(estimator: Any, fit_params: Json) -> Any:
    """A copy whose last step can be fitted again. A frozen transformer stays as it is."""
    if isinstance(estimator, Pipeline):
        *before, (name, last) = estimator.steps
        steps = [(step_name, clone(step, safe=False)) for step_name, step in before]
        return copy(estimator).set_params(steps=[*steps, (name, unfitted(last, fit_params))])
    if hasattr(estimator, "get_cat_feature_indices"):
        # CatBoost cannot be cloned with `cat_features`, and forgets those that were given to `fit`.
        given = estimator.get_params()
        if estimator.is_fitted() and not any("cat_features" in name for name in fit_params):
            given["cat_features"] = estimator.get_cat_feature_indices()
        return type(estimator)(**deepcopy(given))
    return clone(estimator)


def copy_of(model: Any, fit_params: Json) -> Any:
    """An unfitted copy of a fitted model: of the very one that a search chose, and thawed."""
    model = unwrapped(model)
    if isinstance(model, Pipeline):
        *before, (name, last) = model.steps
        model = copy(model).set_params(steps=[*before, (name, copy_of(last, fit_params))])
    return unfitted(model, fit_params)


def keywords_of(estimator: Any, metadata: Json) -> Json:
    """What the estimator's `fit` can take of the metadata, by the names that it wants."""
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        # After a step that resamples, the weights would no longer match the rows.
        if any(hasattr(step, "fit_resample") for _, step in estimator.steps):
            return {}
        return {f"{name}__{key}": value for key, value in keywords_of(last, metadata).items()}
    parameters = inspect.signature(estimator.fit).parameters
    taken = {name: value for name, value in metadata.items() if name in parameters}
    inner = [each[1] for each in getattr(estimator, "estimators", ()) if each[1] != "drop"]
    inner = inner or [each for each in [getattr(estimator, "estimator", None)] if each is not None]
    if inner and any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
        # A search, a vote, a stack or a selector passes its keywords on to each estimator in it.
        first, *others = (keywords_of(each, metadata) for each in inner)
        taken |= {name: first[name] for name in first if all(name in each for each in others)}
    if "groups" in metadata and "Group" in type(getattr(estimator, "cv", None)).__name__:
        taken["groups"] = np.asarray(metadata["groups"])
    return taken

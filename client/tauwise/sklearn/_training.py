"""A training set, and the ways to fit a user's estimator to it."""

from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import config_context, get_config
from sklearn.base import clone
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder
from sklearn.utils import _safe_indexing, get_tags, indexable
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping
from sklearn.utils.validation import has_fit_parameter

from tauwise._client import Client
from tauwise._errors import DataError
from tauwise._typing import Array, Codes
from tauwise.data.groups import copies_of, folds_of, joined, renumbered
from tauwise.data.labels import as_array, distinct
from tauwise.held_out.linear import unwrapped
from tauwise.sklearn._scores import gives_probabilities, in_units_of, scores_of, steps_of
from tauwise.sklearn._trust import is_blind, is_plain_linear

_FOLDS = 5
_ROWS_TO_MATCH = 2000


@dataclass(frozen=True)
class Training:
    """What `RebalancedClassifier.fit` was given. X is as it came, and may be a frame or texts."""

    estimator: Any
    X: Any
    y: Any
    sample_weight: Array | None
    groups: Codes | None
    objective: Mapping[str, Any] | None
    service: Client
    fitted: Any = None
    """The model, once there is one."""

    def fit(self) -> Any:
        """A fitted copy of the estimator, or the very one that was frozen."""
        if self.fitted is not None:
            return self.fitted
        if isinstance(self.estimator, FrozenEstimator):
            return self.estimator.estimator
        return _fitted(self.estimator, self.X, self.y, self._metadata(slice(None)))

    def condensed(self) -> "Training":
        """The same loss from fewer rows: one for each set of copies, and none of no weight."""
        copies = self.copies()
        units = None if self.groups is None else joined(self.groups, copies)
        if units is not None:
            copies = renumbered(copies * len(copies) + units)
        weights = np.bincount(copies, self.sample_weight).astype(float)
        kept = np.unique(copies, return_index=True)[1][weights > 0]
        labels, of_row = np.unique(self.y, return_inverse=True)
        # Every class must keep a row, and each of two classes another to leave out.
        fewest = np.bincount(of_row[kept], minlength=len(labels)).min()
        if len(kept) == len(copies) or fewest < (2 if len(labels) == 2 else 1):
            return self
        return replace(
            self,
            X=_safe_indexing(indexable(self.X)[0], kept),
            y=self.y[kept],
            sample_weight=weights[weights > 0],
            groups=None if units is None else renumbered(units[kept]),
        )

    def without_weightless_classes(self) -> "Training":
        """A class whose rows all have a weight of 0 is not there, and is never predicted."""
        if self.sample_weight is None or isinstance(self.estimator, FrozenEstimator):
            return self
        of_row = distinct(self.y)[1]
        present = np.bincount(of_row, self.sample_weight) > 0
        if present.all() or present.sum() < 2:
            return self
        kept = np.flatnonzero(present[of_row])
        return replace(
            self,
            X=_safe_indexing(indexable(self.X)[0], kept),
            y=self.y[kept],
            sample_weight=self.sample_weight[kept],
            groups=None if self.groups is None else renumbered(self.groups[kept]),
        )

    def linear_view(self, model: Any) -> tuple[Any, Any] | None:
        """The features as the model's linear step sees them, and that step.

        None where one fit cannot show how new rows will score.
        """
        if not one_fit_suffices(model):
            return None
        (before, last), X = steps_of(model), self.X
        for step in before:
            X = step.transform(X)
        return X, last

    def copies(self) -> Codes:
        """A number for each row, shared by its copies, whatever the rows hold."""
        of_row = distinct(self.y)[1] if self.y.ndim == 1 else np.zeros(self.y.shape[0], np.intp)
        if sparse.issparse(self.X):
            return copies_of(self.X.tocsr(), of_row)
        if isinstance(self.X, list) and not np.ndim(self.X[0]):
            cells = np.array(self.X, dtype=object)
        else:
            cells = as_array(self.X)
        cells = cells.reshape(len(cells), -1)
        if cells.dtype.kind in "biuf":
            return copies_of(cells, of_row)
        codes = [distinct(np.array([*map(str, column)], dtype=object))[1] for column in cells.T]
        return codes[0] if len(codes) == 1 else copies_of(np.column_stack(codes), of_row)

    def out_of_fold(self, model: Any, units: Codes | None = None) -> Array:
        """Each row's scores from a copy of the fitted model that was trained without its unit.

        The units are by default the groups, joined by copies.
        """
        many_labels = self.y.ndim == 2
        of_row = (
            _rarest_labels(self.y) if many_labels else np.unique(self.y, return_inverse=True)[1]
        )
        units = joined(self.groups, self.copies()) if units is None else units
        folds, (X,) = folds_of(of_row, units, _FOLDS), indexable(self.X)
        fitted = scores_of(model, X, many_labels)
        scores, is_kernel = np.empty_like(fitted), get_tags(model).input_tags.pairwise
        for fold in range(folds.max() + 1):
            # A class that lies wholly in one fold stays in training, or it would have no score.
            absent = (np.bincount(of_row, folds != fold) == 0) & (not many_labels)
            kept = np.flatnonzero((folds != fold) | absent[of_row])
            seen = _safe_indexing(X, kept, axis=1) if is_kernel else X
            part = _safe_indexing(seen, kept), self.y[kept], self._metadata(kept)
            try:
                refitted = _fitted(_for_a_fold(model), *part)
            except ValueError as error:
                message = (
                    "The estimator must be fitted to part of the rows, to show how it scores the "
                    f"others, and with {len(kept):,} of the {len(folds):,} it fails: {error}"
                )
                raise DataError("not_fitted", "estimator", message) from error
            left_out = _safe_indexing(seen, np.flatnonzero(folds == fold))
            found = scores_of(refitted, left_out, many_labels)
            if not gives_probabilities(model):
                shared = kept[:: 1 + len(kept) // _ROWS_TO_MATCH]
                own = scores_of(refitted, _safe_indexing(seen, shared))
                found = in_units_of(model, fitted[shared], own, found)
            scores[folds == fold] = found
        if not np.isfinite(scores).all():
            message = "The estimator gives missing or infinite scores, so they cannot be cut."
            raise DataError("not_finite", "estimator", message)
        return scores

    def ignores_weights(self) -> bool:
        """Whether there are sample weights that the estimator cannot be trained with."""
        if self.sample_weight is None or isinstance(self.estimator, FrozenEstimator):
            return False
        return not _keywords(self.estimator, {"sample_weight": self.sample_weight})

    def _metadata(self, rows: Any) -> dict[str, Any]:
        given = {"sample_weight": self.sample_weight, "groups": self.groups}
        return {name: values[rows] for name, values in given.items() if values is not None}


def one_fit_suffices(model: Any) -> bool:
    """Whether this fitted model is linear, after steps that treat new rows like its own."""
    before, last = steps_of(model)
    return is_plain_linear(last) and all(map(is_blind, before))


def _for_a_fold(model: Any) -> Any:
    """An unfitted copy that takes categories which only the held-out rows have."""
    model = clone(_thawed(model))
    for part in model.get_params().values():
        unfitted = not hasattr(part, "categories_")  # a frozen encoder is the user's own
        if unfitted and getattr(part, "handle_unknown", None) == "error":
            if isinstance(part, OneHotEncoder):
                part.set_params(handle_unknown="ignore")
            elif isinstance(part, OrdinalEncoder):
                part.set_params(handle_unknown="use_encoded_value", unknown_value=-1)
    return model


def _thawed(model: Any) -> Any:
    """With a last step that can be fitted again. A frozen transformer stays as it is."""
    model = unwrapped(model)
    if not isinstance(model, Pipeline):
        return model
    *before, (name, last) = model.steps
    return copy(model).set_params(steps=[*before, (name, _thawed(last))])


def _fitted(estimator: Any, X: Any, y: Any, metadata: dict[str, Any]) -> Any:
    model = clone(estimator)
    if metadata and get_config()["enable_metadata_routing"]:
        router = MetadataRouter(owner="RebalancedClassifier").add(
            estimator=model, method_mapping=MethodMapping().add(caller="fit", callee="fit")
        )
        # What the estimator has asked for holds. If it has not said, it gets what it can take.
        with suppress(UnsetMetadataPassedError):
            routed = router.route_params(caller="fit", params=metadata).estimator.fit
            return model.fit(X, y, **routed)
        with config_context(enable_metadata_routing=False):
            return model.fit(X, y, **_keywords(model, metadata))
    return model.fit(X, y, **_keywords(model, metadata))


def _keywords(estimator: Any, metadata: dict[str, Any]) -> dict[str, Any]:
    """What the estimator's `fit` can take of the metadata, by the names that it wants."""
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        # After a step that resamples, the weights would no longer match the rows.
        if any(hasattr(step, "fit_resample") for _, step in estimator.steps):
            return {}
        return {f"{name}__{key}": value for key, value in _keywords(last, metadata).items()}
    if hasattr(estimator, "refit") and hasattr(estimator, "estimator"):
        searched = {name: value for name, value in metadata.items() if name == "groups"}
        splits_groups = "Group" in type(estimator.cv).__name__
        return _keywords(estimator.estimator, metadata) | (searched if splits_groups else {})
    return {name: value for name, value in metadata.items() if has_fit_parameter(estimator, name)}


def _rarest_labels(Y: Array) -> Codes:
    """For each row of a 0/1 matrix, a number shared by the rows with the same rarest label."""
    return renumbered(np.where(Y == 1, Y.sum(axis=0), len(Y)).min(axis=1).astype(np.intp))

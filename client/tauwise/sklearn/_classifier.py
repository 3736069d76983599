"""A classifier that is fitted once and cut where the service recommends."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse, special
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sklearn.utils import check_consistent_length, column_or_1d, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from tauwise._client import Client, connect
from tauwise._errors import DataError, RequestRefused, UnsupportedEstimator
from tauwise._typing import Array
from tauwise.data.groups import codes_of, weights_of
from tauwise.data.label_matrix import is_label_matrix
from tauwise.data.labels import as_array, classes_of, for_json
from tauwise.held_out.linear import is_linear
from tauwise.sklearn._binary import BEYOND_ALL_SCORES, cut_of, summary_of
from tauwise.sklearn._choice import Choice, choose_for, profile_of
from tauwise.sklearn._multiclass import fit_multiclass
from tauwise.sklearn._multilabel import LabelModels, fit_multilabel
from tauwise.sklearn._scaling import before_scaling
from tauwise.sklearn._scores import scores_of, steps_of
from tauwise.sklearn._stored import migrated
from tauwise.sklearn._training import Training, one_fit_suffices
from tauwise.sklearn._warnings import WEIGHTS_NOT_TAKEN, mixture_warnings, warn_of
from tauwise.summary.multiclass import logits_of


@dataclass(frozen=True)
class _Secret:
    """An API key that survives `clone`, is left out of a repr, and is pickled as None."""

    value: str = field(repr=False)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()


class RebalancedClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):  # type: ignore[misc]
    """Fits a classifier, and predicts at the threshold that tauwise recommends for that very fit.

    Only `fit` asks the service, and it sends no features.

    Parameters:
        estimator: any classifier or pipeline that has scores. A linear one is fitted once, and a
            `FrozenEstimator` not at all. By default a logistic regression, with its C, class
            weights and scaling chosen for the data. A `Choice` made for the same rows is taken too.
        objective: as in /v1/recommend, such as `{"kind": "recall", "at_least": 0.9}`. By default
            the least balanced error. Its `prevalence` is the one that probabilities refer to.
        pos_label: the label that recall, precision, costs and `prevalence` refer to. By default
            the rarer; where that is in doubt, `fit` asks for it.
        url: the service, or a `Client` of it. By default TAUWISE_URL, or else this process.
        api_key: by default TAUWISE_CLIENT_KEY. It is never pickled or shown.

    Attributes:
        estimator_: the fitted copy of `estimator`.
        forecast_: the service's answer, with the errors to expect and any warnings. Its `method`
            is "one_fit" or "out_of_fold".
        threshold_: for two classes, the cut on `estimator_.decision_function`, or else on its
            probability (for naive Bayes, its log-odds), above which `classes_[1]` is predicted.
        shifts_: for more classes, what is added to each class's score.
        coef_, intercept_: of a linear estimator, with the threshold or the shifts folded in.
        summary_: what was sent to the service.
        profile_: the profile of a linear estimator's features, for other questions; or None.
        choice_: with no `estimator`, what was chosen and why.
        minority_class_: the rarest label.
    """

    # Dropping either would give a wrong forecast, so both are asked for unless the user declines.
    __metadata_request__fit: ClassVar = {"sample_weight": True, "groups": True}

    forecast_: Any
    summary_: Any
    threshold_: Any
    _log_odds: tuple[Any, Any]

    def __init__(
        self,
        estimator: Any = None,
        *,
        objective: Any = None,
        pos_label: Any = None,
        url: str | Client | None = None,
        api_key: str | None = None,
    ) -> None:
        self.estimator = estimator
        self.objective = objective
        self.pos_label = pos_label
        self.url = url
        self.api_key: Any = api_key

    def __setattr__(self, name: str, value: Any) -> None:
        hide = name == "api_key" and isinstance(value, str)
        super().__setattr__(name, _Secret(value) if hide else value)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(migrated(state))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        if not isinstance(self.estimator, Choice | None):
            tags.input_tags = get_tags(self.estimator).input_tags
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "estimator_")

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Fit the estimator, find how it will score new rows, and ask the service where to cut.

        Args:
            X: the rows. For a `FrozenEstimator`, those that it was trained on.
            y: two labels or more; or a matrix of 0 and 1, with −1 or NaN where unknown. Then
                `objective` may be a list, and `forecast_`, `summary_` and `threshold_` have an
                entry for each column.
            sample_weight: each row's weight, in training and in the errors.
            groups: the patient, speaker or other source of each row. The threshold and the
                forecast are then for new groups.
        """
        # A fit that fails must not leave the last one's model beside this one's threshold.
        for name in [name for name in vars(self) if name.endswith("_") and name[0] != "_"]:
            delattr(self, name)
        if isinstance(self.objective, str):
            message = f'Give the objective as a dict, such as {{"kind": "{self.objective}"}}.'
            raise UnsupportedEstimator("unsupported_objective", "objective", message)
        X, y = validate_data(self, _indexable(X), y, skip_check_array=True)
        if is_label_matrix(y):
            warn_of(self._fit_labels(X, y, sample_weight, groups))
            return self
        y = column_or_1d(as_array(y), warn=True)
        check_consistent_length(X, y)
        check_classification_targets(y)
        weights, codes = weights_of(sample_weight, len(y)), codes_of(groups, len(y))

        with self._service() as service:
            training = Training(self.estimator, X, y, weights, codes, None, service)
            training = training.without_weightless_classes()
            self.classes_, counts = np.unique(training.y, return_counts=True)
            model = self._fit_classes(replace(training, objective=self._objective()))
        self.minority_class_ = self.classes_[len(counts) - 1 - counts[::-1].argmin()]
        self.estimator_ = model
        warn_of(self.forecast_["warnings"])
        return self

    def _fit_labels(self, X: Any, y: Any, sample_weight: Any, groups: Any) -> list[Any]:
        """Returns the warnings."""
        rows, labels = np.shape(y)
        weights, codes = weights_of(sample_weight, rows), codes_of(groups, rows)
        if self.pos_label not in (None, 1):
            raise DataError("unknown_label", "pos_label", "In a matrix of labels 1 is positive.")
        with self._service() as service:
            training = Training(self.estimator, X, y, weights, codes, self.objective, service)
            fitted = fit_multilabel(training)
        self.classes_ = np.arange(labels)
        self.summary_, self.forecast_ = fitted.summaries, fitted.forecasts
        self.threshold_, self._log_odds = fitted.thresholds, (fitted.slopes, fitted.offsets)
        self.estimator_ = fitted.estimator
        return fitted.warnings

    @property
    def _has_many_labels(self) -> bool:
        return isinstance(self.forecast_, list)

    def _fit_classes(self, training: Training) -> Any:
        classes_of(training.y, len(training.y))  # refuses a lone class before anything is fitted
        condensed = training.condensed()
        choice = choose_for(condensed) if self.estimator is None else self.estimator
        if chosen := isinstance(choice, Choice):
            self.choice_ = choice
            training = replace(training, estimator=choice.estimator)
        model = training.fit()
        # Only a linear model is sure to take a row's copies for a weight.
        rows = condensed if one_fit_suffices(model) else training
        rows = replace(rows, estimator=training.estimator, fitted=model)
        (self._cut_classes if len(self.classes_) > 2 else self._cut_two_classes)(rows)

        by_folds = self.summary_["method"] == "out_of_fold"
        self.forecast_["method"] = "out_of_fold" if by_folds else "one_fit"
        self.profile_ = choice.profile if chosen else None
        if self.profile_ is None and (view := rows.linear_view(model)):
            self.profile_ = profile_of(rows, view[0])
        self.forecast_["warnings"] += mixture_warnings(self.profile_, rows)
        if training.ignores_weights():
            self.forecast_["warnings"].append(WEIGHTS_NOT_TAKEN)
        return model

    def _cut_two_classes(self, training: Training) -> None:
        service, objective = training.service, training.objective
        self.summary_ = summary_of(training, training.fit())
        self.forecast_ = service.recommend(self.summary_, objective=objective)
        calibration = service.calibration(self.summary_, objective=objective)
        cut = cut_of(self.forecast_, calibration, self.summary_)
        self.threshold_ = cut.threshold
        self._log_odds = cut.slope, cut.offset

    def _cut_classes(self, training: Training) -> None:
        fitted = fit_multiclass(training)
        self.summary_, self.forecast_ = fitted.summary, fitted.forecast
        self.shifts_ = fitted.shifts
        self._log_odds = fitted.slope, fitted.offsets

    def _objective(self) -> Any:
        if self.pos_label is None:
            return self.objective
        named = [label for label in self.classes_.tolist() if label == self.pos_label]
        if not named:
            message = f"pos_label={self.pos_label!r} is not among the labels {self.classes_}."
            raise DataError("unknown_label", "pos_label", message)
        return {**(self.objective or {}), "positive": for_json(named[0])}

    @contextmanager
    def _service(self) -> Iterator[Client]:
        url, key = self.url, self.api_key and self.api_key.value
        try:
            with nullcontext(url) if isinstance(url, Client) else connect(url, key) as service:
                yield service
        except RequestRefused as refusal:
            if refusal.code != "positive_class_needed":
                raise
            first, second = self.classes_.tolist()
            message = (
                "The objective speaks of one class, and the labels leave it in doubt which. "
                f"Name it with pos_label={first!r} or pos_label={second!r}."
            )
            raise RequestRefused(refusal.code, "pos_label", message, refusal.status) from None

    def decision_function(self, X: Any) -> Array:
        """The estimator's scores less the threshold, or plus the shifts."""
        return np.asarray(self._scores(X) + self._shift)

    def predict(self, X: Any) -> Array:
        """The labels that best meet the objective."""
        scores = self.decision_function(X)
        if self._has_many_labels:
            return (scores > 0).astype(int)
        chosen = (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
        return np.asarray(self.classes_[chosen])

    def predict_proba(self, X: Any) -> Array:
        """Calibrated probabilities. `predict` follows the objective, so it need not cut at ½."""
        scores = self._scores(X)
        slope, offset = self._log_odds
        if self._has_many_labels:
            return np.asarray(special.expit(slope * scores + offset))
        if scores.ndim == 2:
            return np.asarray(special.softmax(slope * scores + offset, axis=1))
        return np.asarray(special.expit(np.outer(slope * scores + offset, [-1, 1])))

    @property
    def coef_(self) -> Array:
        """With `intercept_`, `decision_function` as X·coef_ᵀ + intercept_."""
        return self._line()[0]

    @property
    def intercept_(self) -> Array:
        return np.asarray(self._line()[1] + self._shift)

    def _line(self) -> tuple[Array, Array]:
        if isinstance(self.estimator_, LabelModels):
            return self.estimator_.line(self._line_of)
        return self._line_of(self.estimator_)

    @staticmethod
    def _line_of(estimator: Any) -> tuple[Array, Array]:
        before, last = steps_of(estimator)
        line = None
        by_pairs = len(getattr(last, "n_support_", ())) > 2  # an SVC of many classes takes a vote
        if is_linear(last) and len(before) <= 1 and not by_pairs:
            weights = last.coef_.toarray() if sparse.issparse(last.coef_) else last.coef_
            weights = np.atleast_2d(weights)
            line = weights, np.resize(last.intercept_, len(weights))
            line = before_scaling(before[0], *line) if before else line
        if line is None:
            raise AttributeError("The estimator's scores are not linear in X, so it has no coef_.")
        return line

    @property
    def _shift(self) -> Any:
        if self._has_many_labels:
            return -self.threshold_
        if len(self.classes_) > 2:
            return self.shifts_
        cut = self.threshold_  # version 0.1 stored infinite ones
        return -cut if math.isfinite(cut) else -math.copysign(BEYOND_ALL_SCORES, cut)

    def _scores(self, X: Any) -> Array:
        check_is_fitted(self)
        scores = scores_of(self.estimator_, _indexable(X), self._has_many_labels)
        of_classes = scores.ndim == 2 and not self._has_many_labels
        shifted_as_logs = of_classes and not hasattr(self.estimator_, "decision_function")
        return logits_of(scores) if shifted_as_logs else scores


def _indexable(X: Any) -> Any:
    return X.tocsr() if sparse.issparse(X) and X.format != "csc" else X

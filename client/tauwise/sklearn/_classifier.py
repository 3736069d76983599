"""A classifier that is fitted once and cut where the service recommends."""

import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
from narwhals.dependencies import is_pandas_dataframe, is_polars_dataframe
from scipy import sparse, special
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _num_samples, check_is_fitted, validate_data

from tauwise._client import Client, connect
from tauwise._errors import DataError, RequestRefused
from tauwise._typing import Array, Json
from tauwise._warnings import FOR_INFORMATION, ForecastWarning, caveat
from tauwise.data.dataset import Dataset, Rows
from tauwise.data.features import column_name, features_of
from tauwise.data.label_matrix import is_label_matrix, label_matrix_of
from tauwise.data.labels import as_array, distinct, numbered
from tauwise.held_out.record import logits_of
from tauwise.held_out.rows import HeldOutRows
from tauwise.report.columns import explained_shares
from tauwise.report.report import Report
from tauwise.results.answers import Answers
from tauwise.sklearn._coefficients import line_of
from tauwise.sklearn._decision import BEYOND_ALL_SCORES
from tauwise.sklearn._fitting import Fitting
from tauwise.sklearn._held_out import is_fitted_already
from tauwise.sklearn._multilabel import train_labels, warnings_of
from tauwise.sklearn._scores import scores_of
from tauwise.sklearn._serving import ServingMixin
from tauwise.sklearn._stored import migrated
from tauwise.sklearn._training import is_chosen, train


@dataclass(frozen=True)
class _Secret:
    """An API key that survives `clone`, is left out of a repr, and is pickled as None."""

    value: str = field(repr=False)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()


class RebalancedClassifier(ServingMixin, ClassifierMixin, MetaEstimatorMixin, BaseEstimator):  # type: ignore[misc]
    """Fits a classifier, and predicts at the threshold that tauwise recommends for that very fit.

    Only `fit` asks the service, and it sends no features.

    Parameters:
        estimator: by default the most accurate model that tauwise can fit, which is an average of
            linear heads on several feature maps and a forest. With "linear" it is one logistic
            regression, whose C, class weights and scaling are chosen for the data. Or any
            classifier or pipeline that has scores, or a `Choice` for the same rows.
        objective: as in /v1/recommend, such as `{"kind": "recall", "at_least": 0.9}`, or a name
            such as "f1". By default the least balanced error. Its `prevalence` is the one that
            probabilities refer to.
        cv: how rows are held out. By default from the one fit where that suffices, and otherwise
            by five folds. Or a number of folds, any scikit-learn splitter, or "prefit" for a
            fitted estimator to which the rows are new.
        n_jobs: how many folds or trees are fitted at once.
        random_state: seeds the folds and the default model. By default every fit is the same.
        pos_label: the label that recall, precision, costs and `prevalence` refer to. By default
            the rarer; where that is in doubt, `fit` asks for it.
        url: the service, or a `Client` of it. By default TAUWISE_URL, or else this process.
        api_key: by default TAUWISE_CLIENT_KEY. It is never pickled or shown.

    Attributes:
        estimator_: the fitted copy of `estimator`.
        preparation_: the `TablePreparation` that turns a frame into its features; or None.
        forecast_: the service's answer, with the errors to expect and any warnings. Its `method`
            is "one_fit", "out_of_fold" or, with cv="prefit", "given".
        held_out_scores_: each training row's `decision_function`, had the row been new. It is NaN
            for a row that could not be held out.
        threshold_: for two classes, the cut on `estimator_.decision_function`, or else on its
            probability (for naive Bayes, its log-odds), above which `classes_[1]` is predicted.
        shifts_: for more classes, what is added to each class's score.
        coef_, intercept_: of a linear estimator, with the threshold or the shifts folded in.
        summary_: what was sent to the service.
        profile_: the profile of a linear estimator's features, for other questions; or None.
        choice_: the linear model that was chosen, alone or as a member of the default one.
        minority_class_: the rarest label.
        label_name_: the name of `y`, by which `tauwise predict` finds the labels in a file.
    """

    # Dropping any would give a wrong forecast, so all are asked for unless the user declines.
    __metadata_request__fit: ClassVar = {"sample_weight": True, "groups": True, "time": True}

    preparation_: Any
    forecast_: Any
    summary_: Any
    threshold_: Any
    _log_odds: tuple[Any, Any]
    _held_out: HeldOutRows  # not in the pickles of 0.1 and 0.2

    def __init__(
        self,
        estimator: Any = None,
        *,
        objective: Any = None,
        pos_label: Any = None,
        cv: Any = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        url: str | Client | None = None,
        api_key: str | None = None,
    ) -> None:
        self.estimator = estimator
        self.objective = objective
        self.pos_label = pos_label
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state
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
        if hasattr(self.estimator, "__sklearn_tags__"):
            tags.input_tags = get_tags(self.estimator).input_tags
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "estimator_")

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        time: Any = None,
        **fit_params: Any,
    ) -> Self:
        """Fit the estimator, find how it will score new rows, and ask the service where to cut.

        Args:
            X: the rows, which may be a raw pandas or Polars frame if tauwise chooses the model.
                For a `FrozenEstimator`, those that it was trained on, unless `cv` is
                "prefit".
            y: two labels or more; or a matrix of 0 and 1, with −1 or NaN where unknown. Then
                `objective` may be a list, and `forecast_`, `summary_` and `threshold_` have an
                entry for each column.
            sample_weight: each row's weight, in training and in the errors.
            groups: the patient, speaker or other source of each row. The threshold and the
                forecast are then for new groups.
            time: when each row arose, as numbers or datetimes. The threshold and the forecast
                are then for the rows that come next.
            fit_params: passed to the estimator's `fit`, such as a booster's `eval_set`.
        """
        for each in self._fit(X, y, sample_weight, groups, time, fit_params):
            if each["code"] not in FOR_INFORMATION:
                warnings.warn(ForecastWarning(each["code"], each["message"]), stacklevel=2)
        return self

    def _fit(
        self, X: Any, y: Any, sample_weight: Any, groups: Any, time: Any, fit_params: Json
    ) -> list[Json]:
        """Returns the warnings, and raises none."""
        # A fit that fails must not leave the last one's model beside this one's threshold.
        for name in [name for name in vars(self) if name.endswith("_") and name[0] != "_"]:
            delattr(self, name)
        X, y = _indexable(X), validate_data(self, y=y, skip_check_array=True)
        self.label_name_ = getattr(y, "name", None)
        seed = check_random_state(self.random_state or 0).randint(2**30)
        fitting = Fitting(self.cv, self.n_jobs, seed, fit_params)
        if is_chosen(self.estimator) and is_fitted_already(None, fitting):
            raise DataError("not_fitted", "cv", 'cv="prefit" needs an estimator that is fitted.')
        if not is_label_matrix(y):
            y = column_or_1d(as_array(y), warn=True)
            numbered(y, len(y))  # names the row of a missing label
            check_classification_targets(y)
        X, groups, time = self._prepared(X, y, groups, time)
        check_consistent_length(X, y if np.ndim(y) == 1 else None)
        rows = Rows.of(X, _num_samples(X), sample_weight, groups, time)
        with self._service() as service:
            fit = self._fit_labels if is_label_matrix(y) else self._fit_classes
            return fit(rows, y, fitting, service)

    def _prepared(self, X: Any, y: Any, groups: Any, time: Any) -> tuple[Any, Any, Any]:
        """A model of tauwise's choosing takes a raw frame, which may name the groups and time."""
        if is_chosen(self.estimator) and _is_table(X):
            from tauwise.tables.preparation import TablePreparation

            X = TablePreparation().prepare(X, y if np.shape(y) == (len(X),) else None)
        elif is_chosen(self.estimator) and getattr(X, "dtype", None) == np.float32:
            X = features_of(X).matrix()  # in float64, unless that copy would be large
        if not hasattr(X, "preparation"):  # `advise` has prepared its file already
            self.preparation_ = None
            return validate_data(self, X, skip_check_array=True), groups, time
        self.preparation_ = X.preparation
        validate_data(self, X.frame, skip_check_array=True)
        for column in X.preparation.columns_:
            if {"groups": groups, "time": time}.get(use := column["use"]) is not None:
                column["note"] = f"The given `{use}` is used in place of column {column['name']!r}."
        groups = X.groups.of_row if groups is None and X.groups else groups
        return X.features, groups, X.time if time is None else time

    def _fit_classes(self, rows: Rows, y: Array, fitting: Fitting, service: Client) -> list[Json]:
        # A class whose rows all have a weight of 0 is not there, and is never predicted.
        of_row = distinct(y)[1]
        present = np.bincount(of_row, rows.sample_weight) > 0
        present |= present.sum() < 2 or is_fitted_already(self.estimator, fitting)
        kept = np.flatnonzero(present[of_row])
        data = Dataset.of(rows.take(kept), y[kept])
        self.classes_ = np.unique(data.y)
        objective = self._resolved_objective()
        fitting = fitting.taking(rows.X, kept)
        trained = train(self.estimator, data, objective, fitting, service, profiled=True)

        decision = trained.decision
        if data.is_binary:
            self.threshold_ = -decision.shift
        else:
            self.shifts_ = decision.shift
        if trained.choice:
            self.choice_ = trained.choice
        self.summary_, self.profile_ = trained.summary, trained.profile
        self.forecast_ = decision.forecast
        self.minority_class_ = self.classes_[data.minority]
        self.held_out_scores_ = trained.among(kept, rows.count).held_out_scores
        codes = np.full(rows.count, -1, np.int16)
        codes[kept] = data.classes.of_row
        self._keep(rows, codes)
        self._explained = explained_shares(rows.X, self._held_out)
        self._log_odds, self.estimator_ = (decision.slope, decision.offset), trained.model
        if self.preparation_:
            self.forecast_["notes"] = self.preparation_.notes
        if trends := self.forecast_.get("time", {}).get("trend_columns"):
            names = self.preparation_ and self.preparation_.source_columns()
            columns = ", ".join(dict.fromkeys(column_name(names, place) for place in trends))
            self.forecast_["warnings"].append(caveat("trend_left_out", columns=columns))
        return list(self.forecast_["warnings"])

    def _fit_labels(self, rows: Rows, y: Any, fitting: Fitting, service: Client) -> list[Json]:
        if self.pos_label not in (None, 1):
            raise DataError("unknown_label", "pos_label", "In a matrix of labels 1 is positive.")
        labels = label_matrix_of(y, rows.count)
        model, parts = train_labels(self.estimator, rows, labels, self.objective, fitting, service)
        decisions = [part.decision for part in parts]
        self.classes_, self.summary_ = np.arange(len(parts)), [part.summary for part in parts]
        self.forecast_ = Answers(each.forecast for each in decisions)
        shifts, slopes, offsets = np.array([[d.shift, d.slope, d.offset] for d in decisions]).T
        self.held_out_scores_ = np.column_stack([part.held_out_scores for part in parts])
        self._keep(rows, labels.cells.toarray())
        self._explained = {}
        self.threshold_, self._log_odds, self.estimator_ = -shifts, (slopes, offsets), model
        return warnings_of(self.forecast_, labels)

    def _keep(self, rows: Rows, labels: Array) -> None:
        self._held_out = HeldOutRows.of(rows, labels, self.held_out_scores_)

    def report(
        self,
        by: Any = None,
        *,
        label: int | None = None,
        lines: Callable[[int], str] | None = None,
        notes: Sequence[str] = (),
    ) -> Report:
        """The forecast, the subgroups and the doubtful labels, to print or to `save` as a page.

        Args:
            by: each training row's subgroup. Numbers of over 50 values are cut at their quartiles.
            label: for a matrix of labels, the column to report on.
            lines: names a row's place in its file, given its position.
            notes: sentences about the data, for the page.
        """
        check_is_fitted(self)
        return Report(self, by, label, lines, notes)

    @property
    def _has_many_labels(self) -> bool:
        return isinstance(self.forecast_, list)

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
        return self._predictions(self.decision_function(X))

    def _predictions(self, scores: Array) -> Array:
        if self._has_many_labels:
            return (scores > 0).astype(int)
        chosen = (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
        return np.asarray(self.classes_[chosen])

    def predict_proba(self, X: Any) -> Array:
        """Calibrated probabilities. `predict` follows the objective, so it need not cut at ½."""
        return self._probabilities(self._scores(X))

    def _probabilities(self, scores: Array) -> Array:
        slope, offset = self._log_odds
        if self._has_many_labels:
            return np.asarray(special.expit(slope * scores + offset))
        if scores.ndim == 2:
            return np.asarray(special.softmax(slope * scores + offset, axis=1))
        return np.asarray(special.expit(np.outer(slope * scores + offset, [-1, 1])))

    @property
    def coef_(self) -> Array:
        """With `intercept_`, `decision_function` as X·coef_ᵀ + intercept_. For a frame that is not
        all numbers, X stands for `preparation_.transform(X)`."""
        weights = line_of(self.estimator_)[0]
        names = self.preparation_.get_feature_names_out().tolist() if self.preparation_ else []
        if names and set(names) <= set(getattr(self, "feature_names_in_", ())):
            # A column that is left out has a weight of 0.
            by_name, nothing = dict(zip(names, weights.T, strict=True)), np.zeros(len(weights))
            return np.array([by_name.get(name, nothing) for name in self.feature_names_in_]).T
        return weights

    @property
    def intercept_(self) -> Array:
        return np.asarray(line_of(self.estimator_)[1] + self._shift)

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
        return self._scores_of(self.preparation_.features_of(X) if self.preparation_ else X)

    def _scores_of(self, features: Any) -> Array:
        scores = scores_of(self.estimator_, _indexable(features), self._has_many_labels)
        of_classes = scores.ndim == 2 and not self._has_many_labels
        shifted_as_logs = of_classes and not hasattr(self.estimator_, "decision_function")
        return logits_of(scores) if shifted_as_logs else scores


def _is_table(X: Any) -> bool:
    return (is_pandas_dataframe(X) and not hasattr(X, "sparse")) or is_polars_dataframe(X)


def _indexable(X: Any) -> Any:
    return X.tocsr() if sparse.issparse(X) and X.format != "csc" else X

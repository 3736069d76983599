"""A linear classifier that is fitted once and cut where the service recommends."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from scipy import special
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from tauwise._client import Client
from tauwise._errors import UnsupportedEstimator
from tauwise.sklearn._agreement import require_agreement
from tauwise.sklearn._learners import Learner, learner_of
from tauwise.sklearn._optimum import align
from tauwise.summary.centred import Array
from tauwise.summary.summarize import summarize

_INPUT: dict[str, Any] = {"accept_sparse": "csr", "dtype": [np.float64, np.float32]}


@dataclass(frozen=True)
class _Secret:
    """An API key that survives `clone`, is left out of a repr, and is pickled as None."""

    value: str = field(repr=False)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()


class RebalancedClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):  # type: ignore[misc]
    """Fits a linear estimator once, and predicts at the threshold that tauwise recommends.

    Only `fit` contacts the service, and sends only the training set's profile.

    Parameters:
        estimator: `LogisticRegression` (the default), `SVC(kernel="linear")`, `LinearSVC`,
            `RidgeClassifier` or `SGDClassifier`. More than two classes need the first.
        objective: as in /v1/recommend, such as `{"kind": "recall", "at_least": 0.9}`. By default
            the least balanced error. Its `prevalence` is the one that probabilities refer to.
        url: the service; by default TAUWISE_URL, or else http://127.0.0.1:8000.
        api_key: by default TAUWISE_CLIENT_KEY. It is never pickled or shown.

    Attributes:
        estimator_: the fitted copy of `estimator`.
        profile_: the training set's profile.
        forecast_: the service's answer, with the errors to expect and any warnings.
        minority_class_: the rarest label.
        threshold_: for two classes, the cut on `estimator_.decision_function`, above which
            `classes_[1]` is predicted.
        shifts_: for more classes, what is added to each class's score.
    """

    threshold_: float
    shifts_: Array

    def __init__(
        self,
        estimator: Any = None,
        *,
        objective: Mapping[str, Any] | None = None,
        url: str | None = None,
        api_key: str | None = None,
    ) -> None:
        self.estimator = estimator
        self.objective = objective
        self.url = url
        self.api_key: Any = api_key

    def __setattr__(self, name: str, value: Any) -> None:
        hide = name == "api_key" and isinstance(value, str)
        super().__setattr__(name, _Secret(value) if hide else value)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.multi_class = isinstance(self.estimator, LogisticRegression | None)
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "estimator_")

    def fit(self, X: Any, y: Any, **unsupported: Any) -> Self:
        """Summarise, ask the service, and fit. Raises rather than give a doubtful threshold."""
        if given := [name for name, value in unsupported.items() if value is not None]:
            message = f"{given[0]} is not covered. Weight whole classes with class_weight."
            raise UnsupportedEstimator("unsupported_estimator", given[0], message)
        # A fit that fails must not leave the last one's model beside this one's threshold.
        for name in [name for name in vars(self) if name.endswith("_") and name[0] != "_"]:
            delattr(self, name)
        X, y = validate_data(self, X, y, ensure_min_samples=2, **_INPUT)
        check_classification_targets(y)
        self.classes_, of_row, counts = np.unique(y, return_inverse=True, return_counts=True)
        model = LogisticRegression() if self.estimator is None else clone(self.estimator)
        learner = learner_of(model, len(y), len(counts))
        self.profile_ = summarize(X, y, columns=getattr(self, "feature_names_in_", None))

        weights = compute_class_weight(model.class_weight, classes=self.classes_, y=y)
        minority = len(counts) - 1 - int(counts[::-1].argmin())
        self.minority_class_ = self.classes_[minority]
        with Client(self.url, self.api_key and self.api_key.value) as client:
            if len(counts) == 2:
                spread = self._ask_binary(client, _fields(model, learner, weights, minority))
            else:
                spread = self._ask_multiclass(client, learner, weights)

        model.fit(X, y)
        variance = self.profile_["trace"] / len(y)
        self._alignment = align(model, learner, X, of_row, weights[of_row], spread, variance)
        scale, offset = self._alignment.scale, self._alignment.offset
        if len(counts) == 2:
            sign = 1 if minority else -1
            scores = sign * (model.decision_function(X) - offset) / scale
            by_class = scores[of_row == minority], scores[of_row != minority]
            require_agreement(self.forecast_, learner, *by_class, sign * self.threshold_)
            self.threshold_ = float(np.squeeze(scale * self.threshold_ + offset))
        else:
            self.shifts_ = scale * self.shifts_ - offset
        self.estimator_ = model
        return self

    def _ask_binary(self, client: Client, learner: dict[str, Any]) -> float:
        answer = client.recommend(self.profile_, learner, self.objective)
        calibration = client.calibration(self.profile_, learner, self.objective)
        slope, offset = (calibration["recalibration"][name] for name in ("slope", "offset"))
        threshold = answer["recommended"]["threshold"]
        cut = threshold["value"]
        if cut is None:
            cut = -math.inf if threshold["always"] == "minority" else math.inf
        elif _is_balanced_error(self.objective):
            # At this threshold a row is as likely a minority one as any row is. The service's line
            # passes close by, and through it the probabilities never contradict the predictions.
            offset = special.logit(calibration["prevalence"]) - slope * cut
        # The service's scores rise toward the minority, and scikit-learn's toward classes_[1].
        sign = 1 if self.minority_class_ == self.classes_[1] else -1
        self.forecast_: Mapping[str, Any] = answer
        self.threshold_ = sign * cut
        self._log_odds = (slope, sign * offset)
        return math.hypot(*(answer["scores"][k]["std"] for k in ("minority", "majority"))) / 2**0.5

    def _ask_multiclass(self, client: Client, learner: Learner, weights: Array) -> float:
        if self.objective and dict(self.objective) != {"kind": "balanced_error"}:
            message = "More than two classes aim at the balanced error. Leave out `objective`."
            raise UnsupportedEstimator("unsupported_objective", "objective", message)
        self.forecast_ = client.multiclass(self.profile_, C=learner.C, class_weight=weights)
        self.shifts_ = np.array(self.forecast_["recommended"]["shifts"])

        # The shifts put the boundaries where equally common classes are equally likely. Away from
        # them the log-odds of two classes change by their distance over their lead's spread.
        pair = self.forecast_["logits"]["classes"]
        covariance = np.mean([logits["covariance"] for logits in pair], axis=0)
        lead_spread = math.sqrt(covariance.trace() - 2 * covariance[0, 1])
        slope = _typical_distance(self.forecast_["recommended"]["confusion"]) / lead_spread
        self._log_odds = (slope, slope * self.shifts_ + np.log(self.profile_["counts"]))
        return lead_spread / 2**0.5

    def decision_function(self, X: Any) -> Array:
        """The estimator's scores less the threshold, or plus the shifts."""
        scores = self._scores(X)
        return scores - self.threshold_ if scores.ndim == 1 else scores + self.shifts_

    def predict(self, X: Any) -> Array:
        """The labels that best meet the objective."""
        scores = self.decision_function(X)
        chosen = (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
        return np.asarray(self.classes_[chosen])

    def predict_proba(self, X: Any) -> Array:
        """Calibrated probabilities. `predict` follows the objective, so it need not cut at ½."""
        scores = (self._scores(X) - self._alignment.offset) / self._alignment.scale
        slope, offset = self._log_odds
        if scores.ndim == 2:
            return np.asarray(special.softmax(slope * scores + offset, axis=1))
        return np.asarray(special.expit(np.outer(slope * scores + offset, [-1, 1])))

    def _scores(self, X: Any) -> Array:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, **_INPUT)
        return np.asarray(self.estimator_.decision_function(X), dtype=float)


def _typical_distance(confusion: list[list[float]]) -> float:
    """The standard deviations between two classes, weighted toward the pairs that get confused."""
    shares = np.maximum(confusion, 1e-12)
    error = shares / (shares + shares.diagonal()[:, None])
    pairs = np.triu_indices(len(shares), 1)
    distances = -2 * special.ndtri((error + error.T)[pairs] / 2)
    return max(0.0, float(np.average(distances, weights=(shares + shares.T)[pairs])))


def _is_balanced_error(objective: Mapping[str, Any] | None) -> bool:
    return not objective or objective.get("kind", "balanced_error") == "balanced_error"


def _fields(model: Any, learner: Learner, weights: Array, minority: int) -> dict[str, Any]:
    """The `learner` of a request."""
    if math.isinf(learner.C) and isinstance(model, SVC):
        return {"kind": "max_margin"}
    return {
        "kind": learner.kind,
        "C": None if math.isinf(learner.C) else float(learner.C),
        "class_weight": {"minority": weights[minority], "majority": weights[1 - minority]},
    }

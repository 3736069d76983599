"""What a fitted `RebalancedClassifier` says of new rows, beyond their predictions."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from tauwise._client import InProcess, has_solver
from tauwise._errors import DataError, UnsupportedEstimator
from tauwise._typing import Array, Json
from tauwise.constants import MAX_SCORES
from tauwise.data.labels import as_array
from tauwise.held_out.record import PROBABILITY_FLOOR
from tauwise.results.answers import Answer
from tauwise.sklearn._decision import objective_among


class ServingMixin:
    def accepts(self: Any, X: Any) -> Array:
        """Under the objective "accuracy", whether to decide each row without a person.

        `forecast_.abstention` has the share to expect, and how each class fares. For a matrix of
        labels there is a column for each.
        """
        scores = self._scores(X)
        if self._has_many_labels:
            labels = zip(self.forecast_, scores.T, strict=True)
            return np.column_stack([_accepted(*each) for each in labels])
        return _accepted(self.forecast_, scores)

    def monitor(self: Any, X: Any) -> Answer:
        """The prevalence, flag rate and precision in unlabelled rows, and the `threshold_` that
        would now meet the objective; for many classes, each one's share. It changes nothing.

        The answer's warning `scores_drifted` says that more than the prevalence has changed.
        """
        answer: Answer = self.monitor_scores(self.decision_function(X))
        return answer

    def monitor_scores(self: Any, decision_values: Any) -> Answer:
        """`monitor`, from the values that `decision_function` gave for the rows."""
        check_is_fitted(self)
        if self._has_many_labels:
            message = (
                "Monitor one label at a time: for column k, `Client.monitor(model.summary_[k], "
                "model.decision_function(X)[:, k] + model.threshold_[k], model.threshold_[k])`."
            )
            raise UnsupportedEstimator("unsupported_estimator", "y", message)
        if self.summary_["kind"] not in ("scores", "multiclass_scores"):
            message = "Version 0.1 kept no held-out scores to compare with. Fit the model again."
            raise UnsupportedEstimator("unsupported_estimator", "estimator", message)
        values, shift = as_array(decision_values).astype(float), self._shift
        if values.shape[1:] != np.shape(shift) or not values.size:
            message = f"The shape {values.shape} is not that of `decision_function` for some rows."
            raise DataError("bad_shape", "decision_values", message)
        if values.size > MAX_SCORES:
            rows = MAX_SCORES // np.size(shift)
            values = np.random.default_rng(0).choice(values, rows, replace=False)
        scores, is_binary = values - shift, values.ndim == 1
        if self.summary_["probabilities"]:
            scores = (scores if is_binary else np.exp(scores) - PROBABILITY_FLOOR).clip(0, 1)
        threshold, objective = -shift if is_binary else None, self._resolved_objective()
        with self._nearest_service() as service:
            answer: Answer = service.monitor(self.summary_, scores, threshold, objective)
        return answer

    def _resolved_objective(self: Any, objective: Any = None) -> Json:
        return objective_among(objective or self.objective, self.pos_label, self.classes_)

    def _nearest_service(self: Any) -> Any:
        """A saved model may be far from the service that it was fitted with."""
        return InProcess() if has_solver() else self._service()


def _accepted(forecast: Json, scores: Array) -> Array:
    if "problem" in forecast:  # a label that has no model
        return np.zeros(len(scores), bool)
    if not (rule := forecast.get("abstention")):
        message = 'Fit with objective={"kind": "accuracy", "at_least": …} to know what to accept.'
        raise UnsupportedEstimator("unsupported_objective", "objective", message)
    # A null end or margin is infinite. As NaN it fails every comparison, and so accepts nothing.
    if scores.ndim == 1:
        low, high = np.array(rule["between"], float)
        return np.asarray((scores <= low) | (scores > high))
    second, first = np.partition(scores + forecast["recommended"]["shifts"], -2)[:, -2:].T
    return np.asarray(first - second >= np.array(rule["margin"], float))

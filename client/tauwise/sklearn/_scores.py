"""The scores of any fitted classifier."""

from copy import copy
from typing import Any

import numpy as np

from tauwise._errors import UnsupportedEstimator
from tauwise._typing import Array
from tauwise.held_out.record import stretched
from tauwise.sklearn._pipelines import features_seen, steps_of

# Log-odds at which a probability rounds to 1. Beyond them naive Bayes's are drawn in, since a
# column that is constant in one class sends them into the billions.
_SURE = 37.0


def scores_of(model: Any, X: Any, many_labels: bool = False) -> Array:
    """The decision function, or else the probabilities: for two classes, the later one's."""
    if hasattr(model, "decision_function"):
        scores = np.asarray(_decision_function(model, X), dtype=float)
        return scores[:, 0] if scores.shape[1:] == (1,) else scores
    if _is_bayes_of_two(model):
        log_odds = np.diff(model.predict_log_proba(X).astype(float))[:, 0]
        return np.asarray(_SURE * np.arcsinh(log_odds.clip(-1e300, 1e300) / _SURE))
    if hasattr(model, "predict_proba"):
        chances = model.predict_proba(X)
        if isinstance(chances, list):  # a table for each label, which lacks a value never seen
            labels = zip(chances, model.classes_, strict=True)
            return np.column_stack([table @ (values == 1) for table, values in labels])
        chances = np.asarray(chances, dtype=float)
        return chances[:, 1] if chances.shape[1] == 2 and not many_labels else chances
    message = (
        f"{type(model).__name__} has neither decision_function nor predict_proba, so it has no "
        "score to put a threshold on."
    )
    raise UnsupportedEstimator("unsupported_estimator", "estimator", message)


def gives_probabilities(model: Any) -> bool:
    """Whether that is what `scores_of` this fitted model are."""
    return not (hasattr(model, "decision_function") or _is_bayes_of_two(model))


def _is_bayes_of_two(model: Any) -> bool:
    """Naive Bayes is so sure that its probabilities round to 1. Its log-odds still rank rows."""
    last = steps_of(model)[1]
    return hasattr(last, "predict_joint_log_proba") and len(last.classes_) == 2


def _decision_function(model: Any, X: Any) -> Any:
    """An SVC can be set to score each pair of classes, and of three there are as many pairs."""
    last = steps_of(model)[1]
    if getattr(last, "decision_function_shape", None) != "ovo":
        return model.decision_function(X)
    by_class = copy(last).set_params(decision_function_shape="ovr")
    return by_class.decision_function(features_seen(model, X))


def in_units_of(model: Any, wanted: Array, found: Array, weights: Array, scores: Array) -> Array:
    """`stretched`, or matched by ranks where a few wild rows would decide the mean and spread."""
    if not _is_bayes_of_two(model):
        return stretched(wanted, found, weights, scores)
    wanted, found = np.sort(wanted), np.sort(found)
    beyond = scores - scores.clip(found[0], found[-1])
    return np.asarray(np.interp(scores, found, wanted) + beyond)

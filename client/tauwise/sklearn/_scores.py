"""The scores of any fitted classifier."""

from copy import copy
from typing import Any

import numpy as np

from tauwise._errors import UnsupportedEstimator
from tauwise._typing import Array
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
    """A fold's scores, stretched and shifted so that its training rows match the full model's.

    Two runs of one learner can end at quite different scales and intercepts, and the threshold is
    for the run that is kept.
    """
    if _is_bayes_of_two(model):
        return _at_ranks_of(wanted, found, scores)
    wanted_mean, found_mean = (np.average(each, 0, weights) for each in (wanted, found))
    variance = np.sum(weights @ (found - found_mean) ** 2)
    stretch = np.sqrt(np.sum(weights @ (wanted - wanted_mean) ** 2) / variance) if variance else 1.0
    return np.asarray(wanted_mean + stretch * (scores - found_mean))


def _at_ranks_of(wanted: Array, found: Array, scores: Array) -> Array:
    """The same by ranks, for scores whose mean and spread a few wild rows would decide."""
    wanted, found = np.sort(wanted), np.sort(found)
    beyond = scores - scores.clip(found[0], found[-1])
    return np.asarray(np.interp(scores, found, wanted) + beyond)

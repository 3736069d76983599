"""The cross-validated ways of choosing a threshold."""

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import TunedThresholdClassifierCV, cross_val_predict

from benchmarks.corpus import Features, Labels
from tests.support.held_out import ClassScores as ClassScores


def cross_validated(estimator: Any, X: Features, y: Labels) -> ClassScores:
    return ClassScores.of(cross_val_predict(estimator, X, y, cv=5, method="decision_function"), y)


def platt_threshold(held_out: ClassScores) -> float:
    """Where a logistic fit to held-out scores gives the minority its prior probability."""
    counts = [len(scores) for scores in held_out]
    fit = LogisticRegression(C=np.inf).fit(
        np.concatenate(held_out)[:, None], np.repeat([1, 0], counts)
    )
    return float((np.log(counts[0] / counts[1]) - fit.intercept_[0]) / fit.coef_[0, 0])


def tuned_threshold(estimator: Any, X: Features, y: Labels) -> tuple[float, Any]:
    """`TunedThresholdClassifierCV`'s threshold, and the model that it fits to all the rows."""
    tuned = TunedThresholdClassifierCV(estimator, response_method="decision_function").fit(X, y)
    return float(tuned.best_threshold_), tuned.estimator_

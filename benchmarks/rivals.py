"""The cross-validated ways of choosing a threshold, and the hindsight that judges them."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import TunedThresholdClassifierCV, cross_val_predict

from benchmarks.corpus import Features, Labels


class ClassScores(NamedTuple):
    minority: Features
    majority: Features

    @classmethod
    def of(cls, scores: Features, y: Labels) -> "ClassScores":
        return cls(scores[y == 1], scores[y == 0])

    def errors(self, threshold: float) -> tuple[float, float]:
        return float(np.mean(self.minority <= threshold)), float(np.mean(self.majority > threshold))

    def best_threshold(self) -> float:
        """The least balanced error, smoothed in each class by a kernel of width std·n^(−1/5)."""
        cuts = np.linspace(self.majority.min(), self.minority.max(), 400)
        below = [
            ndtr((cuts[:, None] - scores) / (scores.std() * len(scores) ** -0.2)).mean(axis=1)
            for scores in self
        ]
        return float(cuts[np.argmin(below[0] - below[1])])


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

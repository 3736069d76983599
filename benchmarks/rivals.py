"""The cross-validated ways of choosing a threshold, and the hindsight that judges them."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr
from scipy.stats import binom, iqr
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import TunedThresholdClassifierCV, cross_val_predict

from benchmarks.corpus import Features, Labels

_SHARES = (np.arange(250) + 0.5) / 250


class ClassScores(NamedTuple):
    minority: Features
    majority: Features

    @classmethod
    def of(cls, scores: Features, y: Labels) -> "ClassScores":
        return cls(scores[y == 1], scores[y == 0])

    def errors(self, threshold: float) -> tuple[float, float]:
        return float(np.mean(self.minority <= threshold)), float(np.mean(self.majority > threshold))

    def best_threshold(self) -> float:
        """The least balanced error, smoothed in each class by a kernel of width spread·n^(−1/5).

        The spread is Silverman's: the standard deviation, unless the quartiles say it is less.
        """
        evenly = [np.quantile(scores, _SHARES) for scores in self]
        cuts = np.quantile(np.concatenate(evenly), _SHARES)
        cuts = np.union1d(cuts, (cuts[1:] + cuts[:-1]) / 2)
        below = []
        for scores, kept in zip(self, evenly, strict=True):
            spread = min(scores.std(), iqr(scores, scale="normal") or np.inf) + 1e-300
            below.append(ndtr((cuts[:, None] - kept) / (spread * len(scores) ** -0.2)).mean(axis=1))
        return float(cuts[np.argmin(below[0] - below[1])])

    def order_statistic(self, side: int, allowed: float, confidence: float) -> float:
        """The distribution-free cut that bounds one class's error; `side` is 0 for the minority."""
        sign = -1 if side else 1
        ordered = np.sort(sign * self[side])
        rank = int(binom.ppf(1 - confidence, len(ordered), allowed))
        return sign * (float(np.nextafter(ordered[rank - 1], -np.inf)) if rank else -np.inf)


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

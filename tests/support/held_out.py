"""Draws from a dataset, and the test errors of real scores, to hold a forecast against."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr
from scipy.stats import binom, iqr

Features = NDArray[np.float64]
Labels = NDArray[np.int_]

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


def draw(
    X: Features, y: Labels, n_minority: int, n_majority: int, rng: np.random.Generator
) -> tuple[Features, Labels, Features, Labels]:
    """Training rows and labels, then the other rows and labels as the test set."""
    training = np.zeros(len(y), dtype=bool)
    for label, count in ((1, n_minority), (0, n_majority)):
        training[rng.choice(np.flatnonzero(y == label), count, replace=False)] = True
    return X[training], y[training], X[~training], y[~training]

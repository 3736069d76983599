"""Test errors of real scores, to hold a forecast against."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

Array = NDArray[np.float64]
Labels = NDArray[np.int_]


class ClassScores(NamedTuple):
    minority: Array
    majority: Array

    @classmethod
    def of(cls, scores: Array, y: Labels) -> "ClassScores":
        return cls(scores[y == 1], scores[y == 0])

    def errors(self, threshold: float) -> tuple[float, float]:
        return float(np.mean(self.minority <= threshold)), float(np.mean(self.majority > threshold))

    def best_threshold(self) -> float:
        """Of the least balanced error, with each class smoothed by a Gaussian kernel."""
        cuts = np.linspace(np.median(self.majority), np.median(self.minority), 100)
        upper, lower = (
            ndtr((cuts[:, None] - of) / (of.std() * len(of) ** -0.2)).mean(axis=1) for of in self
        )
        return float(cuts[np.argmin(upper - lower)])


def draw(
    X: Array, y: Labels, n_minority: int, n_majority: int, rng: np.random.Generator
) -> tuple[Array, Labels, Array, Labels]:
    """Training rows and labels, then the others."""
    chosen = [
        rng.permutation(np.flatnonzero(y == k))[:n] for k, n in enumerate((n_majority, n_minority))
    ]
    training = np.isin(np.arange(len(y)), np.concatenate(chosen))
    return X[training], y[training], X[~training], y[~training]

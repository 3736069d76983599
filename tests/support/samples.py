"""Synthetic training sets for the tests of held-out scores and of the adapter."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def two_classes(n: int, minority: int, seed: int, d: int = 150) -> tuple[Array, Array]:
    """Gaussian classes three apart along the first column. The minority is 1, and comes first."""
    y = (np.arange(n) < minority).astype(int)
    X = np.random.default_rng(seed).standard_normal((n, d))
    X[:, 0] += 3 * y - 1.5
    return X, y


def patients(count: int, ill: int, seed: int, visits: int = 8) -> tuple[Array, Array, Array]:
    """Rows, labels and groups. Half of each column's variance is the patient's own."""
    rng = np.random.default_rng(seed)
    patient = np.repeat(np.arange(count), visits)
    y = (patient < ill).astype(int)
    noise = rng.normal(size=(count, 100))[patient] + rng.normal(size=(len(y), 100))
    return noise / 2**0.5 + 0.2 * y[:, None], y, patient


def balanced_error(flagged: Array, y: Array) -> float:
    return float((1 - flagged[y == 1].mean() + flagged[y == 0].mean()) / 2)


def regret(scores: Array, y: Array) -> float:
    """The balanced error of a cut at 0, beyond that of the best threshold in hindsight."""
    cuts = np.quantile(scores, np.linspace(0, 1, 101))
    return balanced_error(scores > 0, y) - min(balanced_error(scores > cut, y) for cut in cuts)

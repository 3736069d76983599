"""Draws of many classes, and requests about them, for the tests and the benchmarks."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression

from tauwise_solver.ask import QUESTIONS
from tauwise_solver.kernel.problem import Array
from tauwise_solver.multiclass.answer import MulticlassForecast
from tauwise_solver.requests.multiclass import MulticlassRequest

Labels = NDArray[np.integer]
Split = tuple[Array, Labels, Array, Labels]
"""The training rows and labels, then the test's."""

_LEAST_TEST_ROWS = 15


def ask(**body: Any) -> MulticlassForecast:
    answer: MulticlassForecast = QUESTIONS["multiclass"].solve(MulticlassRequest(**body).question())
    return answer


def fit(X: Array, y: Labels, C: float, class_weight: str | None = None) -> Any:
    return LogisticRegression(C=C, class_weight=class_weight, tol=1e-7, max_iter=5000).fit(X, y)


def adam_head(X: Array, y: Labels, rate: float, epochs: int = 10, seed: int = 0) -> tuple[Any, Any]:
    """A softmax layer's weights and bias, started and trained as by PyTorch's defaults."""
    random, targets = np.random.default_rng(seed), np.eye(y.max() + 1)[y]
    rows = np.c_[X, np.ones(len(X))]
    weights = random.uniform(-1, 1, (y.max() + 1, rows.shape[1])) / np.sqrt(X.shape[1])
    order = np.concatenate([random.permutation(len(y)) for _ in range(epochs)])
    mean = square = np.zeros_like(weights)
    for step, batch in enumerate(np.array_split(order, len(order) // 32), 1):
        gradient = (softmax(rows[batch] @ weights.T, axis=1) - targets[batch]).T @ rows[batch] / 32
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        weights -= rate * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
    return weights[:, :-1], weights[:, -1]


def class_errors(logits: Array, y: Labels) -> Array:
    return np.bincount(y, logits.argmax(axis=1) != y) / np.bincount(y)


def long_tailed(X: Array, y: Labels, seed: int, rarest: int = 2) -> Split:
    """Sizes fall geometrically from 100, or 60% of the largest class, in a random order of the
    classes. The other rows are the test."""
    random, sizes = np.random.default_rng(seed), np.bincount(y)
    counts = np.geomspace(min(100, 0.6 * sizes.max()), rarest, len(sizes)).round().astype(int)
    counts = np.minimum(
        random.permutation(counts), np.maximum(sizes - _LEAST_TEST_ROWS, sizes // 2)
    )
    train = np.zeros(len(y), dtype=bool)
    for label, count in enumerate(counts):
        train[random.choice(np.flatnonzero(y == label), count, replace=False)] = True
    return X[train], y[train], X[~train], y[~train]


def long_tailed_digits(seed: int, rarest: int = 2) -> Split:
    X, y = load_digits(return_X_y=True)
    return long_tailed(X / 16, y, seed, rarest)


def gaussian_classes(counts: Any, d: int, length: float, seed: int = 0, new: int = 60) -> Split:
    """With means of about this length, and `new` test rows of each class."""
    random = np.random.default_rng(seed)
    means = random.normal(size=(len(counts), d)) * length / np.sqrt(d)
    y, y_test = (np.repeat(np.arange(len(counts)), rows) for rows in (counts, new))
    X, X_test = (means[rows] + random.normal(size=(len(rows), d)) for rows in (y, y_test))
    return X, y, X_test, y_test


def random_requests(seed: int) -> Iterator[dict[str, Any]]:
    """Counts from 2 to five million, means of any rank or none, and C from 1e-8 to 1e8."""
    random = np.random.default_rng(seed)

    def between(low: float, high: float, size: int | None = None) -> Any:
        return np.exp(random.uniform(np.log(low), np.log(high), size))

    while True:
        classes = random.choice([2, 3, 3, 4, 5, 7, 10, 10, 14, 20])
        most, d = between(10, 5e6), round(between(2, 1e5))
        counts = between(max(2, most / between(1, 1e6)), most, classes).round()
        rank = min(d, random.choice([1, 2, classes, classes, 4 * classes]))
        length = between(0.1, 15) * (random.random() > 0.1)
        means = random.normal(size=(classes, rank)) * length / np.sqrt(rank)
        yield {
            "counts": counts.tolist(),
            "d": d,
            "gram": (means @ means.T).tolist(),
            "C": float(between(1e-8, 1e8)),
            "class_weight": "balanced" if random.random() < 0.2 else None,
        }

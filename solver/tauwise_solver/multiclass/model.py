"""The K-class question, and the problem and solution that it comes to, as arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np
from scipy.special import ndtri

from tauwise_solver.kernel.problem import Array
from tauwise_solver.requests.base import Label
from tauwise_solver.summaries.multiclass import HeldOutLogits, MulticlassProfile

PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71)


@dataclass(frozen=True)
class GaussianClasses:
    """Classes with noise of variance 1, and means whose inner products are `gram`."""

    counts: Array
    d: float
    gram: Array

    @property
    def labels(self) -> list[Label]:
        return list(range(len(self.counts)))


@dataclass(frozen=True)
class ClassObjective:
    """The shifts minimise Σ weight·class error."""

    priors: Array
    """How common each class is in deployment."""
    weights: Array
    """They add up to 1."""
    costs: Array | None = None
    """Of missing a row of each class, if the objective is the least expected cost."""
    accuracy: tuple[float, float] | None = None
    """For abstention, the accuracy that is required and the confidence."""


@dataclass(frozen=True)
class MulticlassQuestion:
    """scikit-learn's `LogisticRegression(C=C, class_weight=class_weight)` on a dataset."""

    dataset: GaussianClasses | MulticlassProfile
    C: float
    objective: ClassObjective
    class_weight: list[float] | Literal["balanced"] | None
    pair: list[int] | None
    """The positions of the two classes whose logits to show; None for the largest and smallest."""


@dataclass(frozen=True)
class FittedQuestion:
    """A model that is already fitted."""

    dataset: HeldOutLogits
    objective: ClassObjective


@dataclass(frozen=True)
class Mixture:
    """K Gaussian classes. Class k has covariance spreads[k]·Σ, and Σ is a list of J blocks."""

    counts: Array
    spreads: Array
    variances: Array
    dimensions: Array
    grams: Array
    """J × K × K: the inner products of the centred class means within each block."""
    means_differ: bool = True
    """False if the means were estimated, and lie no further apart than random labels' might."""


@dataclass(frozen=True)
class Limit:
    """A fitted model's logits, which sum to 0: N(means[k], spreads[k]·covariance) on new rows.

    Training moves a row's logits from z to the t that solves t = z + c·prox·(e_k − softmax(t)),
    where c is the class's spread times its weight.
    """

    means: Array
    covariance: Array
    prox: Array


@cache
def sum_zero_basis(classes: int) -> Array:
    """K × (K−1): an orthonormal basis of the vectors that sum to 0."""
    basis: Array = np.linalg.eigh(np.eye(classes) - 1 / classes)[1][:, 1:]
    return basis


@cache
def contrasts(classes: int) -> Array:
    """K × (K−1) × K: entry k turns logits into those of the other classes less class k's."""
    identity = np.eye(classes)
    return np.stack([np.delete(identity, k, axis=0) - identity[k] for k in range(classes)])


def on_eigenvalues(function: Callable[[Array], Array], matrix: Array) -> Array:
    """A function of a symmetric matrix, or of each in a stack."""
    values, vectors = np.linalg.eigh(matrix)
    result: Array = vectors * function(values)[..., None, :] @ vectors.mT
    return result


def square_root(matrix: Array) -> Array:
    return on_eigenvalues(lambda values: np.sqrt(values.clip(0)), matrix)


@cache
def normal_points(count: int, dimensions: int) -> Array:
    """Evenly spread standard normal points in opposite pairs, with a covariance of exactly I.

    They come from Richtmyer's sequence, the multiples of the roots of primes. It does as well here
    as Sobol's, which would cost the first request half a second of importing scipy.stats.
    """
    half = ndtri(np.outer(np.arange(1, count // 2 + 1), np.sqrt(PRIMES[:dimensions])) % 1)
    half = np.linalg.solve(square_root(half.T @ half / len(half)), half.T).T
    return np.stack([half, -half], axis=1).reshape(count, dimensions)

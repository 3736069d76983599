"""The K-class problem and its solution, as arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import ndtri

from tauwise_solver.kernel.problem import Array

PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71)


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

"""A ridge classifier on a feature map, whose held-out scores are exact from its one fit."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from tauwise._typing import Array, Codes
from tauwise.constants import CONSTANTS
from tauwise.held_out.binary.design import Design
from tauwise.held_out.binary.influence import influence_of
from tauwise.held_out.binary.optimism import corrections


@dataclass(frozen=True)
class Head:
    features_of: Callable[[Array], Array]
    weights: Array
    """(features, outputs)"""
    bias: Array

    @classmethod
    def sum_of(cls, heads: list["Head"], factors: Array) -> "Head":
        """Of heads on one feature map."""
        weights = np.tensordot(factors, [head.weights for head in heads], 1).astype(np.float32)
        return cls(heads[0].features_of, weights, factors @ np.array([head.bias for head in heads]))

    def __call__(self, X: Array) -> Array:
        # In float32, a row's sums would be rounded differently in batches of different sizes.
        features = self.features_of(X.astype(float))
        return np.asarray(features @ self.weights.astype(float) + self.bias)


def fit_heads(
    features_of: Callable[[Array], Array],
    X: Array,
    of_row: Codes,
    weights: Array,
    groups: Codes | None,
) -> Iterator[tuple[Head, Array]]:
    """A head for each penalty, with its rows' held-out scores. Two classes have one output."""
    features, classes = features_of(X), of_row.max() + 1
    design = Design(features, math.inf)
    targets = np.eye(classes)[of_row, int(classes == 2) :]
    for scaled_C in CONSTANTS.head_C[int(classes > 2)]:
        penalty = (design.variances.sum() or 1) * weights.mean() / scaled_C
        influence = influence_of(design, weights, penalty)
        fitted = influence.moved(weights[:, None] * targets)
        residuals = weights[:, None] * (targets - fitted)
        # At the minimum, the loss's negative gradient is the penalty times the weights.
        coefficients = (design.transposed_times(residuals)[:-1] / penalty).astype(np.float32)
        head = Head(features_of, coefficients, fitted.mean(axis=0) - design.centre @ coefficients)
        yield head, fitted - corrections(influence, residuals, of_row, weights, groups)

"""A ridge classifier on a feature map, whose held-out scores are exact from its one fit."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from tauwise._typing import Array, Codes
from tauwise.constants import CONSTANTS
from tauwise.held_out.binary.design import Design
from tauwise.held_out.binary.influence import Influence, influence_of
from tauwise.held_out.binary.optimism import corrections


@dataclass(frozen=True)
class Head:
    features_of: Callable[[Array], Array]
    weights: Array
    """(features, outputs)"""
    bias: Array

    @classmethod
    def sum_of(cls, terms: list[tuple["Head", float]]) -> "Head":
        """Of heads on one feature map, each times its factor."""
        heads, factors = zip(*terms, strict=True)
        weights = np.tensordot(factors, [head.weights for head in heads], 1).astype(np.float32)
        return cls(heads[0].features_of, weights, np.dot(factors, [head.bias for head in heads]))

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
    design, classes = Design(features_of(X), math.inf), of_row.max() + 1
    targets = np.eye(classes)[of_row, int(classes == 2) :]
    for scaled_C in CONSTANTS.head_C[int(classes > 2)]:
        coefficients, bias, fitted, influence = ridge(design, targets, weights, scaled_C)
        residuals = weights[:, None] * (targets - fitted)
        held_out = fitted - corrections(influence, residuals, of_row, weights, groups)[0]
        yield Head(features_of, coefficients, bias), held_out


def ridge(
    design: Design, targets: Array, weights: Array, scaled_C: float
) -> tuple[Array, Array, Array, Influence]:
    """The coefficients, the bias, the rows' fitted scores, and what would move those."""
    penalty = (design.variances.sum() or 1) * weights.mean() / scaled_C
    # Iterating would cost a solve for each row that is held out.
    influence = influence_of(design, weights, penalty, may_iterate=False)
    fitted = influence.moved(weights[:, None] * targets)
    # At the minimum, the loss's negative gradient is the penalty times the weights.
    gradient = design.transposed_times(weights[:, None] * (targets - fitted))[:-1]
    coefficients = (gradient / penalty).astype(np.float32)
    return coefficients, fitted.mean(axis=0) - design.centre @ coefficients, fitted, influence

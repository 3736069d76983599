"""What each training row does to a fitted softmax model, from one pass over the rows.

With p the fitted probabilities, row i has for class k the residual weight·(y − p), which is the
loss's negative gradient in that logit, and the curvature (Hessian weight) weight·p·(1 − p).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from tauwise._typing import Array

_BLOCK_CELLS = 2**22
# Log-odds beyond this carry no residual, and would underflow.
_CERTAIN = 30.0


@dataclass(frozen=True)
class Softmax:
    """A model that aims at the least Σ row_weight·cross-entropy + penalty·|weights|²/2."""

    weights: Array
    """(K, d), in the precision of the rows."""
    bias: Array
    row_weights: Array
    penalty: float

    def logits(self, rows: Any) -> Array:
        """(rows, K)"""
        return np.asarray(rows @ self.weights.T + self.bias.astype(self.weights.dtype))


@dataclass(frozen=True)
class Residuals:
    """Sums over the rows for each of K classes, and a few numbers for each of n rows."""

    centre: Array
    """(d,) The mean row."""
    normaliser: Array
    """(n,) The logarithm of the summed exponentials of a row's logits."""
    own: Array
    """(n,) A row's residual on its own class."""
    own_log_odds: Array
    competitor_squares: Array
    """(n,) The summed squares of the probabilities of a row's competitors."""
    curvature: Array
    """(K,)"""
    squared_curvature: Array
    most_curved: Array
    """(K, m) The rows that add most to `curvature`."""
    net: Array
    """(K,) The summed residuals, which cancel at the optimum."""
    penalty: Array
    """(K,) The one that is in effect."""
    gradient: Array
    """(K, d) Of the training objective, with the rows centred."""

    def log_odds(self, model: Softmax, block: Any, rows: Array, k: int, mine: Array) -> Array:
        """Of class k against all others, for a block of rows, of which `mine` are its own."""
        logits = (block @ model.weights[k]).astype(float) + model.bias[k]
        log_shares = (logits - self.normaliser[rows]).clip(-_CERTAIN, -1e-6)
        return np.where(mine, self.own_log_odds[rows], log_shares - np.log(-np.expm1(log_shares)))


def residuals_of(model: Softmax, X: Any, of_row: Array, kept: int) -> Residuals:
    """Add up the rows' residuals, and note each class's `kept` rows of greatest curvature."""
    n, count = len(of_row), len(model.bias)
    centre = np.asarray(X.mean(axis=0, dtype=float)).ravel()
    normaliser, own, own_log_odds, squares = np.empty((4, n))
    curvature, squared, net = np.zeros((3, count))
    gradient = np.zeros_like(model.weights)
    most, most_curved = np.empty((count, 0), np.float32), np.empty((count, 0), np.intp)

    for span, block, shares, log_total in probabilities_of(model, X):
        cells = np.arange(len(shares)), of_row[span]
        weights = model.row_weights[span].astype(shares.dtype)
        right = shares[cells].astype(float)
        shares[cells] = 0
        wrong = shares.sum(axis=1)  # 1 − right would round to nothing
        tiny = np.exp(-_CERTAIN)
        normaliser[span], own[span] = log_total, weights * wrong
        squares[span] = np.einsum("ij,ij->i", shares, shares)
        own_log_odds[span] = np.log(right + tiny) - np.log(wrong + tiny)

        slopes = shares * weights[:, None]
        hessian_weights = slopes * (1 - shares)
        slopes[cells], hessian_weights[cells] = -own[span], own[span] * right
        summed = slopes.sum(axis=0, dtype=float)
        net -= summed
        if sparse.issparse(block):
            gradient += slopes.T @ block - np.outer(summed, centre)
        else:
            gradient += slopes.T @ (block - centre.astype(block.dtype))
        curvature += hessian_weights.sum(axis=0, dtype=float)
        squared += np.einsum("ij,ij->j", hessian_weights, hessian_weights, dtype=float)

        most = np.hstack([most, hessian_weights.T], dtype=np.float32)
        places = np.argpartition(most, -min(kept, most.shape[1]))[:, -kept:]
        before = most_curved.shape[1]
        earlier = np.take_along_axis(most_curved, places.clip(max=before - 1), 1) if before else 0
        most_curved = np.where(places < before, earlier, places - before + span.start)
        most = np.take_along_axis(most, places, 1)
    # At an optimum the loss's gradient is as long as the penalty times the weights. Where it is
    # longer the solver stopped early, which acts as a stronger penalty would.
    lengths = np.linalg.norm([gradient, model.weights], axis=2).astype(float)
    penalty = np.maximum(model.penalty, lengths[0] / np.where(lengths[1] > 0, lengths[1], np.inf))
    gradient += penalty[:, None] * model.weights
    sums = curvature, squared, most_curved, net, penalty, gradient
    return Residuals(centre, normaliser, own, own_log_odds, squares, *sums)


def probabilities_of(model: Softmax, X: Any) -> Iterator[tuple[slice, Any, Array, Array]]:
    """Each span of rows, with its features, its probabilities and their log-normaliser."""
    breadth = len(model.bias) if sparse.issparse(X) else max(model.weights.shape)
    step = max(1024, _BLOCK_CELLS // breadth)
    for start in range(0, X.shape[0], step):
        span = slice(start, start + step)
        block = X[span].astype(model.weights.dtype, copy=False)
        shares = model.logits(block)
        top = shares.max(axis=1, keepdims=True)
        shares -= top
        np.exp(shares.clip(-2 * _CERTAIN, out=shares), out=shares)
        total = shares.sum(axis=1, keepdims=True)
        shares /= total
        yield span, block, shares, (top + np.log(total, dtype=float)).ravel()

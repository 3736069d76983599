"""How a change in some rows' residuals moves every row's score, near a loss's minimum.

With A the rows beside a column for the intercept, H the loss's curvatures and P the penalty, a
change v moves the scores by Q·v, where Q = A·(AᵀHA + P)⁻¹·Aᵀ. S = √H·Q·√H is the hat matrix. Both
come from one Cholesky factor, on whichever side of A is the smaller, or from conjugate gradients
where both sides are large.
"""

import math
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import LinearOperator, cg

from tauwise._typing import Array
from tauwise.held_out.binary.design import BLOCK_CELLS, Design

# Rows with no curvature are given this share of the mean, so that √H can be divided by.
_LEAST_CURVATURE = 1e-6
# Added to a unit diagonal, for columns that repeat each other and have next to no penalty.
_JITTER = 1e-11
# As a share of that diagonal. A weaker penalty changes no score, and its residuals round to 0.
_LEAST_PENALTY = 1e-13
# float32 halves the time. It is tried from this many multiplications, and kept unless a column is
# so nearly a mixture of the others that its pivot is under this share of its diagonal.
_SINGLE_FROM_WORK, _SINGLE_RESOLVES = 1e8, 1e-4
_PROBES, _SLIGHT_LEVERAGE, _EXACT_SHARE = 16, 0.05, 0.1


class Influence(Protocol):
    curvature: Array

    def moved(self, residuals: Array) -> Array:
        """Q·residuals, for (n, k) residuals."""

    def released(self, members: Array, right: Array) -> Array:
        """(I − S_GG)⁻¹·right for several groups G of one size. `members` has their row numbers,
        (groups, size), and `right` is (groups, size, outputs)."""


def influence_of(
    design: Design, curvature: Array, penalty: float, *, may_iterate: bool = True
) -> Influence:
    curvature = np.maximum(curvature, _LEAST_CURVATURE * curvature.mean() or 1e-12)
    if may_iterate and not design.can_be_factored:
        return _Iterative(design, curvature, penalty)
    return (_Tall if design.n > design.d else _Wide)(design, curvature, penalty)


class _Tall:
    def __init__(self, design: Design, curvature: Array, penalty: float) -> None:
        self._design, self.curvature, self._root = design, curvature, np.sqrt(curvature)
        large = design.work >= _SINGLE_FROM_WORK
        for self._dtype in (np.float32, np.float64) if large else (np.float64,):
            with np.errstate(over="ignore", invalid="ignore"):
                hessian = self._hessian(penalty)
                self._scale = np.sqrt(hessian.diagonal()) + 1e-150
                hessian /= np.outer(self._scale, self._scale)
            np.fill_diagonal(hessian, 1 + _JITTER)
            self._factor, failed = linalg.lapack.dpotrf(hessian.T, lower=True, overwrite_a=True)
            if not failed and self._factor.diagonal().min() ** 2 > _SINGLE_RESOLVES:
                break

    def _hessian(self, penalty: float) -> Array:
        hessian = np.diag(self._design.penalties(penalty))
        for span in self._design.spans():
            block = self._weighted(span)
            hessian += block.T @ block
        return hessian

    def _weighted(self, rows: Any) -> Array:
        block = self._design.rows(rows, self._dtype)
        block *= self._root[rows, None].astype(self._dtype)
        return block

    def moved(self, residuals: Array) -> Array:
        gradient = self._design.transposed_times(residuals) / self._scale[:, None]
        solved = linalg.cho_solve((self._factor, True), gradient, check_finite=False)
        return self._design.times(solved / self._scale[:, None])

    @cached_property
    def _whitening(self) -> Array:
        inverse = linalg.lapack.dtrtri(self._factor, lower=True)[0]
        return np.asfortranarray(inverse / self._scale, self._dtype)

    def released(self, members: Array, right: Array) -> Array:
        if members.shape[1] > 1 or not self._design.has_ample_rows:
            return self._in_blocks(members, right)
        # Most of many rows hardly move the model, and a sketch of their leverage is enough.
        rows = members[:, 0]
        probes = np.random.default_rng(0).normal(size=(self._design.d + 1, _PROBES))
        sketch = np.mean(self._design.times(self._whitening.T @ probes)[rows] ** 2, axis=1)
        leverage = self.curvature[rows] * sketch
        moves = np.abs(right[:, 0]).sum(axis=1) * self._root[rows] * sketch
        released = _solved(1 - leverage[:, None, None], right)
        exact = (leverage > _SLIGHT_LEVERAGE) | (moves >= np.quantile(moves, 1 - _EXACT_SHARE))
        released[exact] = self._in_blocks(members[exact], right[exact])
        return released

    def _in_blocks(self, members: Array, right: Array) -> Array:
        groups, size = members.shape
        step = max(1, BLOCK_CELLS // (size * self._design.d))
        parts = [slice(start, start + step) for start in range(0, groups, step)]
        return np.concatenate([self._released(members[part], right[part]) for part in parts])

    def _released(self, members: Array, right: Array) -> Array:
        multiply = linalg.get_blas_funcs("trmm", dtype=self._dtype)
        block = self._weighted(members.ravel())
        white = multiply(1.0, self._whitening, block.T, lower=True, overwrite_b=True).T
        white = white.reshape(*members.shape, -1)
        size, columns = white.shape[1:]
        if size == 1:
            leverage = np.einsum("gij,gij->gi", white, white).astype(float)
            return _solved(1 - leverage[..., None], right)
        white = white.astype(float)
        across = white.transpose(0, 2, 1)
        if size <= columns:
            return _solved(np.eye(size) - white @ across, right)
        inner = _solved(np.eye(columns) - across @ white, across @ right)
        return np.asarray(right + white @ inner)


class _Wide:
    """I − S is the inverse of B = I + √H·AAᵀ·√H/penalty, less one term for a free intercept."""

    def __init__(self, design: Design, curvature: Array, penalty: float) -> None:
        self.curvature, self._root = curvature, np.sqrt(curvature)
        penalty = max(penalty, _LEAST_PENALTY * (curvature * design.gram.diagonal()).max())
        scaled = self._root / math.sqrt(penalty)
        inner = design.gram * scaled
        inner *= scaled[:, None]
        np.fill_diagonal(inner, 1 + inner.diagonal() * (1 + _JITTER))
        self._factor = linalg.lapack.dpotrf(inner.T, lower=True, overwrite_a=True)[0]
        self._intercept = np.zeros(design.n)
        if design.free_intercept:
            solved = self._solve(self._root)
            self._intercept = solved / math.sqrt(self._root @ solved)

    def _solve(self, right: Array) -> Array:
        return np.asarray(linalg.cho_solve((self._factor, True), right, check_finite=False))

    def moved(self, residuals: Array) -> Array:
        right = residuals / self._root[:, None]
        left = self._solve(right) - np.outer(self._intercept, self._intercept @ right)
        return np.asarray((right - left) / self._root[:, None])

    @cached_property
    def _inverse_factor(self) -> Array:
        return np.asarray(linalg.lapack.dtrtri(self._factor, lower=True)[0].T)

    def released(self, members: Array, right: Array) -> Array:
        rows, intercept = self._inverse_factor[members], self._intercept[members]
        whole = rows @ rows.transpose(0, 2, 1)
        slack = whole - intercept[:, :, None] * intercept[:, None, :]
        # The slack shrinks with the penalty, and so does its rounding.
        unit = whole.max(axis=(1, 2), keepdims=True)
        return _solved(slack / unit, right / unit)


class _Iterative:
    """Each group costs a solve of its own, so there should be few, and only the first output is
    released. So no hidden shift is found, but folds with their share of each class make none."""

    def __init__(self, design: Design, curvature: Array, penalty: float) -> None:
        self._design, self.curvature = design, curvature
        self._penalties = design.penalties(penalty)

    def moved(self, residuals: Array) -> Array:
        return np.column_stack([self._moved(self.curvature, column) for column in residuals.T])

    def released(self, members: Array, right: Array) -> Array:
        released = right.copy()
        for rows, values in zip(members, released[..., 0], strict=True):
            root = np.sqrt(self.curvature[rows])
            residuals, without = np.zeros(self._design.n), self.curvature.copy()
            residuals[rows], without[rows] = root * values, 0
            values += root * self._moved(without, residuals)[rows]
        return released

    def _moved(self, curvature: Array, residuals: Array) -> Array:
        design = self._design

        def times(step: Array) -> Array:
            pulled = design.transposed_times(curvature * design.times(step))
            return np.asarray(pulled + self._penalties * step)

        hessian = LinearOperator((design.d + 1,) * 2, times, dtype=float)
        return design.times(
            cg(hessian, design.transposed_times(residuals), rtol=1e-4, maxiter=300)[0]
        )


def _solved(slack: Array, right: Array) -> Array:
    """A group that alone fixes some direction leaves no slack there, but for rounding."""
    if slack.shape[1] == 1:
        return np.asarray(right / np.maximum(slack, _JITTER))
    return np.linalg.solve(slack + _JITTER * np.eye(slack.shape[1]), right)

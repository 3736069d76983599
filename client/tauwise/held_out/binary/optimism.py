"""How far each row's score was moved by its own group's being in the training set.

Leaving a group out moves other rows too, above all through the intercept, and a new row will meet
the model that has the group in it. So what the rest of the row's class would lose is not counted.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from tauwise._typing import Array, Codes
from tauwise.constants import CONSTANTS
from tauwise.data.groups import folds_of
from tauwise.held_out.binary.design import Design
from tauwise.held_out.binary.influence import Influence
from tauwise.held_out.binary.optimum import Optimum, minimise
from tauwise.held_out.binary.refine import corrections_without

# Where nothing can be factored, groups are left out in this many folds instead of one by one.
_FOLDS = 10
_LEAST_MEAN_SIZE = 1.5
# Refits are shared out by folds beyond so many, unless they all take under so many multiplications.
_GROUP_REFITS, _ROW_REFITS, _SLIGHT_WORK = 20, 10, 2e7
_MOST_REFINED_CELLS = 2**21


def optimism(design: Design, optimum: Optimum, groups: Codes | None) -> Array:
    """To second order, and beyond it for a small class."""
    of_row, kind = (optimum.loss.signs > 0).astype(np.intp), optimum.loss.kind
    if not design.can_be_factored:
        return to_second_order(optimum, folds_of(of_row, groups, _FOLDS))
    groups = np.arange(design.n) if groups is None else groups
    found = to_second_order(optimum, groups)
    if kind == "square":
        return found

    for in_class in (of_row == 0, of_row == 1):
        members = in_class & (optimum.loss.weights > 0)
        own = np.unique(groups[members])
        grouped = members.sum() >= _LEAST_MEAN_SIZE * len(own)
        if kind == "logistic" and not grouped:
            rows = np.flatnonzero(members & (np.bincount(groups)[groups] == 1))
            if 0 < len(rows) < min(CONSTANTS.few_rows, _MOST_REFINED_CELLS / design.n):
                out = np.arange(design.n) == rows[:, None]
                falls = corrections_without(optimum, rows)
                found[rows] = _net(falls, optimum.loss.weights * in_class * ~out)[out]
        elif len(own) < CONSTANTS.few_groups:
            slight = int(_SLIGHT_WORK / design.work)
            refits = min(len(own), max(slight, _GROUP_REFITS if grouped else _ROW_REFITS))
            for fold in range(refits):
                out = np.isin(groups, own[fold::refits])
                if (correction := _by_refitting(design, optimum, out, in_class)) is not None:
                    found[out & in_class] = correction[out & in_class]
    return found


def _by_refitting(design: Design, optimum: Optimum, out: Array, in_class: Array) -> Array | None:
    kept = optimum.loss.weights * ~out
    if not (kept[in_class].any() and kept[~in_class].any()):
        return None
    without = minimise(design, replace(optimum.loss, weights=kept), optimum.penalty, optimum)
    return _net(optimum.scores - without.scores, kept * in_class) if without else None


def _net(corrections: Array, rest_of_class: Array) -> Array:
    return np.asarray(corrections - np.average(corrections, -1, rest_of_class, keepdims=True))


def to_second_order(optimum: Optimum, groups: Codes | None) -> Array:
    of_row, residuals = 1 * (optimum.loss.signs > 0), optimum.residuals[:, None]
    return corrections(optimum.influence, residuals, of_row, optimum.loss.weights, groups)[:, 0]


def corrections(
    influence: Influence, residuals: Array, of_row: Codes, weights: Array, groups: Codes | None
) -> Array:
    """Without its group G, a row's scores are lower by Q_GG·(I − H·Q_GG)⁻¹·g_G: the approximate
    leave-one-out of Rahnama Rad and Maleki, which is exact for the square loss.

    The residuals g are (rows, outputs), of outputs that share one Hessian.
    """
    n, classes = len(of_row), of_row.max() + 1
    groups = np.arange(n) if groups is None else groups
    # The residuals that a group would have in the fit without it.
    root, without = np.sqrt(influence.curvature)[:, None], np.empty(residuals.shape)
    for rows in _by_size(groups):
        without[rows] = root[rows] * influence.released(rows, (residuals / root)[rows])
    correction = (without - residuals) / root**2

    # A cell is a group's rows of one class. `lost` is what all of that class loses with the group.
    cells, of_cell = np.unique(groups * classes + of_row, return_inverse=True)
    pairs = sparse.coo_array(_indicators(cells // classes) @ _indicators(groups).T)
    reach = influence.moved(np.eye(classes)[of_row] * weights[:, None])
    pairs.data = reach[pairs.col, cells[pairs.row] % classes]
    lost = pairs @ without - _indicators(of_cell).T @ (weights[:, None] * correction)
    totals = np.bincount(of_row, weights)[cells % classes]
    others = totals - np.bincount(of_cell, weights)
    others[others <= 1e-9 * totals] = np.inf
    return np.asarray(correction - (lost / others[:, None])[of_cell])


def _indicators(codes: Codes) -> Any:
    return sparse.csr_array((np.ones(len(codes)), codes, np.arange(len(codes) + 1)))


def _by_size(groups: Codes) -> list[Array]:
    """For each size of group, (groups, size) row numbers."""
    order = np.argsort(groups, kind="stable")
    sizes = np.bincount(groups)[groups[order]]
    return [order[sizes == size].reshape(-1, size) for size in np.unique(sizes)]

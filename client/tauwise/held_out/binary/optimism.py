"""How far each row's score was moved by its own unit's being in the training set.

Leaving a unit out moves other rows too, above all through the intercept, and a new row will meet
the model that has the unit in it. So what the rest of the row's class would lose is not counted.
"""

from dataclasses import replace

import numpy as np

from tauwise._typing import Array, Codes
from tauwise.data.groups import folds_of
from tauwise.held_out.binary.design import Design
from tauwise.held_out.binary.optimum import Optimum, minimise
from tauwise.held_out.binary.refine import drops_without

# Where nothing can be factored, units are left out in this many folds instead of one by one.
_FOLDS = 10
# In a class of fewer units than this, each moves the model too far for the second order, which
# would be several points too hopeful.
_FEW_ROWS, _FEW_GROUPS = 100, 60
_LEAST_MEAN_SIZE = 1.5
# Refits are shared out by folds beyond so many, unless they all take under so many multiplications.
_GROUP_REFITS, _ROW_REFITS, _SLIGHT_WORK = 20, 10, 2e7
_MOST_REFINED_CELLS = 2**21


def optimism(design: Design, optimum: Optimum, units: Codes | None) -> Array:
    """To second order, and beyond it for a small class."""
    of_row, kind = (optimum.loss.signs > 0).astype(np.intp), optimum.loss.kind
    if not design.can_be_factored:
        return to_second_order(optimum, folds_of(of_row, units, _FOLDS))
    units = np.arange(design.n) if units is None else units
    found = to_second_order(optimum, units)
    if kind == "square":
        return found

    for in_class in (of_row == 0, of_row == 1):
        members = in_class & (optimum.loss.weights > 0)
        own = np.unique(units[members])
        grouped = members.sum() >= _LEAST_MEAN_SIZE * len(own)
        if kind == "logistic" and not grouped:
            rows = np.flatnonzero(members & (np.bincount(units)[units] == 1))
            if 0 < len(rows) < min(_FEW_ROWS, _MOST_REFINED_CELLS / design.n):
                drops, out = drops_without(optimum, rows), np.arange(design.n) == rows[:, None]
                found[rows] = _net(drops, optimum.loss.weights * in_class * ~out)[out]
        elif len(own) < _FEW_GROUPS:
            slight = int(_SLIGHT_WORK / design.work)
            refits = min(len(own), max(slight, _GROUP_REFITS if grouped else _ROW_REFITS))
            for fold in range(refits):
                out = np.isin(units, own[fold::refits])
                if (drop := _by_refitting(design, optimum, out, in_class)) is not None:
                    found[out & in_class] = drop[out & in_class]
    return found


def _by_refitting(design: Design, optimum: Optimum, out: Array, in_class: Array) -> Array | None:
    kept = optimum.loss.weights * ~out
    if not (kept[in_class].any() and kept[~in_class].any()):
        return None
    without = minimise(design, replace(optimum.loss, weights=kept), optimum.penalty, optimum)
    return _net(optimum.scores - without.scores, kept * in_class) if without else None


def _net(drops: Array, rest_of_class: Array) -> Array:
    return np.asarray(drops - np.average(drops, -1, rest_of_class, keepdims=True))


def to_second_order(optimum: Optimum, units: Codes | None) -> Array:
    """Without its unit G, a row's score is lower by Q_GG·(I − H·Q_GG)⁻¹·g_G: the approximate
    leave-one-out of Rahnama Rad and Maleki, which is exact for the square loss."""
    influence, loss = optimum.influence, optimum.loss
    units = np.arange(len(loss.signs)) if units is None else units
    # What a unit's forces amount to once its own rows have stopped resisting.
    root, forces = np.sqrt(influence.curvature), np.empty(len(units))
    for rows in _by_size(units):
        forces[rows] = root[rows] * influence.released(rows, (optimum.forces / root)[rows])
    drop = (forces - optimum.forces) / influence.curvature

    of_class = np.column_stack([loss.signs < 0, loss.signs > 0]) * loss.weights[:, None]
    lost = influence.moved(of_class) * forces[:, None] - of_class * drop[:, None]
    for k, rows in enumerate((loss.signs < 0, loss.signs > 0)):
        others = of_class[:, k].sum() - np.bincount(units, of_class[:, k])
        others[others <= 1e-9 * of_class[:, k].sum()] = np.inf
        drop[rows] -= (np.bincount(units, lost[:, k]) / others)[units[rows]]
    return np.asarray(drop)


def _by_size(units: Codes) -> list[Array]:
    """For each size of unit, (units, size) row numbers."""
    order = np.argsort(units, kind="stable")
    sizes = np.bincount(units)[units[order]]
    return [order[sizes == size].reshape(-1, size) for size in np.unique(sizes)]

"""How far each row's score was moved by its own unit's being in the training set.

Leaving a unit out moves other rows too, above all through the intercept, and a new row will meet
the model that has the unit in it. So what the rest of the row's class would lose is not counted.
"""

from dataclasses import replace

import numpy as np

from tauwise.summary.centred import Array
from tauwise.summary.held_out.design import Design
from tauwise.summary.held_out.optimum import Optimum, minimise
from tauwise.summary.units import Codes, folds_of

# Where nothing can be factored, units are left out in this many folds instead of one by one.
_FOLDS = 10
# A class of fewer groups than this is left out by refitting, at most so many times.
_FEW_GROUPS, _MOST_REFITS = 60, 20
_LEAST_MEAN_SIZE = 1.5


def optimism(design: Design, optimum: Optimum, units: Codes | None) -> Array:
    """To second order, but for a class of few groups: each of those moves the model so far that
    the approximation would be several points too hopeful."""
    of_row = (optimum.loss.signs > 0).astype(np.intp)
    if not design.can_be_factored:
        return to_second_order(optimum, folds_of(of_row, units, _FOLDS))
    found = to_second_order(optimum, units)
    if units is None or optimum.loss.kind == "square":
        return found

    for in_class in (of_row == 0, of_row == 1):
        groups = np.unique(units[in_class])
        if len(groups) >= min(_FEW_GROUPS, in_class.sum() / _LEAST_MEAN_SIZE):
            continue
        for fold in range(min(len(groups), _MOST_REFITS)):
            out = np.isin(units, groups[fold::_MOST_REFITS])
            if (drop := _by_refitting(design, optimum, out, in_class)) is not None:
                found[out & in_class] = drop
    return found


def _by_refitting(design: Design, optimum: Optimum, out: Array, in_class: Array) -> Array | None:
    """The optimism of the rows of one class among those left out."""
    kept = optimum.loss.weights * ~out
    if not (kept[in_class].any() and kept[~in_class].any()):
        return None
    without = minimise(design, replace(optimum.loss, weights=kept), optimum.penalty, optimum)
    if without is None:
        return None
    drop = optimum.scores - without.scores
    return np.asarray(drop[out & in_class] - np.average(drop, weights=kept * in_class))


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

"""How far each row's score was moved by its own group's being in the training set.

Leaving a group out moves other rows too, above all through the intercept, and a new row will meet
the model that has the group in it. So what the rest of the row's class would lose is not counted.

Training rows hide a part of that loss, since each holds its own score in place, and with far more
columns than rows they hide nearly all of it. Their held-out scores show it. Only the shift that
all the classes share is restored from those, because the rest is small and noisy.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from tauwise._typing import Array, Codes
from tauwise.constants import CONSTANTS
from tauwise.data.groups import folds_of, indicators, sums_by
from tauwise.held_out.binary.design import Design
from tauwise.held_out.binary.influence import Influence
from tauwise.held_out.binary.optimum import Optimum, minimise
from tauwise.held_out.binary.refine import corrections_without
from tauwise.held_out.calibration import balanced
from tauwise.held_out.record import stretched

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
    found, hidden = _corrections_at(optimum, groups)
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
                found[rows] = (
                    _net(falls, optimum.loss.weights * in_class * ~out)[out] - hidden[rows]
                )
        elif len(own) < CONSTANTS.few_groups:
            slight = int(_SLIGHT_WORK / design.work)
            refits = min(len(own), max(slight, _GROUP_REFITS if grouped else _ROW_REFITS))
            mixture = _mixture(of_row, balanced(optimum.loss.weights, of_row), groups)[:, 0]
            for fold in range(refits):
                out = np.isin(groups, own[fold::refits])
                if (refitted := _by_refitting(design, optimum, out, in_class)) is not None:
                    alone, as_a_fold = refitted
                    correction = (1 - mixture) * (alone - hidden) + mixture * as_a_fold
                    found[out & in_class] = correction[out & in_class]
    return found


def _by_refitting(
    design: Design, optimum: Optimum, out: Array, in_class: Array
) -> tuple[Array, Array] | None:
    """The corrections for groups of one class, and for those of both. The latter are like folds,
    without which the scores take another scale."""
    kept = optimum.loss.weights * ~out
    if not (kept[in_class].any() and kept[~in_class].any()):
        return None
    without = minimise(design, replace(optimum.loss, weights=kept), optimum.penalty, optimum)
    if not without:
        return None
    as_a_fold = optimum.scores - stretched(optimum.scores, without.scores, kept, without.scores)
    return _net(optimum.scores - without.scores, kept * in_class), as_a_fold


def _net(corrections: Array, rest_of_class: Array) -> Array:
    return np.asarray(corrections - np.average(corrections, -1, rest_of_class, keepdims=True))


def to_second_order(optimum: Optimum, groups: Codes | None) -> Array:
    return _corrections_at(optimum, groups)[0]


def _corrections_at(optimum: Optimum, groups: Codes | None) -> tuple[Array, Array]:
    of_row, residuals = 1 * (optimum.loss.signs > 0), optimum.residuals[:, None]
    found, hidden = corrections(optimum.influence, residuals, of_row, optimum.loss.weights, groups)
    return found[:, 0], hidden[:, 0]


def corrections(
    influence: Influence, residuals: Array, of_row: Codes, weights: Array, groups: Codes | None
) -> tuple[Array, Array]:
    """The optimism, and how much less it is than the training rows' own scores would say.

    Without its group G, a row's scores are lower by Q_GG·(I − H·Q_GG)⁻¹·g_G: the approximate
    leave-one-out of Rahnama Rad and Maleki, which is exact for the square loss. The residuals g are
    (rows, outputs), of outputs that share one Hessian.
    """
    curvature = influence.curvature[:, None]
    groups = np.arange(len(of_row)) if groups is None else groups
    shares = weights / np.bincount(of_row, weights).clip(1e-300)[of_row]
    # Two more outputs: the curvatures, whose falls measure the leverage, and the shares, which
    # become what each fitted score's fall adds to that of its class's mean held-out score.
    right, root = np.c_[residuals, curvature, shares], np.sqrt(curvature)
    released = np.empty(right.shape)
    for rows in _by_size(groups):
        released[rows] = root[rows] * influence.released(rows, (right / root)[rows])
    # The residuals that a group would have in the fit without it.
    without = released[:, :-1]
    own = (without - right[:, :-1]) / curvature

    def in_other_groups(parts: Codes, by: Array) -> Array:
        """For each row: without its group, the fall of the other groups' rows of its part, summed
        with the factors `by` and divided by those rows' share of the part."""
        count = parts.max() + 1
        cells, of_cell = np.unique(groups * count + parts, return_inverse=True)
        pairs = sparse.coo_array(indicators(cells // count) @ indicators(groups).T)
        reach = influence.moved(np.eye(count)[parts] * by[:, None])
        pairs.data = reach[pairs.col, cells[pairs.row] % count]
        summed = pairs @ without - sums_by(of_cell, by[:, None] * own)
        others = np.bincount(parts, shares)[cells % count] - np.bincount(of_cell, shares)
        return np.asarray(summed / np.where(others > 1e-9, others, np.inf)[:, None])[of_cell]

    lost = in_other_groups(of_row, shares)
    # The leverage that a group shares with its class, as through the intercept, hides nothing.
    mass, whole, shared = (
        np.bincount(groups, curvature[:, 0] * each).clip(1e-300)[groups]
        for each in (1, own[:, -1], lost[:, -1])
    )
    unshared = (1 - np.minimum(shared, whole) / whole) * mass / (mass + shared)
    hidden = in_other_groups(0 * of_row, unshared * (released[:, -1] - shares))
    # A group's residuals were learnt from the other rows, and a large group passes that back to
    # them, so that they are no longer held out.
    hidden *= 1 - np.bincount(groups)[groups, None] / len(groups)
    # A fold takes a share of every class, and narrows the scores as it narrows the classes' gap.
    # Giving back the whole gap would flatter the model.
    narrowed = CONSTANTS.narrowed_spread * _mixture(of_row, shares, groups)
    hidden += narrowed * (in_other_groups(0 * of_row, shares) - lost)
    return (own - lost - hidden)[:, :-1], hidden[:, :-1]


def _mixture(of_row: Codes, shares: Array, groups: Codes) -> Array:
    """(rows, 1): from 0 in a group of one class, to 1 in a group with equal shares of them all."""
    by_class = sparse.csr_array((shares, (groups, of_row)))
    largest = by_class.max(axis=1).toarray().ravel() / np.bincount(groups, shares).clip(1e-300)
    return np.asarray((1 - largest[groups, None]) / (1 - 1 / by_class.shape[1]))


def _by_size(groups: Codes) -> list[Array]:
    """For each size of group, (groups, size) row numbers."""
    order = np.argsort(groups, kind="stable")
    sizes = np.bincount(groups)[groups[order]]
    return [order[sizes == size].reshape(-1, size) for size in np.unique(sizes)]

"""The logits that a fitted softmax model would give its training rows, were they new.

Training moves row i's logit for class k by V·g, where g is the row's force and V its leverage
under that class's Hessian, XᵀHX + λ. Most of that Hessian comes from a few rows: the class's own,
and the rivals that most resemble them. Those are treated exactly, in a block of their own, and the
rest as a cloud with the covariance of all the rows. So the cost is that of a few passes over the
data, however many classes there are.

Plain leave-one-out would halve a class of two rows, and forecast for a model that nobody has. So
only the part of V that a row does not share with its classmates is taken back.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from scipy.special import expit

from tauwise.summary.centred import Array
from tauwise.summary.cloud import centred_products, cloud_of
from tauwise.summary.forces import Softmax, forces_of
from tauwise.summary.labels import Classes
from tauwise.summary.rivals import lots_of

LARGEST_BLOCK = 256
"""The most rows of one class that are left out together."""
_NEWTON_STEPS = 4
# In logits. Nearer than this to the optimum, one linear step gives the forces well enough.
_SETTLED = 0.25
# The ridge of the regression of a class's weights on its block, as a share of a row's square.
_REGRESSION_RIDGE = 0.1
# Rows of the smallest classes, from which a class of one unit borrows.
_LENDING_ROWS = 30


def held_out_logits(
    model: Softmax, X: Any, classes: Classes, units: Array | None, chosen: Array
) -> Iterator[tuple[Array, Array]]:
    """The chosen rows, some at a time, each lot with its logits (rows, K).

    Args:
        model: the model, with the weights and the penalty that it was trained with.
        X: its training rows, as an array or in CSR form.
        classes: their labels.
        units: a code for each row, shared by rows that must be left out together.
        chosen: the rows that are wanted, sorted by class and then by unit.
    """
    n, count = X.shape[0], len(classes.counts)
    blocks = _Blocks(model, X, classes, np.arange(n) if units is None else units)
    members = np.split(chosen, np.searchsorted(classes.of_row[chosen], np.arange(1, count)))
    found, typical = [], np.zeros(count)
    for k, own in enumerate(members):
        for number, part in enumerate(_parts(own, blocks.units)):
            rows = np.union1d(part, blocks.forces.stiffest[k])
            fall, typical[k] = blocks.falls(k, rows)
            # An own row is final in its own part, where its whole unit is; a rival in the first.
            kept = (classes.of_row[rows] != k) & (number == 0)
            kept[rows.searchsorted(part)] = True
            found.append((rows[kept], np.full(kept.sum(), k), fall[kept]))
    rows, columns, fall = map(np.concatenate, zip(*found, strict=True))
    blocks.lend_to_lone_classes(fall, rows, columns)
    exact = sparse.csr_array((fall, (rows, columns)), shape=(n, count))

    for lot in lots_of(chosen, count):
        logits = model.logits(X[lot])
        fall = np.exp(logits - blocks.forces.normaliser[lot, None].astype(logits.dtype))
        fall *= -model.row_weights[lot, None] * typical
        known = exact[lot].tocoo()
        fall[known.row, known.col] = known.data
        yield lot, logits - fall


def _parts(own: Array, units: Array) -> list[Array]:
    """A class's rows in lots of about a block, with no unit split."""
    if len(own) <= LARGEST_BLOCK:
        return [own]
    starts = np.flatnonzero(np.diff(units[own], prepend=-1))
    firsts = starts[np.unique(starts // LARGEST_BLOCK, return_index=True)[1]]
    return np.split(own, firsts[1:])


class _Blocks:
    """Each class's Hessian, as a block of rows in a cloud."""

    def __init__(self, model: Softmax, X: Any, classes: Classes, units: Array) -> None:
        self.model, self.X, self.classes, self.units = model, X, classes, units
        n = X.shape[0]
        # With this many rows each, the blocks together cost about two passes over the data.
        kept = min(int(np.sqrt(4 * n)) + 16, n, LARGEST_BLOCK)
        self.forces = forces = forces_of(model, X, classes.of_row, kept)
        self.cloud = cloud_of(X, forces.centre)
        mass = total = forces.stiffness.clip(1e-12)
        for _ in range(8):
            self.leverages = self.cloud.leverage(model.penalty, mass)
            mass = total / (1 + self.leverages * forces.squared_stiffness / total)
        self.mean_leverage = float(np.average(self.leverages, weights=total))

    def falls(self, k: int, rows: Array) -> tuple[Array, float]:
        """How far logit k of each row of a block falls when it is new, and a typical leverage.

        The falls of the class's own rows are NaN if they are all one unit.
        """
        block, of_row = self.X[rows].astype(float, copy=False), self.classes.of_row[rows]
        mine, weights = of_row == k, self.model.row_weights[rows]
        log_odds = self.forces.log_odds(self.model, block, rows, k, mine)
        bell = weights * _bell(log_odds)
        # The other classes' weights move too. A lone rival's mirror this class's, which doubles
        # the stiffness. Many rivals each give way to one row at a time, which lessens it.
        by_rival = np.bincount(of_row, bell * ~mine)
        by_rival /= max(self.forces.stiffness[k] - bell @ mine, by_rival.sum(), 1e-100)
        mirrored = max(by_rival @ by_rival, 1 / (len(self.leverages) - 1))
        yielding = max(1 - 2 * mirrored, 0) * self._yielding(rows, mine, log_odds)
        coupled = weights * (1 + mirrored) / (1 + yielding)
        kernel, drift, level = self._prior(k, block, bell, mirrored)

        # A solver that stopped early leaves weights that are not the sum of the rows' forces.
        # Finish the fit within the block, and then regress what it changed on the block's rows.
        start = weights * (mine - expit(log_odds))
        force, moved = start, np.zeros(len(rows))
        for steps in range(_NEWTON_STEPS):
            stiffness = np.maximum(coupled * _bell(log_odds + moved), 1e-7 / kernel.diagonal())
            root = np.sqrt(stiffness)
            slack = _inverse(root[:, None] * kernel * root)
            step = slack @ (root * (kernel @ (force - start) - drift - moved)) / root
            if steps + 1 == _NEWTON_STEPS or np.abs(step) @ stiffness <= _SETTLED * stiffness.sum():
                break
            moved += step.clip(-2, 2)
            force = weights * (mine - expit(log_odds + moved))
        force = force - stiffness * step
        if steps:
            ridge = _REGRESSION_RIDGE * (kernel.diagonal().mean() - level) + 1e-9 * level
            force -= np.linalg.solve(kernel + ridge * np.eye(len(rows)), moved + step)

        leverage = (np.eye(len(rows)) - slack) / root / root[:, None]
        together = self.units[rows, None] == self.units[rows]
        lone = _remove_shared(leverage, stiffness, np.flatnonzero(mine), together)
        single = leverage.diagonal() / np.maximum(1 - stiffness * leverage.diagonal(), 1e-9)
        if np.count_nonzero(together) == len(rows):
            fall = single * force
        else:
            leverage *= together
            fall = np.linalg.solve(np.eye(len(rows)) - leverage * stiffness, leverage @ force)
        fall[mine & lone] = np.nan
        return fall, float(np.sort(single)[len(rows) // 2])

    def _yielding(self, rows: Array, mine: Array, log_odds: Array) -> Array:
        """How far each row's other logits give way when this one is pressed."""
        share, rest = expit(log_odds), expit(-log_odds)
        own_squared = expit(self.forces.own_log_odds[rows]) ** 2
        squares = self.forces.rival_squares[rows] + ~mine * (own_squared - share**2)
        leverage = np.where(mine, self.mean_leverage, self.leverages[self.classes.of_row[rows]])
        weights = self.model.row_weights[rows]
        return np.asarray(share * leverage * weights * np.minimum(squares / rest, rest).clip(0))

    def _prior(
        self, k: int, block: Any, inside: Array, mirrored: float
    ) -> tuple[Array, Array, float]:
        """Under the penalty and the cloud alone: the block's leverages, how far the training
        objective's gradient would move its logits, and the intercept's part of a leverage."""
        forces, cloud, penalty = self.forces, self.cloud, self.model.penalty
        outside = max(forces.stiffness[k] - inside.sum(), 1e-4 * forces.stiffness[k], 1e-12)
        typical = max(forces.squared_stiffness[k] - inside @ inside, 0) / outside
        yielding = (1 + mirrored) * self.leverages[k]
        yielding += max(1 - 2 * mirrored, 0) * self.mean_leverage
        mass = (1 + mirrored) * outside / (1 + yielding * min(typical, inside.mean()))
        leading, other = cloud.inverse(penalty, mass)

        centre, gradient = forces.centre, forces.gradient[k]
        along = block @ cloud.directions - centre @ cloud.directions
        extra = along * (leading - other)
        kernel = extra @ along.T + 1 / mass
        drift = extra @ (gradient @ cloud.directions) - forces.net[k] / mass
        if other:
            kernel += other * centred_products(block, centre)
            drift += other * (block @ gradient - centre @ gradient)
        return kernel, drift, 1 / mass

    def lend_to_lone_classes(self, fall: Array, rows: Array, columns: Array) -> None:
        """A class of one unit cannot show what its rows share. So its force is taken to move it
        as far as the same force moves a unit of the smallest other classes."""
        lone, own = np.isnan(fall), self.classes.of_row[rows] == columns
        if not lone.any():
            return
        counts = self.classes.counts
        cells = np.unique(self.units[rows] * len(counts) + columns, return_inverse=True)[1]
        force = np.bincount(cells, own * self.forces.own[rows])[cells]
        known = np.flatnonzero(own & ~lone)
        sizes = counts[columns[known]]
        lenders = known[sizes <= np.sort(sizes)[:_LENDING_ROWS][-1]]
        fall[lone] = force[lone] * max(fall[lenders].sum(), 0) / max(force[lenders].sum(), 1e-300)


def _remove_shared(leverage: Array, stiffness: Array, own: Array, together: Array) -> bool:
    """Take from the own rows' leverages the part by which each moves its whole class, as shown
    by its effect on the rows of other units. True if there are none."""
    square = own[:, None], own
    within, pulls, same = leverage[square], stiffness[own], together[square]
    if same.all():
        return True
    give = np.maximum(1 - (within * same) @ pulls, 1e-6)
    apart = pulls[:, None] * pulls * ~same
    shared = np.vdot(apart, within) / (give @ apart @ give)
    leverage[square] = within - max(shared, 0) * give[:, None] * give
    return False


def _bell(log_odds: Array) -> Array:
    return np.asarray(0.5 / (1 + np.cosh(log_odds)))


def _inverse(matrix: Array) -> Array:
    """(I + matrix)⁻¹, of a positive semidefinite one, which is overwritten."""
    np.fill_diagonal(matrix, matrix.diagonal() * (1 + 1e-10) + 1)
    factor = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)[0]
    root = lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
    return np.asarray(root.T @ root)

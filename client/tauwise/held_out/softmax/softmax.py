"""The logits that a fitted softmax model would give its training rows, were they new.

Each class's logit is treated as an output of its own, with a block of rows and an allowance for
the other classes. So the cost is a few passes over the data, however many classes there are.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit

from tauwise._typing import Array
from tauwise.data.labels import Classes
from tauwise.held_out.softmax.block import (
    LARGEST_BLOCK,
    Block,
    Surroundings,
    bell,
    falls_of,
    mass_outside,
    rows_in_a_block,
)
from tauwise.held_out.softmax.cloud import cloud_of
from tauwise.held_out.softmax.forces import Softmax, forces_of
from tauwise.summary.logits import lots_of

# Rows of the smallest classes, from which a class of one unit borrows.
_LENDING_ROWS = 30
_PAIRS = 500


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

    for lot in lots_of(chosen, count, units):
        logits = model.logits(X[lot])
        fall = np.exp(logits - blocks.forces.normaliser[lot, None].astype(logits.dtype))
        fall *= -model.row_weights[lot, None] * typical
        fall[np.arange(len(lot)), classes.of_row[lot]] = 0
        known = exact[lot].tocoo()
        by_mates = 0.0
        if blocks.likeness:
            # A row's mates move it too, and its block may hold only some of them.
            cells = np.unique(blocks.cells[lot], return_inverse=True)[1]
            summing = sparse.csr_array((np.ones(len(lot)), (cells, np.arange(len(lot)))))
            together = (summing @ fall)[cells]
            fall, outside = fall + blocks.likeness * (together - fall), fall
            outside[known.row, known.col] = 0
            by_mates = blocks.likeness * (summing @ outside)[cells[known.row], known.col]
        fall[known.row, known.col] = known.data + by_mates
        yield lot, logits - fall


def _parts(own: Array, units: Array) -> list[Array]:
    """A class's rows in lots of about a block, with no unit split."""
    if len(own) <= LARGEST_BLOCK:
        return [own]
    starts = np.flatnonzero(np.diff(units[own], prepend=-1))
    firsts = starts[np.unique(starts // LARGEST_BLOCK, return_index=True)[1]]
    return np.split(own, firsts[1:])


def _likeness(X: Any, of_row: Array, cells: Array) -> float:
    """The correlation of two rows of one unit and class, from how near they lie."""
    if cells.max() + 1 == len(cells):
        return 0.0

    def mean_square(codes: Array, mates: bool) -> float:
        order = np.lexsort((np.random.default_rng(0).random(len(codes)), codes))
        first, second = order[:-1], order[1:]
        paired = (codes[first] == codes[second]) & ((cells[first] == cells[second]) == mates)
        pairs = np.flatnonzero(paired)[:: 1 + paired.sum() // _PAIRS]
        gaps = X[first[pairs]] - X[second[pairs]]
        return float((gaps * gaps).sum()) / max(len(pairs), 1)

    return max(1 - mean_square(cells, True) / (mean_square(of_row, False) or 1), 0)


class _Blocks:
    """Each class's Hessian, as a block of rows in a cloud."""

    def __init__(self, model: Softmax, X: Any, classes: Classes, units: Array) -> None:
        self.model, self.X, self.classes, self.units = model, X, classes, units
        self.cells = cells = np.unique(
            units * len(classes.counts) + classes.of_row, return_inverse=True
        )[1]
        self.likeness = _likeness(X, classes.of_row, cells)
        # A row yields to its mates' forces too, as far as both they and those forces are alike.
        self.bulk = 1 + self.likeness**2 * (np.bincount(cells)[cells] - 1)
        self.mean_bulk = float(self.bulk.mean())
        kept = rows_in_a_block(X.shape[0], self.mean_bulk)
        self.forces = forces = forces_of(model, X, classes.of_row, kept)
        self.cloud = cloud_of(X, forces.centre, units)
        self.leverages = self.cloud.leverage_amid(
            forces.penalty, forces.stiffness, self.mean_bulk * forces.squared_stiffness
        )
        self.mean_leverage = float(np.average(self.leverages, weights=forces.stiffness + 1e-300))

    def falls(self, k: int, rows: Array) -> tuple[Array, float]:
        """How far logit k of each of these rows falls when it is new, and a typical leverage."""
        forces, features, of_row = self.forces, self.X[rows], self.classes.of_row[rows]
        mine, weights = of_row == k, self.model.row_weights[rows]
        log_odds = forces.log_odds(self.model, features, rows, k, mine)
        inside = weights * bell(log_odds)
        # The other classes' weights move too. A lone rival's mirror this class's, which doubles
        # the stiffness. Many rivals each give way to one row at a time, which lessens it.
        by_rival = np.bincount(of_row, inside * ~mine).astype(float)
        by_rival /= max(forces.stiffness[k] - inside @ mine, by_rival.sum(), 1e-100)
        mirrored = max(float(by_rival @ by_rival), 1 / (len(self.leverages) - 1))
        many = max(1 - 2 * mirrored, 0)
        coupling = (1 + mirrored) / (1 + many * self._yielding(rows, mine, log_odds))
        leverage = (1 + mirrored) * self.leverages[k] + many * self.mean_leverage
        mass = mass_outside(
            forces.stiffness[k], forces.squared_stiffness[k], inside, self.mean_bulk * leverage
        )

        fall, leverages = falls_of(
            Block(features, mine, log_odds, weights, self.units[rows], coupling),
            Surroundings(
                self.cloud,
                forces.penalty,
                (1 + mirrored) * mass,
                forces.gradient[k],
                forces.net[k],
            ),
        )
        return fall, float(np.sort(leverages)[len(rows) // 2])

    def _yielding(self, rows: Array, mine: Array, log_odds: Array) -> Array:
        """How far each row's other logits give way when this one is pressed."""
        share, rest = expit(log_odds), expit(-log_odds)
        own_squared = expit(self.forces.own_log_odds[rows]) ** 2
        squares = self.forces.rival_squares[rows] + ~mine * (own_squared - share**2)
        leverage = np.where(mine, self.mean_leverage, self.leverages[self.classes.of_row[rows]])
        weights = self.model.row_weights[rows] * self.bulk[rows]
        return np.asarray(share * leverage * weights * np.minimum(squares / rest, rest).clip(0))

    def lend_to_lone_classes(self, fall: Array, rows: Array, columns: Array) -> None:
        """A class of one unit cannot show what its rows share. So its force is taken to move it
        as far as the same force moves a unit of the smallest other classes."""
        lone, own = np.isnan(fall), self.classes.of_row[rows] == columns
        if not lone.any():
            return
        counts = self.classes.counts
        cells = self.cells[rows]
        force = np.bincount(cells, own * self.forces.own[rows])[cells]
        known = np.flatnonzero(own & ~lone)
        sizes = counts[columns[known]]
        lenders = known[sizes <= np.sort(sizes)[:_LENDING_ROWS][-1]]
        fall[lone] = force[lone] * max(fall[lenders].sum(), 0) / max(force[lenders].sum(), 1e-300)

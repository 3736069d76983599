"""The logits that a fitted softmax model would give its training rows, were they new.

Each class's logit is treated as an output of its own, with a block of rows and an allowance for
the other classes. So the cost is a few passes over the data, however many classes there are.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit

from tauwise._typing import Array, Codes
from tauwise.data.dataset import Dataset, Distinct
from tauwise.data.groups import groups_per_class, renumbered, sums_by
from tauwise.held_out.softmax.block import (
    LARGEST_BLOCK,
    Block,
    Remainder,
    corrections_of,
    logistic_curvature,
    mass_outside,
    rows_in_a_block,
)
from tauwise.held_out.softmax.covariance import covariance_of
from tauwise.held_out.softmax.lone_classes import shares_kept
from tauwise.held_out.softmax.residuals import Softmax, residuals_of
from tauwise.held_out.softmax.sampling import sample_of

_PAIRS = 500


class HeldOutLogits:
    """Indexed by rows, in whole groups, it gives their logits (rows, K).

    A sample that has all of each small class is held out within the blocks. The other rows are
    of large classes, and their small corrections come from the block's typical leverage.
    """

    def __init__(self, model: Softmax, X: Any, data: Dataset) -> None:
        self._model, self._X, self._rows = model, X, data.distinct
        self._blocks = blocks = _Blocks(model, self._rows.of(X), self._rows)
        self.penalty = float(np.median(blocks.sums.penalty))
        """The one that is in effect, which is stronger if the solver stopped short."""
        of_row, count = self._rows.of_row, len(data.counts)
        chosen = self._rows.places[sample_of(data)]
        members = np.split(chosen, np.searchsorted(of_row[chosen], np.arange(1, count)))
        found, self._typical = [], np.zeros(count)
        for k, own in enumerate(members):
            for number, part in enumerate(_parts(own, blocks.groups)):
                rows = np.union1d(part, blocks.sums.most_curved[k])
                correction, self._typical[k] = blocks.corrections(k, rows)
                # A row of the class is final in its own part, which has its whole group.
                kept = (of_row[rows] != k) & (number == 0)
                kept[rows.searchsorted(part)] = True
                found.append((rows[kept], np.full(kept.sum(), k), correction[kept]))
        rows, columns, correction = map(np.concatenate, zip(*found, strict=True))
        if (groups := groups_per_class(of_row, blocks.groups)).min() == 1:
            own, lone = of_row[rows] == columns, groups[of_row[rows]] == 1
            lifts = blocks.lifts()[rows]
            kept = shares_kept(lifts[own], correction[own], columns[own], groups)
            # What the row shares with its class also stays in the other classes' logits.
            others = correction * (1 - np.nanmean(kept))
            correction[lone] = np.where(own, lifts * (1 - kept[columns]), others)[lone]
        self._exact = sparse.csr_array((correction, (rows, columns)), shape=(len(of_row), count))

    def __getitem__(self, rows: Codes) -> Array:
        logits, places = self._model.logits(self._X[rows]), self._rows.places[rows]
        trained = np.flatnonzero(places >= 0)
        batch, first, copies = np.unique(places[trained], return_index=True, return_inverse=True)
        logits[trained] -= self._corrections(batch, logits[trained[first]])[copies]
        return logits

    def _corrections(self, batch: Codes, logits: Array) -> Array:
        blocks, own = self._blocks, (np.arange(len(batch)), self._rows.of_row[batch])
        residuals = -np.exp(logits - blocks.sums.normaliser[batch, None].astype(logits.dtype))
        residuals[own] += 1
        correction = residuals * self._model.row_weights[batch, None] * self._typical
        known = self._exact[batch].tocoo()
        correction[known.coords] = 0
        if blocks.correlation:
            # The other rows of its group move a row too, and its block may hold only some of them.
            cells = np.unique(blocks.cells[batch], return_inverse=True)[1]
            correction += blocks.correlation * (sums_by(cells, correction)[cells] - correction)
        correction[known.coords] += known.data
        return np.asarray(correction)


def _parts(own: Array, groups: Array) -> list[Array]:
    """A class's rows in parts of about a block, with no group split."""
    if len(own) <= LARGEST_BLOCK:
        return [own]
    starts = np.flatnonzero(np.diff(groups[own], prepend=-1))
    firsts = starts[np.unique(starts // LARGEST_BLOCK, return_index=True)[1]]
    return np.split(own, firsts[1:])


def _correlation(X: Any, of_row: Array, cells: Array) -> float:
    """The correlation of two rows of one group and class, from how near they lie."""
    if cells.max() + 1 == len(cells):
        return 0.0

    def mean_square(codes: Array, siblings: bool) -> float:
        order = np.lexsort((np.random.default_rng(0).random(len(codes)), codes))
        first, second = order[:-1], order[1:]
        paired = (codes[first] == codes[second]) & ((cells[first] == cells[second]) == siblings)
        pairs = np.flatnonzero(paired)[:: 1 + paired.sum() // _PAIRS]
        gaps = X[first[pairs]] - X[second[pairs]]
        return float((gaps * gaps).sum()) / max(len(pairs), 1)

    return max(1 - mean_square(cells, True) / (mean_square(of_row, False) or 1), 0)


class _Blocks:
    """Each class's Hessian: exact on a block of rows, and by their covariance on the others."""

    def __init__(self, model: Softmax, X: Any, rows: Distinct) -> None:
        self.model, self.X, self.of_row = model, X, rows.of_row
        self.groups = np.arange(X.shape[0]) if rows.groups is None else rows.groups
        self.cells = cells = renumbered(self.groups * len(model.bias) + rows.of_row)
        """A number for each row, shared by those of its group and class."""
        self.correlation = _correlation(X, rows.of_row, cells)
        # A row's group moves it as far as both their features and their residuals are alike.
        self.design_effects = 1 + self.correlation**2 * (np.bincount(cells)[cells] - 1)
        self.design_effect = float(self.design_effects.mean())
        kept = rows_in_a_block(X.shape[0], self.design_effect)
        self.sums = sums = residuals_of(model, X, rows.of_row, kept)
        self.covariance = covariance_of(X, sums.centre, self.groups)
        self.leverages = self.covariance.leverage_amid(
            sums.penalty, sums.curvature, self.design_effect * sums.squared_curvature
        )
        self.mean_leverage = float(np.average(self.leverages, weights=sums.curvature + 1e-300))

    def corrections(self, k: int, rows: Array) -> tuple[Array, float]:
        """How far logit k of each of these rows falls when it is new, and a typical leverage."""
        sums, features, of_row = self.sums, self.X[rows], self.of_row[rows]
        mine, weights = of_row == k, self.model.row_weights[rows]
        log_odds = sums.log_odds(self.model, features, rows, k, mine)
        inside = weights * logistic_curvature(log_odds)
        # The other classes' weights move too. A lone competitor's mirror this class's, which
        # doubles the curvature. Many competitors each follow single rows, which lessens it.
        by_competitor = np.bincount(of_row, inside * ~mine).astype(float)
        by_competitor /= max(sums.curvature[k] - inside @ mine, by_competitor.sum(), 1e-100)
        mirrored = max(float(by_competitor @ by_competitor), 1 / (len(self.leverages) - 1))
        many = max(1 - 2 * mirrored, 0)
        coupling = (1 + mirrored) / (1 + many * self._compensation(rows, mine, log_odds))
        leverage = (1 + mirrored) * self.leverages[k] + many * self.mean_leverage
        mass = mass_outside(
            sums.curvature[k], sums.squared_curvature[k], inside, self.design_effect * leverage
        )

        block = Block(features, mine, log_odds, weights, self.cells[rows], coupling)
        rest = (1 + mirrored) * mass, sums.gradient[k], sums.net[k]
        correction, leverages = corrections_of(
            block, Remainder(self.covariance, sums.penalty[k], *rest)
        )
        return correction, float(np.sort(leverages)[len(rows) // 2])

    def _compensation(self, rows: Array, mine: Array, log_odds: Array) -> Array:
        """How far each row's other logits move to make up for a change in this one."""
        share, rest = expit(log_odds), expit(-log_odds)
        own_squared = expit(self.sums.own_log_odds[rows]) ** 2
        squares = self.sums.competitor_squares[rows] + ~mine * (own_squared - share**2)
        leverage = np.where(mine, self.mean_leverage, self.leverages[self.of_row[rows]])
        weights = self.model.row_weights[rows] * self.design_effects[rows]
        return np.asarray(share * leverage * weights * np.minimum(squares / rest, rest).clip(0))

    def lifts(self) -> Array:
        """How far each row's own logit stands above that logit's mean on other classes' rows."""
        sums, rows = self.sums, np.bincount(self.of_row)
        own = sums.normaliser + log_expit(sums.own_log_odds)
        total = len(own) * (self.model.weights @ sums.centre + self.model.bias)
        usual = (total - np.bincount(self.of_row, own)) / (len(own) - rows)
        return np.asarray(own - usual[self.of_row])

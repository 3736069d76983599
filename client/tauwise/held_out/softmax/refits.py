"""The held-out logits of a softmax at its minimum: from the one fit, or by folds where need be.

One fit leaves a group out a class at a time. If a speaker says every word, the model would still
know the voice from the other words, and take the missing word for one of those.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from tauwise._typing import Codes
from tauwise.constants import CONSTANTS
from tauwise.data.dataset import Dataset, Distinct
from tauwise.data.groups import folds_of, renumbered, sums_by
from tauwise.held_out.binary.design import Design
from tauwise.held_out.record import FOLDS, ROWS_TO_MATCH, HeldOut, stretched
from tauwise.held_out.softmax.block import LARGEST_BLOCK
from tauwise.held_out.softmax.logits import HeldOutLogits
from tauwise.held_out.softmax.optimum import minimised, untrained
from tauwise.held_out.softmax.residuals import Softmax

_STEPS, _PROJECTIONS = 100, 32


def held_out_at_minimum(model: Softmax, X: Any, data: Dataset, design: Design) -> HeldOut:
    """`design` is of the distinct rows. Surrogates share one, so its axes are found once."""
    from_blocks, rows = HeldOutLogits(model, X, data), data.distinct
    if not needs_folds(X, data):
        return HeldOut(from_blocks, "one_fit")
    logits = from_blocks[np.arange(X.shape[0])]
    folds = folds_of(rows.of_row, rows.groups, FOLDS)
    for fold in np.unique(folds):
        # A class that lies wholly in one fold stays in training, and keeps its logits from one fit.
        out = (folds == fold) & np.isin(rows.of_row, rows.of_row[folds != fold])
        without = replace(model, row_weights=model.row_weights * ~out, penalty=from_blocks.penalty)
        # Begun at the model's own weights, a search that stops short would remember these rows.
        refitted = minimised(untrained(without, rows.of_row), design, rows.of_row, _STEPS)
        shared = np.flatnonzero(~out)[:: 1 + len(out) // ROWS_TO_MATCH]
        wanted, found = (each.logits(design.matrix[shared]) for each in (model, refitted))
        new = np.flatnonzero(rows.spread(out, np.zeros(X.shape[0], bool)))
        logits[new] = stretched(wanted, found, rows.weights[shared], refitted.logits(X[new]))
    return HeldOut(logits, "out_of_fold")


def needs_folds(X: Any, data: Dataset) -> bool:
    """For groups that span classes. But one fit is far better at placing a class of a few rows, so
    if there is one, those classes must be seen to have something in common."""
    if (rows := data.distinct).groups is None:
        return False
    cells = renumbered(rows.groups * len(data.counts) + rows.of_row)
    spanning, ample = cells.max() > rows.groups.max(), data.counts.min() >= CONSTANTS.ample_class
    if (spanning and ample) or np.bincount(cells).max() > LARGEST_BLOCK:
        return True
    shared = _shared_across_classes(X, rows, cells) if spanning else 0
    return shared / len(data.counts) > CONSTANTS.shared_across_classes


def _shared_across_classes(X: Any, rows: Distinct, cells: Codes) -> float:
    """A row's summed correlations with the rows of other classes in its group, on average."""
    directions = np.random.default_rng(0).standard_normal((X.shape[1], _PROJECTIONS), X.dtype)
    values = rows.of(np.asarray(X @ directions, float))
    values -= (sums_by(rows.of_row, values) / np.bincount(rows.of_row)[:, None])[rows.of_row]
    by_group, by_cell = (np.sum(sums_by(each, values) ** 2) for each in (rows.groups, cells))
    return float((by_group - by_cell) / (np.sum(values**2) or 1))

"""Which rows of many classes are held out exactly, and go into the summary."""

import numpy as np

from tauwise._typing import Codes
from tauwise.data.dataset import Dataset
from tauwise.data.groups import renumbered

_SAMPLE_ROWS, _MOST_ROWS_OF_A_CLASS = 8000, 2048
_BATCH_CELLS = 2**23


def sample_of(data: Dataset) -> Codes:
    """Distinct rows, sorted by class and group: all of a small class, and of a large one a random
    choice of whole groups."""
    rows, count = data.distinct, len(data.counts)
    groups = np.arange(len(rows.of_row)) if rows.groups is None else rows.groups
    order = np.lexsort((np.random.default_rng(0).random(groups.max() + 1)[groups], rows.of_row))
    sizes = np.bincount(rows.of_row)
    # Large classes share equally what the small ones leave.
    ascending = np.sort(sizes)
    left = max(_SAMPLE_ROWS, 2 * count) - ascending.cumsum() + ascending
    most = min((left // np.arange(count, 0, -1)).max(), _MOST_ROWS_OF_A_CLASS)
    rank = np.arange(len(order)) - np.repeat(sizes.cumsum() - sizes, sizes)
    return np.asarray(rows.positions[order[rank < most]])


def batches_of(data: Dataset, rows: Codes) -> list[Codes]:
    """The rows in batches whose logits fit in memory, each an even sample of whole groups."""
    count = 1 + len(rows) * len(data.counts) // _BATCH_CELLS
    turn = renumbered(data.held_out_groups[rows]) % count
    return [rows[turn == batch] for batch in np.unique(turn)]

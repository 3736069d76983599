"""Which rows of many classes are held out exactly, and go into the summary."""

import numpy as np

from tauwise._typing import Codes
from tauwise.data.dataset import Dataset
from tauwise.data.groups import even_sample, renumbered

_SAMPLE_ROWS, _MOST_OF_A_CLASS = 8000, 2048
_BATCH_CELLS = 2**23


def sample_of(data: Dataset) -> Codes:
    """Of the distinct rows, sorted by class and group."""
    rows, total = data.distinct, max(_SAMPLE_ROWS, 2 * len(data.counts))
    return np.asarray(
        rows.positions[even_sample(rows.of_row, rows.groups, total, _MOST_OF_A_CLASS)]
    )


def batches_of(data: Dataset, rows: Codes) -> list[Codes]:
    """The rows in batches whose logits fit in memory, each an even sample of whole groups."""
    count = 1 + len(rows) * len(data.counts) // _BATCH_CELLS
    turn = renumbered(data.held_out_groups[rows]) % count
    return [rows[turn == batch] for batch in np.unique(turn)]

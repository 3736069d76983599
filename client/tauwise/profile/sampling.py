"""A random sample of each class's rows that is the same however the rows are split.

Each row has a random key that depends only on its position in the whole, and is sampled if that is
under its class's quota over the class's rows. This bar only falls as more rows come, so the sample
of two parts is found among their two samples. A hash of the row's values would not do for a key:
it takes all the copies of a row or none.
"""

import numpy as np

from tauwise._typing import Array

# A class keeps this many values, within these bounds on its rows. Narrow rows are cheap, and the
# scores of a few columns are the furthest from bell-shaped, so that their tails need the most rows.
_SAMPLE_VALUES = 3 * 2**20
_SAMPLE_ROWS = (4096, 16_384)


def keys_from(first_row: int, rows: int) -> Array:
    """The keys of consecutive rows, between 0 and 1."""
    return np.random.Generator(np.random.PCG64(0).advance(first_row)).random(rows)


def is_sampled(keys: Array, of_row: Array, counts: Array, d: int) -> Array:
    """Whether each row is. More than four classes share what four would keep."""
    quota = np.clip(_SAMPLE_VALUES // d, *_SAMPLE_ROWS) * 4 / max(4, len(counts))
    return np.asarray(keys * counts[of_row] < quota)


def sample(of_row: Array, counts: Array, d: int) -> list[Array]:
    """For each class, the places of its sampled rows among all the rows."""
    kept = np.flatnonzero(is_sampled(keys_from(0, len(of_row)), of_row, counts, d))
    return [kept[of_row[kept] == k] for k in range(len(counts))]

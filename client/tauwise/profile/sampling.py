"""A random sample of each class's rows that is the same however the rows are split.

Each row has a random key that depends only on its position in the whole, and a class's sample is
its rows of lowest key. So the sample of two parts is found among their two samples. A hash of the
row's values would not do for a key: it takes all the copies of a row or none.
"""

import numpy as np

from tauwise._typing import Array

# A class keeps this many values, within these bounds on its rows. Narrow rows are cheap, and the
# scores of a few columns are the furthest from bell-shaped, so that their tails need the most rows.
_SAMPLE_VALUES = 3 * 2**20
_SAMPLE_ROWS = (4096, 16_384)
# More than four classes share what four would keep, down to this many rows each.
_FEWEST_ROWS = 8


def keys_from(first_row: int, rows: int) -> Array:
    """The keys of consecutive rows, between 0 and 1."""
    return np.random.Generator(np.random.PCG64(0).advance(first_row)).random(rows)


def quota(classes: int, d: int) -> int:
    """The most rows to keep of each class. It never rises as more classes come to light."""
    rows = int(np.clip(_SAMPLE_VALUES // d, *_SAMPLE_ROWS))
    return max(_FEWEST_ROWS, 4 * rows // max(4, classes))


def sample(keys: Array, of_row: Array, classes: int, d: int) -> list[Array]:
    """For each class, the places of the rows to keep, in ascending order."""
    most = quota(classes, d)
    by_class = np.argsort(of_row.astype(np.min_scalar_type(classes)), kind="stable")
    members = np.split(by_class, np.bincount(of_row, minlength=classes).cumsum()[:-1])
    return [
        rows if len(rows) <= most else np.sort(rows[np.argpartition(keys[rows], most)[:most]])
        for rows in members
    ]

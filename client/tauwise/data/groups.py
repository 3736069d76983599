"""Which rows must be held out together."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from tauwise._typing import Array, Codes
from tauwise.constants import CONSTANTS
from tauwise.data.labels import distinct, is_missing, one_per_row


def groups_of(groups: Any, rows: int) -> Codes | None:
    """Each row's group, numbered from 0. A row whose group is missing is a group by itself."""
    if groups is None:
        return None
    found, codes = distinct(one_per_row(groups, rows, "groups"))
    alone = np.array([is_missing(group) for group in found])[codes]
    return renumbered(np.where(alone, -1 - np.arange(rows), codes))


def joined(groups: Codes, copies: Codes) -> Codes:
    """The smallest sets of rows that split neither a group nor a row's copies."""
    rows = len(copies)
    links = sparse.coo_array((np.ones(rows), (groups, rows + copies)), shape=(2 * rows,) * 2)
    both = renumbered(connected_components(links, directed=False)[1][groups])
    # Rows that chain many groups together are commonplaces, which new groups will have too.
    chained = np.bincount(both).max() > CONSTANTS.longest_chain * np.bincount(groups).max()
    return groups if chained else both


def groups_per_class(of_row: Codes, groups: Codes) -> Array:
    """How many groups have rows of each class."""
    classes = of_row.max() + 1
    return np.bincount(np.unique(groups * classes + of_row) % classes)


def folds_of(of_row: Codes, groups: Codes | None, count: int, seed: Any = 0) -> Codes:
    """Each row's fold, of at most `count`. No group is split, and each class is spread evenly.

    Unlike `StratifiedGroupKFold`, this takes classes of fewer rows than folds, and is quick with
    a million groups.
    """
    groups = np.arange(len(of_row)) if groups is None else groups
    # A group goes with its rarest class. Those of a class are dealt out in a random order.
    rank = np.argsort(np.argsort(np.bincount(of_row), kind="stable"))[of_row]
    rarest = np.full(groups.max() + 1, rank.max())
    np.minimum.at(rarest, groups, rank)
    order = np.lexsort((np.random.default_rng(seed).random(len(rarest)), rarest))
    return np.argsort(order)[groups] % count


def even_sample(of_row: Codes, groups: Codes | None, total: int, most: int) -> Codes:
    """About `total` rows, sorted by class and group: all of a small class, and of a large one up to
    `most`, from groups that are drawn at random."""
    groups = np.arange(len(of_row)) if groups is None else groups
    order = np.lexsort((np.random.default_rng(0).random(groups.max() + 1)[groups], of_row))
    sizes = np.bincount(of_row)
    # Large classes share equally what the small ones leave.
    ascending = np.sort(sizes)
    left = total - ascending.cumsum() + ascending
    most = min((left // np.arange(len(sizes), 0, -1)).max(), most)
    rank = np.arange(len(order)) - np.repeat(sizes.cumsum() - sizes, sizes)
    return np.asarray(order[rank < most])


def sums_by(codes: Codes | None, values: Array) -> Array:
    """Of the rows that share each code. With no codes, each row stands alone."""
    return values if codes is None else np.asarray(indicators(codes).T @ values)


def indicators(codes: Codes) -> Any:
    """A sparse matrix with a 1 in each row, in its code's column."""
    return sparse.csr_array((np.ones(len(codes)), codes, np.arange(len(codes) + 1)))


def renumbered(codes: Array) -> Codes:
    """From 0, in the order of first appearance."""
    _, first, places = np.unique(codes, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[places]

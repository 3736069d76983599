"""Fitted trees as a few flat arrays, which are small to save and quick for one row.

scikit-learn's own keep every class's count at every node, and are called one at a time.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from tauwise._typing import Array

_LEVELS_AT_ONCE = 4


class Tree(NamedTuple):
    """A value of each for every node, from the root on."""

    is_leaf: Array
    columns: Array
    thresholds: Array
    left: Array
    right: Array
    values: Array
    """(nodes, outputs)"""


@dataclass(frozen=True)
class Trees:
    """Called on rows, it sums the values at the leaves that they reach."""

    roots: Array
    columns: Array
    thresholds: Array
    children: Array
    """(nodes, 2) A leaf leads to itself."""
    values: Any
    """(nodes, outputs), in CSR form."""

    @classmethod
    def of(cls, trees: Iterable[Tree]) -> "Trees":
        trees = list(trees)
        sizes = [len(tree.is_leaf) for tree in trees]
        is_leaf, columns, thresholds, left, right = (
            np.concatenate([tree[field] for tree in trees]) for field in range(5)
        )
        roots, leaf = np.cumsum(sizes) - sizes, is_leaf[:, None]
        children = np.column_stack([left, right]) + np.repeat(roots, sizes)[:, None]
        values = [sparse.csr_array(tree.values * tree.is_leaf[:, None]) for tree in trees]
        return cls(
            roots,
            np.where(is_leaf, 0, columns),
            thresholds.astype(np.float32),
            np.where(leaf, np.arange(len(leaf))[:, None], children),
            sparse.vstack(values, format="csr", dtype=np.float32),
        )

    def __call__(self, X: Array) -> Array:
        leaves = self._leaves(X)
        ends = np.arange(0, len(leaves) + 1, len(self.roots))
        visits = np.ones(len(leaves), np.float32), leaves, ends
        values = sparse.csr_array(visits, shape=(len(X), len(self.columns))) @ self.values
        return np.asarray(values.toarray())

    def _leaves(self, X: Array) -> Array:
        """For each row, each tree's. All descend together, and those that arrive drop out."""
        nodes, cells = np.tile(self.roots, len(X)), X.ravel()
        starts = np.arange(0, X.size, X.shape[1]).repeat(len(self.roots))
        leaves, descending = np.empty_like(nodes), np.arange(len(nodes))
        while len(nodes):
            for _ in range(_LEVELS_AT_ONCE):
                above = cells.take(self.columns.take(nodes) + starts) > self.thresholds.take(nodes)
                nodes = self.children.take(2 * nodes + above)
            leaves[descending] = nodes
            left = np.flatnonzero(self.children.take(2 * nodes) != nodes)
            nodes, starts, descending = nodes.take(left), starts.take(left), descending.take(left)
        return leaves

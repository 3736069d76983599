"""A random forest whose out-of-bag scores hold for groups and for classes of a few rows.

scikit-learn's draws its rows without regard to either.
"""

from dataclasses import dataclass

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.parallel import Parallel, delayed

from tauwise._progress import tracked_if_long
from tauwise._typing import Array, Codes
from tauwise.constants import CONSTANTS
from tauwise.data.groups import folds_of
from tauwise.ensemble.trees import Tree, Trees

_FOLDS = 3
# These bound the time of a fit and of a prediction, however many rows there are.
_MOST_ROWS, _MOST_DEPTH = 3000, 12


@dataclass(frozen=True)
class Forest:
    trees: Trees

    def __call__(self, X: Array) -> Array:
        return _log_shares(self.trees(X))


def fit_forest(
    X: Array, of_row: Codes, weights: Array, groups: Codes | None, seed: int, n_jobs: int | None
) -> tuple[Forest, Array]:
    """With each row's scores from the trees that were grown without its group.

    Each random split into three folds grows three trees. So every tree sees two thirds of each
    class, and every row is out of bag for a third of the trees.
    """
    splits = tracked_if_long(range(CONSTANTS.trees // _FOLDS), "trees")
    grown = Parallel(n_jobs, prefer="threads", return_as="generator")(
        delayed(_three_trees)(X, of_row, weights, groups, [seed, split]) for split in splits
    )
    trees, out_of_bag = list[Tree](), np.zeros((len(X), of_row.max() + 1))
    for some, shares in grown:
        trees += some
        out_of_bag += shares
    return Forest(Trees.of(trees)), _log_shares(out_of_bag * _FOLDS / len(trees))


def _three_trees(
    X: Array, of_row: Codes, weights: Array, groups: Codes | None, seed: list[int]
) -> tuple[list[Tree], Array]:
    random, classes = np.random.default_rng(seed), of_row.max() + 1
    folds = folds_of(of_row, groups, _FOLDS, random)
    trees, out_of_bag = [], np.zeros((len(X), classes))
    # A large class is thinned, and its remaining rows take on the weight of the others.
    kept_share = np.minimum(1, _MOST_ROWS / classes / np.bincount(of_row))[of_row]
    for fold in range(_FOLDS):
        rows = np.flatnonzero((folds != fold) & (random.random(len(X)) < kept_share))
        # A weightless row of each class keeps the classes' numbers the same in every tree.
        labels = np.append(of_row[rows], np.arange(classes))
        in_bag = np.append(weights[rows] / kept_share[rows], np.zeros(classes))
        tree = DecisionTreeClassifier(
            criterion="entropy" if classes == 2 else "gini",
            max_depth=_MOST_DEPTH,
            min_samples_leaf=CONSTANTS.leaf_rows if classes == 2 else 1,
            max_features="sqrt",
            random_state=random.integers(2**31),
        )
        with config_context(skip_parameter_validation=True):
            tree.fit(X[np.append(rows, [0] * classes)], labels, in_bag, check_input=False)
        grown = tree.tree_
        splits = grown.feature, grown.threshold, grown.children_left, grown.children_right
        trees.append(Tree(grown.feature < 0, *splits, grown.value[:, 0] / CONSTANTS.trees))
        out_of_bag[folds == fold] = grown.predict(X[folds == fold])
    return trees, out_of_bag


def _log_shares(shares: Array) -> Array:
    """For two classes, the log-odds of the later."""
    logs: Array = np.log(shares + CONSTANTS.forest_floor / shares.shape[1])
    return np.diff(logs) if logs.shape[1] == 2 else logs

"""Gradient-boosted trees, which find the few columns that interact once there are rows enough."""

from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from tauwise._threads import one_openmp_thread
from tauwise._typing import Array, Codes
from tauwise.constants import CONSTANTS
from tauwise.data.groups import folds_of
from tauwise.ensemble.folds import fit_with_folds
from tauwise.ensemble.trees import Tree, Trees

_FOLDS, _BINS = 3, 128


def fit_boosted(
    X: Array, of_row: Codes, weights: Array, groups: Codes | None, seed: int, n_jobs: int | None
) -> tuple[Trees, Array]:
    """With each row's held-out scores."""
    folds, rarest = folds_of(of_row, groups, _FOLDS, seed), np.bincount(of_row).min()
    # More rows bear a longer path, and it is made of longer steps, so that prediction stays quick.
    rate = float(np.clip(CONSTANTS.boosting_rate * np.sqrt(rarest / 100), 0, 0.25))
    # The booster's own weighted quantiles would take ten times as long as its trees.
    edges = np.quantile(
        X[:: 1 + len(X) // 10_000], np.arange(_BINS) / _BINS, axis=0, method="lower"
    ).T
    bins = np.column_stack([np.uint8(e.searchsorted(x)) for e, x in zip(edges, X.T, strict=True)])
    weights = weights / weights.mean()

    def fit(rows: Array) -> Trees:
        booster = HistGradientBoostingClassifier(
            learning_rate=rate,
            max_iter=CONSTANTS.boosting_rounds,
            max_depth=CONSTANTS.boosting_depth,
            min_samples_leaf=10,
            l2_regularization=5,
            max_features=0.3,
            early_stopping=False,
            random_state=seed,
        )
        with one_openmp_thread():
            return _flattened(booster.fit(bins[rows], of_row[rows], weights[rows]), edges)

    return fit_with_folds(fit, X, folds, "boosting", n_jobs)


def _flattened(booster: Any, edges: Array) -> Trees:
    """Without the starting constant, which the threshold or the shifts take up."""
    trees, outputs = [], np.eye(booster.n_trees_per_iteration_)
    for predictors in booster._predictors:
        for nodes, output in zip((each.nodes for each in predictors), outputs, strict=True):
            columns, values = nodes["feature_idx"], np.outer(nodes["value"], output)
            thresholds = edges[columns, nodes["num_threshold"].clip(0, _BINS - 1).astype(int)]
            is_leaf = nodes["is_leaf"] > 0
            trees.append(Tree(is_leaf, columns, thresholds, nodes["left"], nodes["right"], values))
    return Trees.of(trees)

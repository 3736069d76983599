"""Held-out scores for the members that no one fit can give them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.utils.parallel import Parallel, delayed

from tauwise._progress import tracked_if_long
from tauwise._typing import Array, Codes
from tauwise.ensemble.feature_maps import batches_of


def fit_with_folds(
    fit: Callable[[Array], Any], X: Array, folds: Codes, title: str, n_jobs: int | None = None
) -> tuple[Any, Array]:
    """The fit to all rows, and each row's scores from a fit to the other folds. `fit` takes a mask
    of the rows."""
    parts = tracked_if_long([folds != fold for fold in range(folds.max() + 2)], title)
    *of_folds, whole = Parallel(n_jobs, prefer="threads")(map(delayed(fit), parts))
    held_out = np.empty((len(X), whole(X[:1]).shape[1]))
    for fold, model in enumerate(of_folds):
        for batch in batches_of(np.flatnonzero(folds == fold)):
            held_out[batch] = model(X[batch])
    return whole, held_out


def without(out: Array, weights: Array, of_row: Codes) -> Array:
    """The rest of each class takes on the weight of its rows that are left out."""
    left = np.bincount(of_row, weights * ~out) / np.bincount(of_row, weights)
    return np.asarray(weights * ~out / left.clip(1e-9)[of_row])

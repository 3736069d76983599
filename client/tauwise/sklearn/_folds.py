"""Held-out scores by cross-validation, for a model that one fit cannot describe."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import check_cv
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder
from sklearn.utils.parallel import Parallel, delayed

from tauwise._errors import DataError
from tauwise._typing import Array, Codes
from tauwise.data.dataset import Dataset
from tauwise.data.groups import folds_of
from tauwise.held_out.linear import is_unpenalised_least_squares
from tauwise.held_out.record import FOLDS, ROWS_TO_MATCH
from tauwise.sklearn._fitting import Fitting, copy_of, rows_to_score
from tauwise.sklearn._pipelines import steps_of
from tauwise.sklearn._scores import gives_probabilities, in_units_of, scores_of

_MOST_FOLDS = 40


def out_of_fold(model: Any, fitted: Array, data: Dataset, fitting: Fitting) -> Array:
    """Each row's scores from a copy of the model that was trained without its group.

    `fitted` are the model's own. A row that no fold holds out has NaN.
    """
    splits = list(_splits(model, data, fitting))
    found = Parallel(fitting.n_jobs)(
        delayed(_one_fold)(model, fitted, data, fitting, *split) for split in splits
    )
    scores = np.full_like(fitted, np.nan)
    for (_, left_out), values in zip(splits, found, strict=True):
        scores[left_out] = values
    known = np.bincount(data.classes.of_row, np.isfinite(scores).reshape(len(scores), -1)[:, 0])
    if not known.any() or (data.is_binary and not known.all()):
        message = (
            f"No row with the label {data.classes.labels[known.argmin()]!r} was held out and "
            "scored. Give a `cv` that tests on each class, such as StratifiedKFold."
        )
        raise DataError("too_few_rows", "cv", message)
    return scores


def _folds_for(model: Any, rows: int) -> int:
    """The error of unpenalised least squares, as in LDA, peaks where it has as many rows as
    columns. So its folds each take no more than the usual share of the distance to that peak."""
    if not is_unpenalised_least_squares(last := steps_of(model)[1]):
        return FOLDS
    distance = max(abs(rows - last.n_features_in_), 1)
    return int(np.clip(FOLDS * rows / distance, FOLDS, _MOST_FOLDS))


def _splits(model: Any, data: Dataset, fitting: Fitting) -> Iterator[tuple[Codes, Codes]]:
    """The rows to train on and to hold out. Each row is held out at most once, with its copies."""
    groups, of_row = data.held_out_groups, data.classes.of_row
    if fitting.cv is None or isinstance(fitting.cv, Integral):
        wanted = _folds_for(model, len(data.distinct.of_row)) if fitting.cv is None else fitting.cv
        count = check_cv(wanted).get_n_splits()
        folds = folds_of(of_row, groups, count, fitting.seed)
        pairs = ((folds != fold, folds == fold) for fold in range(folds.max() + 1))
    else:
        splitter, given = check_cv(fitting.cv), data.rows.groups
        split = splitter.split(data.rows.X, of_row, **({} if given is None else {"groups": groups}))
        pairs = (_as_masks(data, *rows) for rows in split)
    done = np.zeros(len(of_row), bool)
    for train, test in pairs:
        # A class that lies wholly in one fold stays in training, or it would have no score.
        absent = (np.bincount(of_row, train * data.weights) == 0)[of_row] & (data.y.ndim == 1)
        if (test := test & ~done & ~absent).any():
            done |= test
            yield np.flatnonzero(train | absent), np.flatnonzero(test)


def _as_masks(data: Dataset, train: Codes, test: Codes) -> tuple[Array, Array]:
    """Of a splitter's fold, whose training rows lose any copies of its test rows."""
    groups = data.rows.groups
    if groups is not None and np.isin(groups[test], groups[train]).any():
        message = (
            "`cv` puts rows of one group on both sides of a split, so its errors would not be "
            "those of new groups. Give a splitter such as StratifiedGroupKFold, or leave `cv` out."
        )
        raise DataError("groups_split", "cv", message)
    held_out = np.isin(data.copies, data.copies[test[data.weights[test] > 0]])
    training, testing = (np.isin(np.arange(data.rows.count), rows) for rows in (train, test))
    # If that leaves none, the folds are copies of each other, and were meant to be.
    return (training & ~held_out, held_out) if (training & ~held_out).any() else (training, testing)


def _one_fold(
    model: Any, fitted: Array, data: Dataset, fitting: Fitting, kept: Codes, left_out: Codes
) -> Array:
    try:
        refitted = fitting.fit(
            _taking_new_categories(copy_of(model, fitting.fit_params)), data, kept
        )
    except ValueError as error:
        message = (
            "The estimator must be fitted to part of the rows, to show how it scores the "
            f"others, and with {len(kept):,} of the {len(fitted):,} it fails: {error}"
        )
        raise DataError("not_fitted", "estimator", message) from error

    def scores_at(rows: Codes) -> Array:
        X = rows_to_score(refitted, data.rows.X, rows, kept)
        try:
            return scores_of(refitted, X, data.y.ndim == 2)
        except (ValueError, IndexError):
            # A row may have a value that the model takes only if it was trained on it.
            if len(rows) == 1:
                return np.full_like(fitted[rows], np.nan)
            return np.concatenate([scores_at(half) for half in np.array_split(rows, 2)])

    if gives_probabilities(model):
        return scores_at(left_out)
    shared = kept[data.weights[kept] > 0][:: 1 + len(kept) // ROWS_TO_MATCH]
    own, weights = scores_at(shared), data.weights[shared]
    return in_units_of(model, fitted[shared], own, weights, scores_at(left_out))


def _taking_new_categories(model: Any) -> Any:
    """The held-out rows may have categories that the others lack."""
    for part in model.get_params().values():
        unfitted = not hasattr(part, "categories_")  # a frozen encoder is the user's own
        if unfitted and getattr(part, "handle_unknown", None) == "error":
            if isinstance(part, OneHotEncoder):
                part.set_params(handle_unknown="ignore")
            elif isinstance(part, OrdinalEncoder):
                part.set_params(handle_unknown="use_encoded_value", unknown_value=-1)
    return model

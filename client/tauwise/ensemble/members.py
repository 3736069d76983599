"""The members beside the linear one, each with its rows' held-out scores."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from tauwise._progress import tracked_if_long
from tauwise._threads import threads_for
from tauwise._typing import Array
from tauwise.constants import CONSTANTS
from tauwise.data.dataset import Distinct
from tauwise.data.groups import even_sample, groups_per_class, renumbered
from tauwise.ensemble.boosting import fit_boosted
from tauwise.ensemble.feature_maps import FourierFeatures, Ramps, batches_of
from tauwise.ensemble.forest import fit_forest
from tauwise.ensemble.heads import fit_heads

# A head is fitted to at most this many rows, and the others are new to it.
_HEAD_ROWS = 8000
# A head's features fall from the second number to the first, to keep to so many multiplications.
_HEAD_FEATURES, _HEAD_WORK = (1024, 4096), 1.5e9
# Classes times the root of the columns, past which a tree's search for splits takes too long.
_FOREST_WORK = 700
# Classes times columns, past which boosting does.
_BOOSTING_WORK = 600


@dataclass(frozen=True)
class Candidate:
    member: str
    model: Any
    """From dense, centred rows to their scores."""
    held_out: Array
    """(rows, outputs) NaN for a row that could not be held out."""


def nonlinear_candidates(
    X: Array, rows: Distinct, seed: int, n_jobs: int | None
) -> Iterator[Candidate]:
    """They are trained with the square root of balanced class weights."""
    if not np.ptp(X, axis=0).any():  # their scores would differ only by rounding and by fold
        return
    totals = np.bincount(rows.of_row, rows.weights)
    weights = rows.weights / np.sqrt(totals[rows.of_row])
    yield from _heads(X, rows, weights, seed)
    if len(totals) * X.shape[1] ** 0.5 <= _FOREST_WORK:
        yield Candidate("forest", *fit_forest(X, rows.of_row, weights, rows.groups, seed, n_jobs))
    groups = np.arange(len(X)) if rows.groups is None else rows.groups
    ample = np.bincount(rows.of_row).min() >= CONSTANTS.boosting_rows
    if (
        ample
        and groups_per_class(rows.of_row, groups).min() > 2
        and len(totals) * X.shape[1] <= _BOOSTING_WORK
    ):
        yield Candidate(
            "boosting", *fit_boosted(X, rows.of_row, weights, rows.groups, seed, n_jobs)
        )


def _heads(X: Array, rows: Distinct, weights: Array, seed: int) -> Iterator[Candidate]:
    kept = np.sort(even_sample(rows.of_row, None, _HEAD_ROWS, _HEAD_ROWS))
    sample, of_row, others = X[kept], rows.of_row[kept], np.setdiff1d(np.arange(len(X)), kept)
    weights = weights[kept] * (np.bincount(rows.of_row) / np.bincount(of_row))[of_row]
    groups = None if rows.groups is None else renumbered(rows.groups[kept])
    if rows.groups is not None:  # a row is not new to a head that has seen its group
        others = others[~np.isin(rows.groups[others], rows.groups[kept])]
    count = int(np.clip(_HEAD_WORK / len(kept) ** 2, *_HEAD_FEATURES))
    maps = {"additive": Ramps.of(sample, count), "kernel": FourierFeatures.of(sample, count, seed)}
    for name, feature_map in tracked_if_long(maps.items(), "heads"):
        if not feature_map(X[:1]).size:
            continue
        with threads_for(len(kept) * count * min(len(kept), count)):
            heads, scores = zip(
                *fit_heads(feature_map, sample, of_row, weights, groups), strict=True
            )
        held_out = np.full((len(heads), len(X), scores[0].shape[1]), np.nan)
        held_out[:, kept] = scores
        for batch in batches_of(others):
            features = feature_map(X[batch])
            held_out[:, batch] = [features @ head.weights + head.bias for head in heads]
        yield from (Candidate(name, *each) for each in zip(heads, held_out, strict=True))

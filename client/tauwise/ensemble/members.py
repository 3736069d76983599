"""The members beside the linear one, each with its rows' held-out scores."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from tauwise._progress import tracked_if_long
from tauwise._threads import threads_for
from tauwise._typing import Array
from tauwise.constants import CONSTANTS
from tauwise.data.dataset import Distinct
from tauwise.data.groups import even_sample, folds_of, groups_per_class, renumbered
from tauwise.ensemble.adaptive import fit_adaptive
from tauwise.ensemble.boosting import fit_boosted
from tauwise.ensemble.feature_maps import FourierFeatures, Ramps, batches_of
from tauwise.ensemble.folds import without
from tauwise.ensemble.forest import fit_forest
from tauwise.ensemble.heads import fit_heads

# With more columns, the Fourier features' directions take too long to draw.
WIDE_COLUMNS = 4096
# A head is fitted to at most this many rows, and the others are new to it.
_HEAD_ROWS, _HEAD_FOLDS = 8000, 5
# A head's features fall from the second number to the first, to keep to so many multiplications.
_HEAD_FEATURES, _HEAD_WORK = (1024, 4096), 1.5e9
# More Fourier features take most of a prediction's time, and gain 0.04 points on tables.
_WAVES_TO_A_COLUMN = 8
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
    groups = np.arange(len(X)) if rows.groups is None else rows.groups
    rarest = np.bincount(rows.of_row).min()
    has_folds = groups_per_class(rows.of_row, groups).min() > 2
    yield from (heads := list(_heads(X, rows, weights, seed)))
    ramps = [head.model.features_of for head in heads if head.member == "additive"]
    if ramps and has_folds and len(totals) == 2 and rarest <= CONSTANTS.adaptive_rows:
        adaptive = fit_adaptive(ramps[0], X, rows.of_row, weights, rows.groups, seed)
        yield Candidate("adaptive", *adaptive)
    # Trees break ties between splits by the last bits of the weights, so those are dropped.
    fractions, exponents = np.frexp(weights)
    weights = np.ldexp(np.round(fractions * 256) / 256, exponents)
    given = X, rows.of_row, weights, rows.groups, seed, n_jobs
    if len(totals) * X.shape[1] ** 0.5 <= _FOREST_WORK:
        yield Candidate("forest", *fit_forest(*given))
    ample = has_folds and rarest >= CONSTANTS.boosting_rows
    if ample and len(totals) * X.shape[1] <= _BOOSTING_WORK:
        yield Candidate("boosting", *fit_boosted(*given))


def _heads(X: Array, rows: Distinct, weights: Array, seed: int) -> Iterator[Candidate]:
    kept = np.sort(even_sample(rows.of_row, None, _HEAD_ROWS, _HEAD_ROWS))
    sample, of_row, others = X[kept], rows.of_row[kept], np.setdiff1d(np.arange(len(X)), kept)
    weights = weights[kept] * (np.bincount(rows.of_row) / np.bincount(of_row))[of_row]
    groups, folds = None if rows.groups is None else renumbered(rows.groups[kept]), []
    # A row is not new to a head that has seen its group, and one fit holds out only its own rows.
    # Then all go by folds, or else a large class would be scored otherwise than a small one.
    if rows.groups is not None and np.isin(rows.groups[others], rows.groups[kept]).any():
        of_fold, groups = folds_of(rows.of_row, rows.groups, _HEAD_FOLDS, seed), None
        folds = [of_fold == fold for fold in np.unique(of_fold)]
    count = int(np.clip(_HEAD_WORK / len(kept) ** 2, *_HEAD_FEATURES))
    waves = int(np.clip(_WAVES_TO_A_COLUMN * X.shape[1], _HEAD_FEATURES[0], count))
    maps: dict[str, Any] = {"additive": Ramps.of(sample, count)}
    if X.shape[1] <= WIDE_COLUMNS:
        maps["kernel"] = FourierFeatures.of(sample, waves, seed)
    for name, feature_map in tracked_if_long(maps.items(), "heads"):
        if not feature_map(X[:1]).size:
            continue
        fit = partial(fit_heads, feature_map, sample, of_row, groups=groups)
        with threads_for(len(kept) * count * min(len(kept), count)):
            heads, scores = zip(*fit(weights), strict=True)
            parts = [
                (np.flatnonzero(out), [h for h, _ in fit(without(out[kept], weights, of_row))])
                for out in folds
            ]
        held_out = np.empty((len(heads), len(X), scores[0].shape[1]))
        held_out[:, kept] = scores
        for new, unaware in parts or [(others, list(heads))]:
            for batch in batches_of(new):
                features = feature_map(X[batch])
                held_out[:, batch] = [features @ head.weights + head.bias for head in unaware]
        yield from (Candidate(name, *each) for each in zip(heads, held_out, strict=True))

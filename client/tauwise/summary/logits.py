"""The summary of many classes' held-out logits: a sample of rows, each with a few competitors.

A row keeps the other classes that are likeliest to beat it, and then ever fewer of the rest, each
of which stands for those ranked beside it. So the size hardly grows with the rows or the classes.
"""

import numpy as np

from tauwise._typing import Array, Json
from tauwise.data.dataset import Dataset
from tauwise.data.groups import renumbered
from tauwise.held_out.record import HeldOut
from tauwise.held_out.softmax.sampling import batches_of, sample_of

VERSION = 1
_ALL_COMPETITORS_UP_TO = 19
_NEAREST_COMPETITORS, _FURTHER_COMPETITORS = 10, 6
# Logits are kept as whole multiples of this share of their spread.
_RESOLUTION = 1 / 100
_MOST_STEPS = 10**6


def pack_logits(data: Dataset, held_out: HeldOut) -> Json:
    """The summary of three or more classes. Copies of a row count as one row of their weight."""
    distinct, classes = data.distinct, data.classes
    ranks, stands_for = _kept_ranks(len(classes.labels) - 1)
    parts: list[tuple[Array, Array, Array]] = []
    for batch in batches_of(data, sample_of(data)):
        logits = held_out.scores[batch]
        known = ~np.isnan(logits[:, 0])
        rows, logits = batch[known], logits[known]
        if not parts:
            means, spreads = _moments(logits, classes.of_row[rows])
        own = np.arange(len(rows)), classes.of_row[rows]
        margins = logits - logits[own][:, None]
        margins[own] = -np.inf
        # Competitors are ranked with the classes' sizes evened out, as the shifts will do.
        # The first is the strongest as trained.
        standing = means - logits
        standing -= standing.mean(axis=1, keepdims=True)  # a row's common level favours no class
        standing = (standing / np.sqrt(spreads * spreads.mean())).astype(np.float32)
        standing[own[0], margins.argmax(axis=1)], standing[own] = -np.inf, np.inf
        order = standing.argsort(axis=1)
        competitors = np.take_along_axis(order, _ranks(logits, order, ranks, stands_for), 1)
        parts.append((rows, competitors, np.take_along_axis(margins, competitors, axis=1)))
    rows, competitors, margins = map(np.concatenate, zip(*parts, strict=True))
    step = float(f"{np.sqrt(np.mean(spreads**2)) * _RESOLUTION:.3g}")
    # A margin keeps its sign, however small it is.
    steps = np.sign(margins) * np.abs(margins / step).round().clip(1, _MOST_STEPS)

    places, weights = distinct.places[rows], distinct.weights[distinct.places[rows]]
    sizes = np.bincount(distinct.of_row)
    return {
        "kind": "multiclass_scores",
        "version": VERSION,
        "method": held_out.method,
        "probabilities": held_out.probabilities,
        "labels": classes.labels,
        "counts": data.counts.tolist(),
        "shares": _short(data.shares),
        **({} if (sizes == data.counts).all() else {"distinct_counts": sizes.tolist()}),
        **({"shares_in_doubt": True} if data.shares_in_doubt else {}),
        "step": step,
        "means": np.round(means / step, 1).tolist(),
        "spreads": np.round(spreads / step, 1).tolist(),
        "stands_for": stands_for.tolist(),
        "classes": classes.of_row[rows].tolist(),
        "groups": None if distinct.groups is None else renumbered(distinct.groups[places]).tolist(),
        "weights": _short(weights / weights.max()) if np.ptp(weights) else None,
        "rivals": competitors.ravel().tolist(),
        "leads": steps.astype(int).ravel().tolist(),
    }


def _moments(logits: Array, of_row: Array) -> tuple[Array, Array]:
    """The mean and the spread of each class's logit over the other classes' rows, with the classes
    counted equally. What all of a row's logits have in common is left out."""
    weights = (1 / np.bincount(of_row)[of_row]).astype(logits.dtype)
    origin = logits.mean(axis=0, dtype=float)
    centred = logits - origin.astype(logits.dtype)
    centred -= centred.mean(axis=1, keepdims=True)
    centred[np.arange(len(of_row)), of_row] = 0
    total = (weights.sum() - np.bincount(of_row, weights, len(origin))).clip(1e-9)
    means = weights @ centred / total
    spreads = np.sqrt((weights @ centred**2 / total - means**2).clip(0))
    origin -= origin.mean()
    floor = max(1e-3 * spreads.max(), 1e-9 * float(np.abs(logits).max()), 1e-50)
    return origin + means, spreads.clip(floor)


def _kept_ranks(competitors: int) -> tuple[Array, Array]:
    """Which ranks are kept, and how many competitors each stands for."""
    if competitors <= _ALL_COMPETITORS_UP_TO:
        return np.arange(competitors), np.ones(competitors, int)
    further = (
        np.geomspace(_NEAREST_COMPETITORS, competitors, _FURTHER_COMPETITORS + 1)
        .round()
        .astype(int)
    )
    edges = np.union1d(np.arange(_NEAREST_COMPETITORS), further)
    return np.sqrt(edges[:-1] * (edges[1:] - 1)).round().astype(int), np.diff(edges)


def _ranks(logits: Array, order: Array, middles: Array, stands_for: Array) -> Array:
    """(rows, kept) Where competitors tie, as a tree's do, or lie along one feature, they rank
    alike in many rows, and a class that was never kept would seem to compete with none. There the
    one that stands for a stretch of ranks is drawn at random."""
    tied = np.count_nonzero(logits == logits.min(axis=1, keepdims=True), axis=1) > 1
    stand_ins = order[:, middles[-_FURTHER_COMPETITORS:]]
    _, kind, repeats = np.unique(stand_ins, axis=0, return_inverse=True, return_counts=True)
    alike = tied | (repeats[kind.ravel()] > 1)
    draws = np.random.default_rng(0).integers(stands_for, size=(len(logits), len(middles)))
    return np.where(alike[:, None], stands_for.cumsum() - stands_for + draws, middles)


def _short(shares: Array) -> list[float]:
    """To five digits, which shortens the JSON."""
    return [float(f"{share:.5g}") for share in shares.clip(1e-12).tolist()]

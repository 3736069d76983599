"""The summary of many classes' held-out logits: a sample of rows, each with a few of its rivals.

A row keeps the rivals that are likeliest to beat it, and then ever fewer of the others, each of
which stands for those ranked beside it. So the size hardly grows with the rows or the classes.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from tauwise._errors import DataError
from tauwise._typing import Array
from tauwise.data.labels import Classes

VERSION = 1
_ALL_RIVALS_UP_TO = 19
_NEAREST_RIVALS, _FURTHER_RIVALS = 10, 6
_SAMPLE_ROWS, _MOST_ROWS_OF_A_CLASS = 8000, 2048
# Logits are kept as whole multiples of this share of their spread.
_RESOLUTION = 1 / 100
_MOST_STEPS = 10**6
_LOT_CELLS = 2**23


def counted(classes: Classes, weights: Array) -> Array:
    """The rows whose weight is above 0, of which each class must have one."""
    if not (totals := np.bincount(classes.of_row, weights)).all():
        message = f"Every row with the label {classes.labels[totals.argmin()]!r} has a weight of 0."
        raise DataError("one_class", "sample_weight", message)
    return np.flatnonzero(weights)


def sample_of(classes: Classes, rows: Array, units: Array | None) -> Array:
    """Some of these rows, sorted by class and unit: all of a small class, and of a large one a
    random choice of whole units."""
    of_row, count = classes.of_row[rows], len(classes.counts)
    codes = rows if units is None else units[rows]
    order = np.lexsort((np.random.default_rng(0).random(codes.max() + 1)[codes], of_row))
    sizes = np.bincount(of_row, minlength=count)
    # Large classes share equally what the small ones leave.
    ascending = np.sort(sizes)
    left = max(_SAMPLE_ROWS, 2 * count) - ascending.cumsum() + ascending
    most = min((left // np.arange(count, 0, -1)).max(), _MOST_ROWS_OF_A_CLASS)
    rank = np.arange(len(rows)) - np.repeat(sizes.cumsum() - sizes, sizes)
    return np.asarray(rows[order[rank < most]])


def lots_of(rows: Array, classes: int, units: Array | None = None) -> list[Array]:
    """The rows in lots whose logits fit in memory, each an even sample of whole units."""
    count = 1 + len(rows) * classes // _LOT_CELLS
    starts = np.ones(len(rows), int) if units is None else np.diff(units[rows], prepend=-1) != 0
    turn = starts.cumsum() % count
    return [rows[turn == lot] for lot in np.unique(turn)]


def pack_logits(
    lots: Iterable[tuple[Array, Array]],
    classes: Classes,
    *,
    method: str,
    units: Array | None,
    weights: Array | None,
    probabilities: bool = False,
) -> dict[str, Any]:
    """The summary of three or more classes.

    Args:
        lots: from `lots_of`, each with its held-out logits (rows, K).
        classes: the labels of all the rows.
        method: a word for how the logits were held out.
        units: a code for each row, shared by rows that are not independent.
        weights: how much each row counts.
        probabilities: whether the logits are the logarithms of a model's probabilities.
    """
    ranks, stands_for = _kept_ranks(len(classes.labels) - 1)
    parts: list[tuple[Array, Array, Array]] = []
    for rows, logits in lots:
        if not parts:
            means, spreads = _moments(logits, classes.of_row[rows])
        own = np.arange(len(rows)), classes.of_row[rows]
        leads = logits - logits[own][:, None]
        leads[own] = -np.inf
        # Rivals are ranked with the classes' sizes evened out, as the shifts will even them out.
        # The first is the strongest as trained.
        standing = means - logits
        standing -= standing.mean(axis=1, keepdims=True)  # a row's common level favours no class
        standing = (standing / np.sqrt(spreads * spreads.mean())).astype(np.float32)
        standing[own[0], leads.argmax(axis=1)], standing[own] = -np.inf, np.inf
        order = standing.argsort(axis=1)
        rivals = np.take_along_axis(order, _ranks(logits, order, ranks, stands_for), 1)
        parts.append((rows, rivals, np.take_along_axis(leads, rivals, axis=1)))
    rows, rivals, leads = map(np.concatenate, zip(*parts, strict=True))
    step = float(np.sqrt(np.mean(spreads**2))) * _RESOLUTION
    # A lead keeps its sign, however small it is.
    steps = np.sign(leads) * np.abs(leads / step).round().clip(1, _MOST_STEPS)

    totals = classes.counts if weights is None else np.bincount(classes.of_row, weights)
    if weights is not None and _favours_rare_classes(classes, weights):
        totals = classes.counts
    return {
        "kind": "multiclass_scores",
        "version": VERSION,
        "method": method,
        "probabilities": probabilities,
        "labels": classes.labels,
        "counts": classes.counts.tolist(),
        "shares": _short(totals / totals.sum()),
        "step": step,
        "means": np.round(means / step, 1).tolist(),
        "spreads": np.round(spreads / step, 1).tolist(),
        "stands_for": stands_for.tolist(),
        "classes": classes.of_row[rows].tolist(),
        "groups": None if units is None else _renumbered(units[rows]),
        "weights": None if weights is None else _short(weights[rows] / weights[rows].max()),
        "rivals": rivals.ravel().tolist(),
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
    floor = max(1e-3 * spreads.max(), 1e-9 * np.abs(origin).max(), 1e-50)
    return origin + means, spreads.clip(floor)


def _kept_ranks(rivals: int) -> tuple[Array, Array]:
    """Which ranks are kept, and how many rivals each stands for."""
    if rivals <= _ALL_RIVALS_UP_TO:
        return np.arange(rivals), np.ones(rivals, int)
    further = np.geomspace(_NEAREST_RIVALS, rivals, _FURTHER_RIVALS + 1).round().astype(int)
    edges = np.union1d(np.arange(_NEAREST_RIVALS), further)
    return np.sqrt(edges[:-1] * (edges[1:] - 1)).round().astype(int), np.diff(edges)


def _ranks(logits: Array, order: Array, middles: Array, stands_for: Array) -> Array:
    """(rows, kept) Where rivals tie, as a tree's do, or lie along one feature, they rank alike in
    many rows, and a class that was never kept would seem to be no one's rival. There each stand-in
    is drawn by lot."""
    tied = np.count_nonzero(logits == logits.min(axis=1, keepdims=True), axis=1) > 1
    stand_ins = order[:, middles[-_FURTHER_RIVALS:]]
    _, kind, repeats = np.unique(stand_ins, axis=0, return_inverse=True, return_counts=True)
    alike = tied | (repeats[kind.ravel()] > 1)
    lots = np.random.default_rng(0).integers(stands_for, size=(len(logits), len(middles)))
    return np.where(alike[:, None], stands_for.cumsum() - stands_for + lots, middles)


def _favours_rare_classes(classes: Classes, weights: Array) -> bool:
    """Such weights are a way to train, and say nothing of how common the classes are."""
    means = np.bincount(classes.of_row, weights) / classes.counts
    by_class = np.allclose(weights, means[classes.of_row])
    return bool(by_class and means[classes.counts.argmin()] > means[classes.counts.argmax()])


def _renumbered(codes: Array) -> list[int]:
    return list(np.unique(codes, return_inverse=True)[1].tolist())


def _short(shares: Array) -> list[float]:
    """To five digits, which shortens the JSON."""
    return [float(f"{share:.5g}") for share in shares.clip(1e-12).tolist()]

"""A summary of held-out scores: a few order statistics of each class, and no features."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from tauwise._errors import DataError
from tauwise._typing import Array
from tauwise.data.labels import Classes

VERSION = 1
# Rows kept from all over a class, and from each tail. There the outermost are all kept.
_SPACED_ROWS, _TAIL_ROWS = 96, 40


def pack_scores(
    scores: Array,
    classes: Classes,
    *,
    method: str,
    groups: NDArray[np.intp] | None = None,
    weights: Array | None = None,
    fitted: Array | None = None,
    probabilities: bool = False,
) -> dict[str, Any]:
    """The summary of two classes' scores. Of two equal classes the later is the minority.

    Args:
        scores: each row's score as if it were new, rising toward the later label.
        classes: the rows' labels.
        method: a word for how the scores were held out.
        groups: a code for each row, shared by rows that are not independent.
        weights: how much each row counts.
        fitted: the scores that the model gives the same rows, having been trained on them.
        probabilities: whether the scores are probabilities, which the model cuts at a half.
    """
    scores = np.asarray(scores, dtype=float)
    weights = np.ones(len(scores)) if weights is None else np.asarray(weights, dtype=float)
    minority, majority = (0, 1) if classes.counts[0] < classes.counts[1] else (1, 0)
    members = [_ranked(scores, weights, classes, k) for k in (minority, majority)]
    shares = [weights[rows] / weights[rows].sum() for rows in members]
    correlation = 0.0 if groups is None else _correlation(scores, groups, members)
    summary = {
        "kind": "scores",
        "version": VERSION,
        "method": method,
        "labels": {"minority": classes.labels[minority], "majority": classes.labels[majority]},
        "above": "minority" if minority == 1 else "majority",
        "probabilities": probabilities,
        "n_minority": int(classes.counts[minority]),
        "n_majority": int(classes.counts[majority]),
        "prevalence": _prevalence(weights[members[0]], weights[members[1]]),
    }
    for name, rows, share in zip(("minority", "majority"), members, shares, strict=True):
        kept = _kept(scores[rows], share)
        of_groups = share if groups is None else np.bincount(groups[rows], share)
        variance = (1 - correlation) * (share @ share) + correlation * (of_groups @ of_groups)
        summary[name] = {
            "independent_rows": float(np.clip(1 / variance, 1, len(rows))),
            "scores": scores[rows[kept]].tolist(),
            "positions": (share.cumsum() - share / 2)[kept].clip(0, 1).tolist(),
            "training_mean": None if fitted is None else float(share @ fitted[rows]),
        }
    return summary


def _ranked(scores: Array, weights: Array, classes: Classes, k: int) -> NDArray[np.intp]:
    """The rows of a class that count, from the lowest score up."""
    rows = np.flatnonzero((classes.of_row == k) & (weights > 0))
    if not len(rows):
        message = f"Every row with the label {classes.labels[k]!r} has a weight of 0."
        raise DataError("one_class", "sample_weight", message)
    return rows[np.argsort(scores[rows], kind="stable")]


def _kept(ordered: Array, shares: Array) -> NDArray[np.intp]:
    """The places of the rows to keep. A tie is kept as its first row and its last."""
    if len(ordered) <= _SPACED_ROWS:
        values = ordered
    else:
        # Even in the arcsine of the position, where sampling error is the same everywhere.
        wanted = np.sin(np.linspace(0, np.pi / 2, _SPACED_ROWS)) ** 2
        spaced = np.searchsorted(shares.cumsum(), wanted).clip(0, len(ordered) - 1)
        tail = np.geomspace(1, max(len(ordered) / 20, _TAIL_ROWS / 2), _TAIL_ROWS).astype(np.intp)
        values = ordered[np.concatenate([tail - 1, spaced, -tail])]
    return np.union1d(ordered.searchsorted(values), ordered.searchsorted(values, "right") - 1)


def _prevalence(minority: Array, majority: Array) -> float:
    """The minority's weighted share. Weights that only favour it as a class are for training."""
    if np.ptp(minority) == np.ptp(majority) == 0 and minority[0] > majority[0]:
        return len(minority) / (len(minority) + len(majority))
    return float(minority.sum() / (minority.sum() + majority.sum()))


def _correlation(scores: Array, groups: NDArray[np.intp], members: list[NDArray[np.intp]]) -> float:
    """Between the scores of two rows of one class and group, plus its standard error.

    It is measured on normal scores, which no outlier sways, by the spread left within groups.
    """
    within = freedom = total = rows = shared = 0.0
    for ranked in members:
        ordered = scores[ranked]
        middle = (ordered.searchsorted(ordered) + ordered.searchsorted(ordered, "right")) / 2
        normal = ndtri(middle / len(ranked))
        _, codes, sizes = np.unique(groups[ranked], return_inverse=True, return_counts=True)
        within += np.sum((normal - (np.bincount(codes, normal) / sizes)[codes]) ** 2)
        freedom += len(ranked) - len(sizes)
        total += np.sum((normal - normal.mean()) ** 2)
        rows += len(ranked) - (sizes @ sizes) / len(ranked)
        shared += np.count_nonzero(sizes > 1)
    if not (freedom and total and rows):
        return 1.0
    correlation = max(1 - within / freedom / (total / rows), 0.0)
    pairs = 1 + freedom / shared
    error = (1 - correlation) * (1 + (pairs - 1) * correlation) * np.sqrt(2 / (pairs * freedom))
    return float(min(correlation + error, 1.0))

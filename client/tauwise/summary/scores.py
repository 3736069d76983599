"""A summary of held-out scores: a few order statistics of each class, and no features."""

import numpy as np

from tauwise._typing import Array, Codes, Json
from tauwise.data.dataset import Dataset
from tauwise.data.dependence import correlation_within, normal_scores
from tauwise.data.weights import class_shares
from tauwise.held_out.record import HeldOut

VERSION = 1
# Rows kept from all over a class, and from each tail. There the outermost are all kept.
_SPACED_ROWS, _TAIL_ROWS = 96, 40


def pack_scores(data: Dataset, held_out: HeldOut) -> Json:
    """The summary of two classes' scores. Copies of a row give it one order statistic."""
    rows, roles = data.distinct, {"minority": data.minority, "majority": 1 - data.minority}
    scores, groups = rows.of(held_out.scores).astype(float), rows.groups
    order = np.argsort(scores, kind="stable")[: np.count_nonzero(~np.isnan(scores))]
    members = [order[rows.of_row[order] == k] for k in roles.values()]
    correlation = 0.0 if groups is None else _correlation(scores, groups, members)
    shares = data.shares
    if held_out.method == "out_of_fold" and len(order) < len(scores):
        # Folds that keep some rows for training only say that the others are like those to come.
        known = (data.weights > 0) & ~np.isnan(held_out.scores)
        shares = class_shares(data.classes.of_row[known], data.weights[known])[0]
    summary: Json = {
        "kind": "scores",
        "version": VERSION,
        "method": held_out.method,
        "labels": {role: data.classes.labels[k] for role, k in roles.items()},
        "above": "minority" if data.minority == 1 else "majority",
        "probabilities": held_out.probabilities,
        **{f"n_{role}": int(data.counts[k]) for role, k in roles.items()},
        "prevalence": float(shares[data.minority]),
        **({"prevalence_in_doubt": True} if data.shares_in_doubt else {}),
    }
    for role, ranked in zip(roles, members, strict=True):
        share = rows.weights[ranked] / rows.weights[ranked].sum()
        kept, fitted = _kept(scores[ranked], share), held_out.fitted
        of_groups = share if groups is None else np.bincount(groups[ranked], share)
        # Kish's effective sample size, with the design effect of the groups.
        variance = (1 - correlation) * (share @ share) + correlation * (of_groups @ of_groups)
        summary[role] = {
            "independent_rows": float(np.clip(1 / variance, 1, len(ranked))),
            "scores": scores[ranked[kept]].tolist(),
            "positions": (share.cumsum() - share / 2)[kept].clip(0, 1).tolist(),
            "training_mean": None if fitted is None else float(share @ rows.of(fitted)[ranked]),
        }
    return summary


def _kept(ordered: Array, shares: Array) -> Codes:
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


def _correlation(scores: Array, groups: Codes, members: list[Codes]) -> float:
    """Between the scores of two rows of one class and group, plus its standard error.

    It is measured on normal scores, which no outlier sways.
    """
    normal = np.concatenate([normal_scores(scores[each], scores[each]) for each in members])
    classes, groups = np.repeat([0, 1], [len(each) for each in members]), groups[np.r_[*members]]
    sizes = np.unique(2 * groups + classes, return_counts=True)[1]
    if not len(shared := sizes[sizes > 1]):
        return 1.0
    correlation, size = correlation_within(normal, classes, groups), shared.mean()
    error = (1 - correlation) * (1 + (size - 1) * correlation)
    return float(min(correlation + error * np.sqrt(2 / (size * np.sum(shared - 1))), 1.0))

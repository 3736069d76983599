"""The most rows that can be decided at a required accuracy (selective classification).

Rows are accepted from the surest down (Chow, 1970), as far as a binomial bound on their held-out
mistakes allows (Geifman and El-Yaniv, 2017).
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import betaincinv

from tauwise_solver.answers.abstention import Abstention, AcceptedClass
from tauwise_solver.answers.estimate import counted
from tauwise_solver.caveats import Caveat, caveats
from tauwise_solver.estimation.estimate import ScoreDistributions
from tauwise_solver.kernel.problem import Array
from tauwise_solver.multiclass.model import ClassObjective
from tauwise_solver.requests.base import Label
from tauwise_solver.study import ScoresStudy
from tauwise_solver.summaries.multiclass import HeldOutLogits

_CUTS = 400


def of_two_classes(scores: ScoreDistributions, centre: float, study: ScoresStudy) -> Abstention:
    """The rows that are passed on lie in a band about `centre`, the threshold as a margin."""
    classes = scores.minority, scores.majority
    pooled = np.concatenate([each[0] for each in classes])
    # Where one class is always predicted, the band opens toward the other's side.
    middle = np.clip(centre, pooled.min() - 1e-9, pooled.max())
    margins = _cuts(np.abs(pooled - middle))
    ends = np.array([np.minimum(middle - margins, centre), np.maximum(middle + margins, centre)])
    ends[:, 0] = centre
    below = np.array([np.interp(ends, each[0], each[1], 0, 1) for each in classes])
    below, above = below[:, 0], 1 - below[:, 1]
    priors, objective = np.array([study.prevalence, 1 - study.prevalence]), study.objective
    aim = objective.terms["at_least"], objective.confidence
    counts = below + above, np.array([below[0], above[1]])
    cut, found = _widest(*counts, priors, np.array(scores.rows), aim, ["minority", "majority"])
    ends[:, 0] = middle  # an empty band, which is finite
    band = np.array([-np.inf, np.inf]) if cut is None else ends[:, cut]
    low, high = np.sort(scores.own_units(band)).tolist()
    return replace(found, between=(low, high))


def of_many_classes(
    logits: HeldOutLogits, shares: Array, relative: Array, objective: ClassObjective
) -> Abstention:
    """`relative` has each row's competing logits less its own, after the shifts, and `shares` each
    row's share of its class."""
    assert objective.accuracy
    second, first = np.partition(np.pad(relative, [(0, 0), (1, 0)]), -2)[:, -2:].T
    margins, count, wrong = _cuts(first - second), len(logits.labels), first > 0
    cells = logits.classes * len(margins) + margins.searchsorted(first - second, "right") - 1
    between = [np.bincount(cells, each, count * len(margins)) for each in (shares, shares * wrong)]
    accepted, mistaken = np.reshape(between, (2, count, -1))[..., ::-1].cumsum(axis=2)[..., ::-1]
    rows = 1 / np.bincount(logits.classes, shares**2, count).clip(1e-12)
    if logits.groups is not None:  # Kish's design effect
        parts = objective.priors[logits.classes] * shares * (wrong - mistaken[logits.classes, 0])
        rows /= max(np.sum(np.bincount(logits.groups, parts) ** 2) / (parts @ parts + 1e-300), 1)
    cut, found = _widest(
        accepted, mistaken, objective.priors, rows, objective.accuracy, logits.labels
    )
    return replace(found, margin=None if cut is None else float(margins[cut]))


def warnings_of(found: Abstention | None) -> list[Caveat]:
    if found is None:
        return []
    fails = any(each.recall.high < 0.5 for each in found.classes if each.recall)
    return caveats(accuracy_out_of_reach=not found.accuracy, class_mostly_wrong=fails)


def _cuts(sureness: Array) -> Array:
    """0, and then points between neighbouring values."""
    values = np.unique(sureness)
    middles = (values[1:] + values[:-1]) / 2
    return np.append(0, middles[:: 1 + len(middles) // _CUTS])


def _widest(
    accepted: Array,
    wrong: Array,
    priors: Array,
    rows: Array,
    aim: tuple[float, float],
    labels: Sequence[Label],
) -> tuple[int | None, Abstention]:
    """`accepted` and `wrong` are (classes, cuts) shares of each class, which has so many `rows`."""
    share, mistakes = (priors @ accepted).clip(1e-12), priors @ wrong
    # Clopper and Pearson's limit counts one more mistake than was seen. Where rows weigh unequally
    # that one is of the heaviest, as in Fay and Feuer (Statistics in Medicine 16, 1997).
    heaviest, errors = np.max(priors / rows), (mistakes / share).clip(0, 1)
    unit = (priors**2 / rows @ wrong + heaviest**2) / (mistakes + heaviest)
    right = (share - mistakes).clip(0) / unit + 1e-9
    limits = betaincinv((mistakes + heaviest) / unit, right, aim[1])
    kept = np.flatnonzero((limits <= 1 - aim[0]) & (share > 1e-12))
    cut = int(kept[0]) if len(kept) else None
    taken, missed = np.array([accepted, wrong])[..., cut or 0] * (cut is not None)
    classes = [
        AcceptedClass(
            labels[k],
            counted(taken[k], rows[k]),
            counted(1 - missed[k] / taken[k], taken[k] * rows[k]) if taken[k] else None,
        )
        for k in np.argsort(priors, kind="stable")
    ]
    accuracy = None if cut is None else counted(1 - errors[cut], share[cut] / unit[cut])
    overall = counted(priors @ taken, 1 / np.sum(priors**2 / rows))
    return cut, Abstention(None, None, overall, accuracy, classes)

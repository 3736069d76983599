"""Whether the data drift, and the held-out scores to go by if they do.

Holding out each period in turn uses every row, but lets the model see the future. So the later
periods are also scored by models of the earlier ones alone. Those scores are fewer and noisier, and
take the others' place only on clear evidence of drift.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from tauwise._errors import DataError
from tauwise._typing import Array, Codes
from tauwise.constants import CONSTANTS
from tauwise.data.dataset import Dataset
from tauwise.data.groups import folds_of
from tauwise.data.weights import class_shares
from tauwise.held_out.calibration import balanced
from tauwise.held_out.record import HeldOut
from tauwise.sklearn._fitting import Fitting
from tauwise.sklearn._held_out import held_out_by
from tauwise.summary.periods import Losses

# Where the stretches of time that are forecast begin and end, as shares of all the periods.
_STRETCHES = (0.5, 0.75, 1.0)
_GROUP_FOLDS = 3


def for_later_rows(model: Any, held_out: HeldOut, data: Dataset, fitting: Fitting) -> HeldOut:
    """`held_out` itself, unless the data drift."""
    if (periods := data.periods) is None:
        return held_out
    usual, edges = Losses.of(data, held_out), np.multiply(_STRETCHES, periods.max() + 1) - 0.5
    # The caller's own folds may keep some rows for training only.
    tested = ~np.isnan(usual.values) | (held_out.method != "out_of_fold")
    later, odd = tested & (periods >= edges[0]), periods % 2 == 1
    counts = np.bincount(data.classes.of_row, later & (data.weights > 0))
    if np.sort(counts)[-2] < CONSTANTS.later_rows:
        return held_out
    trending = _has_trend(usual.values, data, periods)
    if held_out.method == "given":
        scores = np.where(later, held_out.scores.T, np.nan).T
        return replace(held_out, scores=scores, of_all_periods=held_out) if trending else held_out

    def refitted(*splits: tuple[Array, Array]) -> HeldOut:
        folds = [fold for split in splits for fold in _with_new_groups(data, *split)]
        return held_out_by(model, data, replace(fitting, cv=folds), frozen=False)

    def lags(other: HeldOut) -> bool:
        excess = Losses.of(data, forward, usual).values - Losses.of(data, other, usual).values
        return _significance(_parts(excess, data), periods) > CONSTANTS.drift_significance

    # One side of a split may have too few rows of a class. Then no drift can be shown.
    with suppress(DataError):
        forward = refitted(
            *((periods < a, later & (a <= periods) & (periods < b)) for a, b in pairwise(edges))
        )
        # Fewer rows alone make a model worse, so it must also lag one of every other period.
        alternate = (odd, later & ~odd), (~odd, later & odd)
        if trending or (lags(held_out) and lags(refitted(*alternate))):
            return replace(forward, of_all_periods=held_out)
    return held_out


def _with_new_groups(data: Dataset, train: Array, test: Array) -> Iterator[tuple[Codes, Codes]]:
    """The split, less the training rows of the groups that are tested. Where that would be many,
    as when the same machines run throughout, the groups are tested in turns."""
    groups = np.arange(len(train)) if data.rows.groups is None else data.rows.groups
    lasting = np.isin(groups[train], groups[test]).sum() * _GROUP_FOLDS > train.sum()
    folds = folds_of(data.classes.of_row, groups, _GROUP_FOLDS if lasting else 1)
    for fold in np.unique(folds[test]):
        tested = test & (folds == fold)
        yield np.flatnonzero(train & ~np.isin(groups, groups[tested])), np.flatnonzero(tested)


def _has_trend(losses: Array, data: Dataset, periods: Codes) -> bool:
    """In the mean loss, or in the balance of the losses, as when all scores move one way."""
    of_row, known = data.classes.of_row, ~np.isnan(losses)
    means = np.bincount(of_row, np.nan_to_num(losses)) / np.bincount(of_row, known).clip(1)
    parts, rare = _parts(losses - means[of_row], data), of_row == data.minority
    return any(_rises_or_falls(each, periods) for each in (parts, np.where(rare, parts, -parts)))


def with_later_shares(data: Dataset) -> Dataset:
    """With the classes as common as in the later half, if the minority's share has a trend."""
    if (periods := data.periods) is None:
        return data
    of_row, later = data.classes.of_row, (periods >= periods.max() / 2) & (data.weights > 0)
    rare = of_row == data.minority
    parts = data.weights * (rare - np.average(rare, weights=data.weights))
    if len(np.unique(of_row[later])) < len(data.counts) or not _rises_or_falls(parts, periods):
        return data
    return replace(data, shares=class_shares(of_row[later], data.weights[later])[0])


def _rises_or_falls(parts: Array, periods: Codes) -> bool:
    slope = np.arange(periods.max() + 1) - periods.mean()
    return abs(_significance(parts, periods, slope)) > CONSTANTS.drift_significance


def _parts(values: Array, data: Dataset) -> Array:
    """Each row's term in the balanced mean of the values that are known."""
    parts, known = np.zeros(len(values)), ~np.isnan(values)
    parts[known] = values[known] * balanced(data.weights[known], data.classes.of_row[known])
    return parts


def _significance(parts: Array, periods: Codes, factors: Array | None = None) -> float:
    """The sum of the parts, each times its period's factor, in standard errors.

    A period's noise is judged by the differences between neighbours, which a slow drift leaves as
    they are (von Neumann, 1941). It is at least that of independent rows.
    """
    sums, used = np.bincount(periods, parts), np.bincount(periods, parts != 0) > 0
    if used.sum() < 2:
        return 0.0
    factors = (np.ones(len(sums)) if factors is None else factors)[used]
    noise = max(np.mean(np.diff(sums[used]) ** 2) / 2, parts @ parts / used.sum())
    return float(sums[used] @ factors / np.sqrt(noise * factors @ factors))

"""What every way of holding rows out gives."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tauwise._typing import Array, Codes
from tauwise.constants import CONSTANTS

FOLDS, ROWS_TO_MATCH = 5, 2000

PROBABILITY_FLOOR = 1e-6
"""Added to a probability before its logarithm is taken, since a forest's are often 0."""


@dataclass(frozen=True)
class HeldOut:
    """Each row's score as if the row were new, in the model's own units."""

    scores: Any
    """For two classes a score rises toward the later one; for more there is a logit for each. It is
    NaN for a row that could not be held out. Index it by rows, since logits that are too many to
    hold are computed a batch at a time."""
    method: str
    fitted: Array | None = None
    """For two classes, the model's own scores of the same rows, on which it was trained."""
    probabilities: bool = False
    """Whether the scores are probabilities or, for many classes, their `logits_of`."""
    of_all_periods: "HeldOut | None" = None
    """Where the data drift, so that only later rows have scores: those that they replaced."""


def logits_of(probabilities: Array) -> Array:
    """What the shifts are added to, for a model that gives only probabilities."""
    return np.asarray(np.log(probabilities + PROBABILITY_FLOOR))


def stretched(wanted: Array, found: Array, weights: Array, scores: Array) -> Array:
    """A fold's scores, stretched and shifted so that its training rows match the full model's.

    Two runs of one learner can end at quite different scales and intercepts, and the threshold is
    for the run that is kept.
    """
    wanted_mean, found_mean = (np.average(each, 0, weights) for each in (wanted, found))
    variance = np.sum(weights @ (found - found_mean) ** 2)
    stretch = np.sqrt(np.sum(weights @ (wanted - wanted_mean) ** 2) / variance) if variance else 1.0
    return np.asarray(wanted_mean + stretch * (scores - found_mean))


def with_ties_kept(scores: Array, fitted: Array, of_row: Codes) -> Array:
    """The held-out scores, with rows that the model ties left tied.

    Holding a row out moves its score away from its own class, and so splits a tie by label, where
    no threshold on new rows could. The move is kept only where it is large enough to change the
    row's rank among the model's other scores, since then the tie's place was itself overfitted.
    """
    values, tie = np.unique(fitted, return_inverse=True)
    gaps = np.diff(values, prepend=-np.inf, append=np.inf)
    slight = CONSTANTS.tie_tolerance * fitted.std()
    room = np.maximum(np.minimum(gaps[:-1], gaps[1:]) / 2, slight)
    moved = np.bincount(tie, np.abs(scores - fitted) >= room[tie]) > 0
    kept = (np.bincount(tie, of_row) % np.bincount(tie) > 0) & ~moved  # and of both classes
    if not kept.any():
        return scores
    # A row joins a tie if all that set it apart was learnt from the row itself.
    ties = values[kept]
    nearest = ties[np.searchsorted((ties[1:] + ties[:-1]) / 2, scores)]
    scores = np.where(np.abs(scores - nearest) < slight, nearest, scores)
    return np.where(kept[tie] & ~np.isnan(scores), fitted, scores)

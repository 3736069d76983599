"""Held-out scores as the logits of equally common classes, so that models can be compared."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from tauwise._typing import Array, Codes

_STEPS = 8
# Keeps the slope finite where the scores separate the classes.
_RIDGE = 1e-4


@dataclass(frozen=True)
class Calibration:
    """Temperature scaling with an offset for each class. For two classes it is Platt's."""

    slope: float
    offsets: Array

    def logits(self, scores: Array) -> Array:
        return np.asarray(self.slope * as_logits(scores) + self.offsets)


def as_logits(scores: Array) -> Array:
    """(rows, K), also from the one score of two classes."""
    return np.outer(scores, [-0.5, 0.5]) if scores.ndim == 1 else scores


def balanced(weights: Array, of_row: Codes) -> Array:
    """The weights, scaled so that the classes count equally and all add up to 1."""
    totals = np.bincount(of_row, weights)
    return np.asarray(weights / totals[of_row] / np.count_nonzero(totals))


def calibrate(scores: Array, of_row: Codes, weights: Array) -> Calibration:
    """By the least cross-entropy under these `balanced` weights. The slope is never negative.

    A Newton step in the slope alternates with iterative proportional fitting of the offsets.
    """
    logits = as_logits(scores)
    centre = weights @ logits
    logits = logits - centre
    unit = float(logits.std()) or 1.0
    logits /= unit
    own, shares = logits[np.arange(len(logits)), of_row], np.bincount(of_row, weights, len(centre))
    slope, offsets = 0.0, np.zeros(len(centre))
    for _ in range(_STEPS):
        chances = softmax(slope * logits + offsets, axis=1)
        mean = np.einsum("ij,ij->i", chances, logits)
        variance = np.einsum("ij,ij,ij->i", chances, logits, logits) - mean**2
        step = (weights @ (own - mean) - _RIDGE * slope) / (weights @ variance + _RIDGE)
        slope = max(slope + min(step, 1 + slope), slope / 4)
        offsets += np.log((shares + 1e-9) / (weights @ softmax(slope * logits + offsets, axis=1)))
    return Calibration(slope / unit, offsets - slope / unit * centre)


def brier_scores(logits: Array, of_row: Codes) -> Array:
    """Each row's. It varies less than an error, and unlike the log loss no wild row rules it."""
    misses = softmax(logits, axis=1)
    misses[np.arange(len(misses)), of_row] -= 1
    return np.asarray(np.einsum("ij,ij->i", misses, misses) / 2)

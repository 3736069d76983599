"""The members' weights, and the held-out scores of their average."""

from dataclasses import dataclass

import numpy as np

from tauwise._typing import Array
from tauwise.constants import CONSTANTS
from tauwise.data.dataset import Distinct
from tauwise.ensemble.members import Candidate
from tauwise.held_out.calibration import balanced, brier_scores, calibrate
from tauwise.held_out.weighing import (
    difference_errors,
    evidence_weights,
    influences_of,
    means_without_each_group,
)

# A lighter candidate would cost its time at every prediction, and change next to none.
_LEAST_WEIGHT = 0.02


@dataclass(frozen=True)
class Average:
    weights: Array
    factors: Array
    """With `bias`, the average is Σ factor·scores + bias."""
    bias: float
    held_out: Array
    """Each row's is under the weights that the other groups would have chosen, so it allows for
    the choice."""


def average(candidates: list[Candidate], rows: Distinct, lone: Array) -> Average:
    """The first candidate is the linear one, which alone can hold out `lone` rows: those of a class
    that has no others."""
    known = ~lone & ~np.any([np.isnan(each.held_out[:, 0]) for each in candidates], axis=0)
    of_row, groups = rows.of_row[known], None if rows.groups is None else rows.groups[known]
    evenly, many = balanced(rows.weights[known], of_row), candidates[0].held_out.shape[1] > 1
    centres, scales, losses = [], [], []
    for each in candidates:
        scores = each.held_out[known] if many else each.held_out[known, 0]
        calibration = calibrate(scores, of_row, evenly)
        losses.append(brier_scores(calibration.logits(scores), of_row))
        centres.append(np.mean(evenly @ scores))
        # A small minority cannot fix a slope, so two classes' scores are only standardised.
        spread = np.sqrt(np.mean(evenly @ (scores - centres[-1]) ** 2))
        scales.append(max(calibration.slope * many, 1 / spread) if np.ptp(scores) else 0.0)

    paired = np.column_stack(losses), of_row, evenly, groups
    means, members = evenly @ paired[0], np.array([each.member for each in candidates])
    errors = np.hypot(
        difference_errors(influences_of(*paired)), many * CONSTANTS.rare_class_bias * means.min()
    )
    priors = 1 / np.sum(members[:, None] == members, axis=1)
    priors[0] = CONSTANTS.linear_prior

    def weights_at(means: Array) -> Array:
        weights = evidence_weights(means, errors, CONSTANTS.evidence_temperature) * priors
        weights *= weights >= _LEAST_WEIGHT * weights.sum(axis=-1, keepdims=True)
        return np.asarray(weights / weights.sum(axis=-1, keepdims=True))

    weights = weights_at(means)
    nested = np.tile(np.eye(len(weights))[0], (len(known), 1))
    nested[known] = weights_at(means_without_each_group(*paired))
    held_out = np.zeros(candidates[0].held_out.shape)
    for each, centre, scale, shares in zip(candidates, centres, scales, nested.T, strict=True):
        used = shares > 0
        held_out[used] += scale * shares[used, None] * (each.held_out[used] - centre)
    return Average(weights, weights * scales, -float(weights * scales @ centres), held_out)

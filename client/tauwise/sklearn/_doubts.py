"""Whether a few rows whose labels look wrong decide the threshold."""

import math
from dataclasses import replace

import numpy as np

from tauwise._client import Client
from tauwise._typing import Json
from tauwise._warnings import caveat
from tauwise.constants import CONSTANTS
from tauwise.data.dataset import Dataset
from tauwise.held_out.calibration import balanced
from tauwise.held_out.record import HeldOut
from tauwise.held_out.wrong_labels import chances_among_two
from tauwise.sklearn._decision import Decision, decide
from tauwise.summary.summarize import summary_of


def doubts_about(
    decision: Decision, held_out: HeldOut, data: Dataset, objective: Json, service: Client
) -> list[Json]:
    """The threshold is found again with each row weighed by the chance that its label is right.
    It stays as it is, since the others may be hard cases, which only their owner can tell."""
    if decision.forecast["objective"]["kind"] == "balanced_error":
        return []  # labels that are flipped at random leave its best threshold where it was
    scores, of_row = np.where(data.weights > 0, held_out.scores, np.nan), data.classes.of_row
    chances = chances_among_two(scores, of_row, held_out.probabilities)
    if chances.max() <= 0.5:
        return []
    trusted = replace(data, weights=data.weights * (1 - chances).clip(1e-6))
    shifts = decision.shift, decide(summary_of(trusted, held_out), objective, service).shift
    weights = balanced(trusted.weights * ~np.isnan(scores), of_row) * 2
    now, without = (np.bincount(of_row, weights * ((scores + by > 0) != of_row)) for by in shifts)
    k = np.argmax(now - without)
    if now[k] - without[k] < CONSTANTS.decided_by_doubts:
        return []
    facts = {"label": data.classes.labels[k], "error": now[k], "without": without[k]}
    return [caveat("doubtful_labels", count=math.ceil(chances.sum()), **facts)]

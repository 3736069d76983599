"""Whether a few rows whose labels look wrong decide the threshold."""

from dataclasses import replace

import numpy as np

from tauwise._client import Client
from tauwise._typing import Json
from tauwise._warnings import caveat
from tauwise.constants import CONSTANTS
from tauwise.data.dataset import Dataset
from tauwise.held_out.record import HeldOut
from tauwise.held_out.wrong_labels import doubts_of_two
from tauwise.sklearn._decision import Decision, decide
from tauwise.summary.summarize import summary_of


def doubts_about(
    decision: Decision, held_out: HeldOut, data: Dataset, objective: Json, service: Client
) -> list[Json]:
    """The threshold is found again without those rows. It stays as it is, since they may be hard
    cases and not mistakes, which only their owner can tell."""
    if decision.forecast["objective"]["kind"] == "balanced_error":
        return []  # labels that are flipped at random leave its best threshold where it was
    scores = np.where(data.weights > 0, held_out.scores, np.nan)
    of_row = data.classes.of_row
    doubts = doubts_of_two(scores, of_row, held_out.probabilities)
    suspect = doubts.chances > 0.5
    others = [scores[~suspect & (of_row == k) & ~np.isnan(scores)] for k in (0, 1)]
    if doubts.evidence < CONSTANTS.wrong_label_evidence or min(map(len, others)) < 2:
        return []
    trusted = replace(held_out, scores=np.where(suspect, np.nan, scores))
    shifts = decision.shift, decide(summary_of(data, trusted), objective, service).shift
    errors = np.array([[np.mean((others[k] + shift > 0) != k) for shift in shifts] for k in (0, 1)])
    k = int(np.argmax(errors[:, 0] - errors[:, 1]))
    if errors[k, 0] - errors[k, 1] < CONSTANTS.decided_by_doubts:
        return []
    facts = {"label": data.classes.labels[k], "error": errors[k, 0], "without": errors[k, 1]}
    return [caveat("doubtful_labels", count=int(suspect.sum()), **facts)]

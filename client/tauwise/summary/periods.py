"""What time adds to a summary: how few rows are independent, and how the next period may differ."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from tauwise._typing import Array, Codes, Json
from tauwise.constants import CONSTANTS
from tauwise.data.dataset import Dataset
from tauwise.data.dependence import correlation_within, normal_scores, variance_of_means
from tauwise.held_out.calibration import Calibration, balanced, brier_scores, calibrate
from tauwise.held_out.record import HeldOut


@dataclass(frozen=True)
class Losses:
    """How wrong each row's held-out score is, from 0 to 1, were the classes equally common."""

    values: Array
    """NaN for a row that has no score or no weight."""
    calibration: Calibration

    @classmethod
    def of(cls, data: Dataset, held_out: HeldOut, like: "Losses | None" = None) -> "Losses":
        """`like` gives the calibration, so that two sets of scores can be compared."""
        scores, of_row = held_out.scores[np.arange(data.rows.count)], data.classes.of_row
        known = np.isfinite(scores.reshape(len(scores), -1)[:, 0]) & (data.weights > 0)
        scores, of_row, weights = scores[known], of_row[known], data.weights[known]
        line = like.calibration if like else calibrate(scores, of_row, balanced(weights, of_row))
        values = np.full(len(known), np.nan)
        values[known] = np.sqrt(brier_scores(line.logits(scores), of_row))
        return cls(values, line)


def allow_for_time(summary: Json, data: Dataset, held_out: HeldOut, periods: Codes) -> None:
    """Each of two classes has its own allowance, and many classes share one."""
    losses, of_row = Losses.of(data, held_out), data.classes.of_row
    usual = Losses.of(data, held_out.of_all_periods, losses) if held_out.of_all_periods else losses
    parts, rare = [summary], of_row == data.minority
    members = [np.ones(len(of_row), bool)]
    if data.is_binary:
        parts, members = [summary["minority"], summary["majority"]], [rare, ~rare]
    known = [each & ~np.isnan(losses.values) for each in members]
    pairs = zip(known, members, strict=True)
    normal = [normal_scores(losses.values[rows], usual.values[of]) for rows, of in pairs]
    drifts = CONSTANTS.drift_ahead * np.array([each.mean() for each in normal])
    if data.is_binary:  # as far as all scores move one way, one class gains what the other loses
        summary["period_shift"] = float(np.ptp(drifts) / 2)
    for part, rows, values in zip(parts, known, normal, strict=True):
        classes = np.unique(of_row[rows], return_inverse=True)[1]
        variance = correlation_within(values, classes, periods[rows]) / CONSTANTS.periods_ahead
        if not data.is_binary and data.rows.groups is None:
            # As groups, so few periods would make every class seem small, even of independent rows.
            summary["groups"] = None
            variance *= 1 + CONSTANTS.periods_ahead / len(np.unique(periods[rows]))
        # The service adds two classes' errors as independent, and this drift is common to both.
        part["period_error"] = float(np.sqrt(variance + len(parts) * drifts.mean() ** 2))
        if data.is_binary:
            clusterings = periods, data.held_out_groups, data.copies, data.rows.groups
            clusters = (each[rows] for each in clusterings if each is not None)
            found = variance_of_means(losses.values[rows], classes, data.weights[rows], *clusters)
            part["independent_rows"] = float(np.clip(1 / found[0], 1, len(classes)))
            # A decline is expected to go on, damped (Gardner and McKenzie, 1985). A gain is not.
            decline = CONSTANTS.drift_damping * max(drifts.mean(), 0)
            toward_other = decline if part is summary[summary["above"]] else -decline
            part["positions"] = ndtr(ndtri(part["positions"]) + toward_other).tolist()

"""What time adds to a summary: how few rows are independent, and how the next period may differ."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from tauwise._typing import Array, Codes, Json
from tauwise.constants import CONSTANTS
from tauwise.data.dataset import Dataset
from tauwise.data.dependence import correlation_within, variance_of_means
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

    def normal(self, rows: Array, among: Array) -> Array:
        """These rows' losses, as the normal scores that they would have among those losses."""
        ordered, values = np.sort(among[~np.isnan(among)]), self.values[rows]
        middle = (ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / 2
        return np.asarray(ndtri((middle + 0.5) / (len(ordered) + 1)))


def allow_for_time(summary: Json, data: Dataset, held_out: HeldOut, periods: Codes) -> None:
    losses, of_row = Losses.of(data, held_out), data.classes.of_row
    everyone = {"all": np.ones(len(of_row), bool)}
    of_two = {"minority": of_row == data.minority, "majority": of_row != data.minority}
    usual = Losses.of(data, held_out.of_all_periods, losses) if held_out.of_all_periods else losses
    for role, members in (of_two if data.is_binary else everyone).items():
        part, rows = (
            summary[role] if data.is_binary else summary,
            members & ~np.isnan(losses.values),
        )
        classes = np.unique(of_row[rows], return_inverse=True)[1]
        normal = losses.normal(rows, usual.values[members])
        variance = correlation_within(normal, classes, periods[rows]) / CONSTANTS.periods_ahead
        part["period_error"] = float(np.hypot(variance**0.5, CONSTANTS.drift_ahead * normal.mean()))
        if data.is_binary:
            clusterings = periods, data.held_out_groups, data.copies, data.rows.groups
            (variance,) = variance_of_means(
                losses.values[rows],
                classes,
                data.weights[rows],
                *(each[rows] for each in clusterings if each is not None),
            )
            part["independent_rows"] = float(np.clip(1 / variance, 1, len(classes)))

"""Calibration on scores of any shape, given as the two classes' errors along a row of cuts."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from tauwise_solver.kernel.problem import Array

CUTS = 256
_NEWTON_STEPS = 50
# Keeps the slope finite where the classes do not overlap at all.
_RIDGE = 1e-9


@dataclass
class Cells:
    """The stretches between the cuts, and the share of all new rows that each class puts there."""

    cuts: Array
    minority: Array
    majority: Array

    @classmethod
    def of(cls, curves: Array, prevalence: float) -> "Cells":
        cuts, missed, flagged = curves
        minority, majority = np.diff(missed).clip(0), (-np.diff(flagged)).clip(0)
        minority *= prevalence / minority.sum()
        majority *= (1 - prevalence) / majority.sum()
        return cls(cuts, minority, majority)

    def brier_score(self, log_odds: Array) -> float:
        """`log_odds` are the minority's at each cut, here and below."""
        confidence = expit(_middles(log_odds))
        return float(self.minority @ (1 - confidence) ** 2 + self.majority @ confidence**2)

    def binned(self, log_odds: Array, edges: Array) -> tuple[Array, Array, Array]:
        """Summed between `edges` of log-odds: all rows, minority rows, and the confidence."""
        rows = self.minority + self.majority
        totals = np.zeros((3, len(log_odds)))
        totals[:, 1:] = np.cumsum([rows, self.minority, rows * expit(_middles(log_odds))], axis=1)
        if log_odds[0] > log_odds[-1]:
            log_odds, totals = log_odds[::-1], totals[:, -1:] - totals[:, ::-1]
        share, minority, confidence = (np.diff(np.interp(edges, log_odds, row)) for row in totals)
        return share, minority, confidence

    def logistic_line(self, scores: Array) -> tuple[float, float]:
        """Platt's slope and offset, for `scores` at the cuts, by damped Newton steps."""
        scores, rows = _middles(scores), self.minority + self.majority
        prevalence = self.minority.sum()
        both = (self.minority / prevalence + self.majority / self.majority.sum()) / 2
        centre = both @ scores
        unit = max(both @ np.abs(scores - centre), 1e-9 * abs(centre), 1e-300)
        design = np.array([(scores - centre) / unit, np.ones(len(scores))])
        ridge = _RIDGE * np.diag([min(prevalence, 1 - prevalence), 0])

        def loss(line: Array) -> float:
            odds = line @ design
            return float(
                rows @ np.logaddexp(0, odds) - self.minority @ odds + line @ ridge @ line / 2
            )

        line = np.array([0.0, logit(prevalence)])
        least = loss(line)
        for _ in range(_NEWTON_STEPS):
            confidence = expit(line @ design)
            gradient = design @ (rows * confidence - self.minority) + ridge @ line
            curvature = design * (rows * confidence * (1 - confidence)) @ design.T + ridge
            step = np.linalg.solve(curvature + 1e-300 * np.eye(2), gradient)
            if not gradient @ step > 1e-10 * least:
                break
            while (reached := loss(line - step)) > least:
                step /= 2
            line, least = line - step, reached
        return float(line[0] / unit), float(line[1] - line[0] * centre / unit)


def _middles(values: Array) -> Array:
    return (values[1:] + values[:-1]) / 2

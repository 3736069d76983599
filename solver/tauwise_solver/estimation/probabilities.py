"""Calibration on scores of any shape, given as the two classes' errors at a row of thresholds."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from tauwise_solver.kernel.problem import Array
from tauwise_solver.softmax import fit_logistic

EDGES = 256
# Keeps the slope finite where the classes do not overlap at all.
_RIDGE = 1e-9


@dataclass
class Cells:
    """For each class, the share of all new rows that lies between each two thresholds."""

    minority: Array
    majority: Array

    @classmethod
    def of(cls, curves: Array, prevalence: float) -> "Cells":
        _, missed, flagged = curves
        minority, majority = np.diff(missed).clip(0), (-np.diff(flagged)).clip(0)
        minority *= prevalence / minority.sum()
        majority *= (1 - prevalence) / majority.sum()
        return cls(minority, majority)

    def brier_score(self, log_odds: Array) -> float:
        """`log_odds` are the minority's at each edge, here and below."""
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
        """Platt's slope and offset, for `scores` at the edges."""
        scores, prevalence = _middles(scores), self.minority.sum()
        both = (self.minority / prevalence + self.majority / self.majority.sum()) / 2
        centre = both @ scores
        unit = max(both @ np.abs(scores - centre), 1e-9 * abs(centre), 1e-300)
        design = np.array([(scores - centre) / unit, np.ones(len(scores))])
        # Newton's method starts from the discriminant's line, were each class's variance 1.
        gap = design[0] @ (self.minority / prevalence - self.majority / (1 - prevalence))
        rarer, start = min(prevalence, 1 - prevalence), np.array([gap, logit(prevalence)])
        precision = np.array([_RIDGE * rarer, 1e-300])
        line, _ = fit_logistic(design, self.minority, self.majority, precision, start, 1e-6 * rarer)
        return float(line[0] / unit), float(line[1] - line[0] * centre / unit)


def _middles(values: Array) -> Array:
    return (values[1:] + values[:-1]) / 2

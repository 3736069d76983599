"""Which labels are probably wrong, judged by the rows' held-out scores.

A model grows surer as a score grows, but wrong labels turn up at every score. So the chance of a
label is taken to be a logistic curve between a floor and a ceiling, which are the two rates of
wrong labels (Hausman, Abrevaya and Scott-Morton, 1998).
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from tauwise._typing import Array, Codes
from tauwise.constants import CONSTANTS
from tauwise.data.groups import even_sample

_FITTED_ROWS = 20_000
# A probability of 0 or 1 from a vote of trees is no surer than this.
_SUREST = 1e-3


@dataclass(frozen=True)
class Doubts:
    chances: Array
    """That each row's label is wrong. It is 0 for a row with no score."""
    evidence: float
    """Twice the log of the likelihood ratio, against there being no wrong labels."""


def doubts_of_two(scores: Array, of_row: Codes, probabilities: bool) -> Doubts:
    scores = logit(scores.clip(_SUREST, 1 - _SUREST)) if probabilities else scores
    known = np.flatnonzero(np.isfinite(scores))
    scores, labels = scores[known], of_row[known]
    scores = (scores - scores.mean()) / (scores.std() or 1)
    kept = even_sample(labels, None, _FITTED_ROWS, _FITTED_ROWS)
    weights = (np.bincount(labels) / np.bincount(labels[kept]))[labels[kept]]
    weights /= weights.mean()

    def ways(parameters: Array, rows: Codes | slice) -> tuple[Array, Array]:
        """The chances of each row's label by being right, and by being wrong."""
        own, rates = labels[rows], parameters[2:]
        truly = expit((2 * own - 1) * (parameters[0] * scores[rows] + parameters[1]))
        return truly * (1 - rates[own]), (1 - truly) * rates[1 - own]

    def deviance(parameters: Array) -> float:
        return float(-2 * weights @ np.log(np.add(*ways(parameters, kept)) + 1e-300))

    # No more than half of a class may have come from the other.
    shares = np.bincount(labels) / len(labels)
    most = np.minimum(shares[::-1] / shares / 2, CONSTANTS.most_wrong_labels)
    line = [(0, 50), (None, None)]
    clean = minimize(deviance, [1, logit(shares[1]), 0, 0], bounds=[*line, (0, 0), (0, 0)])
    bounds = [*line, *((rate / 100, rate) for rate in most)]
    noisy = minimize(deviance, [*clean.x[:2], *most / 4], bounds=bounds)
    right, wrong = ways(noisy.x, slice(None))
    chances = np.zeros(len(of_row))
    chances[known] = wrong / (right + wrong)
    return Doubts(chances, float(clean.fun - noisy.fun))


def chances_among_many(probabilities: Array, of_row: Codes) -> Array:
    """From those of each class, with wrong labels at the usual rate, and spread evenly."""
    truly = probabilities[np.arange(len(of_row)), of_row]
    rate = CONSTANTS.usual_wrong_labels
    wrong = (1 - truly) * rate / (probabilities.shape[1] - 1)
    return np.asarray(wrong / (wrong + truly * (1 - rate)))

"""Which labels are probably wrong, judged by the rows' held-out scores.

A model grows surer as a score grows, but wrong labels turn up at every score. So the chance of a
label is taken to be a logistic curve between a floor and a ceiling, which are the two rates of
wrong labels (Hausman, Abrevaya and Scott-Morton, 1998).
"""

from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from tauwise._typing import Array, Codes
from tauwise.constants import CONSTANTS
from tauwise.data.groups import even_sample

_FITTED_ROWS = 20_000
# A probability of 0 or 1 from a vote of trees is no surer than this.
_SUREST = 1e-3
# Of the greatest rate. Above 0, so that rows are still ranked where all labels look right.
_LEAST_RATE = 0.01


def chances_among_two(scores: Array, of_row: Codes, probabilities: bool) -> Array:
    """That each row's label is wrong. It is 0 for a row with no score."""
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
    least, line = most * _LEAST_RATE, [(0.01, 50), (None, None)]

    def fitted(start: list[float], highest: Array) -> Any:
        return minimize(deviance, start, bounds=[*line, *zip(least, highest, strict=True)])

    clean = fitted([1, logit(shares[1]), *least], least)
    noisy = fitted([*clean.x[:2], *most / 4], most)
    # Where the classes overlap much, the rates cannot be told from the curve's own slope.
    shown = clean.fun - noisy.fun > CONSTANTS.wrong_label_evidence
    right, wrong = ways((noisy if shown else clean).x, slice(None))
    chances = np.zeros(len(of_row))
    chances[known] = wrong / (right + wrong)
    return chances


def chances_among_many(probabilities: Array, of_row: Codes) -> Array:
    """From those of each class, with wrong labels at the usual rate, and spread evenly."""
    truly = probabilities[np.arange(len(of_row)), of_row]
    rate = CONSTANTS.usual_wrong_labels
    wrong = (1 - truly) * rate / (probabilities.shape[1] - 1)
    return np.asarray(wrong / (wrong + truly * (1 - rate)))

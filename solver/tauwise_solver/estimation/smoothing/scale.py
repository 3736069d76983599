"""The classes' scores as counted, and a smooth, rising scale on which both are nearly Gaussian.

Errors depend only on the order of the scores, so any such change of units is free. It is chosen as
in the binormal model of ROC curves: the pooled ranks are matched to those of two unit Gaussians.
The majority's many rows thus tell how to read the minority's few, and outliers lose influence.
"""

import math
from typing import NamedTuple

import numpy as np

from tauwise_solver import constants
from tauwise_solver.kernel.gaussian import cdf, rough_quantile
from tauwise_solver.kernel.problem import Array

_KNOTS = 25
_LINEAR_SHARE = 0.02  # keeps the knots apart across a large tie


class Sample(NamedTuple):
    scores: Array
    """Ascending. A tie is its first row and its last."""
    positions: Array
    """The share of the class below each score's row, plus half the row's own."""
    rows: float
    """Independent ones."""


def place_of(values: Array, x: float) -> int:
    """How many of the ascending `values` are at most x."""
    return int(np.searchsorted(values, x, side="right"))


def interpolated(xs: Array, ys: Array, x: float, before: float, after: float) -> float:
    """Linear between the points, and continuous from the right where `xs` repeat."""
    i = place_of(xs, x)
    if i == 0 or i == len(xs):
        return before if i == 0 else after
    return float(ys[i - 1] + (ys[i] - ys[i - 1]) * (x - xs[i - 1]) / (xs[i] - xs[i - 1]))


def counted_below(sample: Sample, score: float) -> float:
    """The share of the rows that score no higher."""
    return interpolated(sample.scores, sample.positions, score, 0.0, 1.0)


def quantile_of(sample: Sample, share: float) -> float:
    return interpolated(sample.positions, sample.scores, share, sample.scores[0], sample.scores[-1])


def share_of_row(sample: Sample, i: int) -> float:
    """The share of the class that a kept row stands for: those nearer to it than to another."""
    positions = sample.positions
    low = 0.0 if i == 0 else (positions[i - 1] + positions[i]) / 2
    high = 1.0 if i == len(positions) - 1 else (positions[i] + positions[i + 1]) / 2
    return float(high - low)


def area_under_curve(minority: Sample, majority: Sample) -> float:
    """The chance that a minority row outscores a majority row. A tie counts half."""
    area = 0.0
    for i in range(len(minority.scores)):
        score = minority.scores[i]
        just_below = score - 1e-15 * abs(score) - 1e-300
        below = counted_below(majority, just_below) + counted_below(majority, score)
        area += share_of_row(minority, i) * below / 2
    return area


class Scale(NamedTuple):
    """Linear between the knots and beyond them. Its units are called latent."""

    knots: Array
    """The scores at the latent values 0, step, 2·step and so on, from the least to the greatest."""
    step: float
    pooled: Array
    """The scores of both classes, ascending."""


def scale_of(minority: Sample, majority: Sample, auc: float) -> Scale:
    pooled, ranks = _pooled(minority, majority)
    pairs = minority.rows * majority.rows
    distance = math.sqrt(2) * rough_quantile((auc * pairs + 0.5) / (pairs + 1))
    share = minority.rows / (minority.rows + majority.rows)
    first = _latent_of_rank(ranks[0], share, distance)
    step = max(_latent_of_rank(ranks[-1], share, distance) - first, 1.0) / (_KNOTS - 1)

    # Averaged as inverse hyperbolic sines, so that a wild score does not drag its neighbours.
    centre, width = _centre_and_width(minority, majority, pooled)
    knots = np.empty(_KNOTS)
    for k in range(_KNOTS):
        rank = _rank_of_latent(first + k * step, share, distance)
        score = interpolated(ranks, pooled, rank, pooled[0], pooled[-1])
        score = pooled[0] if k == 0 else pooled[-1] if k == _KNOTS - 1 else score
        knots[k] = math.asinh((score - centre) / width)
    for _ in range(int(2 * (constants.SCALE_SMOOTHNESS / step) ** 2)):
        before = knots[0]
        for k in range(1, _KNOTS - 1):
            before, knots[k] = knots[k], (before + 2 * knots[k] + knots[k + 1]) / 4
    lowest, rise = knots[0], (knots[-1] - knots[0]) / (_KNOTS - 1)
    for k in range(_KNOTS):
        knot = knots[k] + _LINEAR_SHARE * (lowest + k * rise - knots[k])
        knots[k] = centre + width * math.sinh(knot)
    return Scale(knots, step, pooled)


def score_at(scale: Scale, latent: float) -> float:
    place = latent / scale.step
    k = int(min(max(place, 0.0), _KNOTS - 2.0))
    return float(scale.knots[k] + (scale.knots[k + 1] - scale.knots[k]) * (place - k))


def latent_at(scale: Scale, score: float) -> float:
    k = min(max(place_of(scale.knots, score) - 1, 0), _KNOTS - 2)
    rise = max(scale.knots[k + 1] - scale.knots[k], 1e-300)
    return float(scale.step * min(max(k + (score - scale.knots[k]) / rise, -1e6), 1e6))


def between_ties(scale: Scale, threshold: float) -> float:
    """Between two tied values no other is expected, so a threshold there takes the middle."""
    pooled, i = scale.pooled, place_of(scale.pooled, threshold)
    if 2 <= i <= len(pooled) - 2 and pooled[i - 2] == pooled[i - 1] and pooled[i] == pooled[i + 1]:
        return float((pooled[i - 1] + pooled[i]) / 2)
    return threshold


def _pooled(minority: Sample, majority: Sample) -> tuple[Array, Array]:
    """All the scores in order, and their positions among both classes' rows."""
    size = len(minority.scores) + len(majority.scores)
    scores, ranks = np.empty(size), np.empty(size)
    i, rank = 0, 0.0
    for place in range(size):
        j = place - i
        mine = j == len(majority.scores) or (
            i < len(minority.scores) and minority.scores[i] < majority.scores[j]
        )
        own, other, k = (minority, majority, i) if mine else (majority, minority, j)
        rows = own.rows * own.positions[k] + other.rows * counted_below(other, own.scores[k])
        rank = max(rank, rows / (own.rows + other.rows))
        scores[place], ranks[place] = own.scores[k], rank
        i += mine
    return scores, ranks


def _centre_and_width(minority: Sample, majority: Sample, pooled: Array) -> tuple[float, float]:
    """Of the stretch that holds the bulk of both classes."""
    upper, lower = quantile_of(minority, 0.5), quantile_of(majority, 0.5)
    spread = (quantile_of(majority, 0.84) - quantile_of(majority, 0.16)) / 2
    width = max(abs(upper - lower), spread)
    return (upper + lower) / 2, 2 * width if width > 0 else pooled[-1] - pooled[0]


def _rank_of_latent(latent: float, minority_share: float, distance: float) -> float:
    return minority_share * cdf(latent - distance) + (1 - minority_share) * cdf(latent)


def _latent_of_rank(rank: float, minority_share: float, distance: float) -> float:
    latent, step = distance / 2, abs(distance) / 4 + 4
    for _ in range(16):
        latent += step if _rank_of_latent(latent, minority_share, distance) < rank else -step
        step /= 2
    return latent

"""One class's scores as they were counted."""

from typing import NamedTuple

import numpy as np

from tauwise_solver.kernel.problem import Array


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

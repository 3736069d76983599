"""One class's scores on new data: a Gaussian, moved toward the counts as far as it misfits them.

There are three estimates, from the steadiest to the least biased: the Gaussian, a kernel estimate
and the counts themselves. Each later one gets the share of the misfit that chance cannot explain.
"""

import math
from typing import NamedTuple

import numpy as np

from tauwise_solver import constants
from tauwise_solver.estimation.smoothing.scale import Sample, Scale, counted_below, score_at
from tauwise_solver.kernel.gaussian import cdf
from tauwise_solver.kernel.problem import Array

_BINS = 128
_MARGIN = 2.5  # latent units beyond the outermost scores


class Distribution(NamedTuple):
    sample: Sample
    mean: float
    """As measured, in latent units."""
    std: float
    kernel: Array
    """The kernel estimate's share below each edge of the bins."""
    bin_width: float
    widening: float
    """How many times wider than the class the kernel estimate is."""
    kernel_weight: float
    count_weight: float


class Placement(NamedTuple):
    """What to give a class in place of what was measured. The mean and spread are latent."""

    mean: float
    std: float
    kernel_weight: float
    caution: float
    """The further weight that the counts get where they show more errors than the smooth estimate.
    Smoothing spreads a cluster of errors past the threshold, such as the rows that lack a yes/no
    column's mark. It is negative for a class whose errors lie above the threshold."""


def distribution_of(sample: Sample, scale: Scale) -> Distribution:
    width = (scale.step * (len(scale.knots) - 1) + 2 * _MARGIN) / _BINS
    edges, counted = np.arange(_BINS + 1) * width - _MARGIN, np.empty(_BINS + 1)
    for k, edge in enumerate(edges):
        counted[k] = counted_below(sample, score_at(scale, edge))
    middles, shares = edges[1:] - width / 2, counted[1:] - counted[:-1]
    mean = float(np.sum(shares * middles))
    std = math.sqrt(max(np.sum(shares * middles**2) - mean * mean, width * width))

    bandwidth = constants.BANDWIDTH * sample.rows ** (-1 / 3)  # the rate for a cumulative share
    kernel, widening = _smoothed(counted, bandwidth * std / width), math.hypot(1, bandwidth)
    smooth = np.array([cdf((edge - mean) / std) for edge in edges])
    kernel_weight = _unexplained(smooth, counted, sample.rows, constants.GAUSSIAN_MISFIT)
    for k, edge in enumerate(edges):
        estimate = _between_edges(kernel, width, mean + (edge - mean) * widening)
        smooth[k] += kernel_weight * (estimate - smooth[k])
    count_weight = _unexplained(smooth, counted, sample.rows, constants.KERNEL_MISFIT)
    return Distribution(sample, mean, std, kernel, width, widening, kernel_weight, count_weight)


def share_below(of: Distribution, placement: Placement, score: float, latent: float) -> float:
    """The share of new rows that will score no higher. `latent` is the same score's."""
    deviate = (latent - placement.mean) / placement.std
    share = cdf(deviate)
    if placement.kernel_weight > 0:
        kernel = _between_edges(of.kernel, of.bin_width, of.mean + deviate * of.std * of.widening)
        share += placement.kernel_weight * (kernel - share)
    if of.count_weight > 0 or placement.caution:
        excess = counted_below(of.sample, score) - share
        caution = abs(placement.caution) if placement.caution * excess > 0 else 0.0
        share += (of.count_weight + (1 - of.count_weight) * caution) * excess
    return min(max(share, 0.0), 1.0)  # The kernel's weights add up to 1 only to rounding.


def _unexplained(smooth: Array, counted: Array, rows: float, by_chance: float) -> float:
    """The share of the Anderson–Darling distance that exceeds `by_chance`, as in James–Stein."""
    expected = (smooth[1:] + smooth[:-1]) / 2
    gaps, shares = (counted[1:] + counted[:-1]) / 2 - expected, smooth[1:] - smooth[:-1]
    distance = float(np.sum(gaps * gaps / (expected * (1 - expected) + 1e-12) * shares))
    return 1 - by_chance / max(rows * distance, by_chance)


def _smoothed(counted: Array, bandwidth: float) -> Array:
    """Convolved with a Gaussian whose standard deviation is `bandwidth` bins."""
    reach = int(min(5 * bandwidth, _BINS))
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / bandwidth) ** 2)
    padded = np.concatenate((np.full(reach, counted[0]), counted, np.full(reach, counted[-1])))
    smoothed = np.zeros(_BINS + 1)
    for offset, weight in enumerate(weights / weights.sum()):
        for k, share in enumerate(padded[offset : offset + _BINS + 1]):
            smoothed[k] += weight * share
    return smoothed


def _between_edges(shares: Array, width: float, latent: float) -> float:
    place = (latent + _MARGIN) / width
    if not 0 < place < _BINS:
        return 1.0 if place > 0 else 0.0
    k = int(place)
    return float(shares[k] + (shares[k + 1] - shares[k]) * (place - k))

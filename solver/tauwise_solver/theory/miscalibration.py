"""The integrals of Lyu, Zhou and Zhong's proposition 6.1, for one model or a column of them.

Scores are measured from their midpoint, in the majority's standard deviations.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from tauwise_solver.kernel.problem import Array
from tauwise_solver.theory.forecast import Column

# Gauss–Legendre panels, with edges at each class's own scale and at each sigmoid's. A fixed number
# of points then gives ten digits, however steep a sigmoid is beside the classes' spread.
_nodes, _weights = np.polynomial.legendre.leggauss(8)
_NODES, _WEIGHTS = (_nodes + 1) / 2, _weights / 2 / math.sqrt(2 * math.pi)
_GAUSSIAN_EDGES = np.array([-9, -7, -5.2, -3.4, -1.7, 0, 1.7, 3.4, 5.2, 7, 9])
_SIGMOID_EDGES = np.array([-32, -19, -11, -6, -2.5, 0, 2.5, 6, 11, 19, 32])
# The trapezoid rule converges geometrically on the smooth integrand of `ideal_mse`.
_STEP = 0.4
_LINE = _STEP * np.arange(-90, 91)


class Mixture(NamedTuple):
    """The minority's scores are N(shift, spread²) and the majority's N(−shift, 1).

    Each field is a number, or an array of shape (models, 1).
    """

    shift: Column
    spread: Column
    prevalence: Column

    def log_densities(self, score: Array) -> tuple[Array, Array]:
        """Of the minority and the majority, each times its share and √(2π)."""
        minority, majority = (score - self.shift) / self.spread, score + self.shift
        return (
            np.log(self.prevalence / self.spread) - 0.5 * minority * minority,
            np.log1p(-self.prevalence) - 0.5 * majority * majority,
        )

    def posterior(self, score: Array) -> Array:
        """The minority's share of the rows that have this score."""
        minority, majority = self.log_densities(score)
        share: Array = expit(minority - majority)
        return share


class Miscalibration(NamedTuple):
    """Each field has a value for each confidence along its last axis."""

    mse: Array
    modified_mse: Array
    calibration_error: Array
    confidence_error: Array


def miscalibration(
    mixture: Mixture, signal: Column, slopes: Array, centres: Array
) -> Miscalibration:
    """Of the confidences sigmoid(slope·(score − centre)), which lie along the last axis.

    The last of them should be close to calibrated, so that its panels serve the posterior too.
    `signal` is the Mahalanobis signal, shaped like a field of `mixture`.
    """
    slopes, centres = slopes[..., None], centres[..., None]
    sigmoid_edges = (centres + _SIGMOID_EDGES / slopes).reshape(*slopes.shape[:-2], -1)
    class_edges = mixture.shift + mixture.spread * _GAUSSIAN_EDGES, _GAUSSIAN_EDGES - mixture.shift
    edges = np.concatenate((*class_edges, sigmoid_edges), axis=-1)
    edges.sort()
    widths = (edges[..., 1:] - edges[..., :-1])[..., None]
    score = (edges[..., :-1, None] + widths * _NODES).reshape(*edges.shape[:-1], -1)

    # The floor keeps 0/0 out of the posterior, far from both classes.
    minority, majority = (np.exp(np.maximum(log, -300)) for log in mixture.log_densities(score))
    density = minority + majority
    posterior = minority / density
    weights = (widths * _WEIGHTS).reshape(score.shape)
    odds_against = np.exp(np.minimum(slopes * (centres - score[..., None, :]), 100))
    gaps = 1 / (1 + odds_against) - posterior[..., None, :]
    calibration = np.vecdot(gaps * gaps, (weights * density)[..., None, :])
    refinement = np.vecdot(posterior * majority, weights)[..., None]
    mse = calibration + refinement
    # With unequal spreads the score can tell more than the ideal linear rule of equal ones.
    lost = np.maximum(refinement - ideal_mse(signal, mixture.prevalence), 0)
    guessing = mixture.prevalence * (1 - mixture.prevalence)
    return Miscalibration(mse, mse - guessing, calibration, calibration + lost)


def ideal_mse(signal: Column, prevalence: Column) -> Array:
    """E[p·(1 − p)] for the Bayes probability p, as ∫ f₊·f₋/(f₊ + f₋) over the ideal score."""
    stretch = np.maximum(signal, 1.0)
    score = _LINE / stretch
    tilt = np.log(prevalence / (1 - prevalence)) / 2
    total = (np.exp(-0.5 * score * score) / np.cosh(signal * score + tilt)).sum(-1, keepdims=True)
    height = np.sqrt(prevalence * (1 - prevalence) / (8 * math.pi)) * np.exp(-0.5 * signal * signal)
    mse: Array = total * (height * _STEP / stretch)
    return mse

"""Carry a profile's population to other sample sizes.

A sample pins down the error at its own size much better than it shows which blocks hold the signal.
Yet that decides how fast the error falls: signal in blocks of small variance pays off only later,
and noise there passes for it. So for larger sizes the signal's shape is taken from a posterior
mean, unless the measured one stands clear of the noise, and its strength from the present error.
"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from tauwise_solver.estimation.constants import CONSTANTS
from tauwise_solver.kernel.problem import Array
from tauwise_solver.study import Learner, Objective
from tauwise_solver.theory.grid import forecast_grid, with_unit_signal
from tauwise_solver.theory.population import Population

# The prior: a block's squared signal is about strength·dimensions·variance^exponent. At an exponent
# of 2 the ideal classifier's weights favour no direction, as a ridge penalty assumes.
_EXPONENTS = np.linspace(0, 3, 13)
_STRENGTHS = np.geomspace(0.1, 3, 16)
_SIGNALS = np.append(0, np.geomspace(0.05, 100, 20))


def with_likely_shape(population: Population) -> Population:
    """The population to expect of a larger sample, at a Mahalanobis signal of 1."""
    try:
        with np.errstate(all="raise", under="ignore"):
            return _with_likely_shape(population)
    except (FloatingPointError, np.linalg.LinAlgError):
        # The blocks lie too far from the profile's grid of ridges for it to say more.
        return with_unit_signal(population)


def _with_likely_shape(population: Population) -> Population:
    noise = population.dimensions.sum() * _mean_noise(population)
    evidence = (population.mahalanobis_signal**2 / noise / CONSTANTS.convincing_signal) ** 2
    # Mixed at equal strength, as a middling ridge sees it.
    seen = 1 / (population.variances + np.exp(population.spreads[len(population.spreads) // 2, 0]))
    shrunk, measured = _posterior_mean(population), with_unit_signal(population).signals_squared
    blocks = population.blocks.copy()
    blocks[:, 2] = shrunk + evidence * measured * (seen @ shrunk) / (seen @ measured)
    return with_unit_signal(replace(population, blocks=blocks))


def _mean_noise(population: Population) -> float:
    """What sampling the class means adds to the squared signal, in a dimension of variance 1."""
    return (1 / population.n_minority + 1 / population.n_majority) / 4


def _posterior_mean(population: Population) -> Array:
    """Of the blocks' squared signals, given A(z)."""
    variances, dimensions = population.variances, population.dimensions
    z = np.exp(population.spreads[::2, 0])
    design = 1 / (variances + z[:, None])
    measured = design @ population.signals_squared

    # The noise of the class means is known. That of the sample covariance and of heavy tails is
    # not, and is allowed for by a factor, and by a share that is independent along z.
    mean_noise = variances * _mean_noise(population)
    block_noise = mean_noise * (2 * dimensions * mean_noise + 4 * population.signals_squared)
    noise = CONSTANTS.noise_factor * (design * block_noise * (dimensions > 0)) @ design.T
    noise += CONSTANTS.independent_noise * np.diag(noise.diagonal())

    # One Gaussian prior for each exponent and strength; their posteriors are weighed by evidence.
    shapes = dimensions * (variances / variances.max()) ** _EXPONENTS[:, None]
    middle = len(z) // 2
    size = measured[middle] + np.sqrt(noise[middle, middle])
    shapes *= (size / (shapes @ design[middle]))[:, None]
    means = (shapes[:, None] * _STRENGTHS[:, None]).reshape(-1, len(variances))
    scatter = means**2 * (CONSTANTS.block_scatter**2 + 2 / np.maximum(dimensions, 1))
    covariances = (design * scatter[:, None]) @ design.T + noise
    misfits = measured - means @ design.T
    pulls = np.linalg.solve(covariances, misfits[..., None])[..., 0]
    surprise = np.vecdot(misfits, pulls) + np.linalg.slogdet(covariances)[1]
    oddness = (_EXPONENTS - CONSTANTS.usual_exponent) / CONSTANTS.exponent_std
    surprise += oddness.repeat(len(_STRENGTHS)) ** 2
    weights = np.exp((surprise.min() - surprise) / 2)
    return np.asarray(weights @ np.maximum(means + scatter * (pulls @ design), 0))


def signals_giving(errors: list[float], population: Population, learner: Learner) -> Array | None:
    """The `signal_factor` at which the best balanced error is each of `errors`, or the nearest."""

    def separation(errors: Array) -> Array:
        # Close to linear in the signal, where the error itself is not.
        return np.asarray(-ndtri(np.maximum(errors, 1e-300)))

    wanted, trying = separation(np.array(errors)), _SIGNALS
    signals, reached = np.empty(0), np.empty(0)
    for _ in range(3):
        fits = forecast_grid(population, learner, Objective(), signal_factor=trying)
        solved = fits.status == 0
        balanced = (fits.at_threshold.minority_error + fits.at_threshold.majority_error)[solved] / 2
        signals, order = np.unique(np.append(signals, trying[solved]), return_index=True)
        reached = np.append(reached, separation(balanced))[order]
        if not len(signals):
            return None
        trying = np.interp(wanted, reached, signals)
    return trying

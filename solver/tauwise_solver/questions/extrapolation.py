"""Carry a profile's population to other sample sizes.

A sample pins down the error at its own size much better than it shows which blocks hold the signal.
Yet that decides how fast the error falls: signal in blocks of small variance pays off only later,
and noise there passes for it. So for larger sizes the signal's shape is taken from a prior, unless
the measured one stands clear of the noise, and its strength from the present error.
"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from tauwise_solver import constants
from tauwise_solver.kernel.problem import Array
from tauwise_solver.study import Learner, Objective
from tauwise_solver.theory.grid import forecast_grid
from tauwise_solver.theory.population import Population, with_unit_signal

_SIGNALS = np.append(0, np.geomspace(0.05, 100, 20))


def with_likely_shape(population: Population) -> Population:
    """The population to expect of a larger sample, at a Mahalanobis signal of 1."""
    variances, dimensions = population.variances, population.dimensions
    # What sampling the class means adds to the squared Mahalanobis signal.
    noise = dimensions.sum() * (1 / population.n_minority + 1 / population.n_majority) / 4
    evidence = (population.mahalanobis_signal**2 / noise / constants.CONVINCING_SIGNAL) ** 2
    prior = dimensions * (variances / variances[dimensions > 0].max()) ** constants.SIGNAL_EXPONENT
    measured = with_unit_signal(population).signals_squared
    # The two are mixed at equal strength, as a middling ridge sees it.
    seen = 1 / (variances + np.exp(population.spreads[len(population.spreads) // 2, 0]))
    blocks = population.blocks.copy()
    blocks[:, 2] = prior / (seen @ prior) + evidence * measured / (seen @ measured)
    return with_unit_signal(replace(population, blocks=blocks))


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
        balanced = fits.value_at_threshold[solved]
        signals, order = np.unique(np.append(signals, trying[solved]), return_index=True)
        reached = np.append(reached, separation(balanced))[order]
        if not len(signals):
            return None
        trying = np.interp(wanted, reached, signals)
    return trying

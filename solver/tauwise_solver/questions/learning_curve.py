"""A study's errors as its training set grows, and the search along them.

A sample pins down the error at its own size much better than it shows which blocks hold the signal.
Yet that decides how fast the error falls: signal in blocks of small variance pays off only later,
and noise there passes for it. So beyond a profile's size the signal's shape is taken from a prior,
unless the measured one stands clear of the noise, and its strength from the present error.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import ndtri

from tauwise_solver import constants
from tauwise_solver.kernel.batch import Fit
from tauwise_solver.kernel.problem import Array
from tauwise_solver.study import Learner, Objective, Study
from tauwise_solver.theory.forecast import Column, forecast_grid
from tauwise_solver.theory.population import Population, with_unit_signal

Growth = Literal["minority", "both"]
Measure = Literal["balanced_error", "minority_error", "majority_error"]

MOST_ROWS = 1e12
_POINTS_PER_DECADE = 12
_SPLITS = np.arange(1, 8) / 8
# A dip shallower than this is the solver's rounding, and not worth a closer look.
_NOISE = 1e-7
# A real curve is settled with some hundreds of sizes. One that is all noise never would be.
_MOST_SIZES = 2000
_SIGNALS = np.append(0, np.geomspace(0.05, 100, 20))


@dataclass
class LearningCurve:
    """Its argument, the size, counts what grows: all rows, or the minority's."""

    study: Study
    population: Population
    grow: Growth
    measure: Measure
    signal_factor: float = 1.0
    beyond: "LearningCurve | None" = None
    """The curve that takes over past the present size, if another does."""
    unseen: float = 0.0
    """The logarithm of a further factor on the signal, which shows as the minority's rows grow."""

    @property
    def present(self) -> float:
        return self.population.n if self.grow == "both" else self.population.n_minority

    def rows(self, sizes: Array) -> tuple[Array, Array]:
        """Of both classes together, and of the minority."""
        if self.grow == "both":
            return sizes, sizes * self.population.n_minority / self.population.n
        return sizes + self.population.n_majority, sizes

    def limits(self) -> tuple[float, float]:
        """From two minority rows, to as many as the majority has or `MOST_ROWS` in all."""
        if self.grow == "both":
            return math.ceil(2 * self.population.n / self.population.n_minority - 1e-9), MOST_ROWS
        return 2, math.floor(self.population.n_majority + 1e-9)

    def solved(self, n: Array, n_minority: Array) -> Column:
        """A `Fit` whose fields are arrays. The sizes must rise."""
        own = len(n) if self.beyond is None else np.searchsorted(n, self.population.n, "right")
        new_share = np.maximum(1 - self.population.n_minority / n_minority[:own], 0)
        fits = forecast_grid(
            self.population,
            self.study.learner,
            self.study.objective,
            n_minority=n_minority[:own],
            n_majority=(n - n_minority)[:own],
            signal_factor=self.signal_factor * np.exp(self.unseen * new_share),
        )
        if self.beyond is None:
            return fits
        return Fit(*np.hstack([fits, self.beyond.solved(n[own:], n_minority[own:])]))

    def errors(self, sizes: Array) -> Array:
        """The measure at the recommended threshold; infinite where there is no fit."""
        fits = self.solved(*self.rows(sizes))
        minority, majority = fits.threshold_minority_error, fits.threshold_majority_error
        share = {"minority_error": 1.0, "balanced_error": 0.5, "majority_error": 0.0}[self.measure]
        return np.where(fits.status == 0, share * minority + (1 - share) * majority, np.inf)

    def explore(self, target: float) -> tuple[Array, Array]:
        """Whole sizes and their errors, with every dip and crossing of `target` found to the row.

        Error can rise with size (it peaks where the rows stop being interpolated), and fits can
        cease to exist, so the whole range is scanned before anything is narrowed down.
        """
        sizes = whole_sizes(*self.limits(), _POINTS_PER_DECADE)
        errors = self.errors(sizes)
        while True:
            gaps = np.diff(sizes)
            splitting = _unsettled(errors, target) & (gaps > np.maximum(1, 1e-9 * sizes[1:]))
            splitting &= splitting.cumsum() * len(_SPLITS) <= _MOST_SIZES - len(sizes)
            if not splitting.any():
                return sizes, errors
            within = np.round(sizes[:-1][splitting, None] + gaps[splitting, None] * _SPLITS)
            new = np.setdiff1d(within, sizes)
            order = np.append(sizes, new).argsort()
            sizes, errors = np.append(sizes, new)[order], np.append(errors, self.errors(new))[order]


def whole_sizes(least: float, greatest: float, per_decade: int) -> Array:
    points = 2 + int(per_decade * math.log10(greatest / least))
    return np.unique(np.round(np.geomspace(least, greatest, points)))


def _unsettled(errors: Array, target: float) -> Column:
    """For each gap between sizes: does the curve cross the target in it, or dip beside it?"""
    errors = np.minimum(errors, 2.0)
    left, middle, right = errors[:-2], errors[1:-1], errors[2:]
    dips = (middle <= np.minimum(left, right)) & (middle < np.maximum(left, right) - _NOISE)
    beside_dip = np.append(dips, False) | np.append(False, dips)
    return (np.diff(errors <= target) | beside_dip)[: len(errors) - 1]


def with_likely_shape(population: Population) -> Population:
    """The population to expect of a larger sample, at a Mahalanobis signal of 1."""
    variances, dimensions = population.variances, population.dimensions
    # What sampling the class means adds to the squared Mahalanobis signal.
    noise = dimensions.sum() * (1 / population.n_minority + 1 / population.n_majority) / 4
    weight = (population.mahalanobis_signal**2 / noise / constants.CONVINCING_SIGNAL) ** 2
    prior = dimensions * (variances / variances[dimensions > 0].max()) ** constants.SIGNAL_EXPONENT
    measured = with_unit_signal(population).signals_squared
    # The two are mixed at equal strength, as a middling ridge sees it.
    seen = 1 / (variances + np.exp(population.spreads[len(population.spreads) // 2, 0]))
    blocks = population.blocks.copy()
    blocks[:, 2] = prior / (seen @ prior) + weight * measured / (seen @ measured)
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

"""Every kind of dataset as the same thing: two Gaussian classes over blocks of dimensions."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tauwise_solver.estimation.predicted import Discriminants
from tauwise_solver.estimation.spectrum import estimate_spectrum
from tauwise_solver.kernel.problem import Array
from tauwise_solver.study import Dataset, Isotropic, Proportions, Spectrum
from tauwise_solver.summaries.profile import Profile

EQUAL_SPREADS: Array = np.empty((0, 5))


@dataclass
class Population:
    n_minority: float
    n_majority: float
    d: float
    """The number of columns. For a profile it can exceed the blocks' dimensions."""
    blocks: Array
    """A row for each block: variance, dimensions, squared signal."""
    spreads: Array
    """How the classes' spreads differ, as `kernel.problem.Problem.spreads` lays it out."""
    profile: Profile | None = None
    """The real data that all this was estimated from, if it was."""

    @cached_property
    def discriminants(self) -> Discriminants:
        assert self.profile
        return Discriminants(self.profile)

    @property
    def n(self) -> float:
        return self.n_minority + self.n_majority

    @property
    def variances(self) -> Array:
        return self.blocks[:, 0]

    @property
    def dimensions(self) -> Array:
        return self.blocks[:, 1]

    @property
    def signals_squared(self) -> Array:
        return self.blocks[:, 2]

    @property
    def mahalanobis_signal(self) -> float:
        """Half the distance between the class means, in the noise's own metric."""
        return float(np.sqrt(np.sum(self.signals_squared / self.variances)))


def with_unit_signal(population: Population) -> Population:
    """The population whose `signal_factor` is its Mahalanobis signal.

    The class means keep their direction. If they coincide, each dimension gets an equal share.
    """
    blocks, signal = population.blocks.copy(), population.mahalanobis_signal
    if signal > 0:
        blocks[:, 2] /= signal**2
    else:
        blocks[:, 2] = population.variances * population.dimensions / population.dimensions.sum()
    return replace(population, blocks=blocks)


def population_of(dataset: Dataset) -> Population:
    if isinstance(dataset, Proportions):
        # With no penalty only ratios matter, so the rows are counted per dimension.
        dataset = Isotropic(dataset.delta, dataset.delta * dataset.pi, 1.0, dataset.signal)
    counts = dataset.n_minority, dataset.n - dataset.n_minority
    if isinstance(dataset, Isotropic):
        blocks = np.array(((1.0, dataset.d, dataset.signal**2),))
        return Population(*counts, dataset.d, blocks, EQUAL_SPREADS)
    if isinstance(dataset, Spectrum):
        rows = [(part.variance, part.dimensions, part.signal**2) for part in dataset.components]
        return Population(
            *counts, sum(row[1] for row in rows), np.array(rows, float), EQUAL_SPREADS
        )
    return Population(*counts, dataset.d, *estimate_spectrum(dataset), dataset)

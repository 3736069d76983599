"""Every kind of dataset as the same thing: two Gaussian classes over blocks of dimensions."""

from dataclasses import dataclass

import numpy as np

from tauwise_solver.kernel.problem import Array
from tauwise_solver.study import Dataset, Isotropic, Proportions, Spectrum

EQUAL_SPREADS: Array = np.empty((0, 9))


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


def population_of(dataset: Dataset) -> Population:
    spreads = EQUAL_SPREADS
    if isinstance(dataset, Proportions):
        # With no penalty only ratios matter, so the rows are counted per dimension.
        dataset = Isotropic(dataset.delta, dataset.delta * dataset.pi, 1.0, dataset.signal)
    if isinstance(dataset, Isotropic):
        d, blocks = dataset.d, np.array(((1.0, dataset.d, dataset.signal**2),))
    elif isinstance(dataset, Spectrum):
        rows = [(part.variance, part.dimensions, part.signal**2) for part in dataset.components]
        d, blocks = sum(row[1] for row in rows), np.array(rows, dtype=float)
    else:
        # SciPy's optimisers take a third of a second to import, and only profiles need them.
        from tauwise_solver.estimation.estimate import estimate

        d, (blocks, spreads) = dataset.d, estimate(dataset)
    return Population(dataset.n_minority, dataset.n - dataset.n_minority, d, blocks, spreads)

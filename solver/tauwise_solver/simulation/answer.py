"""The records of a simulation. Their fields and docstrings are the public answer's."""

from dataclasses import dataclass

from tauwise_solver.caveats import Caveat
from tauwise_solver.study import Learner, PerClass, Spectrum


@dataclass
class Comparison:
    """A forecast beside what the fitted models gave."""

    theory: float
    """The forecast for the dataset as drawn."""
    mean: float
    """The mean over the fitted models."""
    standard_error: float | None
    """Of that mean; null with only one model."""


@dataclass
class SimulatedErrors:
    """Each fitted model's exact errors on the Gaussian classes, so with no test set's noise."""

    minority: Comparison
    majority: Comparison
    balanced: Comparison


@dataclass
class SimulatedParameters:
    """In the units of `/v1/recommend`."""

    rho: Comparison
    beta0: Comparison
    norm: Comparison
    kappa: Comparison | None
    """For `max_margin`; otherwise null."""


@dataclass
class SimulatedRepair:
    """What the fitted models gave with a recommended repair."""

    value: float | None
    """The recommended threshold or τ; null for an infinite threshold."""
    errors: SimulatedErrors


@dataclass
class SimulatedTraining:
    """What the models gave when trained with the recommended recipe, at a threshold of 0."""

    tau: float
    class_weight: PerClass
    offsets: PerClass
    errors: SimulatedErrors


@dataclass
class SimulatedRepairs:
    """The models trained with the recipe, given the threshold, and trained with the best τ."""

    training: SimulatedTraining
    threshold: SimulatedRepair
    tau: SimulatedRepair


@dataclass
class Simulation:
    """Theory beside experiment."""

    dataset: Spectrum
    """The classes that were drawn from, with whole numbers of rows and dimensions."""
    learner: Learner
    """The learner, with every default resolved."""
    seed: int
    repeats: int
    """The number of datasets drawn."""
    fitted: int
    """How many of them had a fit. The means are over these."""
    parameters: SimulatedParameters
    auc: Comparison
    errors: SimulatedErrors
    """Of the models as trained, at a threshold of 0."""
    recommended: SimulatedRepairs
    warnings: list[Caveat]

"""What a question is about: a dataset, a learner and an objective.

These are plain records of numbers that have already been validated. They survive a round trip
through JSON, so one serves as a cache key and as a job's payload.
"""

from dataclasses import dataclass
from typing import Literal

from tauwise_solver.losses import LearnerKind
from tauwise_solver.per_class import PerClass
from tauwise_solver.summaries import Profile

ObjectiveKind = Literal[
    "balanced_error", "cost", "recall", "false_positive_rate", "precision", "f1", "fbeta", "mcc"
]
ClassName = Literal["minority", "majority"]

UNWEIGHTED = PerClass(1.0, 1.0)
NO_OFFSETS = PerClass(0.0, 0.0)
GREATEST_WEIGHT = 1e9


@dataclass
class Isotropic:
    """Two Gaussian classes with noise of variance 1, whose means lie 2·signal apart."""

    n: float
    n_minority: float
    d: float
    signal: float


@dataclass
class Proportions:
    """Isotropic classes of which only n/d and the minority's share are known, as in the paper."""

    delta: float
    pi: float
    signal: float


@dataclass(frozen=True)
class Component:
    """Dimensions that share one noise variance, and the length of the class mean within them."""

    variance: float
    dimensions: float
    signal: float


@dataclass
class Spectrum:
    """Two Gaussian classes with a common covariance, given by its eigenvalues."""

    n: float
    n_minority: float
    components: tuple[Component, ...]


Dataset = Isotropic | Proportions | Spectrum | Profile


@dataclass
class Classes:
    """A summary's two labels, and how many rows have each."""

    minority: str | bool | int | float
    majority: str | bool | int | float
    n_minority: float
    n_majority: float


@dataclass
class Learner:
    """Minimises Σ weight·loss((y·f(x) − offset)/scale) + |β|²/(2C); the minority's scale is τ."""

    kind: LearnerKind = "auto"
    """The loss. In an answer, `auto` has been replaced by the learner that it chose."""
    C: float | None = None
    """Inverse strength of the penalty, as in scikit-learn; null for no penalty."""
    tau: float = 1.0
    """The margin ratio that the model is trained with."""
    class_weight: PerClass | Literal["balanced"] = UNWEIGHTED
    """The weight of each class's rows. In an answer, `balanced` has been replaced by numbers."""
    offsets: PerClass = NO_OFFSETS
    """Additive margins, in score units."""


@dataclass
class Objective:
    """What the recommendation should achieve."""

    kind: ObjectiveKind = "balanced_error"
    prevalence: float | None = None
    """The minority's share in deployment; None for its share in training."""
    cost_ratio: float = 1.0
    """For `cost`: the cost of a false negative over that of a false positive."""
    limit: float = 0.0
    """The least `recall` or `precision`; the greatest `false_positive_rate`."""
    beta: float = 1.0
    """For `fbeta`."""
    confidence: float = 0.9
    """The chance that `limit` holds on new data, where the population is estimated."""
    positive: ClassName = "minority"
    """The class that recall, precision, F scores and costs refer to."""
    cost_unit: float = 1.0
    """For `cost`: the cost of a false positive."""


@dataclass
class Study:
    """A learner trained on a dataset and judged by an objective."""

    dataset: Dataset
    learner: Learner
    objective: Objective

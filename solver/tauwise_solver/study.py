"""What a question is about: a dataset, a learner and an objective.

These are plain records of numbers that have already been validated. They survive a round trip
through JSON, so one serves as a cache key and as a job's payload.
"""

from dataclasses import dataclass
from typing import Literal

from tauwise_solver.per_class import PerClass
from tauwise_solver.summaries import Profile

LearnerKind = Literal["auto", "max_margin", "logistic", "hinge", "squared_hinge", "square"]
ObjectiveKind = Literal["balanced_error", "cost", "recall", "false_positive_rate", "f1"]

UNWEIGHTED = PerClass(1.0, 1.0)
NO_OFFSETS = PerClass(0.0, 0.0)


@dataclass
class Isotropic:
    """Two Gaussian classes with noise of variance 1, whose means lie 2·signal apart."""

    n: float
    n_minority: float
    d: float
    signal: float
    counted: bool = True
    """False when only n/d is known: then `d` is 1 and the rows are not real counts."""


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


Dataset = Isotropic | Spectrum | Profile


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
    """What the recommended threshold and τ should achieve."""

    kind: ObjectiveKind = "balanced_error"
    prevalence: float | None = None
    """The minority's share in deployment; None for its share in training."""
    cost_ratio: float = 1.0
    """For `cost`: the cost of a false negative over that of a false positive."""
    limit: float = 0.0
    """The least recall for `recall`; the greatest rate for `false_positive_rate`."""


@dataclass
class Study:
    """A learner trained on a dataset and judged by an objective."""

    dataset: Dataset
    learner: Learner
    objective: Objective

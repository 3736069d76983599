"""What a question is about: a dataset, a learner and an objective.

These records have already been validated. Written as JSON, one serves as a cache key.
"""

from dataclasses import dataclass, field
from typing import Literal

from tauwise_solver.losses import LearnerKind
from tauwise_solver.requests.base import contradiction
from tauwise_solver.summaries.profile import Profile
from tauwise_solver.summaries.scores import HeldOutScores

ObjectiveKind = Literal[
    "balanced_error",
    "cost",
    "recall",
    "false_positive_rate",
    "precision",
    "f1",
    "fbeta",
    "mcc",
    "flag_rate",
    "accuracy",
]
ClassName = Literal["minority", "majority"]


@dataclass(frozen=True)
class PerClass:
    """One number for each class."""

    minority: float
    majority: float


UNWEIGHTED = PerClass(1.0, 1.0)
NO_OFFSETS = PerClass(0.0, 0.0)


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


def require_rows(dataset: Dataset, reason: str) -> None:
    if isinstance(dataset, Proportions):
        raise contradiction("dataset.delta", f"{reason} Give `n` and `d`, not `delta`.")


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
    estimator: str | None = None
    """In an answer, the scikit-learn constructor for which the threshold holds, as Python text.
    Fit it to labels that are 1 for the minority and 0 for the majority. It is null where
    scikit-learn cannot train the learner: with a τ or offsets, or for a hinge with no penalty."""


@dataclass
class Objective:
    """What the recommendation should achieve."""

    kind: ObjectiveKind = "balanced_error"
    terms: dict[str, float] = field(default_factory=dict)
    """The fields that its kind requires, such as `at_least`."""
    prevalence: float | None = None
    """The minority's share in deployment; None for its share in training."""
    confidence: float = 0.9
    """The chance that a bound holds on new data, where the population is estimated."""
    positive: ClassName = "minority"
    """The class that recall, precision, F scores and costs refer to."""

    def positive_share(self, minority_share: float) -> float:
        return minority_share if self.positive == "minority" else 1 - minority_share


@dataclass
class Study:
    """A learner trained on a dataset and judged by an objective."""

    dataset: Dataset
    learner: Learner
    objective: Objective


@dataclass
class ScoresStudy:
    """A fitted model, judged by an objective."""

    dataset: HeldOutScores
    objective: Objective

    @property
    def prevalence(self) -> float:
        return self.objective.prevalence or min(max(self.dataset.prevalence, 1e-9), 1 - 1e-9)

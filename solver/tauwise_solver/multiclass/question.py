"""What a K-class question is about."""

from dataclasses import dataclass
from typing import Literal

from tauwise_solver.kernel.problem import Array
from tauwise_solver.requests.base import Label
from tauwise_solver.summaries.multiclass import HeldOutLogits, MulticlassProfile


@dataclass(frozen=True)
class GaussianClasses:
    """Classes with noise of variance 1, and means whose inner products are `gram`."""

    counts: Array
    d: float
    gram: Array

    @property
    def labels(self) -> list[Label]:
        return list(range(len(self.counts)))


@dataclass(frozen=True)
class ClassObjective:
    """The shifts minimise Σ weight·class error."""

    priors: Array
    """How common each class is in deployment."""
    weights: Array
    """They add up to 1."""
    costs: Array | None = None
    """Of missing a row of each class, if the objective is the least expected cost."""


@dataclass(frozen=True)
class MulticlassQuestion:
    """scikit-learn's `LogisticRegression(C=C, class_weight=class_weight)` on a dataset."""

    dataset: GaussianClasses | MulticlassProfile
    C: float
    objective: ClassObjective
    class_weight: list[float] | Literal["balanced"] | None
    pair: list[int] | None
    """The positions of the two classes whose logits to show; None for the largest and smallest."""


@dataclass(frozen=True)
class FittedQuestion:
    """A model that is already fitted."""

    dataset: HeldOutLogits
    objective: ClassObjective

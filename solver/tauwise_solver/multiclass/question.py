"""What a K-class question is about."""

from dataclasses import dataclass
from typing import Literal

Label = str | bool | int | float
Vector = tuple[float, ...]
Matrix = tuple[Vector, ...]


@dataclass(frozen=True)
class GaussianClasses:
    """Classes with noise of variance 1, and means whose inner products are `gram`."""

    counts: Vector
    d: float
    gram: Matrix

    @property
    def labels(self) -> tuple[Label, ...]:
        return tuple(range(len(self.counts)))


@dataclass(frozen=True)
class MulticlassProfile:
    """A real dataset's statistics along a grid of ridge values, from `tauwise.summarize`."""

    labels: tuple[Label, ...]
    counts: Vector
    d: int
    trace: float
    ridge: Vector
    df: Matrix
    gram: tuple[Matrix, ...]


@dataclass(frozen=True)
class MulticlassQuestion:
    """scikit-learn's `LogisticRegression(C=C, class_weight=class_weight)` on a dataset."""

    dataset: GaussianClasses | MulticlassProfile
    C: float
    class_weight: Vector | Literal["balanced"] | None = None
    pair: tuple[int, int] | None = None
    """The positions of the two classes whose logits to show; None for the largest and smallest."""

"""What a K-class question is about."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Label = str | bool | int | float
Vector = tuple[float, ...]
Array = NDArray[np.float64]
Places = NDArray[np.intp]


@dataclass(frozen=True)
class GaussianClasses:
    """Classes with noise of variance 1, and means whose inner products are `gram`."""

    counts: Array
    d: float
    gram: Array

    @property
    def labels(self) -> tuple[Label, ...]:
        return tuple(range(len(self.counts)))


@dataclass(frozen=True)
class MulticlassProfile:
    """A real dataset's statistics along a grid of ridge values, from `tauwise.summarize`."""

    labels: tuple[Label, ...]
    counts: Array
    d: int
    trace: float
    ridge: Array
    df: Array
    gram: Array
    errors: Array | None
    """(K, t) Of the ridge discriminant, on rows that are left out of it."""


@dataclass(frozen=True)
class HeldOutLogits:
    """A model's logits on some rows that are new to it, each with R of its K − 1 rivals."""

    labels: tuple[Label, ...]
    counts: Array
    """Of the distinct rows."""
    rows: list[float]
    """With their copies."""
    method: str
    """How they were held out."""
    shares: Array
    """(K,) How common each class is in the data."""
    means: Array
    """(K,) The mean of each logit over the other classes' rows."""
    spreads: Array
    stands_for: Array
    """(R,) How many rivals each of a row's stands for."""
    classes: Places
    """(rows,) Each row's own."""
    groups: Places | None
    weights: Array
    rivals: Places
    """(rows, R)"""
    leads: Array
    """(rows, R) Each rival's logit less the row's own."""


@dataclass(frozen=True)
class Aim:
    """The shifts make Σ stakes·class errors least."""

    priors: Array
    """How common each class is in deployment."""
    stakes: Array
    """They add up to 1."""
    costs: Array | None = None
    """Of missing a row of each class, if the aim is the least expected cost."""


@dataclass(frozen=True)
class MulticlassQuestion:
    """scikit-learn's `LogisticRegression(C=C, class_weight=class_weight)` on a dataset."""

    dataset: GaussianClasses | MulticlassProfile
    C: float
    aim: Aim
    class_weight: Vector | Literal["balanced"] | None = None
    pair: tuple[int, int] | None = None
    """The positions of the two classes whose logits to show; None for the largest and smallest."""


@dataclass(frozen=True)
class FittedQuestion:
    """A model that is already fitted."""

    dataset: HeldOutLogits
    aim: Aim

"""Real datasets, as the client summarises them."""

from dataclasses import dataclass, field
from typing import Literal

from tauwise_solver.kernel.problem import Array
from tauwise_solver.per_class import PerClass


@dataclass(frozen=True)
class Quantiles:
    """Of the scores along the ridge discriminant, where the class means lie at 0 and 1."""

    ridges: tuple[int, ...]
    """Places in the profile's grid."""
    minority: Array
    """A row of positions. Then for each ridge a row of fitted scores, and one of left-out ones."""
    majority: Array


@dataclass(frozen=True)
class Profile:
    """A real dataset's statistics along a grid of ridge values t, from `tauwise.summarize`."""

    n_minority: int
    n_majority: int
    d: int
    rank: int
    trace: float
    copies_minority: float
    copies_majority: float
    ridge: tuple[float, ...]
    separation: tuple[float, ...]
    df_minority: tuple[float, ...]
    df_majority: tuple[float, ...]
    variance_minority: tuple[float, ...]
    variance_majority: tuple[float, ...]
    skewness_minority: tuple[float, ...]
    skewness_majority: tuple[float, ...]
    kurtosis_minority: tuple[float, ...]
    kurtosis_majority: tuple[float, ...]
    quantiles: Quantiles | None = field(default=None, compare=False)
    """None in version 1."""

    @property
    def n(self) -> int:
        return self.n_minority + self.n_majority

    @property
    def distinct_rows(self) -> PerClass:
        """Without the copies. A few discrete features repeat by nature, and in both classes."""
        if self.rank < 30 and min(self.copies_minority, self.copies_majority) > 0.2:
            return PerClass(self.n_minority, self.n_majority)
        return PerClass(
            max(self.n_minority * (1 - self.copies_minority), 1),
            max(self.n_majority * (1 - self.copies_majority), 1),
        )


@dataclass(frozen=True)
class ClassScores:
    """Some of one class's scores, from the lowest up. A tie is its first row and its last."""

    independent_rows: float
    """The number of independent rows that would tell as much."""
    scores: tuple[float, ...]
    positions: tuple[float, ...]
    """For each score, the share of the class's weight below its row, plus half the row's own."""
    training_mean: float | None
    """The mean of the scores that the model gives these rows, having been trained on them."""


@dataclass(frozen=True)
class HeldOutScores:
    """A real model's scores of rows as if they were new, in its own units."""

    n_minority: int
    n_majority: int
    prevalence: float
    above: Literal["minority", "majority"]
    """The class toward which the scores rise."""
    probabilities: bool
    minority: ClassScores
    majority: ClassScores

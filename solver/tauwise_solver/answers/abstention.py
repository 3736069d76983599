"""Which rows to decide, and which to pass to a person."""

from dataclasses import dataclass

from tauwise_solver.answers.estimate import Estimate
from tauwise_solver.requests.base import Label


@dataclass
class AcceptedClass:
    """How one class fares. An accuracy can be reached while a rare class is never found."""

    label: Label
    """For two classes, `minority` or `majority`."""
    accepted: Estimate
    """The share of its rows that is accepted."""
    recall: Estimate | None
    """The share of those that is predicted rightly; null if none is accepted."""


@dataclass
class Abstention:
    """Accept the prediction where the model is sure enough, and pass the other rows to a person."""

    between: tuple[float | None, float | None] | None
    """For two classes, pass on a row if low < score ≤ high. A null end is infinite."""
    margin: float | None
    """For more, accept a row if its largest shifted score leads the next by this much or more.
    It is null if no row is accepted."""
    accepted: Estimate
    """The share of all rows that is accepted."""
    accuracy: Estimate | None
    """The share of those that is predicted rightly; null if none is accepted."""
    classes: list[AcceptedClass]
    """From the rarest class up."""

"""The kernel's result: a row of numbers for each model."""

from typing import NamedTuple


class Fit(NamedTuple):
    """One trained model. Unless it is `SOLVED`, all but the first four fields mean nothing."""

    status: float
    """A `Status`."""
    loss: float
    """A `Loss`, and never `AUTO`."""
    separable: float
    separability_threshold: float
    """As rows per dimension of the blocks."""
    tau: float
    weight_minority: float
    rho: float
    norm: float
    prox_parameter: float
    z: float
    residual: float
    """Of the four equations, if the case asked for that check."""
    midpoint: float
    """This and the next three are its `Scores`."""
    shift: float
    std_minority: float
    std_majority: float
    minority_error: float
    """At a threshold of 0, like the next two."""
    majority_error: float
    value_at_zero: float
    """Of the objective, as a number to minimise."""
    threshold_from_midpoint: float
    threshold_minority_error: float
    threshold_majority_error: float
    value_at_threshold: float

    @property
    def threshold(self) -> float:
        return self.midpoint + self.threshold_from_midpoint

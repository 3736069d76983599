"""The records of a sweep. Their fields and docstrings are the public answer's."""

from dataclasses import dataclass
from typing import Literal

Input = Literal["pi", "n", "n_minority", "d", "delta", "signal", "tau", "C"]
Numbers = list[float | None]


@dataclass
class Axis:
    """One input, and the values that it takes."""

    input: Input
    values: list[float]
    scale: Literal["linear", "log"] = "linear"
    """How to draw it."""


@dataclass
class Columns:
    """A value for each point, with the last axis varying fastest.

    Where `status` is not `ok` there is no fit, and the forecasts are null. Each forecast has the
    meaning that it has in `/v1/recommend`.
    """

    status: list[str]
    """`ok`, or the code with which `/v1/recommend` would refuse the point."""
    regime: list[Literal["separable", "non_separable"] | None]
    """With the learner `auto`, separable points are max-margin and the others logistic."""
    separability_threshold: Numbers
    """The n/d below which the rows are separable. It is given with or without a fit."""
    rho: Numbers
    beta0: Numbers
    norm: Numbers
    kappa: Numbers
    auc: Numbers
    minority_error: Numbers
    """As trained, at a threshold of 0, like `majority_error` and `balanced_error`."""
    majority_error: Numbers
    balanced_error: Numbers
    threshold: Numbers
    """The recommended threshold; null also where it is infinite."""
    threshold_minority_error: Numbers
    threshold_majority_error: Numbers
    threshold_balanced_error: Numbers
    best_tau: Numbers | None = None
    """The recommended τ. This and the three errors after it come with `include: ["tau"]`."""
    tau_minority_error: Numbers | None = None
    tau_majority_error: Numbers | None = None
    tau_balanced_error: Numbers | None = None
    mse: Numbers | None = None
    """As in `/v1/calibration`. This and the rest come with `include: ["calibration"]`."""
    modified_mse: Numbers | None = None
    calibration_error: Numbers | None = None
    confidence_error: Numbers | None = None
    rebalanced_mse: Numbers | None = None
    rebalanced_modified_mse: Numbers | None = None
    rebalanced_calibration_error: Numbers | None = None
    rebalanced_confidence_error: Numbers | None = None


@dataclass
class Sweep:
    """Forecasts along a line or over a grid of inputs."""

    axes: list[Axis]
    base: dict[str, float | None]
    """For each varied input, its value in the request's dataset or learner; null if left out."""
    inputs: dict[str, list[float]]
    """For each varied input, its value at each point."""
    columns: Columns
    boundary: dict[str, list[float]]
    """For each varied input, its values where the rows stop being separable, interpolated between
    neighbouring points and ordered by the first axis. Empty lists if that happens nowhere."""

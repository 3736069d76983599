"""The kernel's records: a training problem and its solution."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tauwise_solver.kernel.dual import Vector

Array = NDArray[np.float64]
Pair = tuple[float, float]
"""For the minority and for the majority, or else the two ends of an interval."""
GREATEST_WEIGHT = 1e9


class Loss(IntEnum):
    AUTO = 0
    MAX_MARGIN = 1
    LOGISTIC = 2
    HINGE = 3
    SQUARED_HINGE = 4
    SQUARE = 5


class Status(IntEnum):
    """How a solve ended. In lower case, each failure is the code of its refusal."""

    SOLVED = 0
    NOT_SEPARABLE = 1
    SEPARABLE = 2
    UNDERDETERMINED = 3
    DEGENERATE_FIT = 4
    INTERCEPT_UNDETERMINED = 5
    NOT_CONVERGED = 6


class Side(NamedTuple):
    """One class as the learner sees it."""

    sign: float
    """+1 for the minority and −1 for the majority."""
    rows: float
    weight: float
    scale: float
    offset: float


class Totals(NamedTuple):
    """Sums over the spectrum that do not depend on the fit."""

    dimensions: float
    trace: float
    trace_of_square: float
    signal_squared: float
    signal_variance: float
    """μᵀΣμ."""
    mahalanobis_squared: float


class Criterion(NamedTuple):
    """An objective as numbers. For the pair of errors e, minimise cost·e/(1 + scale·e)."""

    cost_minority: float
    cost_majority: float
    scale_minority: float = 0.0
    scale_majority: float = 0.0
    correlates: float = 0.0
    """If 1, maximise Matthews's correlation instead, with the costs as the classes' shares."""
    bounded: float = 0.0
    """+1 to bound the minority's error, −1 to bound the majority's, and 0 for no bound."""
    level: float = 0.0
    slope: float = 0.0
    """The bounded error may be at most level + slope·(1 − the other error)."""
    caution: float = 0.0
    """Φ⁻¹ of the chance with which the bound should hold, where the scores are estimated."""
    quantile: float = 0.0
    """Φ⁻¹(level)."""

    def mirrored(self) -> "Criterion":
        """With the two classes exchanged."""
        costs = self.cost_majority, self.cost_minority
        scales = self.scale_majority, self.scale_minority
        return Criterion(*costs, *scales, self.correlates, -self.bounded, *self[6:])


class Problem(NamedTuple):
    loss: Loss
    C: float
    """Infinite for no penalty."""
    light: Side
    heavy: Side
    """The class with the greater total weight."""
    blocks: Array
    """A row for each block: variance, dimensions, squared signal."""
    spreads: Array
    """Rows of log z and then, for the minority and for the majority, the logarithms of the factors
    on its prox parameter and on its scores' variance. Empty unless estimated from a profile."""
    totals: Totals
    separable: bool
    budget: int
    """How many evaluations the sure method may take, where Newton's fails."""
    criterion: Criterion


class Scores(NamedTuple):
    """Test scores are Gaussian, with the means midpoint ± shift; + is for the minority."""

    midpoint: float
    shift: float
    std_minority: float
    std_majority: float


class Solution(NamedTuple):
    status: Status
    point: Vector
    """The unknowns as `equations` takes them; a start for a problem nearby."""
    scores: Scores
    norm: float
    prox_parameter: float
    z: float


def unsolved(status: Status) -> Solution:
    nan = math.nan
    return Solution(status, (nan, nan, nan, nan), Scores(nan, nan, nan, nan), nan, nan, nan)


def totals_of(blocks: Array) -> Totals:
    dimensions = trace = trace_of_square = signal = signal_variance = mahalanobis = 0.0
    for j in range(len(blocks)):
        variance, size, signal_squared = blocks[j, 0], blocks[j, 1], blocks[j, 2]
        dimensions += size
        trace += size * variance
        trace_of_square += size * variance * variance
        signal += signal_squared
        signal_variance += signal_squared * variance
        mahalanobis += signal_squared / variance
    return Totals(dimensions, trace, trace_of_square, signal, signal_variance, mahalanobis)

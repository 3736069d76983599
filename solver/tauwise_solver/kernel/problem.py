"""The kernel's records: a training problem and its solution."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tauwise_solver.kernel.compilation import jitable
from tauwise_solver.kernel.dual import Vector

Array = NDArray[np.float64]
Pair = tuple[float, float]
"""For the minority and for the majority, or else the two ends of an interval."""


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
    patience: int
    """How many evaluations the sure method may take, where Newton's fails."""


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


@jitable
def unsolved(status: Status) -> Solution:
    nan = math.nan
    return Solution(status, (nan, nan, nan, nan), Scores(nan, nan, nan, nan), nan, nan, nan)


@jitable
def total_weight(side: Side) -> float:
    return side.rows * side.weight / side.scale


@jitable
def margin(side: Side) -> float:
    """The value of y·f(x) at which the loss's argument is 1."""
    return side.scale + side.offset


@jitable
def excess_weight(problem: Problem) -> float:
    """How far the heavy class outweighs the light one; rounding error counts as nothing."""
    light, heavy = total_weight(problem.light), total_weight(problem.heavy)
    return heavy - light if heavy - light > 1e-12 * heavy else 0.0


@jitable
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


@jitable
def sides_of(problem: Problem) -> tuple[Side, Side]:
    """The minority and the majority."""
    if problem.light.sign > 0:
        return problem.light, problem.heavy
    return problem.heavy, problem.light


@jitable
def with_tau(problem: Problem, tau: float) -> Problem:
    """The same problem with another margin ratio, and its classes ordered by total weight."""
    minority, heavy = sides_of(problem)
    light = Side(minority.sign, minority.rows, minority.weight, tau, minority.offset)
    if total_weight(light) > total_weight(heavy):
        light, heavy = heavy, light
    loss, C, _, _, blocks, spreads, totals, separable, patience = problem
    return Problem(loss, C, light, heavy, blocks, spreads, totals, separable, patience)

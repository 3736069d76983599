"""The phases of the max-margin classifier when π ∝ d^−a, signal² ∝ d^b and n ∝ d^(c+1).

This is theorem 1.3 of Lyu, Zhou and Zhong. Only a − c matters beside b: the minority has
d^(1 − (a − c)) rows, so it is called the scarcity here.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tauwise_solver import constants
from tauwise_solver.answers.recommendation import Bounds
from tauwise_solver.caveats import Caveat, caveat, caveats
from tauwise_solver.kernel.batch import Search
from tauwise_solver.refusal import Refusal
from tauwise_solver.study import Dataset, Learner, Objective
from tauwise_solver.theory.forecast import forecasts
from tauwise_solver.theory.population import Population, population_of

Phase = Literal["high_signal", "moderate_signal", "low_signal", "boundary"]

EQUAL = 1e-9


@dataclass(frozen=True)
class Exponents:
    """π = d^−a, signal² = d^b and n = d^(c+1)."""

    a: float
    b: float | None
    """Null for a dataset with no signal."""
    c: float


@dataclass(frozen=True)
class LimitingErrors:
    """Errors as d grows; null where the theorem does not say."""

    minority: float | None
    majority: float | None
    balanced: float


@dataclass(frozen=True)
class PhaseErrors:
    as_trained: LimitingErrors
    """With τ = 1."""
    rebalanced: LimitingErrors
    """With τ in the admissible range. In the low-signal phase no τ does better than this."""


@dataclass
class Region:
    phase: Phase
    corners: list[Bounds]
    """The corners of its polygon in order, each as [a − c, b]."""


@dataclass
class PhaseDiagram:
    """The plane of a − c (across) and b (up)."""

    point: Bounds | None
    """Where the question lies, as [a − c, b]; null with no signal."""
    regions: list[Region]


@dataclass
class HighImbalance:
    """Whether margin rebalancing is needless, crucial or hopeless as the dimension grows."""

    phase: Phase | None
    """`high_signal` if a − c < b, `low_signal` if a − c > 2b, `moderate_signal` between, and
    `boundary` on either line. Null if the theorem says nothing; a warning then gives the reason."""
    exponents: Exponents
    tau_exponent: Bounds | None
    """Both errors vanish if τ = d^r with r inside this range; null if none is known to work."""
    tau_range: Bounds | None
    """For a dataset, d to those powers. Constants are left out: /v1/recommend gives the best τ."""
    errors: PhaseErrors | None
    """The limiting errors; null on a boundary or with no phase."""
    diagram: PhaseDiagram
    warnings: list[Caveat]


_PERFECT, _GUESSING = LimitingErrors(0.0, 0.0, 0.0), LimitingErrors(None, None, 0.5)
_ERRORS: dict[Phase | None, PhaseErrors] = {
    "high_signal": PhaseErrors(_PERFECT, _PERFECT),
    "moderate_signal": PhaseErrors(LimitingErrors(1.0, 0.0, 0.5), _PERFECT),
    "low_signal": PhaseErrors(_GUESSING, _GUESSING),
}


def find_phase(subject: Exponents | Dataset) -> HighImbalance:
    warnings, d, population = [], None, None
    if isinstance(subject, Exponents):
        exponents = subject
    else:
        population = population_of(subject)
        d, exponents = _exponents_of(population)
        warnings = caveats(not_isotropic=np.ptp(population.variances))

    scarcity, b = exponents.a - exponents.c, exponents.b or 0.0
    distance = min(abs(scarcity - b), abs(scarcity - 2 * b))
    phase: Phase | None = None
    powers = None
    if reason := _why_silent(exponents):
        warnings.append(caveat("outside_assumptions", reason=reason))
    elif distance < EQUAL:
        phase = "boundary"
        warnings.append(caveat("on_boundary"))
    elif scarcity < b:
        phase, powers = "high_signal", (0.0, b / 2)
    elif scarcity < 2 * b:
        phase, powers = "moderate_signal", (scarcity - b, scarcity / 2)
    else:
        phase = "low_signal"

    if phase and exponents.c <= 0:
        reason = "The theorem assumes c > 0, more rows than features. This answer extrapolates it."
        warnings.append(caveat("outside_assumptions", reason=reason))
    if population and phase and (reason := _contradiction(population, _ERRORS.get(phase))):
        warnings.append(caveat("outside_assumptions", reason=reason))
    if d and phase in _ERRORS and d**distance < constants.NEAR_PHASE:
        warnings.append(caveat("near_boundary", factor=constants.NEAR_PHASE))
    return HighImbalance(
        phase=phase,
        exponents=exponents,
        tau_exponent=powers,
        tau_range=(d ** powers[0], d ** powers[1]) if d and powers else None,
        errors=_ERRORS.get(phase),
        diagram=_diagram(scarcity, exponents.b),
        warnings=warnings,
    )


def _why_silent(exponents: Exponents) -> str | None:
    if exponents.a <= 0:
        return "The theorem assumes a > 0: a minority whose share vanishes."
    if exponents.b is None or exponents.b <= 0:
        return "The theorem assumes b > 0: a signal above 1 that grows with d."
    if exponents.a - exponents.c > 1 - EQUAL:
        return "The theorem assumes a − c < 1: a minority whose rows grow in number."
    return None


def _contradiction(population: Population, limits: PhaseErrors | None) -> str | None:
    """How the forecast at the dataset's own size contradicts the theorem, if it does."""
    try:
        own, best = forecasts(population, Learner("max_margin"), Objective(), Search.TAU)
    except Refusal as refusal:
        if refusal.code == "not_separable":
            return "These rows are not separable, so the theorem's classifier does not exist."
        return "The limits could not be checked against a forecast at this size."
    if limits is None:
        return None
    for name, limit, fit in (
        ("τ = 1", limits.as_trained, own),
        ("the best τ", limits.rebalanced, best),
    ):
        minority, majority = fit.minority_error, fit.majority_error
        if abs((minority + majority) / 2 - limit.balanced) > constants.FAR_FROM_LIMIT:
            return (
                f"This dataset is far from the limit: with {name} the errors at its size are "
                f"{minority:.0%} on the minority and {majority:.0%} on the majority."
            )
    return None


def _exponents_of(population: Population) -> tuple[float, Exponents]:
    """The effective dimension, and the exponents in its terms. Both are exact if isotropic.

    A fit whitens the directions whose variance s is above some z, and so sees variances s/(s + z).
    They add up to its support vectors, taken as twice the minority rows while d has room for them.
    """
    variances, dimensions = population.variances, population.dimensions
    support = 1 / (1 / (2 * population.n_minority) + 1 / dimensions.sum())
    grid = np.geomspace(variances.min() * 1e-6, variances.max() * dimensions.sum(), 400)
    z = grid[np.abs(variances / (variances + grid[:, None]) @ dimensions - support).argmin()]
    seen = variances / (variances + z)
    typical = dimensions @ seen**2 / (dimensions @ seen)
    signal = (population.signals_squared / (variances + z)).sum() / typical
    # Rounded so that a signal of 1, or n = d, gives an exponent of exactly 0.
    d, signal_squared = (float(f"{each:.13g}") for each in (dimensions @ seen / typical, signal))
    if d < 2:
        message = "Exponents of d mean nothing with under 2 effective features. Use /v1/recommend."
        raise Refusal("outside_assumptions", "dataset", message)
    return d, Exponents(
        a=math.log(population.n / population.n_minority, d),
        b=math.log(signal_squared, d) if signal_squared else None,
        c=math.log(population.n / d, d),
    )


def _diagram(scarcity: float, b: float | None) -> PhaseDiagram:
    left, top = min(0.0, 1.1 * scarcity), max(1.0, 1.1 * (b or 0))
    return PhaseDiagram(
        point=None if b is None else (scarcity, b),
        regions=[
            Region("high_signal", [(left, 0), (0, 0), (1, 1), (1, top), (left, top)]),
            Region("moderate_signal", [(0, 0), (1, 0.5), (1, 1)]),
            Region("low_signal", [(0, 0), (1, 0), (1, 0.5)]),
        ],
    )

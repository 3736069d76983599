"""Put a study to the kernel, and turn the ways it can fail into refusals."""

import math
from statistics import NormalDist

import numpy as np

from tauwise_solver.kernel.batch import Case, Outcome, solve_batch
from tauwise_solver.kernel.decision import Aim
from tauwise_solver.kernel.gaussian import cdf
from tauwise_solver.kernel.problem import Array, Loss, Status
from tauwise_solver.per_class import PerClass
from tauwise_solver.refusal import Refusal
from tauwise_solver.study import Learner, Objective
from tauwise_solver.theory.population import Population

COLLAPSE_MARGIN = 0.75
"""A hinge that would collapse to β = 0 at this share of its signal may do so on a real sample."""

_LOSS_CODES = {loss.name.lower(): float(loss) for loss in Loss}
_COST = float(Aim.COST)
_COLUMNS = len(Outcome._fields)


def forecast(
    population: Population, learner: Learner, objective: Objective, extras: int = 0
) -> Outcome:
    """Solve one case. `extras` is as in `Case`. Raises a refusal where there is no fit."""
    case = np.array(case_of(population, learner, objective, extras), ndmin=2)
    outcome = Outcome._make(forecast_many(population, case).tolist()[0])
    if outcome.status:
        raise refusal_of(outcome, population)
    return outcome


def may_collapse(population: Population, learner: Learner) -> bool:
    """Whether a hinge is so near `degenerate_fit` that a real sample may give β = 0."""
    if learner.kind != "hinge":
        return False
    weaker = case_of(population, learner, Objective())._replace(signal_factor=COLLAPSE_MARGIN)
    status = forecast_many(population, np.array(weaker, ndmin=2))[0, 0]
    return bool(status == Status.DEGENERATE_FIT)


def forecast_many(population: Population, cases: Array) -> Array:
    """A row of `Outcome` for each row of `Case`. Each solve starts from the one before it."""
    outcomes = np.empty((len(cases), _COLUMNS))
    solve_batch(cases, population.blocks, population.spreads, outcomes)
    return outcomes


def case_of(
    population: Population, learner: Learner, objective: Objective, extras: int = 0
) -> Case:
    weights = class_weights(population, learner)
    return Case(
        _LOSS_CODES[learner.kind],
        math.inf if learner.C is None else learner.C,
        learner.tau,
        population.n_minority,
        population.n_majority,
        weights.minority,
        weights.majority,
        learner.offsets.minority,
        learner.offsets.majority,
        1.0,
        1.0,
        *goal_of(objective, prevalence_of(population, objective)),
        float(extras),
    )


def class_weights(population: Population, learner: Learner) -> PerClass:
    if isinstance(learner.class_weight, PerClass):
        return learner.class_weight
    half = population.n / 2
    return PerClass(half / population.n_minority, half / population.n_majority)


def prevalence_of(population: Population, objective: Objective) -> float:
    return objective.prevalence or population.n_minority / population.n


def goal_of(objective: Objective, prevalence: float) -> tuple[float, float, float]:
    """The fields of the kernel's `Goal`."""
    if objective.kind == "balanced_error":
        return _COST, 1.0, 0.0
    odds = prevalence / (1 - prevalence)
    if objective.kind == "cost":
        return _COST, odds * objective.cost_ratio, 0.0
    if objective.kind == "f1":
        return float(Aim.F1), odds, 0.0
    if objective.kind == "recall":
        return float(Aim.RECALL), 1 - objective.limit, -_quantile(objective.limit)
    return float(Aim.FALSE_POSITIVE_RATE), objective.limit, _quantile(objective.limit)


def _quantile(share: float) -> float:
    return NormalDist().inv_cdf(share) if 0 < share < 1 else math.copysign(math.inf, share - 0.5)


def auc_of(fit: Outcome) -> float:
    return cdf(2 * fit.shift / math.hypot(fit.std_minority, fit.std_majority))


def separability_threshold(outcome: Outcome, population: Population) -> float:
    """δ*(0) as rows per column, counting the columns that add no dimension too."""
    if len(population.spreads) == 0:
        return outcome.separability_threshold
    return outcome.separability_threshold * float(population.dimensions.sum()) / population.d


def refusal_of(outcome: Outcome, population: Population) -> Refusal:
    status = Status(int(outcome.status))
    field, message = _REFUSALS[status]
    if len(population.spreads) and "{threshold" in message:
        message += " That threshold is estimated from the profile, and your rows may differ."
    return Refusal(
        status.name.lower(),
        field,
        message.format(
            ratio=population.n / population.d,
            threshold=separability_threshold(outcome, population),
        ),
    )


_REFUSALS = {
    Status.NOT_SEPARABLE: (
        "learner.kind",
        "n/d = {ratio:.6g} is past the separability threshold of {threshold:.6g}, so no hard "
        "margin exists. Send the learner `hinge` or `logistic` with a C, or `auto`.",
    ),
    Status.SEPARABLE: (
        "learner.C",
        "n/d = {ratio:.6g} is below the separability threshold of {threshold:.6g}, so without a "
        "penalty this loss has no unique minimum. Send a finite C, or the learner `max_margin`.",
    ),
    Status.UNDERDETERMINED: (
        "learner.C",
        "With no more rows than dimensions (n/d = {ratio:.6g}), least squares without a penalty "
        "has no unique solution. Send a finite C.",
    ),
    Status.DEGENERATE_FIT: (
        "learner",
        "The best fit ignores the features (β = 0): either one class outweighs the other too "
        "far for the hinge, or the offsets leave no room between the margins. Send "
        '`"class_weight": "balanced"`, offsets that add up to more than −(1 + τ), or the '
        "learner `logistic`.",
    ),
    Status.INTERCEPT_UNDETERMINED: (
        "learner.C",
        "C is so small that every row is inside the margin, and with equal class totals the "
        "hinge then leaves the intercept free. Send a larger C, or the learner `squared_hinge`.",
    ),
    Status.NOT_CONVERGED: (
        "learner",
        "The equations did not converge, so there is no number to trust. Send a less extreme C, "
        "τ, class weight or offset, and please report this request.",
    ),
}

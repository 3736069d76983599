"""Choose C, the class weight and the training recipe by forecasting every pair on a grid."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from tauwise_solver import constants
from tauwise_solver.answers.recommendation import Recommendation
from tauwise_solver.caveats import caveat
from tauwise_solver.kernel import batch
from tauwise_solver.kernel.problem import Array, Status
from tauwise_solver.kernel.recipe import worst_tie
from tauwise_solver.losses import LOSSES
from tauwise_solver.objectives import criterion_of, resolved
from tauwise_solver.questions.recommend import recommend
from tauwise_solver.study import Learner, Objective, PerClass, Study, require_rows
from tauwise_solver.theory.forecast import Column, forecast_grid, listed, search_grid
from tauwise_solver.theory.population import Population, population_of

Mask = NDArray[np.bool_]

# C times the features' summed variance does not depend on their units.
_LEAST_SCALED_C, _GREATEST_SCALED_C = 1e-3, 1e6
_ROUND_C = np.array([float(f"{digit}e{power}") for power in range(-18, 18) for digit in (1, 2, 5)])


@dataclass
class TuningCurve:
    """The forecasts for one class weight, along the grid of C."""

    name: str
    """`unweighted`, `balanced`, `halfway` for the square root of the balanced ratio, or, for the
    hinge, `nearly_balanced` for four fifths of it."""
    class_weight: PerClass
    loss: list[float | None]
    """The objective at the recommended threshold, as a number to minimise; null with no fit.
    For a profile it is the theory's alone, so it can differ from the errors forecast."""
    eligible: list[bool]
    """False where a real optimiser could not be trusted to give the model that is forecast."""


@dataclass
class Search:
    """Every pair that was tried."""

    measure: str
    """What each curve's `loss` is."""
    C: list[float]
    curves: list[TuningCurve]
    chosen_curve: int
    """The position in `curves` of the chosen class weight."""
    chosen_point: int
    """The position in `C` of the chosen C."""


@dataclass
class Tuning(Recommendation):
    """The recommendation for the best learner. Train `learner` and apply the threshold, or train
    at its C with `recommended.training`."""

    search: Search | None
    """Null for `max_margin`, which has nothing to tune."""


def tune(study: Study) -> Tuning:
    """The learner's kind (logistic for `auto`), τ and offsets are kept; C and weights are not."""
    kind = "logistic" if study.learner.kind == "auto" else study.learner.kind
    if LOSSES[kind].hard:
        answer = Tuning(**vars(recommend(study)), search=None)
        answer.warnings.append(caveat("nothing_to_tune"))
        return answer
    require_rows(study.dataset, "The best `C` depends on the number of rows.")
    population, learner = population_of(study.dataset), replace(study.learner, kind=kind)
    search = _search(replace(study, learner=learner), population)
    learner.C = search.C[search.chosen_point]
    learner.class_weight = search.curves[search.chosen_curve].class_weight
    return Tuning(**vars(recommend(replace(study, learner=learner), population)), search=search)


def _search(study: Study, population: Population) -> Search:
    variance = float(population.variances @ population.dimensions)
    C, weightings = _grid(population, variance), _weightings(population, study.learner)
    grid = partial(
        forecast_grid,
        population,
        study.learner,
        study.objective,
        C=C,
        weight_minority=np.array([[weights.minority] for weights in weightings.values()]),
        weight_majority=np.array([[weights.majority] for weights in weightings.values()]),
    )
    fits, conditions = grid(), []
    if LOSSES[study.learner.kind].kinked:
        weaker = grid(signal_factor=constants.COLLAPSE_MARGIN)
        conditions = _hinge_conditions(population, fits, weaker)
        if population.profile:
            conditions.insert(1, fits.fragile == 0)
    loss, eligible = fits.value_at_threshold, _eligible(fits, conditions)
    # Ties go to the first weighting, then to the best recipe, then to the most ordinary C. With no
    # fit anywhere every pair ties, and the recommendation for the plainest says why.
    ties = _ties(np.where(eligible, loss, np.inf))
    curve = int(ties.any(axis=1).argmax())
    learner = replace(study.learner, class_weight=[*weightings.values()][curve])
    tied, recipes = ties[curve] & eligible[curve], np.full(len(C), np.inf)
    _, best = search_grid(population, learner, study.objective, batch.Search.RECIPE, C=C[tied])
    recipes[tied] = best.value_at_threshold
    distance = np.abs(np.log(C * variance / constants.PLAIN_SCALED_C))
    chosen = int(np.where(_ties(recipes), distance, np.inf).argmin())
    curves = [
        TuningCurve(name, weights, listed(loss[i]), eligible[i].tolist())
        for i, (name, weights) in enumerate(weightings.items())
    ]
    return Search(_measure(study.objective), C.tolist(), curves, curve, chosen)


def _measure(objective: Objective) -> str:
    if objective.kind == "cost":
        return "cost, as a share of that of getting every row wrong"
    if bounded := criterion_of(objective, 0.5).bounded:
        return "majority error" if bounded > 0 else "minority error"
    measure = resolved(objective, 0.5).measure
    return measure if objective.kind == "balanced_error" else f"1 − {measure}"


def _grid(population: Population, variance: float) -> Array:
    # The loss is a sum over rows, so more of them need a smaller C for the same shrinkage.
    least = _LEAST_SCALED_C * min(1.0, 100 / population.n_minority) / variance
    greatest = _GREATEST_SCALED_C / variance
    if population.n > population.dimensions.sum():
        greatest = max(greatest, constants.QUIETEST_SCALED_C / population.variances.min())
    first, last = np.searchsorted(_ROUND_C, [least, greatest])
    return _ROUND_C[min(first, len(_ROUND_C) - 1) : last + 1]


def _weightings(population: Population, learner: Learner) -> dict[str, PerClass]:
    """Plainest first. The weights average 1 over the rows, as scikit-learn's `balanced` do."""
    imbalance = population.n_majority / population.n_minority
    ratios = {"balanced": imbalance, "halfway": math.sqrt(imbalance)} if imbalance != 1 else {}
    if LOSSES[learner.kind].kinked:
        # Unequal totals keep part of the majority on its margin, and so allow any small C.
        ratios["nearly_balanced"] = constants.NEAR_BALANCE * imbalance
    weightings = {"unweighted": PerClass(1.0, 1.0)}
    for name, ratio in ratios.items():
        majority = population.n / (ratio * population.n_minority + population.n_majority)
        weightings[name] = PerClass(ratio * majority, majority)
    return weightings


def _hinge_conditions(population: Population, fits: Column, with_less_signal: Column) -> list[Mask]:
    """Clear of a collapse to β = 0, and with enough rows on the margins to fix the intercept."""
    variances, dimensions = population.variances, population.dimensions
    margin_rows = variances / (variances + fits.z[..., None]) @ dimensions
    enough = min(constants.LEAST_MARGIN_ROWS, dimensions.sum() / 2, population.n_minority)
    clear = np.zeros(fits.z.shape, dtype=bool)
    clear[:, constants.CLEARANCE :] = fits.status[:, : -constants.CLEARANCE] == 0
    return [with_less_signal.status != Status.DEGENERATE_FIT, clear, margin_rows >= enough]


def _eligible(fits: Column, conditions: list[Mask]) -> Mask:
    """Each condition is dropped if no pair meets it along with those before it."""
    loss, std = fits.value_at_threshold, np.sqrt(fits.std_minority * fits.std_majority)
    eligible: Mask = np.isfinite(loss)
    for condition in [*conditions, std >= constants.LEAST_STD]:
        if (eligible & condition).any():
            eligible &= condition
    if eligible.any():
        flatness = np.where(fits.separable == 0, 0, std)
        good = eligible & (loss <= loss[eligible].min() + constants.COST_OF_CAUTION)
        eligible &= flatness <= max(constants.GREATEST_STD, flatness[good].min())
    return eligible


def _ties(loss: Array) -> Mask:
    return np.asarray(loss <= worst_tie(loss.min()))

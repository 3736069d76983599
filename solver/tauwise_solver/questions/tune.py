"""Choose C, the class weight and the training recipe by forecasting every pair on a grid."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from tauwise_solver.answers.recommendation import Caveat, Recommendation
from tauwise_solver.estimation.constants import CONSTANTS
from tauwise_solver.kernel.problem import Array, Status
from tauwise_solver.losses import LOSSES
from tauwise_solver.objectives import free_class, measure_of
from tauwise_solver.per_class import PerClass
from tauwise_solver.questions.recommend import recommend
from tauwise_solver.refusal import Refusal
from tauwise_solver.study import Learner, Objective, Proportions, Study
from tauwise_solver.summaries import Profile
from tauwise_solver.theory.forecast import forecast
from tauwise_solver.theory.grid import Column, forecast_grid, listed
from tauwise_solver.theory.population import Population, population_of
from tauwise_solver.theory.recipe import best_recipe, is_fragile, tie

Mask = NDArray[np.bool_]

# C times the features' summed variance does not depend on their units.
_LEAST_SCALED_C, _GREATEST_SCALED_C = 1e-3, 1e6
_ROUND_C = np.array([float(f"{digit}e{power}") for power in range(-18, 18) for digit in (1, 2, 5)])

_NOTHING_TO_TUNE = Caveat(
    "nothing_to_tune",
    "`max_margin` has no C and ignores class weights. Tune `hinge` for a soft margin.",
)


@dataclass
class TuningCurve:
    """The forecasts for one class weight, along the grid of C."""

    name: str
    """`unweighted`, `balanced`, `halfway` for the square root of the balanced ratio, or, for the
    hinge, `nearly_balanced` for four fifths of it."""
    class_weight: PerClass
    loss: list[float | None]
    """The objective at the recommended threshold, as a number to minimise; null with no fit.
    For a profile it takes it that there is a signal, so it can differ from the errors forecast."""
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
        answer.warnings.append(_NOTHING_TO_TUNE)
        return answer
    if isinstance(study.dataset, Proportions):
        message = "The best `C` depends on the number of rows. Give `n` and `d`, not `delta`."
        raise Refusal("contradictory_fields", "dataset.delta", message)
    learner = replace(study.learner, kind=kind)
    search = _search(replace(study, learner=learner))
    best = replace(
        learner,
        C=search.C[search.chosen_point],
        class_weight=search.curves[search.chosen_curve].class_weight,
    )
    return Tuning(**vars(recommend(replace(study, learner=best))), search=search)


def _search(study: Study) -> Search:
    population = population_of(study.dataset)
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
    learners = [replace(study.learner, class_weight=weights) for weights in weightings.values()]
    fits, conditions = grid(), []
    if LOSSES[study.learner.kind].kinked:
        weaker = grid(signal_factor=CONSTANTS.collapse_margin)
        conditions = _hinge_conditions(population, fits, weaker)
        if isinstance(study.dataset, Profile):
            steady = [[not is_fragile(population, each, separable=False)] for each in learners]
            conditions.insert(1, np.array(steady))
    loss, eligible = fits.at_threshold.objective_value, _eligible(fits, conditions)
    # Ties go to the first weighting, then to the best recipe, then to the most ordinary C. With no
    # fit anywhere every pair ties, and the recommendation for the plainest says why.
    ties = _ties(np.where(eligible, loss, np.inf))
    curve = int(ties.any(axis=1).argmax())
    recipes = np.full(len(C), np.inf)
    for point in np.flatnonzero(ties[curve] & eligible[curve]):
        learner = replace(learners[curve], C=C[point])
        own = forecast(population, learner, study.objective)
        recipe = best_recipe(population, learner, study.objective, own)
        recipes[point] = recipe.at_threshold.objective_value
    oddness = np.abs(np.log(C * variance / CONSTANTS.plain_scaled_C))
    chosen = int(np.where(_ties(recipes), oddness, np.inf).argmin())
    curves = [
        TuningCurve(name, weights, listed(loss[i]), eligible[i].tolist())
        for i, (name, weights) in enumerate(weightings.items())
    ]
    return Search(_measure(study.objective), C.tolist(), curves, curve, chosen)


def _measure(objective: Objective) -> str:
    if objective.kind == "cost":
        return "cost, as a share of that of getting every row wrong"
    if free := free_class(objective):
        return f"{free} error"
    measure = measure_of(objective)
    return measure if objective.kind == "balanced_error" else f"1 − {measure}"


def _grid(population: Population, variance: float) -> Array:
    # The loss is a sum over rows, so more of them need a smaller C for the same shrinkage.
    least = _LEAST_SCALED_C * min(1.0, 100 / population.n_minority) / variance
    greatest = _GREATEST_SCALED_C / variance
    if population.n > population.dimensions.sum():
        greatest = max(greatest, CONSTANTS.quietest_scaled_C / population.variances.min())
    first, last = np.searchsorted(_ROUND_C, [least, greatest])
    return _ROUND_C[min(first, len(_ROUND_C) - 1) : last + 1]


def _weightings(population: Population, learner: Learner) -> dict[str, PerClass]:
    """Plainest first. The weights average 1 over the rows, as scikit-learn's `balanced` do."""
    imbalance = population.n_majority / population.n_minority
    ratios = {"balanced": imbalance, "halfway": math.sqrt(imbalance)} if imbalance != 1 else {}
    if LOSSES[learner.kind].kinked:
        # Unequal totals keep part of the majority on its margin, and so allow any small C.
        ratios["nearly_balanced"] = 0.8 * imbalance
    weightings = {"unweighted": PerClass(1.0, 1.0)}
    for name, ratio in ratios.items():
        majority = population.n / (ratio * population.n_minority + population.n_majority)
        weightings[name] = PerClass(ratio * majority, majority)
    return weightings


def _hinge_conditions(population: Population, fits: Column, with_less_signal: Column) -> list[Mask]:
    """Clear of a collapse to β = 0, and with enough rows on the margins to fix the intercept."""
    variances, dimensions = population.variances, population.dimensions
    margin_rows = variances / (variances + fits.z[..., None]) @ dimensions
    enough = min(CONSTANTS.least_margin_rows, dimensions.sum() / 2, population.n_minority)
    clear = np.zeros(fits.z.shape, dtype=bool)
    clear[:, CONSTANTS.clearance :] = fits.status[:, : -CONSTANTS.clearance] == 0
    return [
        with_less_signal.status != Status.DEGENERATE_FIT,
        clear,
        margin_rows >= enough,
    ]


def _eligible(fits: Column, conditions: list[Mask]) -> Mask:
    """Each condition is dropped if no pair meets it along with those before it."""
    loss, std = (
        fits.at_threshold.objective_value,
        np.sqrt(fits.scores.std_minority * fits.scores.std_majority),
    )
    eligible: Mask = np.isfinite(loss)
    for condition in [*conditions, std >= CONSTANTS.least_std]:
        if (eligible & condition).any():
            eligible &= condition
    if eligible.any():
        flatness = np.where(fits.separable == 0, 0, std)
        good = eligible & (loss <= loss[eligible].min() + CONSTANTS.cost_of_caution)
        eligible &= flatness <= max(CONSTANTS.greatest_std, flatness[good].min())
    return eligible


def _ties(loss: Array) -> Mask:
    return np.asarray(loss <= loss.min() + tie(loss.min()))

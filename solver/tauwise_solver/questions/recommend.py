"""The main question: what will training give, and which recipe, threshold or τ repairs it?"""

import math
from dataclasses import replace
from typing import Literal

from tauwise_solver.answers import recommendation as answer
from tauwise_solver.caveats import Caveat, caveat
from tauwise_solver.estimation.estimate import Estimate, estimate
from tauwise_solver.estimation.held_out import held_out_scores, mean_and_std
from tauwise_solver.kernel.batch import Fit
from tauwise_solver.kernel.decision import objective_value
from tauwise_solver.kernel.problem import Array
from tauwise_solver.kernel.tau import GREATEST_TAU, LEAST_TAU
from tauwise_solver.losses import LOSSES, PENALISED
from tauwise_solver.objectives import criterion_of, resolved
from tauwise_solver.questions import abstention
from tauwise_solver.questions.assessment import Assessment, assess, warnings_of
from tauwise_solver.study import UNWEIGHTED, Objective, PerClass, ScoresStudy, Study
from tauwise_solver.theory.forecast import (
    case_of,
    class_weights,
    fit_in,
    separability_threshold,
    solve_case,
)
from tauwise_solver.theory.population import Population, population_of
from tauwise_solver.theory.recipe import Recipe, best_recipe, is_fragile, is_steady

_ROUNDING = 1e-9
# In standard deviations: no row is expected beyond this, so it stands in for an infinite threshold.
_BEYOND_ALL = 8.0
# A soft margin counts as hard if its rows lie this share of the scores' spread inside it.
_SLACK = 0.01


def recommend(study: Study, population: Population | None = None) -> answer.Recommendation:
    population = population or population_of(study.dataset)
    # A hard margin seldom needs the search for τ, and a profile's waits for the estimator.
    search = population.profile is None and study.learner.kind in PENALISED
    solved = solve_case(population, case_of(population, study.learner, study.objective), 1 + search)
    fit = fit_in(solved, 0, population)
    model = assess(population, study.learner, study.objective, fit)
    if LOSSES[model.learner.kind].hard:
        parameters = answer.Parameters(fit.rho, fit.midpoint / fit.norm, 1.0, 1 / fit.norm, None)
    else:
        parameters = answer.Parameters(fit.rho, fit.midpoint, fit.norm, None, fit.prox_parameter)
    minority = answer.Gaussian(fit.midpoint + fit.shift, fit.std_minority)
    majority = answer.Gaussian(fit.midpoint - fit.shift, fit.std_majority)
    return answer.Recommendation(
        regime_of(fit),
        finite(separability_threshold(fit, population)),
        model.learner,
        resolved(study.objective, model.prevalence),
        parameters,
        answer.Scores(minority, majority),
        model.estimate.auc,
        model.estimate.as_trained,
        repairs(model, solved if search else None),
        warnings_of(model, study.dataset) + _out_of_reach(study.objective, model.estimate),
    )


def recommend_for_scores(study: ScoresStudy) -> answer.Recommendation:
    """For a model that is known only by its held-out scores."""
    scores, abstains = held_out_scores(study.dataset), study.objective.kind == "accuracy"
    found = estimate(scores, study.objective, study.prevalence)
    accepted = abstention.of_two_classes(scores, found.margin, study) if abstains else None
    return answer.Recommendation(
        regime=None,
        separability_threshold=None,
        learner=None,
        objective=resolved(study.objective, study.prevalence),
        parameters=None,
        scores=answer.Scores(*map(mean_and_std, (study.dataset.minority, study.dataset.majority))),
        auc=found.auc,
        errors=found.as_trained,
        recommended=answer.Recommended(None, found.threshold, None),
        warnings=found.warnings
        + _out_of_reach(study.objective, found)
        + abstention.warnings_of(accepted),
        abstention=accepted,
    )


def _out_of_reach(objective: Objective, found: Estimate) -> list[Caveat]:
    if objective.kind == "precision" and getattr(found.threshold.errors, objective.positive) > 0.99:
        return [caveat("precision_out_of_reach")]
    return []


def regime_of(fit: Fit) -> Literal["separable", "non_separable"]:
    return "separable" if fit.separable else "non_separable"


def finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def repairs(model: Assessment, searched: Array | None) -> answer.Recommended:
    """`searched` is as for `best_tau`."""
    threshold, tau = model.estimate.threshold, best_tau(model, searched)
    population, learner, hard = model.population, model.learner, LOSSES[model.learner.kind].hard
    # On real data such a model does no better than the steady one, whatever the theory says, and
    # often far worse. So it is no standard for τ alone, either.
    fragile = (
        not hard and population.profile and is_fragile(population, learner, model.fit.separable)
    )
    if (tau.attained and not fragile) and (
        tau.errors is threshold.errors
        or _value(model, tau.errors) <= _value(model, threshold.errors) * (1 + _ROUNDING)
    ):
        return answer.Recommended(_training(model, tau.value, 0.0, tau.errors), threshold, tau)
    if not hard:
        other = _retrained(model, best_recipe(population, learner, model.objective, model.fit))
        errors = other.estimate.threshold.errors
        own = _value(model, threshold.errors, bounded=False)
        if _value(model, errors, bounded=False) < own * (1 - _ROUNDING):
            model = other
        elif fragile:
            model, threshold.errors = other, errors
        elif not is_steady(population, Recipe(learner, model.fit), model.estimate.margin):
            model = other
    return answer.Recommended(_with_threshold_at_zero(model), threshold, tau)


def best_tau(model: Assessment, searched: Array | None = None) -> answer.Tau:
    """`searched` holds the kernel's two models, if it has already searched."""
    own, threshold, formula = model.fit, model.estimate.threshold, None
    if LOSSES[model.learner.kind].hard:
        formula = _margin_ratio(model, own.midpoint)
        if tau := _sliding_tau(model):
            return answer.Tau(tau, False, True, formula, threshold.errors)
    if searched is None:
        case = case_of(model.population, model.learner, model.exact_objective())
        searched = solve_case(model.population, case, 2)
    best = fit_in(searched, 1, model.population)
    alone = Recipe(replace(model.learner, tau=best.tau), best)
    errors, least = _retrained(model, alone).estimate.as_trained, _value(model, threshold.errors)
    # Within a hundredth of a point of the threshold's result, and a thousandth of its size.
    attained = _value(model, errors) <= least + min(1e-4, 1e-3 * least, 1e-3 * (1 - least))
    if attained and not LOSSES[model.learner.kind].hard:
        attained = is_steady(model.population, alone, 0.0)
    return answer.Tau(best.tau, best.tau in (LEAST_TAU, GREATEST_TAU), attained, formula, errors)


def _sliding_tau(model: Assessment) -> float | None:
    """The τ that slides a hard margin's boundary to the threshold, if one does and that gains."""
    fit, offsets = model.fit, model.learner.offsets
    ratio, lower = _margin_ratio(model, model.estimate.margin), 1 + offsets.majority
    gains = fit.value_at_threshold < fit.value_at_zero * (1 - _ROUNDING)
    if ratio is None or not gains or not (ratio + 1) * lower > 0:
        return None
    tau = ratio * lower - offsets.minority
    return tau if LEAST_TAU < tau < GREATEST_TAU else None


def _margin_ratio(model: Assessment, threshold: float) -> float | None:
    """The minority's margin over the majority's, as seen from a threshold."""
    offsets = model.learner.offsets
    below = 1 + offsets.majority + threshold
    return (model.fit.tau + offsets.minority - threshold) / below if below else None


def _with_threshold_at_zero(model: Assessment) -> answer.Training:
    fit, threshold = model.fit, model.estimate.threshold
    move = threshold.value
    if move is None:
        reach = fit.shift + _BEYOND_ALL * max(fit.std_minority, fit.std_majority)
        move = fit.midpoint + (reach if threshold.always == "majority" else -reach)
    return _training(model, fit.tau, move, threshold.errors)


def _training(model: Assessment, tau: float, move: float, errors: answer.Errors) -> answer.Training:
    """With the offsets that move the boundary by `move`."""
    learner, fit = model.learner, model.fit
    offsets = PerClass(learner.offsets.minority - move, learner.offsets.majority + move)
    if not LOSSES[learner.kind].hard:
        weights = class_weights(model.population, learner)
        return answer.Training(learner.kind, learner.C, tau, weights, offsets, errors)
    # Each class's dual weights α add up to |β|² over the distance between the margins, and the
    # squared hinge lets a row in by α·scale²/(2C). Another τ scales α and the scores alike.
    width = 1 + fit.tau + offsets.minority + offsets.majority
    rows = min(model.population.n_minority / (tau * tau), model.population.n_majority)
    C = fit.norm**2 / (width * rows * 2 * _SLACK * fit.std_majority)
    return answer.Training("squared_hinge", float(f"{C:.1g}"), tau, UNWEIGHTED, offsets, errors)


def _retrained(model: Assessment, recipe: Recipe) -> Assessment:
    learner, own = recipe.learner, model.learner
    if (learner.tau, learner.class_weight) == (own.tau, own.class_weight):
        return model
    return assess(model.population, learner, model.objective, recipe.fit)


def _value(model: Assessment, errors: answer.Errors, bounded: bool = True) -> float:
    """The objective as a number to minimise. Unless `bounded`, any bound is taken to be kept."""
    criterion = criterion_of(model.exact_objective(), model.prevalence)
    if not bounded:
        criterion = criterion._replace(bounded=0.0)
    return objective_value(criterion, (errors.minority, errors.majority))

"""The main question: what will training give, and which recipe, threshold or τ repairs it?"""

import math
from typing import Literal

from tauwise_solver.answers import recommendation as answer
from tauwise_solver.caveats import Caveat, caveat
from tauwise_solver.estimation.estimate import Estimate, estimate
from tauwise_solver.estimation.held_out import held_out_scores, mean_and_std
from tauwise_solver.kernel.batch import Fit, Search
from tauwise_solver.kernel.decision import objective_value
from tauwise_solver.kernel.gaussian import cdf
from tauwise_solver.kernel.tau import GREATEST_TAU, LEAST_TAU
from tauwise_solver.losses import LOSSES, PENALISED
from tauwise_solver.objectives import criterion_of, resolved
from tauwise_solver.questions import abstention
from tauwise_solver.questions.assessment import Assessment, assess, warnings_of
from tauwise_solver.study import UNWEIGHTED, Learner, Objective, PerClass, ScoresStudy, Study
from tauwise_solver.theory.forecast import forecasts, separability_threshold
from tauwise_solver.theory.population import Population, population_of

_ROUNDING = 1e-9
# In standard deviations: no row is expected beyond this, so it stands in for an infinite threshold.
_BEYOND_ALL = 8.0
# A soft margin counts as hard if rows lie inside it by this share of its width, and of the spread.
_SLACK = 0.01


def recommend(study: Study, population: Population | None = None) -> answer.Recommendation:
    population = population or population_of(study.dataset)
    # A hard margin seldom needs the search for τ. Under a profile's bound it awaits the estimator.
    waits = population.profile and criterion_of(study.objective, 0.5).bounded
    search = Search.TAU if study.learner.kind in PENALISED and not waits else Search.NONE
    fit, *at_best_tau = forecasts(population, study.learner, study.objective, search)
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
        _repairs(model, best_tau(model, *at_best_tau)),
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


def _repairs(model: Assessment, tau: answer.Tau) -> answer.Recommended:
    threshold = model.estimate.threshold
    # On real data such a model does no better than the steady one, whatever the theory says, and
    # often far worse. So it is no standard for τ alone, either.
    fragile = model.population.profile and model.fit.fragile
    if (tau.attained and not fragile) and (
        tau.errors is threshold.errors
        or _value(model, tau.errors) <= _value(model, threshold.errors) * (1 + _ROUNDING)
    ):
        return answer.Recommended(_training(model, tau.value, 0.0, tau.errors), threshold, tau)
    if not LOSSES[model.learner.kind].hard:
        own, best = forecasts(model.population, model.learner, model.objective, Search.RECIPE)
        other = _retrained(model, best)
        errors = other.estimate.threshold.errors
        least = _value(model, threshold.errors, bounded=False) * (1 - _ROUNDING)
        gains = _value(model, errors, bounded=False) < least
        if fragile and not gains:
            threshold.errors = errors
        if gains or fragile or not own.steady:
            model = other
    return answer.Recommended(_with_threshold_at_zero(model), threshold, tau)


def best_tau(model: Assessment, best: Fit | None = None) -> answer.Tau:
    """`best` is the kernel's model at that τ, if it has already searched."""
    threshold, formula = model.estimate.threshold, None
    if LOSSES[model.learner.kind].hard:
        formula = _margin_ratio(model, model.fit.midpoint)
        if tau := _sliding_tau(model):
            return answer.Tau(tau, False, True, formula, threshold.errors)
    best = (
        best or forecasts(model.population, model.learner, model.exact_objective(), Search.TAU)[1]
    )
    errors, least = _retrained(model, best).estimate.as_trained, _value(model, threshold.errors)
    # Within a hundredth of a point of the threshold's result, and a thousandth of its size.
    near = _value(model, errors) <= least + min(1e-4, 1e-3 * least, 1e-3 * (1 - least))
    capped = best.tau in (LEAST_TAU, GREATEST_TAU)
    return answer.Tau(best.tau, capped, near and best.steady == 1, formula, errors)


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
        weights = PerClass(fit.weight_minority, fit.weight_majority)
        return answer.Training(learner.kind, learner.C, tau, weights, offsets, errors)
    # Each class's dual weights α add up to |β|² over the distance between the margins, and only its
    # support vectors share them. The squared hinge lets one in by α·scale²/(2C). Another τ scales α
    # and the scores alike.
    upper, lower = fit.tau + learner.offsets.minority, 1 + learner.offsets.majority
    minority = cdf((upper - fit.midpoint - fit.shift) / fit.std_minority) / (tau * tau)
    majority = cdf((lower + fit.midpoint - fit.shift) / fit.std_majority)
    rows = min(minority * model.population.n_minority, majority * model.population.n_majority)
    slack = _SLACK * min(fit.std_majority, upper + lower)
    C = fit.norm**2 / ((upper + lower) * rows * 2 * slack)
    return answer.Training("squared_hinge", float(f"{C:.1g}"), tau, UNWEIGHTED, offsets, errors)


def _retrained(model: Assessment, fit: Fit) -> Assessment:
    """With the τ and the class weights of this fit."""
    own, weights = model.fit, PerClass(fit.weight_minority, fit.weight_majority)
    if (fit.tau, weights) == (own.tau, PerClass(own.weight_minority, own.weight_majority)):
        return model
    learner = Learner(model.learner.kind, model.learner.C, fit.tau, weights, model.learner.offsets)
    return assess(model.population, learner, model.objective, fit)


def _value(model: Assessment, errors: answer.Errors, bounded: bool = True) -> float:
    """The objective as a number to minimise. Unless `bounded`, any bound is taken to be kept."""
    criterion = model.exact_criterion if bounded else model.exact_criterion._replace(bounded=0.0)
    return objective_value(criterion, (errors.minority, errors.majority))

"""The three repairs for a trained model: its threshold, the best τ alone, and a training recipe."""

from dataclasses import replace

from tauwise_solver.answers.recommendation import Errors, Recommended, Tau, Training
from tauwise_solver.kernel.batch import Fit
from tauwise_solver.kernel.decision import objective_value
from tauwise_solver.kernel.problem import Array
from tauwise_solver.kernel.tau import GREATEST_TAU, LEAST_TAU
from tauwise_solver.losses import LOSSES
from tauwise_solver.objectives import criterion_of
from tauwise_solver.questions.assessment import Assessment, assess
from tauwise_solver.study import UNWEIGHTED, PerClass
from tauwise_solver.theory.forecast import case_of, class_weights, fit_in, solve_case
from tauwise_solver.theory.recipe import best_recipe, is_fragile

_ROUNDING = 1e-9
# In standard deviations: no row is expected beyond this, so it stands in for an infinite threshold.
_BEYOND_ALL = 8.0


def repairs(model: Assessment, searched: Array | None) -> Recommended:
    """`searched` is as for `best_tau`."""
    threshold, tau = model.estimate.threshold, best_tau(model, searched)
    if tau.attained and (
        tau.errors is threshold.errors
        or _value(model, tau.errors) <= _value(model, threshold.errors) * (1 + _ROUNDING)
    ):
        recipe = Training(tau.value, _weights(model), model.learner.offsets, tau.errors)
        return Recommended(recipe, threshold, tau)
    if not LOSSES[model.learner.kind].hard:
        population, learner = model.population, model.learner
        other = _retrained(model, best_recipe(population, learner, model.objective, model.fit))
        errors = other.estimate.threshold.errors
        if _value(model, errors, bounded=False) < _value(model, threshold.errors, bounded=False):
            model = other
        elif population.profile and is_fragile(population, learner, model.fit.separable):
            # On real data such a model does no better than the steady one, whatever the theory
            # says, and often far worse.
            model, threshold.errors = other, errors
    return Recommended(_with_threshold_at_zero(model), threshold, tau)


def best_tau(model: Assessment, searched: Array | None = None) -> Tau:
    """`searched` holds the kernel's two models, if it has already searched."""
    own, threshold, formula = model.fit, model.estimate.threshold, None
    if LOSSES[model.learner.kind].hard:
        formula = _margin_ratio(model, own.midpoint)
        if tau := _sliding_tau(model):
            return Tau(tau, False, True, formula, threshold.errors)
    if searched is None:
        case = case_of(model.population, model.learner, model.exact_objective())
        searched = solve_case(model.population, case, 2)
    best = fit_in(searched, 1, model.population)
    errors, least = _retrained(model, best).estimate.as_trained, _value(model, threshold.errors)
    # Within a hundredth of a point of the threshold's result, and a thousandth of its size.
    attained = _value(model, errors) <= least + min(1e-4, 1e-3 * least, 1e-3 * (1 - least))
    return Tau(best.tau, best.tau in (LEAST_TAU, GREATEST_TAU), attained, formula, errors)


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


def _with_threshold_at_zero(model: Assessment) -> Training:
    fit, threshold, offsets = model.fit, model.estimate.threshold, model.learner.offsets
    move = threshold.value
    if move is None:
        reach = fit.shift + _BEYOND_ALL * max(fit.std_minority, fit.std_majority)
        move = fit.midpoint + (reach if threshold.always == "majority" else -reach)
    offsets = PerClass(offsets.minority - move, offsets.majority + move)
    return Training(fit.tau, _weights(model), offsets, threshold.errors)


def _retrained(model: Assessment, fit: Fit) -> Assessment:
    """With the τ and the minority's weight of another fit."""
    if (fit.tau, fit.weight_minority) == (model.fit.tau, model.fit.weight_minority):
        return model
    weights = PerClass(fit.weight_minority, _weights(model).majority)
    learner = replace(model.learner, tau=fit.tau, class_weight=weights)
    return assess(model.population, learner, model.objective, fit)


def _weights(model: Assessment) -> PerClass:
    hard = LOSSES[model.learner.kind].hard
    return UNWEIGHTED if hard else class_weights(model.population, model.learner)


def _value(model: Assessment, errors: Errors, bounded: bool = True) -> float:
    """The objective as a number to minimise. Unless `bounded`, any bound is taken to be kept."""
    criterion = criterion_of(model.exact_objective(), model.prevalence)
    if not bounded:
        criterion = criterion._replace(bounded=0.0)
    return objective_value(criterion, (errors.minority, errors.majority))

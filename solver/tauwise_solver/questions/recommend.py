"""The main question: what will training give, and which recipe, threshold or τ repairs it?"""

import math
from dataclasses import dataclass, replace
from typing import Literal

from tauwise_solver.answers.recommendation import (
    Errors,
    Gaussian,
    Parameters,
    Recommendation,
    Recommended,
    Scores,
    Tau,
    Threshold,
    Training,
)
from tauwise_solver.estimation.profiled import evidence_of
from tauwise_solver.estimation.reading import Reading, read_evidence
from tauwise_solver.kernel.fit import Decision, Fit
from tauwise_solver.kernel.skew import from_normal
from tauwise_solver.kernel.tau import GREATEST_TAU, LEAST_TAU
from tauwise_solver.losses import LOSSES
from tauwise_solver.objectives import errors_of, resolved, shortfall
from tauwise_solver.per_class import PerClass
from tauwise_solver.questions.assessment import assess
from tauwise_solver.questions.caveats import PRECISION_OUT_OF_REACH
from tauwise_solver.study import UNWEIGHTED, Learner, Study
from tauwise_solver.summaries import Profile
from tauwise_solver.theory.forecast import (
    auc_of,
    class_weights,
    may_collapse,
    prevalence_of,
    separability_threshold,
)
from tauwise_solver.theory.population import Population
from tauwise_solver.theory.recipe import best_recipe

_ROUNDING = 1e-9
# In normal deviates: no row is expected beyond this, so it stands in for an infinite threshold.
_BEYOND_ALL = 8.0
_HARDLY_ANY = 0.01


def recommend(study: Study) -> Recommendation:
    assessed = assess(study, with_tau=True)
    population, fit, learner = assessed.population, assessed.fit, assessed.learner
    objective, scores = study.objective, fit.scores
    readings = {(fit.tau, fit.weight_minority): assessed.reading}
    judge = Judge(study, population, learner, prevalence_of(population, objective), readings)
    threshold = judge.threshold(fit)
    tau = _tau(judge, fit, assessed.at_best_tau)
    training = _tau_alone(judge, assessed.at_best_tau, tau, threshold)
    if training is None:
        training = judge.training(fit, threshold)
        if not LOSSES[learner.kind].hard:
            recipe = best_recipe(population, learner, objective, fit)
            training = training if recipe is fit else judge.better(training, recipe)
    if objective.kind == "precision" and shortfall(threshold.errors, objective) > 1 - _HARDLY_ANY:
        assessed.warnings.append(PRECISION_OUT_OF_REACH)
    return Recommendation(
        regime_of(fit),
        finite(separability_threshold(fit, population)),
        learner,
        resolved(objective, judge.prevalence),
        _parameters(fit, learner),
        Scores(
            Gaussian(scores.midpoint + scores.shift, scores.std_minority),
            Gaussian(scores.midpoint - scores.shift, scores.std_majority),
        ),
        assessed.reading.auc if assessed.reading else auc_of(fit),
        judge.at_zero(fit),
        Recommended(training, threshold, tau),
        assessed.warnings,
    )


def regime_of(fit: Fit) -> Literal["separable", "non_separable"]:
    return "separable" if fit.separable else "non_separable"


def finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


@dataclass
class Judge:
    """Puts any model of a study's learner, whatever its τ and weight, in the answer's terms."""

    study: Study
    population: Population
    learner: Learner
    """With every default resolved."""
    prevalence: float
    readings: dict[tuple[float, float], Reading | None]
    """Those made so far, by τ and the minority's weight."""

    def at_zero(self, fit: Fit) -> Errors:
        reading = self._reading(fit)
        return reading.as_trained if reading else self._errors(fit.at_zero)

    def threshold(self, fit: Fit) -> Threshold:
        if reading := self._reading(fit):
            return reading.threshold
        value, errors = fit.threshold, self._errors(fit.at_threshold)
        if math.isinf(value):
            return Threshold(
                None, "minority", "minority" if value < 0 else "majority", None, errors
            )
        return Threshold(value, "minority", None, None, errors)

    def training(self, fit: Fit, threshold: Threshold) -> Training:
        """The model, with the offsets that bring its threshold to 0."""
        move = _finite_threshold(fit, threshold)
        offsets = self.learner.offsets
        offsets = PerClass(offsets.minority - move, offsets.majority + move)
        return Training(fit.tau, self.weights(fit), offsets, threshold.errors)

    def better(self, training: Training, fit: Fit) -> Training:
        """`training`, unless this model's own recipe is forecast to do better."""
        other, objective = self.training(fit, self.threshold(fit)), self.study.objective
        gains = shortfall(other.errors, objective) < shortfall(training.errors, objective)
        return other if gains else training

    def weights(self, fit: Fit) -> PerClass:
        if LOSSES[self.learner.kind].hard:
            return UNWEIGHTED
        own = class_weights(self.population, self.learner)
        same = fit.weight_minority == own.minority
        return own if same else PerClass(fit.weight_minority, own.majority)

    def _errors(self, at: Decision) -> Errors:
        objective = self.study.objective
        return errors_of(at.minority_error, at.majority_error, objective, self.prevalence)

    def _reading(self, fit: Fit) -> Reading | None:
        """For a profile."""
        profile, model = self.study.dataset, (fit.tau, fit.weight_minority)
        if isinstance(profile, Profile) and model not in self.readings:
            learner = replace(self.learner, tau=fit.tau, class_weight=self.weights(fit))
            evidence = evidence_of(profile, fit, learner, may_collapse(self.population, learner))
            self.readings[model] = read_evidence(evidence, self.study.objective, self.prevalence)
        return self.readings.get(model)


def _finite_threshold(fit: Fit, threshold: Threshold) -> float:
    if threshold.value is not None:
        return threshold.value
    scores, side = fit.scores, 1 if threshold.always == "majority" else -1
    reach = max(
        side * scores.std_minority * from_normal(side * _BEYOND_ALL, scores.skew_minority),
        side * scores.std_majority * from_normal(side * _BEYOND_ALL, scores.skew_majority),
    )
    return scores.midpoint + side * (scores.shift + reach)


def _parameters(fit: Fit, learner: Learner) -> Parameters:
    if LOSSES[learner.kind].hard:
        return Parameters(fit.rho, fit.scores.midpoint / fit.norm, 1.0, 1 / fit.norm, None)
    return Parameters(fit.rho, fit.scores.midpoint, fit.norm, None, fit.prox_parameter)


def _tau(judge: Judge, own: Fit, best: Fit) -> Tau:
    learner, value, formula = judge.learner, own.at_threshold.objective_value, None
    if LOSSES[learner.kind].hard:
        below = 1 + learner.offsets.majority + own.scores.midpoint
        above = learner.tau + learner.offsets.minority - own.scores.midpoint
        formula = above / below if below else None
    # Within a hundredth of a point of the threshold's result, and a thousandth of its size.
    attained = best.at_zero.objective_value <= value + min(1e-4, 1e-3 * value, 1e-3 * (1 - value))
    capped = best.tau in (LEAST_TAU, GREATEST_TAU)
    return Tau(best.tau, capped, attained, formula, judge.at_zero(best))


def _tau_alone(judge: Judge, best: Fit, tau: Tau, threshold: Threshold) -> Training | None:
    """The best τ and nothing else, where that gives away nothing to the threshold."""
    objective, learner = judge.study.objective, judge.learner
    if not tau.attained:
        return None
    if shortfall(tau.errors, objective) > shortfall(threshold.errors, objective) * (1 + _ROUNDING):
        return None
    return Training(tau.value, judge.weights(best), learner.offsets, tau.errors)

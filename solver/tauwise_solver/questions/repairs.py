"""The three repairs for a trained model: its threshold, the best τ alone, and a training recipe."""

import math
from dataclasses import replace

from tauwise_solver.answers.recommendation import Errors, Recommended, Tau, Threshold, Training
from tauwise_solver.estimation.profiled import evidence_of
from tauwise_solver.estimation.reading import Reading, read_evidence
from tauwise_solver.kernel.fit import Fit
from tauwise_solver.kernel.skew import from_normal
from tauwise_solver.kernel.tau import GREATEST_TAU, LEAST_TAU
from tauwise_solver.losses import LOSSES
from tauwise_solver.objectives import errors_of, is_as_good, shortfall
from tauwise_solver.per_class import PerClass
from tauwise_solver.questions.assessment import Assessment
from tauwise_solver.study import UNWEIGHTED, Study
from tauwise_solver.summaries import Profile
from tauwise_solver.theory.forecast import class_weights, may_collapse, prevalence_of
from tauwise_solver.theory.recipe import best_recipe, is_fragile

_ROUNDING = 1e-9
# In normal deviates: no row is expected beyond this, so it stands in for an infinite threshold.
_BEYOND_ALL = 8.0


class Repairs:
    """The kernel proposes models. For a profile, each one's reading then has the last word."""

    def __init__(self, study: Study, assessed: Assessment) -> None:
        self._study, self._assessed = study, assessed
        self._hard = LOSSES[assessed.learner.kind].hard
        self.prevalence = prevalence_of(assessed.population, study.objective)

    def as_trained(self) -> Errors:
        return self._at_zero(self._assessed.fit, self._assessed.reading)

    def recommended(self) -> Recommended:
        assessed, objective = self._assessed, self._study.objective
        own = assessed.fit
        threshold = self._threshold(own, assessed.reading)
        tau = (self._hard and self._slid_tau(threshold)) or self._searched_tau(threshold)
        if tau.attained and is_as_good(tau.errors, threshold.errors, objective, _ROUNDING):
            recipe = Training(tau.value, self._weights(own), assessed.learner.offsets, tau.errors)
            return Recommended(recipe, threshold, tau)

        model, its_threshold = own, threshold
        if not self._hard:
            best = best_recipe(assessed.population, assessed.learner, objective, own)
            other = threshold if best is own else self._threshold(best, self._reading(best))
            if shortfall(other.errors, objective) < shortfall(threshold.errors, objective):
                model, its_threshold = best, other
            elif assessed.reading and is_fragile(
                assessed.population, assessed.learner, own.separable
            ):
                # On real data such a model does no better than the steady one, whatever the theory
                # hopes, and often far worse.
                model, its_threshold, threshold.errors = best, other, other.errors
        return Recommended(self._cut_at_zero(model, its_threshold), threshold, tau)

    def _slid_tau(self, threshold: Threshold) -> Tau | None:
        own, offsets = self._assessed.fit, self._assessed.learner.offsets
        value = threshold.value and sliding_tau(own, offsets, threshold.value)
        if not value:
            return None
        return Tau(
            value, False, True, _margin_ratio(own, offsets, own.scores.midpoint), threshold.errors
        )

    def _searched_tau(self, threshold: Threshold) -> Tau:
        own, best = self._assessed.fit, self._assessed.at_best_tau()
        reading = self._assessed.reading if best.tau == own.tau else self._reading(best)
        errors, value = self._at_zero(best, reading), own.at_threshold.objective_value
        if reading:
            attained = is_as_good(errors, threshold.errors, self._study.objective, 1e-3)
        else:
            # Within a hundredth of a point of the threshold's result, and a thousandth of its size.
            allowance = min(1e-4, 1e-3 * value, 1e-3 * (1 - value))
            attained = best.at_zero.objective_value <= value + allowance
        offsets = self._assessed.learner.offsets
        formula = _margin_ratio(own, offsets, own.scores.midpoint) if self._hard else None
        return Tau(best.tau, best.tau in (LEAST_TAU, GREATEST_TAU), attained, formula, errors)

    def _cut_at_zero(self, fit: Fit, threshold: Threshold) -> Training:
        """The model, with the offsets that bring its threshold to 0."""
        move, offsets = threshold.value, self._assessed.learner.offsets
        if move is None:
            move = _beyond_all(fit, 1 if threshold.always == "majority" else -1)
        offsets = PerClass(offsets.minority - move, offsets.majority + move)
        return Training(fit.tau, self._weights(fit), offsets, threshold.errors)

    def _at_zero(self, fit: Fit, reading: Reading | None) -> Errors:
        if reading:
            return reading.as_trained
        _, minority, majority, _ = fit.at_zero
        return errors_of(minority, majority, self._study.objective, self.prevalence)

    def _threshold(self, fit: Fit, reading: Reading | None) -> Threshold:
        if reading:
            return reading.threshold
        cut, minority, majority, _ = fit.at_threshold
        errors = errors_of(minority, majority, self._study.objective, self.prevalence)
        if math.isinf(cut):
            return Threshold(None, "minority", "minority" if cut < 0 else "majority", None, errors)
        return Threshold(fit.scores.midpoint + cut, "minority", None, None, errors)

    def _weights(self, fit: Fit) -> PerClass:
        if self._hard:
            return UNWEIGHTED
        sent = class_weights(self._assessed.population, self._assessed.learner)
        return PerClass(fit.weight_minority, sent.majority)

    def _reading(self, fit: Fit) -> Reading | None:
        profile = self._study.dataset
        if not isinstance(profile, Profile):
            return None
        learner = replace(self._assessed.learner, tau=fit.tau, class_weight=self._weights(fit))
        fragile = may_collapse(self._assessed.population, learner)
        evidence = evidence_of(profile, fit, learner, fragile)
        return read_evidence(evidence, self._study.objective, self.prevalence)


def sliding_tau(fit: Fit, offsets: PerClass, threshold: float) -> float | None:
    """The τ that slides a hard margin's cut to this threshold, if one does and that gains.

    The kernel finds the same for its own threshold, which a profile's reading overrules.
    """
    ratio, lower = _margin_ratio(fit, offsets, threshold), 1 + offsets.majority
    gains = fit.at_threshold.objective_value < fit.at_zero.objective_value * (1 - _ROUNDING)
    if ratio is None or not gains or not (ratio + 1) * lower > 0:
        return None
    tau = ratio * lower - offsets.minority
    return tau if LEAST_TAU < tau < GREATEST_TAU else None


def _margin_ratio(fit: Fit, offsets: PerClass, cut: float) -> float | None:
    """The minority's margin over the majority's, as seen from a cut."""
    below = 1 + offsets.majority + cut
    return (fit.tau + offsets.minority - cut) / below if below else None


def _beyond_all(fit: Fit, side: int) -> float:
    scores = fit.scores
    reach = max(
        side * scores.std_minority * from_normal(side * _BEYOND_ALL, scores.skew_minority),
        side * scores.std_majority * from_normal(side * _BEYOND_ALL, scores.skew_majority),
    )
    return scores.midpoint + side * (scores.shift + reach)

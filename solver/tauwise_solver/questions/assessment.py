"""What every question about one trained model starts from: its fit, its errors and its warnings."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

from tauwise_solver import constants
from tauwise_solver.caveats import Caveat, caveat
from tauwise_solver.errors import errors_of
from tauwise_solver.estimation.estimate import NO_CURVES, Estimate, estimate, threshold_at
from tauwise_solver.estimation.predicted import predicted_scores
from tauwise_solver.kernel.batch import Fit
from tauwise_solver.kernel.gaussian import cdf
from tauwise_solver.kernel.problem import Array, Criterion, Status
from tauwise_solver.losses import LOSSES
from tauwise_solver.objectives import criterion_of
from tauwise_solver.refusal import Refusal
from tauwise_solver.study import UNWEIGHTED, Dataset, Learner, Objective, Proportions
from tauwise_solver.theory.forecast import (
    forecast,
    forecast_grid,
    prevalence_of,
    resolved_learner,
    separability_threshold,
    sides_of,
)
from tauwise_solver.theory.population import Population


@dataclass
class Assessment:
    population: Population
    learner: Learner
    """With every default resolved."""
    objective: Objective
    prevalence: float
    fit: Fit
    estimate: Estimate

    def exact_objective(self) -> Objective:
        """For the kernel's searches, which take the population as known.

        On real data a bound is kept with room to spare, so they aim at the value forecast for it.
        """
        objective, value = self.objective, self.estimate.threshold.errors.objective
        if self.population.profile and value and criterion_of(objective, self.prevalence).bounded:
            # The forecast for a model that may collapse falls short of the bound.
            terms = {
                name: max(value, bound) if name == "at_least" else min(value, bound)
                for name, bound in objective.terms.items()
            }
            return replace(objective, terms=terms)
        return objective

    @cached_property
    def exact_criterion(self) -> Criterion:
        return criterion_of(self.exact_objective(), self.prevalence)


def assess(
    population: Population,
    learner: Learner,
    objective: Objective,
    fit: Fit | None = None,
    curves: Array = NO_CURVES,
) -> Assessment:
    """The kernel's threshold and errors stand for a known population. For a profile the kernel only
    predicts the scores, and the estimator decides. Raises a refusal where there is no fit."""
    fit = fit or forecast(population, learner, objective)
    learner = resolved_learner(population, learner, fit)
    prevalence = prevalence_of(population, objective)
    if population.profile:
        sides, C = sides_of(population, learner), learner.C or math.inf
        bounded = bool(criterion_of(objective, prevalence).bounded)
        scores = predicted_scores(population.discriminants, fit, sides, C, bounded)
        found = estimate(scores, objective, prevalence, curves)
    else:
        missed, flagged = fit.threshold_minority_error, fit.threshold_majority_error
        margin = fit.threshold
        threshold = threshold_at(margin, errors_of(missed, flagged, objective, prevalence))
        as_trained = errors_of(fit.minority_error, fit.majority_error, objective, prevalence)
        auc = cdf(2 * fit.shift / math.hypot(fit.std_minority, fit.std_majority))
        found = Estimate(threshold, margin, as_trained, auc, [])
    return Assessment(population, learner, objective, prevalence, fit, found)


def warnings_of(model: Assessment, dataset: Dataset) -> list[Caveat]:
    population, learner, fit = model.population, model.learner, model.fit
    loss, exact, found = LOSSES[learner.kind], population.profile is None, []
    if (
        exact
        and population.n_minority < constants.FEW_ROWS
        and not isinstance(dataset, Proportions)
    ):
        found.append(caveat("few_minority_rows"))
    if exact and 1 - model.estimate.auc > constants.CHANCE_ERROR / 2:
        found.append(caveat("no_signal"))
    if learner.C is None and loss.monotone:
        band = constants.NEAR_SEPARABILITY if exact else constants.NEAR_ESTIMATED_SEPARABILITY
        if 1 / band < population.n / population.d / separability_threshold(fit, population) < band:
            found.append(caveat("near_separability_threshold"))
    if learner.kind == "hinge" and ((fit.fragile and not exact) or _may_collapse(model)):
        found.append(caveat("near_degenerate_fit"))
    if learner.class_weight is not UNWEIGHTED and loss.has_margin and _ignores_weights(model):
        found.append(caveat("class_weight_ignored"))
    return found + model.estimate.warnings


def _may_collapse(model: Assessment) -> bool:
    """Whether the hinge is so near `degenerate_fit` that a real sample may give β = 0."""
    weaker = forecast_grid(
        model.population, model.learner, Objective(), signal_factor=constants.COLLAPSE_MARGIN
    )
    return bool(weaker.status == Status.DEGENERATE_FIT)


def _ignores_weights(model: Assessment) -> bool:
    """Whether the hard margin gives this model too, and so does the learner with no weights."""
    learner, fit = model.learner, model.fit
    minority, majority = vars(learner.class_weight).values()
    if minority == majority or not fit.separable:
        return False
    others = replace(learner, kind="max_margin", C=None), replace(learner, class_weight=UNWEIGHTED)
    try:
        fits = [forecast(model.population, other, Objective()) for other in others]
    except Refusal:
        return False
    moved = max(abs(each.midpoint - fit.midpoint) + abs(each.shift - fit.shift) for each in fits)
    return moved <= constants.SAME_MODEL * fit.std_majority

"""The main question: what will training give, and which recipe, threshold or τ repairs it?"""

import math
from typing import Literal

from tauwise_solver.answers.recommendation import (
    Gaussian,
    Parameters,
    Recommendation,
    Recommended,
    Scores,
)
from tauwise_solver.caveats import Caveat, caveat
from tauwise_solver.estimation.estimate import Estimate, estimate
from tauwise_solver.estimation.held_out import held_out_scores, mean_and_std
from tauwise_solver.kernel.batch import Fit
from tauwise_solver.losses import LOSSES, PENALISED
from tauwise_solver.objectives import resolved
from tauwise_solver.questions.assessment import assess, warnings_of
from tauwise_solver.questions.repairs import repairs
from tauwise_solver.study import Objective, ScoresStudy, Study
from tauwise_solver.theory.forecast import case_of, fit_in, separability_threshold, solve_case
from tauwise_solver.theory.population import Population, population_of


def recommend(study: Study, population: Population | None = None) -> Recommendation:
    population = population or population_of(study.dataset)
    # A hard margin seldom needs the search for τ, and a profile's waits for the estimator.
    search = population.profile is None and study.learner.kind in PENALISED
    solved = solve_case(population, case_of(population, study.learner, study.objective), 1 + search)
    fit = fit_in(solved, 0, population)
    model = assess(population, study.learner, study.objective, fit)
    if LOSSES[model.learner.kind].hard:
        parameters = Parameters(fit.rho, fit.midpoint / fit.norm, 1.0, 1 / fit.norm, None)
    else:
        parameters = Parameters(fit.rho, fit.midpoint, fit.norm, None, fit.prox_parameter)
    minority = Gaussian(fit.midpoint + fit.shift, fit.std_minority)
    majority = Gaussian(fit.midpoint - fit.shift, fit.std_majority)
    return Recommendation(
        regime_of(fit),
        finite(separability_threshold(fit, population)),
        model.learner,
        resolved(study.objective, model.prevalence),
        parameters,
        Scores(minority, majority),
        model.estimate.auc,
        model.estimate.as_trained,
        repairs(model, solved if search else None),
        warnings_of(model, study.dataset) + _out_of_reach(study.objective, model.estimate),
    )


def recommend_for_scores(study: ScoresStudy) -> Recommendation:
    """For a model that is known only by its held-out scores."""
    found = estimate(held_out_scores(study.dataset), study.objective, study.prevalence)
    return Recommendation(
        regime=None,
        separability_threshold=None,
        learner=None,
        objective=resolved(study.objective, study.prevalence),
        parameters=None,
        scores=Scores(mean_and_std(study.dataset.minority), mean_and_std(study.dataset.majority)),
        auc=found.auc,
        errors=found.as_trained,
        recommended=Recommended(None, found.threshold, None),
        warnings=found.warnings + _out_of_reach(study.objective, found),
    )


def _out_of_reach(objective: Objective, found: Estimate) -> list[Caveat]:
    if objective.kind == "precision" and getattr(found.threshold.errors, objective.positive) > 0.99:
        return [caveat("precision_out_of_reach")]
    return []


def regime_of(fit: Fit) -> Literal["separable", "non_separable"]:
    return "separable" if fit.separable else "non_separable"


def finite(value: float) -> float | None:
    return value if math.isfinite(value) else None

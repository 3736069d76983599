"""What every question about one trained model starts from: its fit, and what to beware of."""

from dataclasses import dataclass
from typing import cast

from tauwise_solver.answers.recommendation import Caveat
from tauwise_solver.estimation.caveats import profile_caveats
from tauwise_solver.estimation.shape import shape_of
from tauwise_solver.estimation.uncertainty import Doubt, doubt_of
from tauwise_solver.kernel.batch import Outcome
from tauwise_solver.kernel.problem import Loss
from tauwise_solver.questions.caveats import caveats
from tauwise_solver.study import Learner, LearnerKind, Study
from tauwise_solver.summaries import Profile
from tauwise_solver.theory.forecast import class_weights, forecast, may_collapse
from tauwise_solver.theory.population import Population, population_of

_KINDS = [cast(LearnerKind, loss.name.lower()) for loss in Loss]


@dataclass
class Assessment:
    population: Population
    fit: Outcome
    learner: Learner
    """With every default resolved."""
    warnings: list[Caveat]
    doubt: Doubt | None
    """For a profile."""


def assess(study: Study, extras: int = 0) -> Assessment:
    """`extras` is as in the kernel's `Case`. Raises a refusal where there is no fit."""
    population, asked = population_of(study.dataset), study.learner
    fit = forecast(population, asked, study.objective, extras)
    weights = class_weights(population, asked)
    learner = Learner(_KINDS[int(fit.loss)], asked.C, asked.tau, weights, asked.offsets)
    fragile = may_collapse(population, learner)
    warnings, doubt = caveats(study, population, fit, learner, fragile), None
    if isinstance(study.dataset, Profile):
        shape = shape_of(study.dataset, fit.z)
        doubt = doubt_of(study.dataset, shape, fit, learner, fragile)
        warnings += profile_caveats(study.dataset, shape, fit, learner)
    return Assessment(population, fit, learner, warnings, doubt)

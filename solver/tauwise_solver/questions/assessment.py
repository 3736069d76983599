"""What every question about one trained model starts from: its fit, and what to beware of."""

from dataclasses import dataclass

from tauwise_solver.answers.recommendation import Caveat
from tauwise_solver.estimation.caveats import profile_caveats
from tauwise_solver.estimation.profiled import evidence_of, shape_of
from tauwise_solver.estimation.reading import Evidence, Reading, read_evidence
from tauwise_solver.estimation.reading_caveats import reading_caveats
from tauwise_solver.kernel.fit import Fit
from tauwise_solver.questions.caveats import caveats
from tauwise_solver.study import Learner, Study
from tauwise_solver.summaries import Profile
from tauwise_solver.theory.forecast import (
    case_of,
    may_collapse,
    prevalence_of,
    resolved_learner,
    solve_case,
)
from tauwise_solver.theory.population import Population, population_of


@dataclass
class Assessment:
    population: Population
    fit: Fit
    at_best_tau: Fit
    """The same as `fit`, unless the best τ was asked for."""
    learner: Learner
    """With every default resolved."""
    warnings: list[Caveat]
    evidence: Evidence | None = None
    """For a profile, the held-out scores that the real model should give."""
    reading: Reading | None = None
    """What those say, which overrules the fit's own threshold and errors."""


def assess(study: Study, with_tau: bool = False) -> Assessment:
    """Raises a refusal where there is no fit."""
    population = population_of(study.dataset)
    fits = solve_case(population, case_of(population, study.learner, study.objective), 1 + with_tau)
    fit = fits[0]
    learner = resolved_learner(population, study.learner, fit)
    warnings = caveats(study, population, fit, learner)
    assessed = Assessment(population, fit, fits[-1], learner, warnings)
    if isinstance(study.dataset, Profile):
        prevalence = prevalence_of(population, study.objective)
        evidence = evidence_of(study.dataset, fit, learner, may_collapse(population, learner))
        reading = read_evidence(evidence, study.objective, prevalence)
        warnings += reading_caveats(evidence, reading, study.objective, prevalence)
        warnings += profile_caveats(study.dataset, shape_of(study.dataset, fit.z))
        assessed.evidence, assessed.reading = evidence, reading
    return assessed

"""What every question about one trained model starts from: its fit, and what to beware of."""

from dataclasses import dataclass

from tauwise_solver.answers.recommendation import Caveat
from tauwise_solver.estimation.caveats import profile_caveats
from tauwise_solver.estimation.profiled import evidence_of, shape_of
from tauwise_solver.estimation.reading import Evidence, Reading, read_evidence
from tauwise_solver.estimation.reading_caveats import reading_caveats
from tauwise_solver.kernel.fit import Fit
from tauwise_solver.kernel.problem import Array
from tauwise_solver.questions.caveats import caveats
from tauwise_solver.study import Learner, Study
from tauwise_solver.summaries import Profile
from tauwise_solver.theory.forecast import (
    case_of,
    fit_in,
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
    solved: Array
    """The kernel's rows."""
    learner: Learner
    """With every default resolved."""
    warnings: list[Caveat]
    evidence: Evidence | None = None
    """For a profile, the held-out scores that the real model should give."""
    reading: Reading | None = None
    """What those say, which overrules the fit's own threshold and errors."""

    def at_best_tau(self) -> Fit:
        """If that was asked for. Raises a refusal where the search failed."""
        return fit_in(self.solved, 1, self.population)


def assess(study: Study, with_tau: bool = False) -> Assessment:
    """Raises a refusal where there is no fit."""
    population = population_of(study.dataset)
    case = case_of(population, study.learner, study.objective)
    solved = solve_case(population, case, 1 + with_tau)
    fit = fit_in(solved, 0, population)
    learner = resolved_learner(population, study.learner, fit)
    warnings = caveats(study, population, fit, learner)
    assessed = Assessment(population, fit, solved, learner, warnings)
    if isinstance(study.dataset, Profile):
        prevalence = prevalence_of(population, study.objective)
        evidence = evidence_of(study.dataset, fit, learner, may_collapse(population, learner))
        reading = read_evidence(evidence, study.objective, prevalence)
        warnings += reading_caveats(evidence, reading, study.objective, prevalence)
        warnings += profile_caveats(study.dataset, shape_of(study.dataset, fit.z))
        assessed.evidence, assessed.reading = evidence, reading
    return assessed

"""The main question: what will training give, and which threshold or τ repairs it?"""

import math
from typing import cast

from solver.answer import (
    Errors,
    Gaussian,
    Parameters,
    Recommendation,
    Recommended,
    Scores,
    Tau,
    Threshold,
)
from solver.caveats import caveats
from solver.forecast import (
    class_weights,
    forecast,
    goal_of,
    may_collapse,
    prevalence_of,
    separability_threshold,
)
from solver.kernel.advise import FIND_TAU, Outcome
from solver.kernel.decision import Aim, Goal
from solver.kernel.gaussian import cdf
from solver.kernel.problem import Loss
from solver.kernel.tau import GREATEST_TAU, LEAST_TAU
from solver.population import population_of
from solver.profile.caveats import profile_caveats
from solver.profile.intervals import add_intervals
from solver.profile.shape import shape_of
from solver.profile.uncertainty import doubt_of
from solver.study import Learner, LearnerKind, Profile, Study

_KINDS = [cast(LearnerKind, loss.name.lower()) for loss in Loss]
_LOG_BOUND = math.log(GREATEST_TAU)


def recommend(study: Study) -> Recommendation:
    population, asked = population_of(study.dataset), study.learner
    fit = forecast(population, asked, study.objective, FIND_TAU)
    weights = class_weights(population, asked)
    learner = Learner(_KINDS[int(fit.loss)], asked.C, asked.tau, weights, asked.offsets)
    prevalence = prevalence_of(population, study.objective)
    answer = Recommendation(
        "separable" if fit.separable else "non_separable",
        finite(separability_threshold(fit, population)),
        learner,
        _parameters(fit, learner),
        Scores(
            Gaussian(fit.midpoint + fit.shift, fit.std_minority),
            Gaussian(fit.midpoint - fit.shift, fit.std_majority),
        ),
        cdf(2 * fit.shift / math.hypot(fit.std_minority, fit.std_majority)),
        errors_of(fit.minority_error, fit.majority_error, prevalence),
        Recommended(_threshold(fit, prevalence), _tau(fit, learner, prevalence)),
        [],
    )
    fragile = may_collapse(population, learner)
    answer.warnings = caveats(study, answer, population.n / population.d, fragile)
    if isinstance(study.dataset, Profile):
        aim, level, quantile = goal_of(study.objective, prevalence)
        shape = shape_of(study.dataset, fit.z)
        doubt = doubt_of(study.dataset, shape, fit, learner, fragile)
        add_intervals(answer, doubt, fit, Goal(Aim(int(aim)), level, quantile))
        answer.warnings += profile_caveats(study.dataset, shape, fit, answer)
    return answer


def finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def errors_of(minority: float, majority: float, prevalence: float) -> Errors:
    found, false_alarms = prevalence * (1 - minority), (1 - prevalence) * majority
    return Errors(
        minority,
        majority,
        (minority + majority) / 2,
        prevalence * minority + false_alarms,
        found / (found + false_alarms) if found + false_alarms > 0 else None,
        None,
    )


def _parameters(fit: Outcome, learner: Learner) -> Parameters:
    if learner.kind == "max_margin":
        return Parameters(fit.rho, fit.midpoint / fit.norm, 1.0, 1 / fit.norm, None)
    return Parameters(fit.rho, fit.midpoint, fit.norm, None, fit.prox_parameter)


def _threshold(fit: Outcome, prevalence: float) -> Threshold:
    errors = errors_of(fit.cut_minority_error, fit.cut_majority_error, prevalence)
    if math.isfinite(fit.cut):
        return Threshold(fit.midpoint + fit.cut, None, None, errors)
    return Threshold(None, "minority" if fit.cut < 0 else "majority", None, errors)


def _tau(fit: Outcome, learner: Learner, prevalence: float) -> Tau:
    capped = abs(fit.log_tau) > _LOG_BOUND - 1e-12
    value = (GREATEST_TAU if fit.log_tau > 0 else LEAST_TAU) if capped else math.exp(fit.log_tau)
    # Within a hundredth of a point of the threshold's result, and a thousandth of its size.
    allowance = min(1e-4, 1e-3 * min(fit.cut_badness, 1 - fit.cut_badness))
    formula = None
    if learner.kind == "max_margin":
        below = 1 + learner.offsets.majority + fit.midpoint
        above = learner.tau + learner.offsets.minority - fit.midpoint
        formula = above / below if below else None
    return Tau(
        value,
        capped,
        fit.tau_badness <= fit.cut_badness + allowance,
        formula,
        errors_of(fit.tau_minority_error, fit.tau_majority_error, prevalence),
    )

"""The main question: what will training give, and which threshold or τ repairs it?"""

import math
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
)
from tauwise_solver.estimation.intervals import add_intervals
from tauwise_solver.kernel.batch import FIND_TAU, Outcome
from tauwise_solver.kernel.decision import Aim, Goal
from tauwise_solver.kernel.tau import GREATEST_TAU, LEAST_TAU
from tauwise_solver.questions.assessment import assess
from tauwise_solver.questions.caveats import TAU_FALLS_SHORT
from tauwise_solver.study import Learner, Study
from tauwise_solver.theory.forecast import (
    auc_of,
    goal_of,
    prevalence_of,
    separability_threshold,
)

_LOG_BOUND = math.log(GREATEST_TAU)


def recommend(study: Study) -> Recommendation:
    assessed = assess(study, FIND_TAU)
    population, fit, learner = assessed.population, assessed.fit, assessed.learner
    prevalence = prevalence_of(population, study.objective)
    tau = _tau(fit, learner, prevalence)
    answer = Recommendation(
        regime_of(fit),
        finite(separability_threshold(fit, population)),
        learner,
        _parameters(fit, learner),
        Scores(
            Gaussian(fit.midpoint + fit.shift, fit.std_minority),
            Gaussian(fit.midpoint - fit.shift, fit.std_majority),
        ),
        auc_of(fit),
        errors_of(fit.minority_error, fit.majority_error, prevalence),
        Recommended(_threshold(fit, prevalence), tau),
        assessed.warnings if tau.attained else [TAU_FALLS_SHORT, *assessed.warnings],
    )
    if assessed.doubt:
        aim, level, quantile = goal_of(study.objective, prevalence)
        add_intervals(answer, assessed.doubt, fit, Goal(Aim(int(aim)), level, quantile))
    return answer


def regime_of(fit: Outcome) -> Literal["separable", "non_separable"]:
    return "separable" if fit.separable else "non_separable"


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
    errors = errors_of(fit.threshold_minority_error, fit.threshold_majority_error, prevalence)
    if math.isfinite(fit.cut):
        return Threshold(fit.midpoint + fit.cut, None, None, errors)
    return Threshold(None, "minority" if fit.cut < 0 else "majority", None, errors)


def _tau(fit: Outcome, learner: Learner, prevalence: float) -> Tau:
    capped = abs(fit.log_tau) > _LOG_BOUND - 1e-12
    value = (GREATEST_TAU if fit.log_tau > 0 else LEAST_TAU) if capped else math.exp(fit.log_tau)
    # Within a hundredth of a point of the threshold's result, and a thousandth of its size.
    allowance = min(1e-4, 1e-3 * min(fit.threshold_objective, 1 - fit.threshold_objective))
    formula = None
    if learner.kind == "max_margin":
        below = 1 + learner.offsets.majority + fit.midpoint
        above = learner.tau + learner.offsets.minority - fit.midpoint
        formula = above / below if below else None
    return Tau(
        value,
        capped,
        fit.tau_objective <= fit.threshold_objective + allowance,
        formula,
        errors_of(fit.tau_minority_error, fit.tau_majority_error, prevalence),
    )

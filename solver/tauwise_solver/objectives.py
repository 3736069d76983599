"""What an objective means: for the kernel's search, and in the numbers of an answer."""

import math
from statistics import NormalDist

from tauwise_solver.answers.recommendation import Bounds, ErrorIntervals, Errors, ResolvedObjective
from tauwise_solver.kernel.decision import Aim, Goal, correlation
from tauwise_solver.study import ClassName, Objective

_QUANTILE = NormalDist().inv_cdf
_NONE = 1e-30  # stands for a share of 0, which has no logarithm
_BALANCED = Goal(Aim.COST, 1.0)
_MEASURES = {
    "balanced_error": "balanced error",
    "cost": "expected cost",
    "recall": "recall",
    "false_positive_rate": "false-positive rate",
    "precision": "precision",
    "mcc": "Matthews correlation",
}


def goal_of(objective: Objective, prevalence: float) -> Goal:
    """`prevalence` is the minority's share, here and below."""
    kind, limit = objective.kind, objective.limit
    if kind == "balanced_error":
        return _BALANCED
    share = _positive_share(objective, prevalence)
    odds, sign = share / (1 - share), 1.0 if objective.positive == "minority" else -1.0
    if kind == "cost":
        return Goal(Aim.COST, odds * objective.cost_ratio, positive=sign)
    if kind == "mcc":
        return Goal(Aim.CORRELATION, odds, positive=sign)
    if kind in ("f1", "fbeta"):
        return Goal(Aim.F_SCORE, odds, objective.beta**2, positive=sign)
    caution = _QUANTILE(objective.confidence)
    if kind == "recall":
        return Goal(Aim.RECALL, odds, 1 - limit, -_quantile(limit), sign, caution)
    aim = Aim.PRECISION if kind == "precision" else Aim.FALSE_POSITIVE_RATE
    return Goal(aim, odds, limit, _quantile(limit), sign, caution)


def errors_of(minority: float, majority: float, objective: Objective, prevalence: float) -> Errors:
    """All that follows from the two class errors. Intervals are for the caller to add."""
    if objective.positive == "minority":
        missed, flagged, share = minority, majority, prevalence
    else:
        missed, flagged, share = majority, minority, 1 - prevalence
    found, false_alarms = share * (1 - missed), (1 - share) * flagged
    balanced, lost = (minority + majority) / 2, share * missed
    precision = found / (found + false_alarms) if found + false_alarms > 0 else None
    value: float | None
    match objective.kind:
        case "balanced_error":
            value = balanced
        case "cost":
            value = objective.cost_unit * (objective.cost_ratio * lost + false_alarms)
        case "recall":
            value = 1 - missed
        case "false_positive_rate":
            value = flagged
        case "precision":
            value = precision
        case "f1" | "fbeta":
            weight = objective.beta**2
            value = (1 + weight) * found / (weight * share + found + false_alarms)
        case "mcc":
            value = correlation(share / (1 - share), missed, flagged)
    flag_rate = found + false_alarms
    return Errors(
        minority, majority, balanced, lost + false_alarms, precision, flag_rate, value, None
    )


def intervals_of(
    errors: Errors, known: tuple[Bounds, Bounds, Bounds], objective: Objective, prevalence: float
) -> ErrorIntervals:
    """Add the intervals of the precision and the flag rate to those of the three errors.

    The two classes' rows are independent, so the distances from each estimate to its limits add in
    quadrature (MOVER: Zou and Donner, Statistics in Medicine 27, 2008). The flag rate is a sum of
    true and false positives, and the log-odds of the precision a difference of their logarithms.
    """
    share = _positive_share(objective, prevalence)
    classes = (errors.minority, *known[0]), (errors.majority, *known[1])
    missed, flagged = classes if objective.positive == "minority" else classes[::-1]
    true, most_true, least_true = (share * (1 - error) + _NONE for error in missed)
    false, least_false, most_false = ((1 - share) * error + _NONE for error in flagged)
    fall = math.hypot(true - least_true, false - least_false)
    rise = math.hypot(most_true - true, most_false - false)
    # Where both classes' intervals reach 0, or 1, so does that of their sum.
    flag_rate = (
        0.0 if (missed[2], flagged[1]) == (1, 0) else max(errors.flag_rate - fall, 0.0),
        1.0 if (missed[1], flagged[2]) == (0, 1) else min(errors.flag_rate + rise, 1.0),
    )
    if errors.precision is None:
        return ErrorIntervals(*known, None, flag_rate)
    log_odds = math.log(true / false)
    low = log_odds - math.hypot(math.log(true / least_true), math.log(most_false / false))
    high = log_odds + math.hypot(math.log(most_true / true), math.log(false / least_false))
    precision = (
        min(1 / (1 + math.exp(-low)), errors.precision),
        max(1 / (1 + math.exp(-high)), errors.precision),
    )
    return ErrorIntervals(*known, precision, flag_rate)


def free_class(objective: Objective) -> ClassName | None:
    """For a bound, the class whose error is minimised within it."""
    if objective.kind == "recall":
        return "majority" if objective.positive == "minority" else "minority"
    return objective.positive if objective.kind in ("false_positive_rate", "precision") else None


def shortfall(errors: Errors, objective: Objective) -> float:
    """What the objective minimises, for comparing two repairs that both keep any bound."""
    value = errors.objective or 0.0
    if objective.kind in ("balanced_error", "cost"):
        return value
    free = free_class(objective)
    return float(getattr(errors, free)) if free else 1 - value


def is_as_good(errors: Errors, rival: Errors, objective: Objective, slack: float) -> bool:
    """To within `slack`, as a share of the rival's result; and no nearer to breaking a bound."""
    if errors is rival:
        return True
    if free_class(objective):
        safer = (errors.objective or 0.0) - (rival.objective or 0.0)
        if (-safer if objective.kind == "false_positive_rate" else safer) < -max(slack, 1e-8):
            return False
    return shortfall(errors, objective) <= shortfall(rival, objective) * (1 + slack)


def measure_of(objective: Objective) -> str:
    return _MEASURES.get(objective.kind) or f"F{objective.beta:g} score"


def resolved(objective: Objective, prevalence: float) -> ResolvedObjective:
    share = _positive_share(objective, prevalence)
    return ResolvedObjective(objective.kind, measure_of(objective), objective.positive, share)


def _positive_share(objective: Objective, prevalence: float) -> float:
    return prevalence if objective.positive == "minority" else 1 - prevalence


def _quantile(share: float) -> float:
    return _QUANTILE(share) if 0 < share < 1 else math.copysign(math.inf, share - 0.5)

"""All that an answer says of a threshold, from the errors of the two classes."""

import math

from tauwise_solver.answers.recommendation import Bounds, ErrorIntervals, Errors
from tauwise_solver.objectives import OBJECTIVES, precision
from tauwise_solver.study import Objective

_NONE = 1e-30  # stands for a share of 0, which has no logarithm


def errors_of(minority: float, majority: float, objective: Objective, prevalence: float) -> Errors:
    """`prevalence` is the minority's share. Intervals are for the caller to add."""
    if objective.positive == "minority":
        missed, flagged, share = minority, majority, prevalence
    else:
        missed, flagged, share = majority, minority, 1 - prevalence
    return Errors(
        minority,
        majority,
        (minority + majority) / 2,
        share * missed + (1 - share) * flagged,
        precision(missed, flagged, share),
        share * (1 - missed) + (1 - share) * flagged,
        OBJECTIVES[objective.kind].value(missed, flagged, share, **objective.terms),
        None,
    )


def intervals_of(
    errors: Errors, known: tuple[Bounds, Bounds, Bounds], objective: Objective, prevalence: float
) -> ErrorIntervals:
    """Add the intervals of the precision and the flag rate to those of the three errors.

    The two classes' rows are independent, so the distances from each estimate to its limits add in
    quadrature (MOVER: Zou and Donner, Statistics in Medicine 27, 2008). The flag rate is a sum of
    true and false positives, and the log-odds of the precision a difference of their logarithms.
    """
    share = objective.positive_share(prevalence)
    classes = (errors.minority, *known[0]), (errors.majority, *known[1])
    missed, flagged = classes if objective.positive == "minority" else classes[::-1]
    true, most_true, least_true = (share * (1 - error) + _NONE for error in missed)
    false, least_false, most_false = ((1 - share) * error + _NONE for error in flagged)
    below = math.hypot(true - least_true, false - least_false)
    above = math.hypot(most_true - true, most_false - false)
    # Where both classes' intervals reach 0, or 1, so does that of their sum.
    flag_rate = (
        0.0 if (missed[2], flagged[1]) == (1, 0) else max(errors.flag_rate - below, 0.0),
        1.0 if (missed[1], flagged[2]) == (0, 1) else min(errors.flag_rate + above, 1.0),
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

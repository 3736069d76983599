"""The best threshold on Gaussian scores, and how good a threshold is.

A pair of errors is the minority's and the majority's. Thresholds are measured from the midpoint of
the two classes' mean scores, since under a heavy penalty the midpoint would swallow their digits.
"""

import math

from tauwise_solver.kernel.bracket import Bracket, bracket_of, narrow, propose, width
from tauwise_solver.kernel.gaussian import cdf
from tauwise_solver.kernel.problem import Criterion, Pair, Scores

_SCAN_STEPS = 13  # each way from a class's mean, of half a standard deviation
_ROUNDING = 1e-8  # a bound that is broken by less than this share of itself is kept


def errors_at(scores: Scores, threshold: float) -> Pair:
    return (
        cdf((threshold - scores.shift) / scores.std_minority),
        cdf(-(threshold + scores.shift) / scores.std_majority),
    )


def objective_value(criterion: Criterion, errors: Pair) -> float:
    """The objective, as a number to minimise: at most 1, unless a bound is broken."""
    minority, majority = errors
    if criterion.correlates:
        odds = criterion.cost_minority / criterion.cost_majority
        return 1 - max(correlation(odds, minority, majority), 0.0)
    if criterion.bounded:
        error, allowed = bounded_error(criterion, errors)
        if error > allowed * (1 + _ROUNDING):
            # An allowance that vanishes with the recall, as precision's does, is missed by a ratio.
            return 1 + (error - allowed) / (error if criterion.slope > 0 else 1.0)
    cost = criterion.cost_minority * minority + criterion.cost_majority * majority
    return cost / (1 + criterion.scale_minority * minority + criterion.scale_majority * majority)


def bounded_error(criterion: Criterion, errors: Pair) -> Pair:
    """The error that is bounded, and the most that it may be."""
    error, other = errors if criterion.bounded > 0 else (errors[1], errors[0])
    # 1 − other is no more accurate than 1e-15.
    return error, criterion.level + criterion.slope * (1 - other) + abs(criterion.slope) * 1e-15


def correlation(odds: float, missed: float, flagged: float) -> float:
    """Matthews's. It is 0 where every row goes to one class, as in scikit-learn."""
    spread = (odds * (1 - missed) + flagged) * (odds * missed + 1 - flagged)
    return (1 - missed - flagged) * math.sqrt(odds / spread) if spread > 1e-300 else 0.0


def best_constant(criterion: Criterion) -> Pair:
    """The better of the two infinite thresholds, and its objective value."""
    none, every = objective_value(criterion, (1.0, 0.0)), objective_value(criterion, (0.0, 1.0))
    return (math.inf, none) if none <= every else (-math.inf, every)


def best_threshold(criterion: Criterion, scores: Scores) -> float:
    """It may be infinite."""
    if criterion.correlates or criterion.slope:
        return _scanned(criterion, scores)
    if criterion.bounded:
        std = scores.std_minority if criterion.bounded > 0 else scores.std_majority
        return criterion.bounded * (scores.shift + criterion.quantile * std)
    if criterion.scale_minority == 0:
        return _cheapest(criterion.cost_minority / criterion.cost_majority, scores)
    # Dinkelbach's iteration: a ratio is least at the cheapest threshold for costs that it sets.
    threshold, value = best_constant(criterion)
    for _ in range(100):
        minority = criterion.cost_minority - value * criterion.scale_minority
        majority = criterion.cost_majority - value * criterion.scale_majority
        threshold = _cheapest(minority / majority, scores)
        previous, value = value, objective_value(criterion, errors_at(scores, threshold))
        if not previous - value > 1e-15:
            break
    return threshold


def _cheapest(odds: float, scores: Scores) -> float:
    """The threshold that minimises odds·minority error + majority error."""
    shift, ratio = scores.shift / scores.std_majority, scores.std_majority / scores.std_minority
    # In the majority's standard deviations, the weighted densities cross at a·t² + 2b·t + c = 0.
    a, b = 1 - ratio * ratio, shift * (1 + ratio * ratio)
    c = a * shift * shift + 2 * math.log(odds * ratio)
    if c == 0:
        return 0.0
    always = -math.inf if odds > 1 else math.inf
    if b * b <= a * c:
        return always
    threshold = -c / (b + math.sqrt(b * b - a * c)) * scores.std_majority
    missed, flagged = errors_at(scores, threshold)
    return threshold if a == 0 or odds * missed + flagged <= min(odds, 1.0) else always


def _scanned(criterion: Criterion, scores: Scores) -> float:
    """The best of the thresholds where `_gradient` turns positive, and of the two infinite ones."""
    best, least = best_constant(criterion)
    point = gradient = math.nan
    # Along each class's own quantiles, so that no stretch where either has its rows is skipped.
    for mean, std in ((-scores.shift, scores.std_majority), (scores.shift, scores.std_minority)):
        for step in range(-_SCAN_STEPS, _SCAN_STEPS + 1):
            last, last_gradient = point, gradient
            point = mean + 0.5 * step * std
            gradient = _gradient(criterion, scores, point)
            if last_gradient < 0 <= gradient and last < point:
                root = _root(criterion, scores, bracket_of(last, last_gradient, point, gradient))
                value = objective_value(criterion, errors_at(scores, root))
                if value < least - 1e-12 * least:
                    best, least = root, value
    return best


def _root(criterion: Criterion, scores: Scores, bracket: Bracket) -> float:
    """Of `_gradient`, on the side where any bound is kept."""
    tolerance = 1e-12 * width(bracket) + 1e-15 * abs(bracket.a)
    while width(bracket) > 4 * tolerance:
        threshold = propose(bracket, tolerance)
        bracket = narrow(bracket, threshold, _gradient(criterion, scores, threshold))
    return bracket.a if (bracket.f_a >= 0) != (criterion.bounded > 0) else bracket.b


def _gradient(criterion: Criterion, scores: Scores, threshold: float) -> float:
    """Negative where the threshold should rise: to reach its bound, or for more correlation."""
    missed, flagged = errors_at(scores, threshold)
    if criterion.bounded:
        error, allowed = bounded_error(criterion, (missed, flagged))
        return criterion.bounded * (error - allowed) / (error + abs(allowed))
    # Near this threshold, the correlation trades one error for the other as these costs do.
    odds = criterion.cost_minority / criterion.cost_majority
    positive, negative = odds * (1 - missed) + flagged, odds * missed + 1 - flagged
    tilt = 0.5 * (1 - missed - flagged) * (1 / positive - 1 / negative)
    costs = max(1 - odds * tilt, 1e-100) / max(1 + tilt, 1e-100)
    upper = (threshold - scores.shift) / scores.std_minority
    lower = (threshold + scores.shift) / scores.std_majority
    return math.log(costs * scores.std_majority / scores.std_minority) + (lower**2 - upper**2) / 2

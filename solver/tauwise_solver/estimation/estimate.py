"""The one estimator of a real model's threshold, errors and intervals.

A summary of scores and a profile both come here, as the distributions of held-out scores.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tauwise_solver import constants
from tauwise_solver.answers.recommendation import Errors, Threshold
from tauwise_solver.caveats import Caveat, caveat, caveats
from tauwise_solver.errors import errors_of, intervals_of
from tauwise_solver.estimation.smoothing.evaluate import Findings, Forecast, evaluate_scores
from tauwise_solver.estimation.smoothing.model import Uncertainty
from tauwise_solver.kernel.decision import best_constant
from tauwise_solver.kernel.problem import Array, Criterion, Pair
from tauwise_solver.objectives import criterion_of
from tauwise_solver.study import ClassName, Objective

NO_CURVES: Array = np.empty((3, 0))
# Scores that differ by less than this share of their size differ by rounding.
_ROUNDING = 1e-12
_OUTSIDE_INTERVAL = 0.05  # on either side


@dataclass
class ScoreDistributions:
    """Held-out scores as margins, which rise toward the minority and have 0 as their boundary."""

    minority: Array
    """A row of ascending margins, over a row of their positions from 0 to 1."""
    majority: Array
    rows: Pair
    """The independent rows of each class."""
    uncertainty: Uncertainty
    warnings: list[Caveat]
    collapse_chance: float = 0.0
    """That the real model ignores the features, and so puts all rows in one class or the other."""
    above: ClassName = "minority"
    """The class toward which the model's own scores rise."""
    own_units: Callable[[Array], Array] = np.asarray
    """From margins to the model's own scores."""


@dataclass
class Estimate:
    """How one model does on new data."""

    threshold: Threshold
    """In the model's own units."""
    margin: float
    """The threshold as a margin. It may be infinite."""
    as_trained: Errors
    auc: float
    warnings: list[Caveat]
    significance: float = math.inf
    """The distance between the classes' means, in its own standard errors."""


def estimate(
    scores: ScoreDistributions, objective: Objective, prevalence: float, curves: Array = NO_CURVES
) -> Estimate:
    """The three rows of `curves` are filled with margins and the two classes' errors at them."""
    criterion = criterion_of(objective, prevalence)
    margin, interval, at_margin, at_zero, auc, significance = _findings(scores, criterion, curves)

    def errors(forecast: Forecast) -> Errors:
        (minority, majority), intervals = forecast[0], forecast[1:]
        if (chance := scores.collapse_chance) > _OUTSIDE_INTERVAL:
            minority, majority = ((1 - chance) * error + chance / 2 for error in forecast[0])
            intervals = (0.0, 1.0), (0.0, 1.0), (min(forecast[3][0], 0.5), max(forecast[3][1], 0.5))
        answer = errors_of(minority, majority, objective, prevalence)
        answer.interval = intervals_of(answer, intervals, objective, prevalence)
        return answer

    threshold = threshold_at(margin, errors(at_margin), scores.above)
    if not threshold.always:
        own = scores.own_units(np.array([margin, *interval])).tolist()
        threshold.value, threshold.interval = own[0], (min(own), max(own))
    warnings = caveats(
        few_minority_rows=scores.rows[0] < constants.FEW_ROWS - 1e-6,
        reversed_scores=significance <= constants.REVERSED_SIGNIFICANCE,
        no_signal=constants.REVERSED_SIGNIFICANCE < significance < constants.CHANCE_SIGNIFICANCE,
        almost_no_error=auc >= constants.ALMOST_PERFECT_AUC
        and min(scores.rows) < constants.FEW_FOR_PERFECT,
    )
    if criterion.caution > 0:
        warnings += _unsupported_bound(criterion, objective.confidence, scores.rows, at_margin[0])
    return Estimate(
        threshold, margin, errors(at_zero), auc, warnings + scores.warnings, significance
    )


def threshold_at(value: float, errors: Errors, above: ClassName = "minority") -> Threshold:
    if math.isinf(value):
        return Threshold(None, above, "minority" if value < 0 else "majority", None, errors)
    return Threshold(value, above, None, None, errors)


def _findings(scores: ScoreDistributions, criterion: Criterion, curves: Array) -> Findings:
    minority, majority = scores.minority, scores.majority
    low, high = min(minority[0, 0], majority[0, 0]), max(minority[0, -1], majority[0, -1])
    if high - low > _ROUNDING * max(high, -low, 1e-100):
        # A whole number among them would make another signature, which `warm_up` has not compiled.
        records = tuple(map(float, scores.uncertainty)), tuple(map(float, criterion))
        return evaluate_scores(minority, majority, scores.rows, *records, curves)

    # Every row has one score, so all go to one class.
    def forecast(missed: float) -> Forecast:
        return (missed, 1 - missed), (missed, missed), (1 - missed, 1 - missed), (0.5, 0.5)

    best, _ = best_constant(criterion)
    curves[0] = high + np.linspace(-1e-9, 1e-9, curves.shape[1]) * max(abs(high), 1)
    curves[1] = curves[0] >= high
    curves[2] = 1 - curves[1]
    return best, (best, best), forecast(float(best > 0)), forecast(float(high <= 0)), 0.5, 0.0


def _unsupported_bound(
    criterion: Criterion, confidence: float, rows: Pair, errors: Pair
) -> list[Caveat]:
    """To show an error of at most α takes ln(1 − confidence)/ln(1 − α) rows, even if none errs."""
    side = int(criterion.bounded < 0)
    recall = max(1 - errors[1 - side], constants.LEAST_USEFUL_RECALL)
    allowed = criterion.level + criterion.slope * recall
    if not 0 < allowed < 1:
        return []
    needed = math.ceil(math.log1p(-confidence) / math.log1p(-max(allowed, 1e-15)))
    facts = {"needed": needed, "bounded": ("minority", "majority")[side], "rows": rows[side]}
    too_few = rows[side] < needed - 1e-6
    return [caveat("too_few_rows_for_bound", confidence=confidence, **facts)] if too_few else []

"""What two classes' held-out scores say: a threshold, the errors to expect, and their intervals.

A summary of scores and a profile both come here, each by way of its own `Evidence`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tauwise_solver.answers.recommendation import Errors, Threshold
from tauwise_solver.estimation.constants import CONSTANTS, Constants
from tauwise_solver.estimation.smoothing.model import Doubt, Pair
from tauwise_solver.estimation.smoothing.read import Findings, Forecast, read
from tauwise_solver.kernel.decision import objective_value
from tauwise_solver.kernel.problem import Array
from tauwise_solver.objectives import errors_of, goal_of, intervals_of
from tauwise_solver.study import ClassName, Objective

_NO_CURVES: Array = np.empty((3, 0))
# Scores that differ by less than this share of their size differ by rounding.
_ROUNDING = 1e-12


@dataclass
class Evidence:
    """Held-out scores as margins, which rise toward the minority and are cut at 0 as trained."""

    minority: Array
    """A row of ascending margins, over a row of their positions from 0 to 1."""
    majority: Array
    rows: Pair
    """The independent rows of each class."""
    doubt: Doubt
    collapse_chance: float = 0.0
    """That the real model ignores the features, and puts all rows on either side of any cut."""
    above: ClassName = "minority"
    """The class toward which the model's own scores rise."""
    own_units: Callable[[Array], Array] | None = None
    """From margins to the model's own scores, where they differ."""


@dataclass
class Reading:
    threshold: Threshold
    """In the model's own units."""
    margin: float
    """The threshold as a margin. It may be infinite."""
    as_trained: Errors
    auc: float
    significance: float
    """The distance between the classes' means, in its own standard errors."""


def read_evidence(
    evidence: Evidence,
    objective: Objective,
    prevalence: float,
    curves: Array = _NO_CURVES,
    constants: Constants = CONSTANTS,
) -> Reading:
    """The three rows of `curves` are filled with margins and the two classes' errors at them."""
    found = _findings(evidence, objective, prevalence, curves, constants)

    def errors(forecast: Forecast) -> Errors:
        expected, intervals = forecast[0], forecast[1:]
        if chance := evidence.collapse_chance:
            expected = (
                (1 - chance) * expected[0] + chance / 2,
                (1 - chance) * expected[1] + chance / 2,
            )
            intervals = (0.0, 1.0), (0.0, 1.0), (min(forecast[3][0], 0.5), max(forecast[3][1], 0.5))
        answer = errors_of(expected[0], expected[1], objective, prevalence)
        answer.interval = intervals_of(answer, intervals, objective, prevalence)
        return answer

    threshold = Threshold(None, evidence.above, None, None, errors(found.at_threshold))
    if math.isinf(found.threshold):
        threshold.always = "minority" if found.threshold < 0 else "majority"
    else:
        cuts = [found.threshold, *found.threshold_interval]
        if evidence.own_units:
            cuts = evidence.own_units(np.array(cuts)).tolist()
        threshold.value, threshold.interval = cuts[0], (min(cuts), max(cuts))
    return Reading(
        threshold, found.threshold, errors(found.as_trained), found.auc, found.significance
    )


def _findings(
    evidence: Evidence, objective: Objective, prevalence: float, curves: Array, constants: Constants
) -> Findings:
    minority, majority, goal = evidence.minority, evidence.majority, goal_of(objective, prevalence)
    low, high = min(minority[0, 0], majority[0, 0]), max(minority[0, -1], majority[0, -1])
    if high - low > _ROUNDING * max(high, -low, 1e-100):
        numbers = (float(goal.aim), *goal[1:])
        settings = tuple(constants.smoothing)
        doubt = tuple(evidence.doubt)
        return Findings(*read(minority, majority, evidence.rows, doubt, numbers, settings, curves))

    # Every row has one score, so all go to one class.
    def forecast(missed: float) -> Forecast:
        return (missed, 1 - missed), (missed, missed), (1 - missed, 1 - missed), (0.5, 0.5)

    missed = float(objective_value(goal, (1.0, 0.0)) <= objective_value(goal, (0.0, 1.0)))
    cut = math.inf if missed else -math.inf
    curves[0] = high + np.linspace(-1e-9, 1e-9, curves.shape[1]) * max(abs(high), 1)
    curves[1] = curves[0] >= high
    curves[2] = 1 - curves[1]
    return Findings(cut, (cut, cut), forecast(missed), forecast(float(high <= 0)), 0.5, 0.0)

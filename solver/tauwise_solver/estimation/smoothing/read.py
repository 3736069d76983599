"""From held-out scores to all that an answer needs of them, in one call."""

import math
from typing import NamedTuple

from tauwise_solver.estimation.smoothing.model import (
    Doubt,
    Model,
    Pair,
    Placements,
    error_reached,
    errors_at,
    model_of,
    placements,
)
from tauwise_solver.estimation.smoothing.sample import Sample, area_under_curve
from tauwise_solver.estimation.smoothing.scale import score_at
from tauwise_solver.estimation.smoothing.settings import Settings
from tauwise_solver.estimation.smoothing.threshold import (
    EXACT,
    REACH,
    ROUGH,
    best_cut,
    cut_interval,
    judged,
    searched_range,
)
from tauwise_solver.kernel.compilation import compiled, jitable
from tauwise_solver.kernel.decision import Aim, Goal, is_bound
from tauwise_solver.kernel.posterior import evidence_of
from tauwise_solver.kernel.problem import Array

_AIMS = tuple(Aim)

Forecast = tuple[Pair, Pair, Pair, Pair]
"""The two errors at a cut, then the intervals of the minority's, the majority's and their mean."""


class Findings(NamedTuple):
    threshold: float
    threshold_interval: Pair
    at_threshold: Forecast
    as_trained: Forecast
    auc: float
    significance: float
    """The distance between the classes' means, in its own standard errors."""


@compiled(allowance=300)  # Interpreting that many calls takes about as long as compiling.
def read(
    minority: Array,
    majority: Array,
    rows: Pair,
    doubt: tuple[float, ...],
    goal: tuple[float, ...],
    values: tuple[float, ...],
    curves: Array,
) -> tuple[float, Pair, Forecast, Forecast, float, float]:
    """The fields of `Findings`. Plain tuples cross to Python far faster than named ones.

    Each class is a row of scores over a row of positions, and `values` are the settings. The
    three rows of `curves`, which may be empty, are filled with cuts and the two errors at them.
    """
    settings = Settings(*values)
    upper = Sample(minority[0], minority[1], rows[0])
    lower = Sample(majority[0], majority[1], rows[1])
    auc = area_under_curve(upper, lower)
    model = model_of(upper, lower, auc, Doubt(*doubt), settings)
    aim = Goal(_AIMS[int(goal[0])], *goal[1:])
    cut = best_cut(model, aim, aim.caution, EXACT if is_bound(aim) else ROUGH, settings)

    # With no evidence of a signal, the prior's belief in one must not colour the forecast.
    expected = placements(model, evidence_of(model.significance), 0.0)
    low, high = searched_range(expected)
    for k in range(curves.shape[1]):
        curves[0, k] = score_at(model.scale, low + (high - low) * k / (curves.shape[1] - 1))
        curves[1, k], curves[2, k] = errors_at(model, expected, curves[0, k])
    if is_bound(aim):  # so that the forecast keeps the bound too
        expected = judged(model, aim, settings)
    return (
        cut,
        cut_interval(model, expected, aim, cut, settings) if math.isfinite(cut) else (cut, cut),
        _forecast(model, expected, cut, settings),
        _forecast(model, expected, 0.0, settings),
        auc,
        model.significance,
    )


@jitable
def _forecast(model: Model, expected: Placements, cut: float, settings: Settings) -> Forecast:
    errors = errors_at(model, expected, cut)
    if math.isinf(cut):
        return errors, (errors[0], errors[0]), (errors[1], errors[1]), (0.5, 0.5)
    up = errors_at(model, expected, cut + REACH * model.doubt.shift)
    down = errors_at(model, expected, cut - REACH * model.doubt.shift)
    minority = _interval(model, 0, errors[0], (errors[0], errors[0]), settings)
    majority = _interval(model, 1, errors[1], (errors[1], errors[1]), settings)
    # A shift trades one class's error for the other's, so it mostly cancels in their sum.
    total = errors[0] + errors[1]
    changes = up[0] + up[1] - total, down[0] + down[1] - total
    fall = math.hypot(errors[0] - minority[0], errors[1] - majority[0])
    rise = math.hypot(minority[1] - errors[0], majority[1] - errors[1])
    fall = math.hypot(fall, min(changes[0], changes[1], 0.0))
    rise = math.hypot(rise, max(changes[0], changes[1], 0.0))
    return (
        errors,
        _interval(model, 0, errors[0], (down[0], up[0]), settings),
        _interval(model, 1, errors[1], (up[1], down[1]), settings),
        (max(total - fall, 0.0) / 2, min(total + rise, 2.0) / 2),
    )


@jitable
def _interval(model: Model, side: int, error: float, shifted: Pair, settings: Settings) -> Pair:
    low = error_reached(model, side, error, shifted[0], -REACH, model.doubt.recount, settings)
    high = error_reached(model, side, error, shifted[1], REACH, model.doubt.recount, settings)
    # An error this large leaves no trace in one sample in twenty.
    rows = model.majority.sample.rows if side else model.minority.sample.rows
    unseen = -math.expm1(math.log(0.05) / rows)
    # Nor can the rows tell a tenth of one of them from none.
    low, high = (0.0 if low < 0.1 / rows else low), (1.0 if high > 1 - 0.1 / rows else high)
    return min(low, error, 1 - unseen), max(high, error, unseen)

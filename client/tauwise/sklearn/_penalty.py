"""The C of a two-class model, from the theory's forecasts or from held-out scores."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from scipy.special import expit

from tauwise._typing import Array, Codes
from tauwise.held_out.binary.design import LEAST_SCALED_C, Design
from tauwise.held_out.binary.losses import Loss
from tauwise.held_out.binary.optimism import to_second_order
from tauwise.held_out.binary.optimum import minimise
from tauwise.sklearn._scaling import flag_columns

Curve = Iterable[tuple[float, float]]
"""Pairs of C and the loss to expect with it."""

# The least of a noisy curve lies too far out, and the model with the strongest penalty varies
# least. So each loss is raised by this share, over the minority's rows, for each squared decade
# from C·v = 1, where v is the columns' summed variance.
_CAUTION = 0.75
_STEPS_TO_A_DECADE = 2
# Held-out scores are steadier than the theory with this many rows to a column, and as quick up to
# so many rows and multiplications.
_ROWS_TO_A_COLUMN, _MOST_ROWS, _MOST_WORK, _MOST_WORK_FOR_GROUPS = 4, 50_000, 1e8, 3e10


def scores_serve_better(design: Design, grouped: bool) -> bool:
    """The theory knows nothing of groups, and a table's few columns are seldom Gaussian."""
    if grouped:
        return design.can_be_factored and design.work <= _MOST_WORK_FOR_GROUPS
    return _ROWS_TO_A_COLUMN * design.d <= design.n <= _MOST_ROWS and design.work <= _MOST_WORK


def cautious_best(curve: Curve, variance: float, minority: float, quiet: float = math.inf) -> float:
    """The best C, given how few independent minority rows the curve was estimated from.

    `quiet` is what `variance` would be if all columns were like the quiet ones. Where it is the
    less, every C between their reciprocals is a strong penalty for some columns.
    """

    def raised(point: tuple[float, float]) -> tuple[float, float]:
        C, loss = point
        decades = max(0, -math.log10(C * variance), math.log10(C * min(variance, quiet))) ** 2
        return loss * (1 + _CAUTION * decades / minority), decades

    return min(curve, key=raised, default=(1 / variance, 0))[0]


def quiet_variance(design: Design) -> float:
    """For `cautious_best`. A rare category's column is quiet, but is in no unit of its own."""
    measured = design.variances[~flag_columns(design.matrix) & (design.variances > 0)]
    if not len(measured):
        return math.inf
    return float(design.d * np.quantile(measured, 0.1, method="lower"))


def forecast_curve(search: Mapping[str, Any], ratio: float, variance: float) -> Curve:
    """From the `search` of /v1/tune, for the class weights whose ratio is nearest this one."""

    def distance(curve: Mapping[str, Any]) -> float:
        weights = curve["class_weight"]
        return abs(math.log(weights["minority"] / weights["majority"] / ratio))

    losses = min(search["curves"], key=distance)["loss"]
    return [
        (C, loss)
        for C, loss in zip(search["C"], losses, strict=True)
        if loss is not None and C * variance >= LEAST_SCALED_C
    ]


def held_out_curve(
    design: Design, of_row: Codes, weights: Array, groups: Codes | None
) -> Iterator[tuple[float, float]]:
    """Each C with the Brier score of a logistic regression's held-out scores. No estimator is
    fitted: each minimum is a Newton step or two from the last."""
    least, greatest = np.array(design.range_of_C()) / weights.mean()
    loss, optimum = Loss("logistic", 2.0 * of_row - 1, weights), None
    for C in np.geomspace(least, greatest, round(_STEPS_TO_A_DECADE * np.log10(greatest / least))):
        if not (optimum := minimise(design, loss, 1 / C, optimum)):
            return
        yield C, _brier(optimum.scores - to_second_order(optimum, groups), of_row, weights)


def _brier(scores: Array, of_row: Codes, weights: Array) -> float:
    """After the best logistic line, with the two classes counting equally. It varies less than
    an error rate, and unlike the log loss it is not ruled by a few wild rows."""
    weights = weights / (2 * np.bincount(of_row, weights))[of_row]
    columns = np.column_stack([scores - weights @ scores, np.ones(len(scores))])
    columns[:, 0] /= scores.std() or 1
    line, chances = np.zeros(2), np.full(len(scores), 0.5)
    for _ in range(7):
        hessian = columns.T @ (columns * (weights * chances * (1 - chances))[:, None])
        gradient = columns.T @ (weights * (of_row - chances))
        # The slight penalty keeps the line finite where the scores separate the classes.
        line += np.linalg.solve(hessian + 1e-4 * np.eye(2), gradient - 1e-4 * line)
        chances = expit(columns @ line)
    return float(weights @ (of_row - chances) ** 2) if line[0] > 0 else 0.25

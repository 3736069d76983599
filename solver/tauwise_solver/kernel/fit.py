"""The kernel's result, and its layout as a row of numbers."""

from typing import Any, NamedTuple

from tauwise_solver.kernel.compilation import jitable
from tauwise_solver.kernel.problem import Array, Loss, Scores, Status

COLUMNS = 31
_STATUSES, _LOSSES = tuple(Status), tuple(Loss)
_new = tuple.__new__  # A third of the time that a named tuple's own constructor takes.


class Decision(NamedTuple):
    """A model, cut somewhere."""

    cut: float
    """Measured from the scores' midpoint."""
    minority_error: float
    majority_error: float
    objective_value: float
    """To minimise. For a profile it takes it that there is a signal, which the errors do not."""


class Fit(NamedTuple):
    """One trained model. Unless it is `SOLVED`, all but the first four fields mean nothing."""

    status: Status
    loss: Loss
    separable: bool
    separability_threshold: float
    """As rows per dimension of the blocks."""
    tau: float
    weight_minority: float
    rho: float
    norm: float
    prox_parameter: float
    z: float
    residual: float
    """Of the four equations, if the case asked for that check."""
    solved: Scores
    """As the equations give them."""
    scores: Scores
    """To expect. For a profile they allow for its sampling error."""
    at_zero: Decision
    at_threshold: Decision

    @property
    def threshold(self) -> float:
        return self.scores.midpoint + self.at_threshold.cut


@jitable
def write(fit: Fit, row: Array) -> None:
    row[0], row[1], row[2] = fit.status.value, fit.loss.value, fit.separable
    for i, value in enumerate(fit[3:11]):
        row[3 + i] = value
    for i in range(6):
        row[11 + i], row[17 + i] = fit.solved[i], fit.scores[i]
    for i in range(4):
        row[23 + i], row[27 + i] = fit.at_zero[i], fit.at_threshold[i]


def read(row: list[Any]) -> Fit:
    """The inverse of `write`. It uses up `row`."""
    row[:3] = _STATUSES[int(row[0])], _LOSSES[int(row[1])], row[2] == 1
    fit: Fit = read_columns(row)
    return fit


def read_columns(row: list[Any]) -> Any:
    """Many fits as one, whose fields are arrays. `status`, `loss` and `separable` stay numbers."""
    row[11:] = (
        _new(Scores, row[11:17]),
        _new(Scores, row[17:23]),
        _new(Decision, row[23:27]),
        _new(Decision, row[27:]),
    )
    return _new(Fit, row)

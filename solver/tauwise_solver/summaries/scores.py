"""A model's held-out scores, as `tauwise.summarize` and `summarize_scores` write them."""

from typing import Annotated, Literal, Self

from pydantic import Field

from tauwise_solver.kernel.problem import Array
from tauwise_solver.requests.base import Model, Whole, as_array, edited, invalid
from tauwise_solver.summaries.profile import Labels

MAX_KEPT_ROWS = 512

Rows = Whole[Annotated[int, Field(ge=1, le=10**12)]]
Score = Annotated[float, Field(ge=-1e100, le=1e100)]
Position = Annotated[float, Field(ge=0, le=1)]


class ClassScores(Model):
    """Some of one class's scores, from the lowest up. The outermost rows are all there."""

    independent_rows: float = Field(ge=1, le=1e12)
    """The number of independent rows that would tell as much. Groups and weights lower it."""
    scores: Annotated[Array, as_array(Score, 1, MAX_KEPT_ROWS)]
    """A tie is given as its first row and its last."""
    positions: Annotated[Array, as_array(Position, 1, MAX_KEPT_ROWS)]
    """For each score, the share of the class's weight below its row, plus half the row's own."""
    training_mean: Score | None = None
    """The mean of the scores that the model gives these rows, having been trained on them."""
    period_error: float = Field(0, ge=0, le=100)
    """For rows in time, the standard error that the next period adds to the probit of the class's
    error."""

    def check(self, field: str, rows: int, probabilities: bool) -> None:
        if len(self.scores) != len(self.positions):
            raise edited(f"{field}.positions", "`scores` and `positions` differ in length.")
        for name, values in (("scores", self.scores), ("positions", self.positions)):
            if (values[1:] < values[:-1]).any():
                message = f"`{name}` must not fall. Send the summary unchanged."
                raise invalid(f"{field}.{name}", message)
        if probabilities and not 0 <= self.scores[0] <= self.scores[-1] <= 1:
            raise invalid(f"{field}.scores", "Probabilities must lie from 0 to 1.")
        if self.independent_rows > rows:
            raise edited(f"{field}.independent_rows", f"The class has only {rows:,} rows.")


class HeldOutScores(Model):
    """What `tauwise.summarize` returned for a model, or `summarize_scores`, unchanged."""

    kind: Literal["scores"]
    version: Whole[Literal[1]]
    """The version of this format."""
    method: str | None = Field(None, max_length=100)
    """How the scores were held out. It changes nothing in the answer."""
    labels: Labels | None = None
    above: Literal["minority", "majority"]
    """The class toward which the scores rise: the later label."""
    probabilities: bool
    """Whether the scores are probabilities, which the model as trained thresholds at a half."""
    n_minority: Rows
    """Rows of the minority class."""
    n_majority: Rows
    """Rows of the majority class."""
    prevalence: float = Field(gt=0, lt=1)
    """The minority's share of the rows' weight."""
    prevalence_in_doubt: bool = False
    """Whether the weights may be for training only, so that an objective that depends on the
    prevalence has to give it."""
    minority: ClassScores
    majority: ClassScores
    period_shift: float = Field(0, ge=0, le=100)
    """For rows in time, the standard error of a shift of all the next period's scores, as a share
    of a class's spread."""

    def dataset(self) -> Self:
        self.minority.check("dataset.minority", self.n_minority, self.probabilities)
        self.majority.check("dataset.majority", self.n_majority, self.probabilities)
        return self.model_copy(update={"labels": None})  # They are no part of the question.

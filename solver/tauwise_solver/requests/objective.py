"""What the recommended threshold and τ should achieve."""

from typing import Annotated, Literal

from pydantic import Discriminator, Field, Tag

from tauwise_solver.requests.base import Model, kind_or
from tauwise_solver.study import Objective

Cost = Annotated[float, Field(ge=1e-9, le=1e9)]
Rate = Annotated[float, Field(ge=0, le=1)]


class _Deployed(Model):
    prevalence: float | None = Field(None, ge=1e-9, le=1 - 1e-9)
    """The minority's share in deployment. The default is its share in training."""


class BalancedErrorObjective(_Deployed):
    """The least mean of the two class errors."""

    kind: Literal["balanced_error"] = "balanced_error"

    def objective(self) -> Objective:
        return Objective(self.kind, self.prevalence)


class CostObjective(_Deployed):
    """The least expected cost. Only the ratio of the two costs matters."""

    kind: Literal["cost"]
    false_negative: Cost
    """The cost of missing a minority row."""
    false_positive: Cost
    """The cost of flagging a majority row."""

    def objective(self) -> Objective:
        ratio = self.false_negative / self.false_positive
        return Objective(self.kind, self.prevalence, cost_ratio=ratio)


class RecallObjective(_Deployed):
    """The fewest false positives at a required recall."""

    kind: Literal["recall"]
    at_least: Rate
    """The share of minority rows to find."""

    def objective(self) -> Objective:
        return Objective(self.kind, self.prevalence, limit=self.at_least)


class FalsePositiveRateObjective(_Deployed):
    """The greatest recall within a false-positive rate."""

    kind: Literal["false_positive_rate"]
    at_most: Rate
    """The share of majority rows that may be flagged."""

    def objective(self) -> Objective:
        return Objective(self.kind, self.prevalence, limit=self.at_most)


class F1Objective(_Deployed):
    """The greatest F1 score of the minority class."""

    kind: Literal["f1"]

    def objective(self) -> Objective:
        return Objective(self.kind, self.prevalence)


ObjectiveInput = Annotated[
    Annotated[BalancedErrorObjective, Tag("balanced_error")]
    | Annotated[CostObjective, Tag("cost")]
    | Annotated[RecallObjective, Tag("recall")]
    | Annotated[FalsePositiveRateObjective, Tag("false_positive_rate")]
    | Annotated[F1Objective, Tag("f1")],
    Discriminator(
        kind_or("balanced_error"),
        custom_error_type="unknown_kind",
        custom_error_message="Input should have the `kind` balanced_error, cost, recall, "
        "false_positive_rate or f1",
    ),
]

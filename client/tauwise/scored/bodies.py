"""What the bodies that hold rows of scores share."""

import json
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field, SkipValidation

from tauwise._errors import DataError
from tauwise._typing import Array
from tauwise.constants import MAX_SCORES
from tauwise.data.dataset import Dataset, Rows
from tauwise_solver.multiclass.model import FittedQuestion
from tauwise_solver.requests.base import Request, contradiction, invalid
from tauwise_solver.requests.multiclass import MulticlassObjective, MulticlassRequest
from tauwise_solver.requests.objective import ObjectiveInput
from tauwise_solver.requests.study import RecommendRequest
from tauwise_solver.requests.validation import parse_value
from tauwise_solver.study import ScoresStudy
from tauwise_solver.summaries.scores import Score

# Both spare pydantic from describing a million failures, of a row or of a union's member.
_EACH_ROW = Field(min_length=1, max_length=MAX_SCORES, fail_fast=True)
_IN_ORDER = Field(union_mode="left_to_right")

Column = Annotated[list[Score], _EACH_ROW]
Scores = Annotated[Column | Annotated[list[Column], _EACH_ROW], _IN_ORDER]
Name = Annotated[Annotated[int, Field(gt=-(2**63), lt=2**63)] | str | bool | float, _IN_ORDER]
Names = Annotated[list[Name | None], _EACH_ROW]


class ScoresRequest(Request):
    max_bytes = 48 * 2**20

    # Only the number of classes tells which of the two it is, so `asked_of` validates it.
    objective: SkipValidation[ObjectiveInput | MulticlassObjective | None] = None
    """As in `/v1/recommend` for two classes, and as in `/v1/multiclass` for more."""

    @property
    def objective_text(self) -> str:
        """As text it can be part of a cache key, whatever was sent."""
        return json.dumps(self.objective, sort_keys=True)


@dataclass
class Labelled:
    """All that is known of some rows but their scores, and the objective as JSON."""

    labels: list[Any]
    groups: list[Any] | None
    weights: list[float] | None
    objective: str

    def dataset(self) -> Dataset:
        try:
            return Dataset.of(
                Rows.of(None, len(self.labels), self.weights, self.groups), self.labels
            )
        except DataError as error:
            field = {"y": "labels", "sample_weight": "weights"}.get(error.field or "", error.field)
            message = error.message.replace("sample_weight", "weight")
            raise DataError(error.code, field, message) from None


class LabelledRequest(ScoresRequest):
    labels: Names
    """Each row's class: a number, a text or a Boolean."""
    groups: Names | None = None
    """The patient, speaker or other source of each row. The intervals then count groups."""
    weights: Annotated[list[Annotated[float, Field(ge=0, le=1e100)]], _EACH_ROW] | None = None
    """How much each row's error counts."""

    def labelled(self, scores: dict[str, Any]) -> Labelled:
        """`scores` has the lists of scores, by their fields."""
        for field, values in (scores | {"groups": self.groups, "weights": self.weights}).items():
            if values is not None and len(values) != len(self.labels):
                message = f"`{field}` has {len(values):,} rows, and `labels` {len(self.labels):,}."
                raise contradiction(field, f"{message} Give one for each row.")
        return Labelled(self.labels, self.groups, self.weights, self.objective_text)


def table_in(field: str, scores: list[Any]) -> Array:
    """(rows, columns)"""
    if isinstance(scores[0], list) and len(set(map(len, scores))) > 1:
        raise invalid(
            field, f"The rows of `{field}` differ in length. Give a score for each class."
        )
    return np.array(scores).reshape(len(scores), -1)


def asked_of(summary: Any, objective: Any) -> ScoresStudy | FittedQuestion:
    """The question that `/v1/recommend` or `/v1/multiclass` makes of a summary of scores."""
    request: Any = RecommendRequest if dict(summary)["kind"] == "scores" else MulticlassRequest
    body = {"dataset": summary, "objective": objective}
    asked: ScoresStudy | FittedQuestion = parse_value(request, body).question()
    return asked

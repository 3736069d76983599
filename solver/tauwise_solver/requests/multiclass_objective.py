"""What the shifts of several classes should achieve."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from tauwise_solver.kernel.problem import Array
from tauwise_solver.multiclass.question import ClassObjective
from tauwise_solver.objectives import Cost
from tauwise_solver.requests.base import Label, Model, by_type, contradiction, invalid
from tauwise_solver.requests.validation import LONGEST_NAME
from tauwise_solver.summaries.multiclass import MAX_CLASSES

_EACH = Field(max_length=MAX_CLASSES)
ByClass = Annotated[Annotated[dict[str, Cost], _EACH] | Annotated[list[Cost], _EACH], by_type(dict)]


class MulticlassObjective(Model):
    """The least balanced error, or the least expected cost."""

    kind: Literal["balanced_error", "cost"] | None = None
    """By default `cost` if there are `priors` or `costs`. With neither, `cost` is the share of all
    rows that is misclassified."""
    priors: ByClass | None = None
    """How common each class is in deployment, on any scale: a list in the order of the labels, or
    an object by label. The default is their shares in training."""
    costs: ByClass | None = None
    """The cost of missing a row of each class, likewise. It is 1 for a class that is left out."""

    def resolved(self, labels: list[Label], shares: Array) -> ClassObjective:
        priors = shares if self.priors is None else _in_order("priors", self.priors, labels)
        priors = priors / priors.sum()
        if self.kind == "balanced_error" and self.costs is not None:
            message = 'The balanced error has no `costs`. Give "kind": "cost".'
            raise contradiction("objective.costs", message)
        plain = self.kind is None and self.priors is None and self.costs is None
        if plain or self.kind == "balanced_error":
            return ClassObjective(priors, np.full(len(labels), 1 / len(labels)))
        costs = _in_order("costs", {} if self.costs is None else self.costs, labels, 1.0)
        return ClassObjective(priors, priors * costs / (priors @ costs), costs)


def _in_order(
    name: str,
    given: list[float] | dict[str, float],
    labels: list[Label],
    default: float = np.nan,
) -> Array:
    field = f"objective.{name}"
    if isinstance(given, list):
        if len(given) != len(labels):
            raise contradiction(field, f"Give one for each of the {len(labels):,} classes.")
        return np.array(given)
    places = {text: place for place, label in enumerate(labels) for text in _spellings(label)}
    values = np.full(len(labels), default)
    for text, value in given.items():
        if text not in places:
            raise invalid(field, f"No class has the label {text[:LONGEST_NAME]!r}.")
        values[places[text]] = value
    if np.isnan(values).any():
        absent = str(labels[np.isnan(values).argmax()])[:LONGEST_NAME]
        raise contradiction(field, f"Give one for each class. There is none for {absent!r}.")
    return values


def _spellings(label: Label) -> list[str]:
    """The keys of a JSON object are text, whatever the labels are."""
    if isinstance(label, str) or label != int(label):
        return [str(label)]
    return [str(label).lower(), str(int(label)), str(float(label))]

"""The summary of a model of many classes, or of its scores, as the client writes it."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from tauwise_solver.multiclass.question import HeldOutLogits
from tauwise_solver.requests.base import Model, Whole, contradiction
from tauwise_solver.requests.profile import Label

MAX_CLASSES = 10_000
MAX_ROWS, MAX_RIVALS = 20_000, 19
EACH_CLASS = Field(min_length=3, max_length=MAX_CLASSES)
EACH_ROW = Field(min_length=1, max_length=MAX_ROWS)
EACH_RIVAL = Field(min_length=1, max_length=MAX_ROWS * MAX_RIVALS)

# Plain integers, since a validator for each of these many would take longer than the answer.
Place = Annotated[int, Field(ge=0, lt=MAX_ROWS)]
Share = Annotated[float, Field(ge=1e-12, le=1)]


class MulticlassScoresInput(Model):
    """What `tauwise.summarize` with a model, or `tauwise.summarize_scores`, returned for three or
    more labels: a sample of rows, each with a few of the classes that might be taken for its own.
    """

    kind: Literal["multiclass_scores"]
    version: Whole[Literal[1]]
    """The version of this format."""
    method: Annotated[str, Field(max_length=40)]
    """How the logits were held out. The rougher ways get wider intervals."""
    probabilities: bool
    """Whether the logits are log(probability + 1e-6)."""
    labels: Annotated[list[Label], EACH_CLASS]
    """The classes, in the order of the other lists."""
    counts: Annotated[list[Annotated[float, Field(ge=1, le=1e12)]], EACH_CLASS]
    """Rows of each class."""
    shares: Annotated[list[Share], EACH_CLASS]
    """How common each class is, by weight."""
    distinct_counts: Annotated[list[Annotated[float, Field(ge=1, le=1e12)]], EACH_CLASS] | None = (
        None
    )
    """Rows of each class without the copies, if there are any."""
    shares_in_doubt: bool = False
    """Whether the weights may be for training only, so that a cost needs `priors`."""
    step: Annotated[float, Field(ge=1e-100, le=1e100)]
    """The unit of `means`, `spreads` and `leads`."""
    means: Annotated[list[Annotated[float, Field(ge=-1e12, le=1e12)]], EACH_CLASS]
    """The mean of each class's logit over the other classes' rows."""
    spreads: Annotated[list[Annotated[float, Field(ge=0.1, le=1e5)]], EACH_CLASS]
    """Its standard deviation there."""
    stands_for: list[Annotated[float, Field(ge=1, le=MAX_CLASSES)]] = Field(
        min_length=1, max_length=MAX_RIVALS
    )
    """For each of a row's rivals in turn, how many classes it stands for."""
    classes: Annotated[list[Place], EACH_ROW]
    """The position in `labels` of each sampled row's class."""
    groups: Annotated[list[Place], EACH_ROW] | None
    """A number shared by the sampled rows of one group."""
    weights: Annotated[list[Share], EACH_ROW] | None
    """How much each sampled row counts."""
    rivals: Annotated[list[Place], EACH_RIVAL]
    """The positions of the first row's rivals, then the second row's, and so on."""
    leads: Annotated[list[Annotated[float, Field(ge=-1e12, le=1e12)]], EACH_RIVAL]
    """Each rival's logit less the row's own."""

    def dataset(self, field: str) -> HeldOutLogits:
        count, rows, each = len(self.labels), len(self.classes), len(self.stands_for)
        lengths = dict.fromkeys(("counts", "distinct_counts", "shares", "means", "spreads"), count)
        lengths |= {"groups": rows, "weights": rows, "rivals": rows * each, "leads": rows * each}
        for name, length in lengths.items():
            if (values := getattr(self, name)) is not None and len(values) != length:
                raise edited(field, name)
        classes, rivals = np.array(self.classes), np.array(self.rivals).reshape(rows, each)
        if classes.max() >= count:
            raise edited(field, "classes")
        if rivals.max() >= count or (rivals == classes[:, None]).any():
            raise edited(field, "rivals")
        return HeldOutLogits(
            labels=tuple(self.labels),
            counts=np.array(self.distinct_counts or self.counts),
            rows=self.counts,
            method=self.method,
            shares=np.array(self.shares) / sum(self.shares),
            means=np.array(self.means) * self.step,
            spreads=np.array(self.spreads) * self.step,
            stands_for=np.array(self.stands_for),
            classes=classes,
            groups=None if self.groups is None else np.array(self.groups),
            weights=np.ones(rows) if self.weights is None else np.array(self.weights),
            rivals=rivals,
            leads=np.array(self.leads).reshape(rows, each) * self.step,
        )


def edited(field: str, name: str) -> Exception:
    message = f"`{name}` does not fit the rest of the summary. Send it unchanged."
    return contradiction(f"{field}.{name}", message)

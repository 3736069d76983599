"""The summaries of three or more classes: a profile, and a model's held-out logits."""

from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, Field

from tauwise_solver.kernel.problem import Array
from tauwise_solver.requests.base import Label, Model, Whole, as_array, edited
from tauwise_solver.summaries.profile import Bounded, Features

MAX_PROFILED_CLASSES, MAX_CLASSES = 20, 10_000
MAX_ROWS, MAX_COMPETITORS = 20_000, 19
ROUNDING = 1e-3
"""How far a `gram` typed by hand may be off, as a share of its largest entry."""
EACH_CLASS = Field(min_length=2, max_length=MAX_PROFILED_CLASSES)
EACH_RIDGE = Field(min_length=2, max_length=64)

Indices = NDArray[np.intp]
Counts = Annotated[Array, as_array(Annotated[float, Field(ge=2, le=1e9)], 2, MAX_PROFILED_CLASSES)]
Positive = Annotated[float, Field(ge=1e-100, le=1e100)]
Gram = Annotated[
    list[Annotated[list[Annotated[float, Field(ge=-1e100, le=1e100)]], EACH_CLASS]], EACH_CLASS
]
Curve = Annotated[list[Annotated[float, Field(ge=0)]], EACH_RIDGE]
Rates = Annotated[list[Annotated[float, Field(ge=0, le=1)]], EACH_RIDGE]
# Plain integers, since a validator for each of these many would take longer than the answer.
Index = Annotated[int, Field(ge=0, lt=MAX_ROWS)]
Share = Annotated[float, Field(ge=1e-12, le=1)]
Sizes = Annotated[Array, as_array(Annotated[float, Field(ge=1, le=1e12)], 3, MAX_CLASSES)]


def _writable(label: Label) -> Label:
    if isinstance(label, int) and not -(2**63) <= label < 2**64:
        raise ValueError("a whole number of over 64 bits must be sent as text")
    return label


ClassLabel = Annotated[Label, AfterValidator(_writable)]


class MulticlassProfile(Model):
    """What `tauwise.summarize` or `POST /v1/profiles` returned for three or more labels."""

    kind: Literal["multiclass_profile"]
    version: Whole[Literal[1, 2]]
    """The version of this format."""
    labels: Annotated[list[ClassLabel], EACH_CLASS]
    """The classes, in the order of the other lists."""
    counts: Counts
    """Rows of each class."""
    d: Features
    """The number of features."""
    trace: Positive
    """The summed squares of the features about their class means."""
    ridge: Annotated[Array, as_array(Positive, 2, 64)]
    """The grid of ridge values along which `df` and `gram` run."""
    df: Annotated[list[Curve], EACH_CLASS]
    gram: Annotated[list[Gram], EACH_RIDGE]
    errors: Annotated[list[Rates], EACH_CLASS] | None = None
    """From version 2, each class's error under the ridge discriminant, on rows left out of it."""

    def dataset(self, field: str) -> Self:
        classes, points = len(self.counts), len(self.ridge)
        checks = {
            "labels": len(self.labels) == classes,
            "df": has_shape(self.df, classes, points)
            and (np.max(self.df, axis=1) < self.counts - 1).all()
            and np.sum(self.df, axis=0).min() > 1e-100,
            "errors": self.errors is None or has_shape(self.errors, classes, points),
            "gram": len(self.gram) == points
            and all(has_shape(table, classes, classes) and is_gram(table) for table in self.gram),
        }
        for name, holds in checks.items():
            if not holds:
                raise edited(f"{field}.{name}")
        return self


class HeldOutLogits(Model):
    """What `tauwise.summarize` with a model, or `tauwise.summarize_scores`, returned for three or
    more labels: a sample of rows, each with a few of the classes that compete with its own.
    """

    kind: Literal["multiclass_scores"]
    version: Whole[Literal[1]]
    """The version of this format."""
    method: Annotated[str, Field(max_length=40)]
    """How the logits were held out. The rougher ways get wider intervals."""
    probabilities: bool
    """Whether the logits are log(probability + 1e-6)."""
    labels: Annotated[list[ClassLabel], Field(min_length=3, max_length=MAX_CLASSES)]
    """The classes, in the order of the other lists."""
    counts: Sizes
    """Rows of each class."""
    shares: Annotated[Array, as_array(Share, 3, MAX_CLASSES)]
    """How common each class is, by weight."""
    distinct_counts: Sizes | None = None
    """Rows of each class without the copies, if there are any."""
    shares_in_doubt: bool = False
    """Whether the weights may be for training only, so that a cost needs `priors`."""
    step: Positive
    """The unit of `means`, `spreads` and `leads`."""
    means: Annotated[Array, as_array(Bounded, 3, MAX_CLASSES)]
    """The mean of each class's logit over the other classes' rows."""
    spreads: Annotated[Array, as_array(Annotated[float, Field(ge=0.1, le=1e5)], 3, MAX_CLASSES)]
    """Its standard deviation there."""
    stands_for: Annotated[
        Array, as_array(Annotated[float, Field(ge=1, le=MAX_CLASSES)], 1, MAX_COMPETITORS)
    ]
    """For each of a row's competing classes in turn, how many classes it stands for."""
    classes: Annotated[Indices, as_array(Index, 1, MAX_ROWS)]
    """The position in `labels` of each sampled row's class."""
    groups: Annotated[Indices, as_array(Index, 1, MAX_ROWS)] | None
    """A number shared by the sampled rows of one group."""
    weights: Annotated[Array, as_array(Share, 1, MAX_ROWS)] | None
    """How much each sampled row counts."""
    rivals: Annotated[Indices, as_array(Index, 1, MAX_ROWS * MAX_COMPETITORS)]
    """The positions of the first row's competing classes, then the second row's, and so on."""
    leads: Annotated[Array, as_array(Bounded, 1, MAX_ROWS * MAX_COMPETITORS)]
    """Each competing class's logit less that of the row's own."""
    period_error: float = Field(0, ge=0, le=100)
    """For rows in time, the standard error that the next period adds to the probit of an error."""

    @property
    def sizes(self) -> Array:
        """The distinct rows of each class."""
        return self.counts if self.distinct_counts is None else self.distinct_counts

    def cells(self) -> tuple[Indices, Indices]:
        """A number shared by the rows of one group and class, and how many each class has."""
        count = len(self.labels)
        groups = np.arange(len(self.classes)) if self.groups is None else self.groups
        cells, of_row = np.unique(groups * count + self.classes, return_inverse=True)
        return of_row, np.bincount(cells % count, minlength=count)

    def dataset(self, field: str) -> Self:
        """With a `step` of 1, and with `rivals` and `leads` shaped as rows × competitors."""
        count, rows, each = len(self.labels), len(self.classes), len(self.stands_for)
        lengths = dict.fromkeys(("counts", "distinct_counts", "shares", "means", "spreads"), count)
        lengths |= {"groups": rows, "weights": rows, "rivals": rows * each, "leads": rows * each}
        for name, length in lengths.items():
            if (values := getattr(self, name)) is not None and len(values) != length:
                raise edited(f"{field}.{name}")
        competitors = self.rivals.reshape(rows, each)
        if self.classes.max() >= count:
            raise edited(f"{field}.classes")
        if competitors.max() >= count or (competitors == self.classes[:, None]).any():
            raise edited(f"{field}.rivals")
        scaled = {name: getattr(self, name) * self.step for name in ("means", "spreads", "leads")}
        shaped = {"rivals": competitors, "leads": scaled["leads"].reshape(rows, each), "step": 1.0}
        return self.model_copy(update=scaled | shaped)


def has_shape(table: list[list[float]], rows: int, columns: int) -> bool:
    return [len(row) for row in table] == [columns] * rows


def is_gram(table: list[list[float]]) -> bool:
    """Symmetric and positive semidefinite."""
    matrix = np.array(table)
    slack = ROUNDING * np.abs(matrix).max()
    return bool(max(np.abs(matrix - matrix.T).max(), -np.linalg.eigvalsh(matrix)[0]) <= slack)

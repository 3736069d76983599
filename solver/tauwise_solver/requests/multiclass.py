"""The body that asks about more than two classes."""

from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Discriminator, Field, Tag

from tauwise_solver.cost import CostClass
from tauwise_solver.multiclass.question import (
    FittedQuestion,
    GaussianClasses,
    HeldOutLogits,
    MulticlassProfile,
    MulticlassQuestion,
)
from tauwise_solver.requests.base import (
    Model,
    Request,
    Whole,
    contradiction,
    invalid,
    kind_or,
    missing,
    shares_needed,
)
from tauwise_solver.requests.dataset import MAX_SIGNAL, Dimensions
from tauwise_solver.requests.learner import Penalty
from tauwise_solver.requests.multiclass_objective import MulticlassObjective
from tauwise_solver.requests.multiclass_scores import MulticlassScoresInput, edited
from tauwise_solver.requests.objective import Rate
from tauwise_solver.requests.profile import Features, Label

MAX_CLASSES = 20
ROUNDING = 1e-3
"""How far a `gram` typed by hand may be off, as a share of its largest entry."""
EACH_CLASS = Field(min_length=2, max_length=MAX_CLASSES)
EACH_RIDGE = Field(min_length=2, max_length=64)

Counts = Annotated[list[Annotated[float, Field(ge=2, le=1e9)]], EACH_CLASS]
Positive = Annotated[float, Field(ge=1e-100, le=1e100)]
Gram = Annotated[
    list[Annotated[list[Annotated[float, Field(ge=-1e100, le=1e100)]], EACH_CLASS]], EACH_CLASS
]
Weighting = Annotated[
    Annotated[Literal["balanced"], Tag("named")]
    | Annotated[list[Annotated[float, Field(ge=1e-9, le=1e9)]], EACH_CLASS, Tag("numbers")],
    Discriminator(lambda value: "named" if isinstance(value, str) else "numbers"),
]


class MulticlassProfileInput(Model):
    """What `tauwise.summarize` or `POST /v1/profiles` returned for three or more labels."""

    kind: Literal["multiclass_profile"]
    version: Whole[Literal[1, 2]]
    """The version of this format."""
    labels: Annotated[list[Label], EACH_CLASS]
    """The classes, in the order of the other lists."""
    counts: Counts
    """Rows of each class."""
    d: Features
    """The number of features."""
    trace: Positive
    """The summed squares of the features about their class means."""
    ridge: Annotated[list[Positive], EACH_RIDGE]
    """The grid of ridge values along which `df` and `gram` run."""
    df: Annotated[list[Annotated[list[Annotated[float, Field(ge=0)]], EACH_RIDGE]], EACH_CLASS]
    gram: Annotated[list[Gram], EACH_RIDGE]
    errors: Annotated[list[Annotated[list[Rate], EACH_RIDGE]], EACH_CLASS] | None = None
    """From version 2, each class's error under the ridge discriminant, on rows left out of it."""

    def dataset(self, field: str) -> MulticlassProfile:
        classes, points = len(self.counts), len(self.ridge)
        checks = {
            "labels": len(self.labels) == classes,
            "df": [len(row) for row in self.df] == [points] * classes
            and all(max(row) < n - 1 for row, n in zip(self.df, self.counts, strict=True))
            and np.sum(self.df, axis=0).min() > 1e-100,
            "errors": self.errors is None
            or [len(row) for row in self.errors] == [points] * classes,
            "gram": len(self.gram) == points
            and all(_is_square(table, classes) and _is_gram(table) for table in self.gram),
        }
        for name, holds in checks.items():
            if not holds:
                raise edited(field, name)
        return MulticlassProfile(
            labels=tuple(self.labels),
            counts=np.array(self.counts),
            d=self.d,
            trace=self.trace,
            ridge=np.array(self.ridge),
            df=np.array(self.df),
            gram=np.array(self.gram),
            errors=None if self.errors is None else np.array(self.errors),
        )


Summary = Annotated[
    Annotated[MulticlassProfileInput, Tag("multiclass_profile")]
    | Annotated[MulticlassScoresInput, Tag("multiclass_scores")],
    Discriminator(
        kind_or("multiclass_profile"),
        custom_error_type="unknown_kind",
        custom_error_message="Input should have the `kind` multiclass_profile or "
        "multiclass_scores. A summary of two classes goes to /v1/recommend, as `dataset`",
    ),
]


class MulticlassRequest(Request):
    """The summary of a fitted model; or `C`, with a profile or with `counts`, `d` and `gram`."""

    max_bytes: ClassVar[int] = 16 * 2**20

    profile: Summary | None = None
    """A real dataset's profile, or the summary of a model or of its scores."""
    dataset: Summary | None = None
    """Another name for `profile`."""
    counts: Counts | None = None
    """Training rows of each class."""
    d: Dimensions | None = None
    """The number of features. Their noise has variance 1."""
    gram: Gram | None = None
    """The inner products of the class means: `means @ means.T`. Two means may lie at most 200
    apart, and together they may span at most `d` dimensions."""
    objective: MulticlassObjective | None = None
    """By default the least balanced error."""
    C: Penalty | None = None
    """As in scikit-learn's `LogisticRegression`, whose default is 1. It is required, but for the
    summary of a model or of scores, where it and `class_weight` change nothing."""
    class_weight: Weighting | None = None
    """A weight for each class's rows, or `balanced` for n/(K·n_class). By default all are 1."""
    pair: list[Whole[Annotated[int, Field(ge=0)]]] | None = Field(None, min_length=2, max_length=2)
    """The positions, from 0, of the two classes whose joint logits to give. The default is the
    largest class and the smallest."""

    def question(self) -> MulticlassQuestion | FittedQuestion:
        dataset, objective = self._dataset(), self.objective or MulticlassObjective()
        if isinstance(dataset, HeldOutLogits):
            aim = objective.aim(dataset.labels, dataset.shares)
            in_doubt = getattr(self.profile or self.dataset, "shares_in_doubt", False)
            if in_doubt and aim.costs is not None and objective.priors is None:
                raise shares_needed("priors")
            return FittedQuestion(dataset, aim)
        if self.C is None:
            raise missing("C", "`C` is required, unless the summary is of a fitted model.")
        classes, weights, pair = len(dataset.counts), self.class_weight, self.pair
        if isinstance(weights, list) and len(weights) != classes:
            raise contradiction("class_weight", f"Give a weight for each of the {classes} classes.")
        if pair and (pair[0] == pair[1] or max(pair) >= classes):
            raise invalid("pair", f"Give two different positions from 0 to {classes - 1}.")
        return MulticlassQuestion(
            dataset,
            self.C,
            objective.aim(dataset.labels, dataset.counts),
            tuple(weights) if isinstance(weights, list) else weights,
            (pair[0], pair[1]) if pair else None,
        )

    def _dataset(self) -> GaussianClasses | MulticlassProfile | HeldOutLogits:
        given = [name for name in ("profile", "dataset", "counts", "d", "gram") if self._has(name)]
        if profile := self.profile or self.dataset:
            if len(given) > 1:
                message = f"`{given[0]}` describes the whole dataset. Leave out `{given[1]}`."
                raise contradiction(given[1], message)
            return profile.dataset(given[0])
        if self.counts is None or self.d is None or self.gram is None:
            absent = next(name for name in ("counts", "d", "gram") if name not in given)
            raise missing(absent, "Give `counts`, `d` and `gram`, or a `profile`.")
        classes = len(self.counts)
        if not _is_square(self.gram, classes):
            raise contradiction("gram", f"For {classes} classes `gram` is {classes} × {classes}.")
        if not _is_gram(self.gram):
            message = "No means have these inner products: `gram` must be symmetric and positive "
            raise invalid("gram", message + "semidefinite, as `means @ means.T` is.")
        lengths = np.diag(self.gram)
        if (np.add.outer(lengths, lengths) - 2 * np.array(self.gram)).max() > (2 * MAX_SIGNAL) ** 2:
            message = f"Two class means may lie at most {2 * MAX_SIGNAL} standard deviations apart."
            raise invalid("gram", message)
        if (rank := _centred_rank(self.gram)) > self.d:
            message = f"Means with this `gram` span {rank} dimensions, and `d` is only {self.d:g}."
            raise contradiction("gram", message)
        return GaussianClasses(np.array(self.counts), self.d, np.array(self.gram))

    def _has(self, name: str) -> bool:
        return getattr(self, name) is not None


def _is_square(table: list[list[float]], size: int) -> bool:
    return [len(row) for row in table] == [size] * size


def _is_gram(table: list[list[float]]) -> bool:
    """Symmetric and positive semidefinite."""
    matrix = np.array(table)
    slack = ROUNDING * np.abs(matrix).max()
    return bool(max(np.abs(matrix - matrix.T).max(), -np.linalg.eigvalsh(matrix)[0]) <= slack)


def _centred_rank(gram: list[list[float]]) -> int:
    centring = np.eye(len(gram)) - 1 / len(gram)
    values = np.linalg.eigvalsh(centring @ gram @ centring)
    return int(np.sum(values > ROUNDING * np.abs(gram).max()))


def cost_class(question: MulticlassQuestion | FittedQuestion) -> CostClass:
    # These take up to about 0.1 s: long for a light request, but a sweep takes seconds.
    if isinstance(question, FittedQuestion):
        light = question.dataset.leads.size <= 60_000 and len(question.dataset.counts) <= 1000
    else:
        light = len(question.dataset.counts) <= 4
    return CostClass.LIGHT if light else CostClass.HEAVY

"""The body that asks about more than two classes."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from tauwise_solver.cost import CostClass
from tauwise_solver.multiclass.question import FittedQuestion, GaussianClasses, MulticlassQuestion
from tauwise_solver.requests.base import (
    Request,
    Whole,
    by_kind,
    by_type,
    contradiction,
    invalid,
    missing,
    shares_needed,
)
from tauwise_solver.requests.dataset import MAX_SIGNAL, Dimensions
from tauwise_solver.requests.learner import Penalty, Weight
from tauwise_solver.requests.multiclass_objective import MulticlassObjective
from tauwise_solver.summaries import multiclass as summaries
from tauwise_solver.summaries.multiclass import HeldOutLogits, MulticlassProfile

Weights = Annotated[list[Weight], summaries.EACH_CLASS]
Summary = Annotated[
    MulticlassProfile | HeldOutLogits,
    by_kind("A summary of two classes goes to /v1/recommend, as `dataset`"),
]


class MulticlassRequest(Request):
    """The summary of a fitted model; or `C`, with a profile or with `counts`, `d` and `gram`."""

    max_bytes = 16 * 2**20

    profile: Summary | None = None
    """A real dataset's profile, or the summary of a model or of its scores."""
    dataset: Summary | None = None
    """Another name for `profile`."""
    counts: summaries.Counts | None = None
    """Training rows of each class."""
    d: Dimensions | None = None
    """The number of features. Their noise has variance 1."""
    gram: summaries.Gram | None = None
    """The inner products of the class means: `means @ means.T`. Two means may lie at most 200
    apart, and together they may span at most `d` dimensions."""
    objective: MulticlassObjective | None = None
    """By default the least balanced error."""
    C: Penalty | None = None
    """As in scikit-learn's `LogisticRegression`, whose default is 1. It is required, but for the
    summary of a model or of scores, where it and `class_weight` change nothing."""
    class_weight: Annotated[Literal["balanced"] | Weights, by_type(str)] | None = None
    """A weight for each class's rows, or `balanced` for n/(K·n_class). By default all are 1."""
    pair: list[Whole[Annotated[int, Field(ge=0)]]] | None = Field(None, min_length=2, max_length=2)
    """The positions, from 0, of the two classes whose joint logits to give. The default is the
    largest class and the smallest."""

    def question(self) -> MulticlassQuestion | FittedQuestion:
        dataset, objective = self._dataset(), self.objective or MulticlassObjective()
        if isinstance(dataset, HeldOutLogits):
            resolved = objective.resolved(dataset.labels, dataset.shares)
            if dataset.shares_in_doubt and resolved.costs is not None and objective.priors is None:
                raise shares_needed("priors")
            return FittedQuestion(dataset, resolved)
        if self.C is None:
            raise missing("C", "`C` is required, unless the summary is of a fitted model.")
        classes, weights, pair = len(dataset.counts), self.class_weight, self.pair
        if isinstance(weights, list) and len(weights) != classes:
            raise contradiction("class_weight", f"Give a weight for each of the {classes} classes.")
        if pair and (pair[0] == pair[1] or max(pair) >= classes):
            raise invalid("pair", f"Give two different positions from 0 to {classes - 1}.")
        resolved = objective.resolved(dataset.labels, dataset.counts)
        return MulticlassQuestion(dataset, self.C, resolved, weights, pair)

    def _dataset(self) -> GaussianClasses | MulticlassProfile | HeldOutLogits:
        names = "profile", "dataset", "counts", "d", "gram"
        given = [name for name in names if getattr(self, name) is not None]
        if profile := self.profile or self.dataset:
            if len(given) > 1:
                message = f"`{given[0]}` describes the whole dataset. Leave out `{given[1]}`."
                raise contradiction(given[1], message)
            return profile.dataset(given[0])
        if self.counts is None or self.d is None or self.gram is None:
            absent = next(name for name in ("counts", "d", "gram") if name not in given)
            raise missing(absent, "Give `counts`, `d` and `gram`, or a `profile`.")
        classes = len(self.counts)
        if not summaries.has_shape(self.gram, classes, classes):
            raise contradiction("gram", f"For {classes} classes `gram` is {classes} × {classes}.")
        if not summaries.is_gram(self.gram):
            message = "No means have these inner products: `gram` must be symmetric and positive "
            raise invalid("gram", message + "semidefinite, as `means @ means.T` is.")
        lengths = np.diag(self.gram)
        if (np.add.outer(lengths, lengths) - 2 * np.array(self.gram)).max() > (2 * MAX_SIGNAL) ** 2:
            message = f"Two class means may lie at most {2 * MAX_SIGNAL} standard deviations apart."
            raise invalid("gram", message)
        if (rank := _centred_rank(self.gram)) > self.d:
            message = f"Means with this `gram` span {rank} dimensions, and `d` is only {self.d:g}."
            raise contradiction("gram", message)
        return GaussianClasses(self.counts, self.d, np.array(self.gram))


def _centred_rank(gram: list[list[float]]) -> int:
    centring = np.eye(len(gram)) - 1 / len(gram)
    values = np.linalg.eigvalsh(centring @ gram @ centring)
    return int(np.sum(values > summaries.ROUNDING * np.abs(gram).max()))


def cost_class(question: MulticlassQuestion | FittedQuestion) -> CostClass:
    # These take up to about 0.1 s: long for a light request, but a sweep takes seconds.
    if isinstance(question, FittedQuestion):
        light = question.dataset.leads.size <= 60_000 and len(question.dataset.counts) <= 1000
    else:
        light = len(question.dataset.counts) <= 4
    return CostClass.LIGHT if light else CostClass.HEAVY

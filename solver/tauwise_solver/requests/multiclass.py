"""The body that asks about more than two classes."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from tauwise_solver.cost import CostClass
from tauwise_solver.kernel.problem import Array
from tauwise_solver.multiclass import model
from tauwise_solver.objectives import Cost, Rate
from tauwise_solver.requests.base import (
    Label,
    Model,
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
from tauwise_solver.requests.objective import Confidence, scores_needed
from tauwise_solver.requests.validation import LONGEST_NAME
from tauwise_solver.summaries import multiclass as summaries
from tauwise_solver.summaries.multiclass import MAX_CLASSES, HeldOutLogits, MulticlassProfile

_EACH = Field(max_length=MAX_CLASSES)
ByClass = Annotated[Annotated[dict[str, Cost], _EACH] | Annotated[list[Cost], _EACH], by_type(dict)]
Weights = Annotated[list[Weight], summaries.EACH_CLASS]
Summary = Annotated[
    MulticlassProfile | HeldOutLogits,
    by_kind("A summary of two classes goes to /v1/recommend, as `dataset`"),
]


class MulticlassObjective(Model):
    """The least balanced error, the least expected cost, or abstention at a required accuracy."""

    kind: Literal["balanced_error", "cost", "accuracy"] | None = None
    """By default `cost` if there are `priors` or `costs`. With neither, `cost` is the share of all
    rows that is misclassified."""
    priors: ByClass | None = None
    """How common each class is in deployment, on any scale: a list in the order of the labels, or
    an object by label. The default is their shares in training."""
    costs: ByClass | None = None
    """The cost of missing a row of each class, likewise. It is 1 for a class that is left out."""
    at_least: Rate | None = None
    """For `accuracy`, the share of the accepted rows that must be right."""
    confidence: Confidence = 0.9
    """The chance that `at_least` holds on new data."""

    def resolved(self, labels: list[Label], shares: Array) -> model.ClassObjective:
        priors = shares if self.priors is None else _in_order("priors", self.priors, labels)
        priors = priors / priors.sum()
        if self.kind not in (None, "cost") and self.costs is not None:
            message = f'`{self.kind}` has no `costs`. Give "kind": "cost".'
            raise contradiction("objective.costs", message)
        if (self.kind == "accuracy") != (self.at_least is not None):
            fault = missing if self.at_least is None else contradiction
            raise fault("objective.at_least", 'Give `at_least` and "kind": "accuracy" together.')
        plain = self.kind is None and self.priors is None and self.costs is None
        if plain or self.kind == "balanced_error":
            return model.ClassObjective(priors, np.full(len(labels), 1 / len(labels)))
        costs = _in_order("costs", {} if self.costs is None else self.costs, labels, 1.0)
        accuracy = None if self.at_least is None else (self.at_least, self.confidence)
        return model.ClassObjective(priors, priors * costs / (priors @ costs), costs, accuracy)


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

    def question(self) -> model.MulticlassQuestion | model.FittedQuestion:
        dataset, objective = self._dataset(), self.objective or MulticlassObjective()
        if isinstance(dataset, HeldOutLogits):
            resolved = objective.resolved(dataset.labels, dataset.shares)
            if dataset.shares_in_doubt and resolved.costs is not None and objective.priors is None:
                raise shares_needed("priors")
            return model.FittedQuestion(dataset, resolved)
        if objective.kind == "accuracy":
            raise scores_needed()
        if self.C is None:
            raise missing("C", "`C` is required, unless the summary is of a fitted model.")
        classes, weights, pair = len(dataset.counts), self.class_weight, self.pair
        if isinstance(weights, list) and len(weights) != classes:
            raise contradiction("class_weight", f"Give a weight for each of the {classes} classes.")
        if pair and (pair[0] == pair[1] or max(pair) >= classes):
            raise invalid("pair", f"Give two different positions from 0 to {classes - 1}.")
        resolved = objective.resolved(dataset.labels, dataset.counts)
        return model.MulticlassQuestion(dataset, self.C, resolved, weights, pair)

    def _dataset(self) -> model.GaussianClasses | MulticlassProfile | HeldOutLogits:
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
        return model.GaussianClasses(self.counts, self.d, np.array(self.gram))


def _centred_rank(gram: list[list[float]]) -> int:
    centring = np.eye(len(gram)) - 1 / len(gram)
    values = np.linalg.eigvalsh(centring @ gram @ centring)
    return int(np.sum(values > summaries.ROUNDING * np.abs(gram).max()))


def cost_class(question: model.MulticlassQuestion | model.FittedQuestion) -> CostClass:
    # These take up to about 0.1 s: long for a light request, but a sweep takes seconds.
    if isinstance(question, model.FittedQuestion):
        light = question.dataset.leads.size <= 60_000 and len(question.dataset.counts) <= 1000
    else:
        light = len(question.dataset.counts) <= 4
    return CostClass.LIGHT if light else CostClass.HEAVY

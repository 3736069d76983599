"""Which of several models is the best, by how much, and what it will give on new rows."""

import json
from dataclasses import astuple, dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field
from scipy.special import ndtr, ndtri

from tauwise._errors import DataError
from tauwise._typing import Array
from tauwise.held_out.calibration import balanced
from tauwise.held_out.weighing import influences_of, optimism_of_choice, simultaneous_reach
from tauwise.scored import paired
from tauwise.scored.bodies import Labelled, LabelledRequest, Scores, asked_of, table_in
from tauwise.scored.threshold import ManyClassDecision, TwoClassDecision, decision_for
from tauwise.summary.summarize import given_scores
from tauwise_solver.answers.estimate import Estimate
from tauwise_solver.cost import CostClass
from tauwise_solver.errors import errors_of, intervals_of
from tauwise_solver.multiclass import pooling
from tauwise_solver.multiclass.answer import MulticlassIntervals
from tauwise_solver.study import ScoresStudy

Entries = tuple[dict[str, Array], Labelled, bool]
Name = Annotated[str, Field(max_length=200)]
_TOLERANCE = 1e-4  # of a probit: the searches for a threshold are no more exact


class CompareRequest(LabelledRequest):
    """Several models' scores of the same rows, on which none was trained, and the rows' labels."""

    scores: dict[Name, Scores] = Field(min_length=2, max_length=100)
    """By each candidate's name, its scores as in `/v1/threshold`."""
    cross_validated: bool = True
    """Whether each row helped to train the models that scored the others. That can double the
    variance of a difference. Give false for a separate validation set, for narrower intervals."""

    def question(self) -> Entries:
        tables = {name: table_in(f"scores.{name}", each) for name, each in self.scores.items()}
        rows = self.labelled({f"scores.{name}": each for name, each in tables.items()})
        return tables, rows, self.cross_validated


def cost_class(entries: Entries) -> CostClass:
    columns = sum(table.shape[1] for table in entries[0].values())
    return CostClass.LIGHT if columns <= 30 else CostClass.HEAVY


@dataclass
class Candidate:
    """One model beside the best."""

    difference: Estimate
    """Its `measure` less the best's. All candidates' intervals hold together 90% of the time."""
    worse: bool
    """Whether that interval leaves out 0."""


@dataclass
class Ranking:
    best: str
    """The name of the candidate that did best. The other fields are the answer of `/v1/threshold`
    for it, with its errors raised to allow for its having been picked."""
    measure: str
    """What is compared: the objective or, under a bound, the rate that the bound leaves free."""
    candidates: dict[str, Candidate]
    optimism: float
    """How much better the best's `measure` looks on these rows for its having been picked."""


@dataclass
class TwoClassComparison(TwoClassDecision, Ranking):
    """The best of several models of two classes."""


@dataclass
class ManyClassComparison(ManyClassDecision, Ranking):
    """The best of several models of many classes."""


def compare(entries: Entries) -> TwoClassComparison | ManyClassComparison:
    tables, rows, cross_validated = entries
    data, objective = rows.dataset(), json.loads(rows.objective)
    decisions, found = [], []
    for name, table in tables.items():
        try:
            scores = given_scores(table, data).scores
        except DataError as error:
            raise DataError(error.code, f"scores.{name}", error.message) from None
        decision: Any = decision_for(table, data, objective)
        decisions.append(decision)
        if isinstance(asked := asked_of(decision.summary, objective), ScoresStudy):
            measure, sign = paired.measure_of(asked)
            found.append(paired.of_two_classes(scores, data, asked, decision.recommended.threshold))
        else:
            aim, shifted = asked.objective, scores + decision.recommended.shifts
            measure, sign = "balanced error" if aim.costs is None else "expected cost", 1
            costs = aim.weights if aim.costs is None else aim.costs * aim.priors
            found.append(paired.of_many_classes(shifted, data, costs))

    distinct, losses = data.distinct, np.array([each.loss for each in found])
    terms = distinct.of(np.column_stack([each.terms for each in found]))
    weights = balanced(distinct.weights, distinct.of_row)
    influences = influences_of(terms, distinct.of_row, weights, distinct.groups)
    # Where a model follows noise, any two rows move each other's held-out scores alike. Those terms
    # count once in the spread of the rows, and twice in their mean (a degenerate U-statistic). So
    # the variance is 1 to 2 times as great: the intervals take the most, the forecast the middle.
    most, middle = np.sqrt([2, 1.5] if cross_validated else [1, 1])
    best, optimism = int(losses.argmin()), optimism_of_choice(losses, middle * influences)
    excesses, reaches = losses - losses[best], most * simultaneous_reach(influences)[best]
    reaches += _TOLERANCE * found[best].slope * (excesses > 0)
    candidates = {
        name: Candidate(Estimate(*(sign * excess + reach * z for z in (0, -1, 1))), excess > reach)
        for name, excess, reach in zip(tables, excesses.tolist(), reaches.tolist(), strict=True)
    }
    decision, probits = decisions[best], optimism / max(found[best].slope, optimism, 1e-300)
    for part in (decision, getattr(decision.recommended, "threshold", decision.recommended)):
        part.errors = _raised(part.errors, asked, probits)
    ranking = Ranking(list(tables)[best], measure, candidates, optimism)
    kind = TwoClassComparison if data.is_binary else ManyClassComparison
    return kind(**vars(ranking), **vars(decision))


def _raised(errors: Any, asked: Any, probits: float) -> Any:
    """With each class's error, and its limits, higher by so much on the probit scale."""

    def raised(values: Any) -> Any:
        return ndtr(ndtri(values) + probits).tolist()

    limits = [raised(each) for each in astuple(errors.interval)[:3]]
    if not isinstance(asked, ScoresStudy):
        each = np.array(raised(errors.per_class))
        return pooling.errors_of(each, asked.objective, MulticlassIntervals(*limits))
    minority, majority = raised([errors.minority, errors.majority])
    errors = errors_of(minority, majority, asked.objective, asked.prevalence)
    errors.interval = intervals_of(errors, tuple(limits), asked.objective, asked.prevalence)
    return errors

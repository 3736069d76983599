"""The table of objectives. Requests, options, searches and wording all follow from it.

`missed` is the error of the positive class, `flagged` that of the other, and `share` the positive
class's prevalence. To add an objective, name it in `study.ObjectiveKind` and describe it here.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import Field
from scipy.special import ndtri

from tauwise_solver.answers.recommendation import ResolvedObjective
from tauwise_solver.kernel.decision import correlation
from tauwise_solver.kernel.problem import Criterion
from tauwise_solver.study import Objective, ObjectiveKind

Rate = Annotated[float, Field(ge=0, le=1)]
Cost = Annotated[float, Field(ge=1e-9, le=1e9)]
Beta = Annotated[float, Field(ge=1e-3, le=1e3)]

_EVEN_COSTS = Criterion(0.5, 0.5)


@dataclass(frozen=True)
class Definition:
    """The functions take the objective's terms as keywords, and the texts as fields to format."""

    description: str
    measure: str
    """What `value` gives."""
    wording: str
    """The objective in a report, where `positive` is the positive class's label."""
    criterion: Callable[..., Criterion]
    """Of `share`, which may be an array: what to minimise, were the minority the positive class."""
    value: Callable[..., float | None]
    """Of `missed`, `flagged` and `share`."""
    terms: dict[str, tuple[Any, str]] = field(default_factory=dict)
    """The request's own fields, each with its type and description."""
    option: tuple[str, str] | None = None
    """The name and help of its option for files, which gives the first term. Any other is 1."""
    is_symmetric: Callable[..., bool] = lambda **_: False
    """Whether it is the same whichever class is positive."""


def _costs(missed: float, flagged: float) -> Criterion:
    return Criterion(missed / (missed + flagged), flagged / (missed + flagged))


def _cap_on_flagged(level: float, slope: float = 0.0) -> Criterion:
    """The greatest recall for which flagged ≤ level + slope·recall."""
    return Criterion(1.0, 0.0, bounded=-1.0, level=level, slope=slope)


def _f_criterion(share: float, beta: float = 1.0) -> Criterion:
    """1 − F is a ratio of two linear functions of the errors."""
    missed, flagged = 1 / (1 + beta**2), (1 - share) / (share * (1 + beta**2))
    return Criterion(beta**2 * missed, flagged, -missed, flagged)


def _f_score(missed: float, flagged: float, share: float, beta: float = 1.0) -> float:
    found = share * (1 - missed)
    return (1 + beta**2) * found / (beta**2 * share + found + (1 - share) * flagged)


def precision(missed: float, flagged: float, share: float, **_: float) -> float | None:
    found, false_alarms = share * (1 - missed), (1 - share) * flagged
    return found / (found + false_alarms) if found + false_alarms > 0 else None


OBJECTIVES: dict[ObjectiveKind, Definition] = {
    "balanced_error": Definition(
        "The least mean of the two class errors.",
        "balanced error",
        "the least balanced error",
        criterion=lambda _: _EVEN_COSTS,
        value=lambda missed, flagged, _: (missed + flagged) / 2,
        is_symmetric=lambda: True,
    ),
    "cost": Definition(
        "The least expected cost. Only the ratio of the two costs moves the recommendation.",
        "expected cost",
        "the least cost, a miss of {positive!r} costing {false_negative:g} false alarms",
        criterion=lambda share, false_negative, false_positive: _costs(
            false_negative * share, false_positive * (1 - share)
        ),
        value=lambda missed, flagged, share, false_negative, false_positive: (
            false_negative * share * missed + false_positive * (1 - share) * flagged
        ),
        terms={
            "false_negative": (Cost, "The cost of missing a row of the positive class."),
            "false_positive": (Cost, "The cost of flagging a row of the other class."),
        },
        option=("cost_ratio", "Aim at the least cost, when a miss costs this many false alarms."),
        is_symmetric=lambda false_negative, false_positive: false_negative == false_positive,
    ),
    "recall": Definition(
        "The fewest false positives at a required recall.",
        "recall",
        "a recall of at least {at_least:g} on {positive!r}",
        criterion=lambda _, at_least: Criterion(0.0, 1.0, bounded=1.0, level=1.0 - at_least),
        value=lambda missed, *_, at_least: 1 - missed,
        terms={"at_least": (Rate, "The share of the positive class's rows to find.")},
        option=("recall", "Aim to find this share of the positive class."),
    ),
    "false_positive_rate": Definition(
        "The greatest recall within a false-positive rate.",
        "false-positive rate",
        "a false-positive rate of at most {at_most:g} in finding {positive!r}",
        criterion=lambda _, at_most: _cap_on_flagged(at_most),
        value=lambda _, flagged, __, at_most: flagged,
        terms={"at_most": (Rate, "The share of the other class's rows that may be flagged.")},
        option=("false_positive_rate", "Aim to flag only this share of the other class."),
    ),
    "precision": Definition(
        "The greatest recall at a required precision.",
        "precision",
        "a precision of at least {at_least:g} on {positive!r}",
        criterion=lambda share, at_least: _cap_on_flagged(
            0.0, share / (1 - share) * (1 - at_least) / max(at_least, 1e-100)
        ),
        value=precision,
        terms={"at_least": (Rate, "The share of flagged rows that must be positive.")},
        option=("precision", "Aim at the most recall, with this share of flagged rows positive."),
    ),
    "f1": Definition(
        "The greatest F1 score of the positive class.",
        "F1 score",
        "the best F1 score on {positive!r}",
        criterion=_f_criterion,
        value=_f_score,
        option=("f1", "Aim at the best F1 score."),
    ),
    "fbeta": Definition(
        "The greatest Fβ score of the positive class.",
        "F{beta:g} score",
        "the best F{beta:g} score on {positive!r}",
        criterion=_f_criterion,
        value=_f_score,
        terms={"beta": (Beta, "How many times as much recall matters as precision.")},
        option=("fbeta", "Aim at the best F score, with recall this many times as important."),
    ),
    "mcc": Definition(
        "The greatest Matthews correlation.",
        "Matthews correlation",
        "the best Matthews correlation",
        criterion=lambda share: Criterion(share, 1 - share, correlates=1.0),
        value=lambda missed, flagged, share: correlation(share / (1 - share), missed, flagged),
        option=("mcc", "Aim at the best Matthews correlation."),
        is_symmetric=lambda: True,
    ),
    "flag_rate": Definition(
        "The greatest recall within a review budget.",
        "flag rate",
        "flagging at most {at_most:g} of all rows in finding {positive!r}",
        criterion=lambda share, at_most: _cap_on_flagged(
            at_most / (1 - share), -share / (1 - share)
        ),
        value=lambda missed, flagged, share, at_most: share * (1 - missed) + (1 - share) * flagged,
        terms={"at_most": (Rate, "The share of all rows that may be flagged.")},
        option=("flag_rate", "Aim at the most recall, with only this share of all rows flagged."),
    ),
    "accuracy": Definition(
        "Abstention: decide the most rows on which a fitted model reaches a required accuracy.",
        "accuracy",
        "an accuracy of at least {at_least:g} on the rows that are accepted",
        criterion=lambda share, at_least: _costs(share, 1 - share),
        value=lambda missed, flagged, share, at_least: 1 - share * missed - (1 - share) * flagged,
        terms={"at_least": (Rate, "The share of the accepted rows that must be right.")},
        is_symmetric=lambda at_least: True,
    ),
}


def criterion_of(objective: Objective, prevalence: float) -> Criterion:
    """`prevalence` is the minority's share, here and below."""
    share = objective.positive_share(prevalence)
    criterion = OBJECTIVES[objective.kind].criterion(share, **objective.terms)
    if criterion.bounded:
        caution, quantile = ndtri(objective.confidence), ndtri(criterion.level)
        criterion = criterion._replace(caution=float(caution), quantile=quantile)
    return criterion if objective.positive == "minority" else criterion.mirrored()


def resolved(objective: Objective, prevalence: float) -> ResolvedObjective:
    measure = OBJECTIVES[objective.kind].measure.format_map(objective.terms)
    share = objective.positive_share(prevalence)
    return ResolvedObjective(objective.kind, measure, objective.positive, share)

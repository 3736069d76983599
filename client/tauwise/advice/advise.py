"""From a file and the options to the advice."""

import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tauwise import Client, DataError
from tauwise._typing import Json
from tauwise.advice import answer as records
from tauwise.advice.forecast import Forecast, forecast_from_fit, forecast_from_profile
from tauwise.advice.recipe import Recipe
from tauwise.advice.scaling import Scaled, scaled_as_needed
from tauwise.advice.wording import aim_of
from tauwise.results.printing import printed_threshold
from tauwise.tables.features import description, features_of, is_plain
from tauwise.tables.leaks import leak_notes
from tauwise.tables.limits import NO_LIMITS, Limits
from tauwise.tables.names import listed
from tauwise.tables.options import AdviceOptions
from tauwise.tables.streaming import MOST_VALUES_HELD, streamed_profile, table_or_sample
from tauwise.tables.table import Table, read_table
from tauwise_solver.losses import LOSSES

# The share of a class's rows that rounding may move across the threshold.
_MOVED_BY_ROUNDING = 0.005
_RESCALED = (
    "The columns' scales differ so widely that a fit to them as they are cannot be trusted, so "
    "they are standardised. C and the threshold refer to the standardised columns."
)
_FROM_PROFILE = (
    "The file is too large to hold, so no model was fitted: the advice is from its profile."
)
_UNEVEN = {
    "code": "uneven_scales",
    "message": "The columns' scales differ widely, which slows training and makes the penalty "
    "uneven. This fit is sound; for one after StandardScaler, ask again with `standardize`.",
}
_NOT_CONVERGED = {
    "code": "not_converged",
    "message": "The optimiser stopped short, so another fit of the same estimator may score "
    "differently. Use `standardize`, or a smaller `C`.",
}


@dataclass(frozen=True)
class Advised:
    advice: Json
    """As `answer.Advice` or `answer.MulticlassAdvice` describe it."""
    recipe: Recipe


def advise(
    path: Path,
    options: AdviceOptions,
    service: Client,
    *,
    limits: Limits = NO_LIMITS,
    must_fit: bool = False,
) -> Advised:
    """`must_fit` is for a model that will be saved, and so needs rows and not only a profile."""
    options.require_consistent()
    table = table_or_sample(path, options, limits)
    _require_a_fitting_aim(table, options)
    streams = table.is_sample and _has_a_profile(table, options) and not must_fit
    notes = [_FROM_PROFILE] if streams else []
    if table.is_sample and not streams:
        table = read_table(path, options, limits, MOST_VALUES_HELD)
        notes.append(
            f"The file is too large to hold, so the advice is for a model trained on "
            f"{len(table.labels):,} of its rows, drawn at random."
        )

    def forecast(standardize: bool) -> Forecast:
        if streams:
            profile = streamed_profile(path, table, standardize, progress=None)
            return forecast_from_profile(profile, options, service)
        return forecast_from_fit(features_of(table, standardize), table, options, service)

    return _advised(table, scaled_as_needed(table, options, forecast), options, notes)


def _has_a_profile(table: Table, options: AdviceOptions) -> bool:
    """Whether a profile can stand in for the fit: two classes of independent rows of numbers."""
    two_classes = len(set(table.label_of.values())) == 2
    return two_classes and is_plain(table) and not (table.groups or options.groups)


def _require_a_fitting_aim(table: Table, options: AdviceOptions) -> None:
    labels = sorted(set(table.label_of.values()))
    balanced_error = options.objective() == {"kind": "balanced_error"}
    covered = options.learner == "logistic" and options.C != "inf" and balanced_error
    if len(labels) > 2 and not covered:
        message = (
            f"The file has {len(labels):,} labels: {listed(labels)}. More than two need logistic "
            "regression with a finite C, and the least balanced error as the aim."
        )
        raise DataError("binary_only", "learner", message)


def _advised(table: Table, scaled: Scaled, options: AdviceOptions, notes: list[str]) -> Advised:
    forecast, standardize = scaled.forecast, scaled.standardize
    answer = dict(forecast.answer)
    groups = records.GroupsUsed(table.groups.column, table.groups.count) if table.groups else None
    dataset = asdict(records.FileDataset(forecast.d, table.rows_set_aside, groups))
    recommended = answer["recommended"] = dict(answer["recommended"])
    if "shifts" in recommended:
        labels, counts = np.unique(table.labels, return_counts=True)
        dataset |= {"labels": labels.tolist(), "counts": counts.tolist()}
        spread = float(forecast.scores.std(axis=0).min())
        shifts = [float(printed_threshold(shift, spread)) for shift in recommended["shifts"]]
        recommended["shifts"] = shifts
        recipe, negated = Recipe(table, standardize, forecast.estimator, shifts=shifts), False
    else:
        summary = forecast.question["dataset"]
        dataset |= {name: summary[name] for name in ("labels", "n_minority", "n_majority")}
        minority, majority = (summary["labels"][role] for role in ("minority", "majority"))
        is_minority = table.labels == minority
        if forecast.scores is not None:  # the summary counts copies of a row once
            dataset |= {
                "n_minority": int(is_minority.sum()),
                "n_majority": int((~is_minority).sum()),
            }
        threshold = recommended["threshold"] = _rounded(forecast, is_minority)
        always = -math.inf if threshold["always"] == "minority" else math.inf
        cut = always if threshold["value"] is None else threshold["value"]
        recipe = Recipe(table, standardize, forecast.estimator, cut, minority)
        answer["plain"], negated = forecast.plain, minority < majority

    leaks = [{"code": "label_given_away", "message": note} for note in leak_notes(table)]
    stalled = [] if forecast.converged else [_NOT_CONVERGED]
    uneven = [_UNEVEN] if scaled.uneven else []
    answer["warnings"] = [*leaks, *stalled, *uneven, *answer["warnings"]]
    rescaled = standardize and is_plain(table) and options.standardize is None
    preparation = records.Preparation(
        standardize,
        is_plain(table) and not standardize,
        _RESCALED if rescaled else description(table, standardize),
        [records.ColumnUse(column.name, column.use) for column in table.columns],
    )
    model = records.ModelToTrain(
        LOSSES[options.learner].title, recipe.estimator_line(), negated, recipe.source()
    )
    of_file = records.OfFile(
        model,
        preparation,
        aim_of(options, answer, dataset["labels"]),
        [*table.notes, *notes],
        forecast.question,
        forecast.profile,
    )
    return Advised({"dataset": dataset} | answer | asdict(of_file), recipe)


def _rounded(forecast: Forecast, is_minority: Any) -> Json:
    """The threshold as it is printed, so that the report, the JSON and the saved model agree."""
    threshold = forecast.answer["recommended"]["threshold"]
    if (value := threshold["value"]) is None:
        return dict(threshold, printed=None, printed_interval=None)
    if forecast.scores is None:
        classes, spread = [], min(scores["std"] for scores in forecast.answer["scores"].values())
    else:
        classes = [forecast.scores[is_minority], forecast.scores[~is_minority]]
        spread = min((s.std() for s in classes if s.std() > 0), default=forecast.scores.std())

    def moved(cut: float) -> float:
        return max((np.mean((s > cut) != (s > value)) for s in classes), default=0)

    # With categories many rows share a score, and that may lie within any distance of the cut.
    while moved(float(printed := printed_threshold(value, spread))) > _MOVED_BY_ROUNDING:
        spread /= 10
    bounds = threshold["interval"] and [printed_threshold(b, spread) for b in threshold["interval"]]
    return dict(threshold, value=float(printed), printed=printed, printed_interval=bounds)

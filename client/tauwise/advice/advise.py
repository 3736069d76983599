"""From a file and the options to the advice."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tauwise import Client, DataError
from tauwise._typing import Json
from tauwise.advice import answer as records
from tauwise.advice.forecast import Forecast, from_fit, from_profile, from_scores
from tauwise.advice.wording import aim_of, estimator_line, recipe_of
from tauwise.report.report import SHOWN_SUSPECTS
from tauwise.report.subgroups import NO_SUBGROUP
from tauwise.results.printing import printed_threshold
from tauwise.tables.labels import label_key
from tauwise.tables.leaks import warnings_about
from tauwise.tables.limits import NO_LIMITS, Limits
from tauwise.tables.names import listed
from tauwise.tables.options import AdviceOptions
from tauwise.tables.streaming import table_or_sample
from tauwise.tables.table import Table
from tauwise_solver.losses import LOSSES

_TOO_LARGE = "The file is too large to hold"


class Advised(NamedTuple):
    advice: Json
    """As `answer.Advice` or `answer.MulticlassAdvice` describe it."""
    model: Any
    """The fitted `RebalancedClassifier`. None for scores, and for advice from a profile."""


def advise(
    path: Path, options: AdviceOptions, service: Client, limits: Limits = NO_LIMITS
) -> Advised:
    options.require_consistent()
    may_stream = options.is_linear and not options.needs_a_fit
    table = table_or_sample(path, options, limits, to_fit=not may_stream)
    objective = _objective_for(table, options)
    if table.is_sample and may_stream and _has_a_profile(table):
        table.notes.append(f"{_TOO_LARGE}, so no model was fitted: the advice is from its profile.")
        return _advised(table, from_profile(path, table, options, objective, service), options)
    if table.is_sample:
        table = table_or_sample(path, options, limits, to_fit=True) if may_stream else table
        rows = f"{len(table.labels):,} of its rows, drawn at random"
        table.notes.append(f"{_TOO_LARGE}, so the advice is for a model trained on {rows}.")
    if options.scores:
        return _advised(table, from_scores(table, options, objective, service), options)
    by = None if options.by is None else table.subgroups(options.by)
    advice, model = advised = _advised(table, from_fit(table, options, objective, service), options)
    # The page and the saved model carry the file's warnings too.
    model.forecast_["warnings"] = advice["warnings"]
    report = model.report(by, lines=table.place, notes=table.notes)
    suspects = zip(report.suspect_rows[:SHOWN_SUSPECTS], report.suspect_chances, strict=False)
    advice["suspect_rows"] = [{"place": table.place(r), "chance": float(c)} for r, c in suspects]
    advice["warnings"] = [dict(each) for each in report.warnings]
    if by is not None:
        found = report.subgroups.items()
        advice["subgroups"] = {NO_SUBGROUP if k is None else str(k): dict(v) for k, v in found}
    if options.report:
        advice["report"] = report.html()
    return advised


def _has_a_profile(table: Table) -> bool:
    """Whether a profile can stand in for the fit: two classes of independent rows of numbers."""
    prepared, two_classes = table.prepared, len(set(table.label_of.values())) == 2
    independent = prepared.groups is None and prepared.time is None
    return two_classes and independent and prepared.preparation.is_plain


def _objective_for(table: Table, options: AdviceOptions) -> Json:
    labels, objective = sorted(set(table.label_of.values())), options.objective()
    covered = options.loss == "logistic" and options.C != "inf"
    if len(labels) > 2 and not (covered and objective == {"kind": "balanced_error"}):
        message = (
            f"The file has {len(labels):,} labels: {listed(labels)}. More than two need the "
            "default model or penalised logistic regression, and the least balanced error as aim, "
            "with no `positive`, `prevalence` or `confidence`."
        )
        raise DataError("binary_only", "learner", message)
    if options.positive:
        by_key = {label_key(str(each)): each for each in labels}
        objective["positive"] = by_key.get(label_key(options.positive), options.positive)
    return objective


def _advised(table: Table, forecast: Forecast, options: AdviceOptions) -> Advised:
    answer, preparation = forecast.answer, table.prepared.preparation
    dataset = _dataset(table, forecast)
    recommended = answer["recommended"] = dict(answer["recommended"])
    if "shifts" in recommended:
        spread = float(forecast.scores.std(axis=0).min())
        recommended["shifts"] = [float(printed_threshold(s, spread)) for s in recommended["shifts"]]
    else:
        recommended["threshold"] = _rounded(forecast, table.labels == dataset["labels"]["minority"])

    scaled, plain = forecast.scaled, preparation.is_plain or bool(options.scores)
    said = ([] if plain else [preparation.description]) + ["Numbers are standardised."] * scaled
    description = " ".join(said) or "The columns are used as they are."
    columns = [records.ColumnUse(*each) for each in table.uses.items()]
    answer["preparation"] = asdict(records.Preparation(scaled, not said, description, columns))
    answer |= {
        "model": None,
        "aim": aim_of(options, answer, dataset["labels"]),
        "notes": table.notes,
    }
    if not options.scores:
        name = LOSSES[options.loss].title if options.is_linear else "the default model"
        line, recipe = estimator_line(forecast.estimator, plain), recipe_of(options)
        answer["model"] = asdict(records.ModelToTrain(name, line, forecast.negated, recipe))
        answer["warnings"] = [*warnings_about(table), *answer["warnings"]]
    else:
        dataset["d"] = forecast.columns
    return Advised({"dataset": dataset, "profile": None} | answer, forecast.model)


def _dataset(table: Table, forecast: Forecast) -> Json:
    used = table.prepared.groups
    groups = records.GroupsUsed(used.column, used.count) if used else None
    time = next((name for name, use in table.uses.items() if use == "time"), None)
    d, summary = table.prepared.features.shape[1], forecast.answer["question"].get("dataset")
    dataset = asdict(records.FileDataset(d, table.rows_set_aside, groups, time))
    counts = dict(sorted(Counter(table.labels.tolist()).items()))
    if summary is None:
        return dataset | {"labels": [*counts], "counts": [*counts.values()]}
    # A summary of scores counts copies of a row once. A profile is of more rows than the table has.
    for role, label in summary["labels"].items():
        dataset[f"n_{role}"] = summary[f"n_{role}"] if forecast.scores is None else counts[label]
    return dataset | {"labels": summary["labels"]}


def _rounded(forecast: Forecast, is_minority: Any) -> Json:
    """The threshold with so many digits that it decides the file's rows as the model does."""
    threshold = forecast.answer["recommended"]["threshold"]
    if (value := threshold["value"]) is None:
        return dict(threshold, printed=None, printed_interval=None)
    if (scores := forecast.scores) is None:
        scores, spread = np.zeros(0), min(s["std"] for s in forecast.answer["scores"].values())
    else:
        spreads = scores[is_minority].std(), scores[~is_minority].std()
        spread = min(filter(None, spreads), default=scores.std())
    bounds = threshold["interval"] and [printed_threshold(b, spread) for b in threshold["interval"]]
    while ((scores > float(printed := printed_threshold(value, spread))) != (scores > value)).any():
        spread /= 10
    return dict(threshold, value=float(printed), printed=printed, printed_interval=bounds)

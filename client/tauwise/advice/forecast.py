"""The model to recommend and what to expect of it: from a fit by `RebalancedClassifier`, from a
profile where the rows are too many to hold, or from the scores of a model of the user's own."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tauwise import Client, DataError, RequestRefused, summarize_scores
from tauwise._typing import Json
from tauwise._warnings import caveat
from tauwise.sklearn import Choice, RebalancedClassifier, choose, linear_estimator
from tauwise.sklearn._pipelines import steps_of
from tauwise.sklearn._scaling import scaling_of
from tauwise.tables.encoders import vector_in
from tauwise.tables.names import find_all
from tauwise.tables.options import AdviceOptions
from tauwise.tables.streaming import streamed_profile
from tauwise.tables.table import Table

DEFAULT_C = 1.0
"""What scikit-learn trains with when told nothing."""

# A sum of this many is near enough to Gaussian to spare a second fit, made only for comparison.
_FEATURES_FOR_THEORY = 200
_CLASSES = ("minority", "majority")
_UNTUNED = {"C": DEFAULT_C, "class_weight": dict.fromkeys(_CLASSES, 1.0), "estimator": None}
_UNADJUSTED = _UNTUNED | {"C": None, "tau": 1.0, "offsets": dict.fromkeys(_CLASSES, 0.0)}
_NO_THEORY = {"plain": None, "theory_agrees": False, "training_change": None}


@dataclass
class Forecast:
    answer: Json
    """Of /v1/recommend, with scores that rise toward the minority, or of /v1/multiclass; with the
    `question` that gives it, and any `profile`."""
    scores: Any = None
    """Of the training rows."""
    negated: bool = False
    """Whether those are minus the model's own."""
    estimator: Any = None
    """A linear model, not fitted."""
    scaled: bool = False
    model: Any = None
    columns: int = 0
    """How many held the user's own scores."""


def from_fit(table: Table, options: AdviceOptions, objective: Json, service: Client) -> Forecast:
    prepared, y = table.prepared, pd.Series(table.labels, name=table.label)

    def fitted(estimator: Any) -> Any:
        model = RebalancedClassifier(estimator, objective=objective, url=service)
        model._fit(prepared, y, None, None, None, {})  # its warnings are in the answer
        return model.set_params(url=None)

    model = fitted(_linear(table, options, objective, service) if options.is_linear else None)
    answer, summary, choice = dict(model.forecast_), model.summary_, model.choice_
    scores = model.estimator_.decision_function(prepared.features)
    limit = getattr(steps_of(model.estimator_)[1], "max_iter", None) or -1
    if limit > 0 and summary["method"] == "borrowed" and options.loss != "hinge":
        answer["warnings"] = [caveat("not_converged"), *answer["warnings"]]
    if negated := summary.get("above") == "majority":
        summary, scores = _turned(summary), -scores
        answer |= service.recommend(summary, objective=objective) | {"warnings": answer["warnings"]}
    answer.pop("logits", None)
    answer |= {"question": _question(summary, objective), "profile": choice.profile}
    forecast = Forecast(answer, scores, negated, model=model)
    if options.is_linear:
        forecast.estimator, forecast.scaled = choice.estimator, choice.scaled

    def untuned() -> Any:
        learner = {"kind": options.loss, "C": DEFAULT_C}
        is_wide = prepared.features.shape[1] >= _FEATURES_FOR_THEORY
        if is_wide and answer.get("theory_agrees"):
            return service.recommend(choice.profile, learner, objective)
        plain = linear_estimator(options.loss, DEFAULT_C)
        if options.loss == "logistic" and not is_wide and len(model.classes_) == 2:
            plain.set_params(solver="newton-cholesky")  # the same minimum, sooner
        return fitted(make_pipeline(*steps_of(choice.estimator)[0], plain)).forecast_

    if len(model.classes_) > 2:
        answer |= {"learner": choice.learner, "plain": None}
    elif options.is_linear and (theory := _theory_of(choice, objective, service)):
        answer |= _with_theory(answer, theory)
    else:
        answer |= {"learner": _UNADJUSTED | choice.learner} | _NO_THEORY
    if options.is_linear and (options.is_tuned or len(model.classes_) == 2):
        answer["plain"] = _plain(answer, options, untuned)
    return forecast


def _linear(table: Table, options: AdviceOptions, objective: Json, service: Client) -> Any:
    """What `RebalancedClassifier` is to take as its estimator."""
    if (options.loss, options.C, options.standardize) == ("logistic", None, None):
        return "linear"
    prepared = table.prepared
    choice = choose(
        prepared.features,
        table.labels,
        service,
        objective=objective,
        loss=options.loss,
        C=None if options.C is None else float(options.C),
        class_weight="auto" if options.C is None else options.class_weight,
        scale=options.standardize,
        groups=prepared.groups and prepared.groups.of_row,
        time=prepared.time,
    )
    if options.loss == "max_margin" and choice.profile and not choice.tuning:
        # Raises the cause. With rows that cannot be separated, the fit would hardly ever end.
        service.recommend(choice.profile, choice.learner, objective)
    return choice


def _theory_of(choice: Choice, objective: Json, service: Client) -> Json | None:
    with suppress(RequestRefused):  # the theory need not have an answer where the fit has one
        if choice.profile and not choice.tuning:
            return service.recommend(choice.profile, choice.learner, objective)
    return choice.tuning


def from_scores(table: Table, options: AdviceOptions, objective: Json, service: Client) -> Forecast:
    prepared = table.prepared
    named = [table.names[place] for place in find_all(options.scores, table.names, "scores")]
    has_gaps = any(np.isnan(prepared.values.get(name, 0)).any() for name in named)
    if has_gaps or not {table.uses[name] for name in named} <= {"number", "list"}:
        raise DataError("not_numeric", "scores", "`scores` must hold a number in every row.")
    lists = {n: [*map(vector_in, prepared.frame[n])] for n in named if table.uses[n] == "list"}
    scores = np.column_stack([(prepared.values | lists)[name] for name in named])
    scores = scores[:, 0] if (columns := scores.shape[1]) == 1 else scores
    groups = prepared.groups and prepared.groups.of_row
    summary = summarize_scores(scores, table.labels, groups=groups, time=prepared.time)
    question = _question(summary, objective)
    if "profile" in question:
        answer = dict(service.multiclass(summary, objective=objective), learner=None)
        answer.pop("logits", None)
    else:
        answer = dict(service.recommend(**question)) | _NO_THEORY
        scores = scores if scores.ndim == 1 else np.diff(scores)[:, 0]
    return Forecast(answer | {"question": question}, scores, columns=columns)


def _question(summary: Json, objective: Json) -> Json:
    is_binary = summary["kind"] == "scores"
    return {"dataset": summary, "objective": objective} if is_binary else {"profile": summary}


def from_profile(
    path: Path, sample: Table, options: AdviceOptions, objective: Json, service: Client
) -> Forecast:
    """For two classes."""
    scaled = bool(scaling_of(sample.prepared.features, options.standardize)[1])
    profile, kind = streamed_profile(path, sample, scaled, progress=None), options.loss
    if options.is_tuned:
        answer = dict(service.tune(profile, {"kind": kind}, objective))
        del answer["search"]
    else:
        learner = options.model_dump(include={"C", "class_weight"}, exclude_none=True)
        learner |= {"kind": kind} | ({"C": None} if options.C == "inf" else {})
        answer = dict(service.recommend(profile, learner, objective))

    chosen, labels, untuned = answer["learner"], profile["labels"], {"kind": kind, "C": DEFAULT_C}
    answer |= {
        "theory_agrees": None,
        "training_change": _change(answer["recommended"]),
        "plain": _plain(answer, options, lambda: service.recommend(profile, untuned, objective)),
        "question": {"dataset": profile, "learner": chosen, "objective": objective},
        "profile": profile,
    }
    weights = {labels[role]: float(f"{chosen['class_weight'][role]:.3g}") for role in _CLASSES}
    model = linear_estimator(kind, chosen["C"], None if set(weights.values()) == {1} else weights)
    model = make_pipeline(StandardScaler(), model) if scaled else model
    return Forecast(answer, None, labels["minority"] < labels["majority"], model, scaled)


def _plain(answer: Json, options: AdviceOptions, untuned: Callable[[], Any]) -> Json | None:
    untuned_settings = _UNTUNED | ({"class_weight": None} if "counts" in answer else {})
    learner = answer["learner"] | (untuned_settings if options.is_tuned else {})
    try:
        errors = (answer if learner == answer["learner"] else untuned())["errors"]
    except RequestRefused:
        return None  # the default C may have no fit where the best one does
    return {"learner": learner, "errors": errors}


def _turned(summary: Json) -> Json:
    """The summary of the negated scores."""
    turned = summary | {"above": "minority"}
    for role in _CLASSES:
        own = summary[role]
        turned[role] = own | {
            "scores": [-score for score in reversed(own["scores"])],
            "positions": [1 - position for position in reversed(own["positions"])],
            "training_mean": own["training_mean"] and -own["training_mean"],
        }
    return turned


def _with_theory(answer: Json, theory: Json) -> Json:
    """The fit gives the threshold and the errors. Only the theory knows of training with τ."""

    def filled(own: Json, other: Json) -> Json:
        return {name: other.get(name) if part is None else part for name, part in own.items()}

    own, forecast = answer["recommended"], theory["recommended"]
    return filled(answer, theory) | {
        "recommended": filled(own, forecast),
        "theory_agrees": _agree(own["threshold"], forecast["threshold"]),
        "training_change": _change(forecast),
    }


def _change(recommended: Json) -> Json:
    """The theory's errors for τ compare with its own for the threshold, and not with the fit's."""
    trained, cut = (recommended[way]["errors"] for way in ("training", "threshold"))
    names = (*_CLASSES, "balanced", "objective")
    return {name: (trained[name] or 0) - (cut[name] or 0) for name in names}


def _agree(fitted: Json, forecast: Json) -> bool:
    """Whether the theory, which takes the features as Gaussian, foretold the fit's threshold and
    its error. Where it did not, as with yes-or-no columns, its τ is no better founded."""
    if not (fitted["interval"] and forecast["interval"]):
        return False
    (low, high), (other_low, other_high) = fitted["interval"], forecast["interval"]
    least, most = fitted["errors"]["interval"]["balanced"]
    overlap = max(low, other_low) <= min(high, other_high)
    return bool(overlap and least <= forecast["errors"]["balanced"] <= most)

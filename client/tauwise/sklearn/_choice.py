"""The one policy for what to train when the user does not say."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.utils import check_array

from tauwise._client import Client
from tauwise._errors import DataError, RequestRefused
from tauwise.sklearn._estimators import ClassWeight, linear_estimator
from tauwise.sklearn._multiclass import choose_for_classes
from tauwise.sklearn._scaling import columns_to_scale, scaler_of
from tauwise.sklearn._training import Training
from tauwise.summary.features import features_of
from tauwise.summary.in_memory import profile_in_memory
from tauwise.summary.labels import Classes, as_array, classes_of
from tauwise.summary.units import codes_of, weights_of

Json = dict[str, Any]

# C times the columns' summed variance, where the theory has nothing to say.
_ORDINARY_SCALED_C = 30.0


@dataclass(frozen=True)
class Choice:
    """What to train, and the forecast that it was chosen by."""

    estimator: Any
    """Unfitted, and of scikit-learn's own classes: a pipeline if any column is scaled."""
    scaled_columns: list[int]
    learner: Json
    """The same model as a request's `learner`."""
    profile: Json | None
    """Of the features as the model sees them; None if they have none, or for many classes."""
    tuning: Json | None
    """The answer of /v1/tune, or of /v1/recommend if C was named; None if there was none."""

    @property
    def scaled(self) -> bool:
        return bool(self.scaled_columns)


def choose(
    X: Any,
    y: Any,
    service: Client,
    *,
    objective: Mapping[str, Any] | None = None,
    loss: str = "logistic",
    C: float | None = None,
    class_weight: ClassWeight = "auto",
    scale: bool | None = None,
    sample_weight: Any = None,
    groups: Any = None,
) -> Choice:
    """Choose the scaling, C and the class weights of a linear model, without fitting one.

    Args:
        service: a `Client` or `InProcess`.
        objective: as in /v1/recommend.
        loss: the learner's kind.
        C: chosen if None. Infinite for no penalty.
        class_weight: chosen if "auto"; otherwise as scikit-learn takes it.
        scale: whether to standardise the columns that are not 0 and 1. By default that is done if
            their units differ widely.
    """
    X = check_array(X, accept_sparse="csr", dtype=[np.float64, np.float32], input_name="X")
    columns = np.arange(0) if scale is False else columns_to_scale(X, forced=bool(scale))
    scaler = scaler_of(X, columns) if len(columns) else None
    X = clone(scaler).fit_transform(X) if scaler else X
    classes, rows = classes_of(y, X.shape[0]), X.shape[0]
    codes, weights = codes_of(groups, rows), weights_of(sample_weight, rows)

    profile = tuning = None
    if len(classes.labels) > 2:
        if C is None:
            C, best = choose_for_classes(X, y, service, sample_weight=weights, groups=codes)
            class_weight = best if class_weight == "auto" else class_weight
        class_weight = None if class_weight == "auto" else class_weight
        learner: Json = {"kind": loss, "C": C, "class_weight": class_weight}
    else:
        minority = int(classes.counts[0] >= classes.counts[1])
        labels = np.unique(as_array(y)).tolist()
        roles = {"minority": labels[minority], "majority": labels[1 - minority]}
        learner = _named_learner(loss, C, class_weight, roles)
        profile = _profile_or_none(X, classes)
        tuning = profile and _forecast(service, profile, learner, objective)
        if "C" not in learner and loss != "max_margin":
            learner |= _tuned(tuning, learner, classes) if tuning else _ordinary(X, learner)
            learner["C"] = _rounded(learner["C"] / (1 if weights is None else weights.mean()))
        if class_weight == "auto":
            class_weight = _by_label(learner.get("class_weight"), roles)

    model = linear_estimator(loss, learner.get("C"), class_weight)
    estimator = make_pipeline(scaler, model) if scaler else model
    return Choice(estimator, columns.tolist(), learner, profile, tuning)


def choose_for(training: Training) -> Choice:
    return choose(
        training.X,
        training.y,
        training.service,
        objective=training.objective,
        sample_weight=training.sample_weight,
        groups=training.groups,
    )


def profile_of(training: Training) -> Json | None:
    """Of the features that a fitted linear model sees, if their rows are independent."""
    view = None if training.groups is not None else training.linear_view(training.fit())
    return view and _profile_or_none(view[0], classes_of(training.y, len(training.y)))


def _profile_or_none(X: Any, classes: Classes) -> Json | None:
    """Rows that have no profile, such as those with no spread, can still have a model."""
    try:
        return profile_in_memory(features_of(X), classes)
    except DataError:
        return None


def _named_learner(loss: str, C: float | None, class_weight: ClassWeight, roles: Json) -> Json:
    """The fields that the user has fixed."""
    learner: Json = {"kind": loss}
    if C is not None and loss != "max_margin":
        learner["C"] = None if math.isinf(C) else C
    if class_weight == "balanced":
        learner["class_weight"] = class_weight
    elif class_weight != "auto":
        given = class_weight if isinstance(class_weight, Mapping) else {}
        learner["class_weight"] = {role: given.get(label, 1.0) for role, label in roles.items()}
    return learner


def _forecast(
    service: Client, profile: Json, learner: Json, objective: Mapping[str, Any] | None
) -> Json | None:
    """None where the theory has no answer. A fault in the objective is raised."""
    try:
        if "C" in learner or learner["kind"] == "max_margin":
            return dict(service.recommend(profile, learner, objective))
        return service.tune(profile, {"kind": learner["kind"]}, objective)
    except RequestRefused as refusal:
        if (refusal.field or "").startswith("objective"):
            raise
        return None


def _tuned(tuning: Json, learner: Json, classes: Classes) -> Json:
    """The best C and weights, or the best C for the searched weights most like those named."""
    if (named := learner.get("class_weight")) is None:
        return {name: tuning["learner"][name] for name in ("C", "class_weight")}

    def log_ratio(weights: Any) -> float:
        if weights == "balanced":
            return math.log(classes.counts.max() / classes.counts.min())
        return math.log(weights["minority"] / weights["majority"])

    search = tuning["search"]
    curve = min(
        search["curves"], key=lambda c: abs(log_ratio(c["class_weight"]) - log_ratio(named))
    )
    points = zip(curve["eligible"], curve["loss"], search["C"], strict=True)
    ranked = [(not eligible, loss, C) for eligible, loss, C in points if loss is not None]
    return {"C": min(ranked)[-1] if ranked else tuning["learner"]["C"]}


def _ordinary(X: Any, learner: Json) -> Json:
    spread = X.power(2).mean(axis=0).sum() if sparse.issparse(X) else X.var(axis=0).sum()
    weights = learner.get("class_weight", "balanced")
    return {"C": _ORDINARY_SCALED_C / (float(spread) or 1.0), "class_weight": weights}


def _by_label(weights: Any, roles: Json) -> ClassWeight:
    if not isinstance(weights, Mapping):
        return "balanced" if weights else None
    if weights["minority"] == weights["majority"]:
        return None
    return {label: _rounded(weights[role]) for role, label in roles.items()}


def _rounded(value: float) -> float:
    """Short enough to print in a recipe."""
    return float(f"{value:.3g}")

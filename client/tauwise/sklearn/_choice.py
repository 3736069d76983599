"""The one policy for what to train when the user does not say."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.utils import check_array

from tauwise._client import Client
from tauwise._errors import DataError, RequestRefused
from tauwise._threads import threads_for
from tauwise._typing import Json
from tauwise.data.features import features_of
from tauwise.data.groups import codes_of, require_units_to_spare, weights_of
from tauwise.data.labels import classes_of, one_per_row
from tauwise.held_out.binary.design import Design
from tauwise.profile.in_memory import profile_in_memory
from tauwise.sklearn._estimators import ClassWeight, linear_estimator
from tauwise.sklearn._multiclass import choose_for_classes
from tauwise.sklearn._penalty import (
    cautious_best,
    forecast_curve,
    held_out_curve,
    quiet_variance,
    scores_serve_better,
)
from tauwise.sklearn._scaling import columns_to_scale, scaler_of
from tauwise.sklearn._training import Training
from tauwise.summary.model import matrix_of


@dataclass(frozen=True)
class Choice:
    """What to train. `RebalancedClassifier` takes it as its estimator, for the same rows."""

    estimator: Any
    """Unfitted, and of scikit-learn's own classes: a pipeline if any column is scaled."""
    scaled_columns: list[int]
    learner: Json
    """The same model as a request's `learner`."""
    profile: Json | None
    """Of the features as the model sees them; None for groups or for more than two classes."""
    tuning: Json | None
    """The answer of /v1/recommend for that profile and learner; None if there is none."""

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
    X = _as_numbers(X)
    rows = X.shape[0]
    labels, weights = one_per_row(y, rows, "y"), weights_of(sample_weight, rows)
    training = Training(None, X, labels, weights, codes_of(groups, rows), objective, service)
    classes_of(labels, rows)
    return choose_for(training.condensed(), loss, C, class_weight, scale)


def choose_for(
    training: Training,
    loss: str = "logistic",
    C: float | None = None,
    class_weight: ClassWeight = "auto",
    scale: bool | None = None,
) -> Choice:
    """The same, for rows whose copies have been merged."""
    X = _as_numbers(training.X)
    columns = np.arange(0) if scale is False else columns_to_scale(X, forced=bool(scale))
    scaler = scaler_of(X, columns) if len(columns) else None
    training = replace(training, X=clone(scaler).fit_transform(X) if scaler else X)
    choice = _for_two if len(np.unique(training.y)) == 2 else _for_many
    with threads_for(X.size * min(X.shape)):
        chosen = choice(training, loss, C, class_weight)
    estimator = make_pipeline(scaler, chosen.estimator) if scaler else chosen.estimator
    return replace(chosen, estimator=estimator, scaled_columns=columns.tolist())


def profile_of(training: Training, X: Any) -> Json | None:
    """None for rows that a profile would mislead about or cannot describe. They can still have a
    model."""
    try:
        classes = classes_of(training.y, len(training.y))
        return profile_in_memory(features_of(X), classes) if training.groups is None else None
    except DataError:
        return None


def _as_numbers(X: Any) -> Any:
    return check_array(X, accept_sparse="csr", dtype=[np.float64, np.float32], input_name="X")


def _for_many(training: Training, loss: str, C: float | None, class_weight: ClassWeight) -> Choice:
    best: ClassWeight = None
    if C is None:
        C, best = choose_for_classes(
            training.X,
            training.y,
            training.service,
            sample_weight=training.sample_weight,
            groups=training.groups,
        )
    class_weight = best if class_weight == "auto" else class_weight
    learner = {"kind": loss, "C": C, "class_weight": class_weight}
    return Choice(linear_estimator(loss, C, class_weight), [], learner, None, None)


def _for_two(training: Training, loss: str, C: float | None, class_weight: ClassWeight) -> Choice:
    labels, of_row, counts = np.unique(training.y, return_inverse=True, return_counts=True)
    minority = int(counts[0] >= counts[1])
    roles = {"minority": labels.tolist()[minority], "majority": labels.tolist()[1 - minority]}
    classes = classes_of(training.y, len(of_row))
    require_units_to_spare(classes, training.groups, training.sample_weight)
    profile = profile_of(training, training.X)

    if C is None and loss == "hinge" and class_weight == "auto":
        # Only the theory knows which pairs keep a hinge from collapsing.
        if tuned := _asked(training, profile, {"kind": loss}, "tune"):
            C, weights = (tuned["learner"][name] for name in ("C", "class_weight"))
            class_weight = {label: _rounded(weights[role]) for role, label in roles.items()}
        else:
            class_weight = "balanced"
    totals = np.bincount(of_row, training.sample_weight)
    if class_weight == "auto":
        class_weight = None
        if C is None and loss != "max_margin" and totals[0] != totals[1]:
            # On real data this does a little better than either balanced weights or none.
            halfway = totals**-0.5 * totals.sum() / np.sqrt(totals).sum()
            class_weight = dict(zip(labels.tolist(), map(_rounded, halfway), strict=True))
    by_class = _by_class(class_weight, labels.tolist(), totals)
    if C is None and loss != "max_margin":
        C = _rounded(_best_C(training, profile, loss, by_class, of_row))

    learner: Json = {"kind": loss}
    if loss != "max_margin":
        weights = {"minority": by_class[minority], "majority": by_class[1 - minority]}
        learner |= {"C": None if math.inf == C else C, "class_weight": weights}
    forecast = _asked(training, profile, learner, "recommend")
    return Choice(linear_estimator(loss, C, class_weight), [], learner, profile, forecast)


def _best_C(
    training: Training, profile: Json | None, loss: str, by_class: list[float], of_row: Any
) -> float:
    design, groups = Design(matrix_of(features_of(training.X)), math.inf), training.groups
    weights = np.ones(design.n) if training.sample_weight is None else training.sample_weight
    variance = float(design.variances.sum())
    if not variance:
        return 1.0
    counts = np.bincount(of_row)
    minority = int(counts[0] >= counts[1])
    units = counts[minority] if groups is None else len(np.unique(groups[of_row == minority]))
    if loss == "logistic" and scores_serve_better(design, groups is not None):
        weights = weights * np.array(by_class)[of_row]
        curve = held_out_curve(design, of_row, weights, groups)
        quiet = quiet_variance(design) if design.n > design.d else math.inf
        return cautious_best(curve, variance * weights.mean(), units, quiet * weights.mean())

    tuned = _asked(training, profile, {"kind": loss}, "tune")
    ratio = by_class[minority] / by_class[1 - minority]
    forecasts = forecast_curve(tuned["search"], ratio, variance) if tuned else []
    return float(cautious_best(forecasts, variance, units) / weights.mean())


def _by_class(class_weight: ClassWeight, labels: list[Any], totals: Any) -> list[float]:
    if isinstance(class_weight, Mapping):
        return [float(class_weight.get(label, 1)) for label in labels]
    return list((totals.sum() / (2 * totals)).tolist()) if class_weight else [1.0, 1.0]


def _asked(training: Training, profile: Json | None, learner: Json, question: str) -> Json | None:
    """None where the theory has no answer. A fault in the objective is raised."""
    try:
        ask = getattr(training.service, question)
        return profile and ask(profile, learner, training.objective)
    except RequestRefused as refusal:
        if (refusal.field or "").startswith("objective"):
            raise
        return None


def _rounded(value: float) -> float:
    """Short enough to print in a recipe."""
    return float(f"{value:.2g}")

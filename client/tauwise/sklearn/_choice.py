"""The one policy for a linear model's scaling, class weights and C, for every kind of target."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.utils import check_array
from sklearn.utils.class_weight import compute_class_weight

from tauwise._client import Client
from tauwise._errors import DataError, RequestRefused
from tauwise._threads import threads_for
from tauwise._typing import Json
from tauwise.data.dataset import Dataset, Rows
from tauwise.data.features import features_of
from tauwise.data.labels import classes_of, one_per_row
from tauwise.data.trends import without_trends
from tauwise.profile.in_memory import profile_in_memory
from tauwise.sklearn._estimators import ClassWeight, linear_estimator, within_precision
from tauwise.sklearn._penalty import best_C
from tauwise.sklearn._scaling import scaling_of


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
    time: Any = None,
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
    X = as_numbers(X)
    rows = Rows.of(X, X.shape[0], sample_weight, groups, time)
    data, _ = without_trends(Dataset.of(rows, one_per_row(y, rows.count, "y")))
    choice, features = choose_for(data, loss, C, class_weight, scale)
    if not (data.is_binary and (profile := profile_of(features, data))):
        return choice
    try:
        tuning = service.recommend(profile, choice.learner, objective)
    except RequestRefused as refusal:
        if (refusal.field or "").startswith("objective"):
            raise
        return replace(choice, profile=profile)  # the theory has no answer
    return replace(choice, profile=profile, tuning=tuning)


def choose_for(
    data: Dataset,
    loss: str = "logistic",
    C: float | None = None,
    class_weight: ClassWeight = "auto",
    scale: bool | None = None,
) -> tuple[Choice, Any]:
    """The same with no profile, and the features that the model sees."""
    data.require_rows_to_hold_out()
    X = as_numbers(data.rows.X)
    scaler, columns = scaling_of(data.distinct.of(X), scale)
    with config_context(transform_output="default"):
        X = features_of(clone(scaler).fit_transform(X) if scaler else X).matrix()

    labels, tuned = np.unique(data.y), C is None and loss != "max_margin"
    if class_weight == "auto":
        class_weight = _usual_weights(data, labels.tolist(), loss) if tuned else None
    by_class = compute_class_weight(
        class_weight, classes=labels, y=data.y, sample_weight=data.weights
    )
    if tuned:
        with threads_for(X.size * min(X.shape)):
            C = _rounded(best_C(X, data, loss, by_class))

    learner: Json = {"kind": loss}
    if loss != "max_margin":
        roles = {"minority": by_class[data.minority], "majority": by_class[1 - data.minority]}
        weights = {role: float(weight) for role, weight in roles.items()}
        learner["C"] = None if math.inf == C else C
        learner["class_weight"] = weights if data.is_binary else class_weight
    estimator = within_precision(linear_estimator(loss, C, class_weight), X)
    estimator = make_pipeline(scaler, estimator) if scaler else estimator
    return Choice(estimator, columns, learner, None, None), X


def profile_of(X: Any, data: Dataset) -> Json | None:
    """None for rows that a profile would mislead about or cannot describe. They can still have a
    model."""
    if data.rows.groups is not None or data.periods is not None:
        return None
    rows = np.flatnonzero(data.weights)
    try:
        return profile_in_memory(features_of(X).at(rows), classes_of(data.y[rows], len(rows)))
    except DataError:
        return None


def as_numbers(X: Any) -> Any:
    return check_array(X, accept_sparse="csr", dtype=[np.float64, np.float32], input_name="X")


def _usual_weights(data: Dataset, labels: list[Any], loss: str) -> ClassWeight:
    """The square root of balanced weights does a little better than either those or none. But
    under less than balanced weights a hinge can collapse to β = 0, and the directions of many
    classes suffer."""
    if loss == "hinge" or not data.is_binary:
        return "balanced"
    totals = np.bincount(data.classes.of_row, data.weights)
    halfway = totals**-0.5 * totals.sum() / np.sqrt(totals).sum()
    return dict(zip(labels, map(_rounded, halfway), strict=True)) if np.ptp(totals) else None


def _rounded(value: float) -> float:
    """Short enough to print."""
    return float(f"{value:.2g}")

"""Three or more classes: a shift for each."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.frozen import FrozenEstimator
from sklearn.utils.sparsefuncs import mean_variance_axis

from tauwise._client import Client
from tauwise._errors import DataError, UnsupportedEstimator
from tauwise._typing import Array, Json
from tauwise.data.features import features_of
from tauwise.data.groups import joined
from tauwise.data.labels import classes_of
from tauwise.held_out.linear import linear_model_of
from tauwise.held_out.softmax.block import LARGEST_BLOCK
from tauwise.sklearn._estimators import ClassWeight, linear_estimator
from tauwise.sklearn._training import Training
from tauwise.summary.multiclass import (
    is_softmax,
    summarize_multiclass_model,
    summarize_multiclass_scores,
)

# C times the columns' summed variance. Once the classes are shifted the error is flat around it.
_USUAL_SCALED_C = 30.0
# Another C must lower the forecast by this share of its interval's width.
_CLEAR_GAIN = 0.1
# Rows times columns times classes, beyond which trial fits cost more than they can gain.
_MOST_TRIAL_WORK = 2e9


@dataclass(frozen=True)
class MulticlassFit:
    """With s the estimator's scores, the largest of s + shifts is predicted, and the probabilities
    are softmax(slope·s + offsets)."""

    estimator: Any
    summary: Json
    forecast: Json
    shifts: Array
    slope: float
    offsets: Array


def fit_multiclass(training: Training) -> MulticlassFit:
    objective = dict(training.objective or {})
    if "positive" in objective or objective.get("kind") not in (None, "balanced_error", "cost"):
        message = (
            "More than two classes have no positive one. They aim at the balanced error, or at "
            'the least cost, as in objective={"costs": {label: 5}, "priors": {…}}.'
        )
        raise UnsupportedEstimator("unsupported_objective", "objective", message)
    for name in {"costs", "priors"} & set(objective):
        if hasattr(objective[name], "items"):  # JSON has no key for a NumPy label
            objective[name] = {_key(label): value for label, value in objective[name].items()}

    model = training.fit()
    summary = _summary(training, model)
    forecast = training.service.multiclass(summary, C=None, objective=objective)
    shifts, calibration = forecast["recommended"]["shifts"], forecast["calibration"]
    offsets = np.array(calibration["offsets"])
    return MulticlassFit(model, summary, forecast, np.array(shifts), calibration["slope"], offsets)


def choose_for_classes(
    X: Any, y: Any, service: Client, *, sample_weight: Any = None, groups: Any = None
) -> tuple[float, ClassWeight]:
    """C and the class weights of a logistic regression.

    Balanced weights do no worse than none once the classes are shifted, and far better under a
    strong penalty. C moves from its usual value, tenfold at a time, while trial fits clearly gain.
    """
    features, classes = features_of(X), classes_of(y, X.shape[0])
    usual = usual_C(X, sample_weight)
    if X.size * len(classes.labels) > _MOST_TRIAL_WORK:
        return usual, "balanced"

    def errors(C: float) -> Json:
        trial = linear_estimator("logistic", C, "balanced").set_params(tol=1e-5, max_iter=30)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            trial.fit(X, classes.of_row, sample_weight)
        summary = summarize_multiclass_model(
            features, classes, trial, groups=groups, sample_weight=sample_weight
        )
        return dict(service.multiclass(summary, C=None)["recommended"]["errors"])

    C, best = usual, errors(usual)
    for factor in (0.1, 10.0):
        while 1e-2 < (further := C * factor / usual) < 1e4:
            tried = errors(usual * further)
            gain = best["balanced"] - tried["balanced"]
            if gain <= _CLEAR_GAIN * np.ptp(best["interval"]["balanced"]):
                break
            C, best = usual * further, tried
        if usual != C:
            break
    return float(f"{C:.2g}"), "balanced"


def usual_C(X: Any, sample_weight: Array | None) -> float:
    """Short enough to print."""
    variances = mean_variance_axis(X, 0)[1] if sparse.issparse(X) else X.var(axis=0)
    weight = 1 if sample_weight is None else sample_weight.mean()
    return float(f"{_USUAL_SCALED_C / (float(variances.sum()) or 1) / weight:.2g}")


def _summary(training: Training, model: Any) -> Json:
    """From the one fit, if that describes the model or it may not be refitted; else by folds."""
    y, groups, weights = training.y, training.groups, training.sample_weight
    classes = classes_of(y, len(y))
    if (view := training.linear_view(model)) and not hasattr(view[1], "support_vectors_"):
        linear = linear_model_of(view[1], np.shape(view[0])[1])
        largest = 1 if groups is None else np.bincount(groups).max()
        at_optimum = linear.penalty is not None and not linear.penalty_per_row
        described = at_optimum and (
            linear.loss == "squared_hinge" or (is_softmax(linear) and largest <= LARGEST_BLOCK)
        )
        if described or isinstance(training.estimator, FrozenEstimator):
            return summarize_multiclass_model(
                features_of(view[0]), classes, view[1], groups=groups, sample_weight=weights
            )
    units = joined(groups, training.copies())
    if units is not None and not units.any():
        message = "All the rows are in one group, so nothing shows how a new group will score."
        raise DataError("too_few_rows", "groups", message)
    return summarize_multiclass_scores(
        training.out_of_fold(model, units),
        classes,
        groups=units,
        sample_weight=weights,
        method="out_of_fold",
        probabilities=not hasattr(model, "decision_function"),
    )


def _key(label: Any) -> Any:
    return label.item() if isinstance(label, np.generic) else label

"""Which of the service's learners a scikit-learn estimator is, if any."""

import math
from dataclasses import dataclass
from typing import Any

from sklearn.linear_model import (
    LogisticRegression,
    LogisticRegressionCV,
    RidgeClassifier,
    SGDClassifier,
)
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, LinearSVC

from tauwise._errors import UnsupportedEstimator

# Each with the factor by which scikit-learn's loss differs from the service's.
_SGD_LOSSES = {
    "hinge": ("hinge", 1.0),
    "log_loss": ("logistic", 1.0),
    "squared_hinge": ("squared_hinge", 1.0),
    "squared_error": ("square", 0.5),
}


@dataclass(frozen=True)
class Learner:
    """An estimator that aims at the least summed loss plus |β|²/(2C)."""

    kind: str
    C: float
    remedy: str
    """What to change if its fit stops short of that."""
    intercept_scaling: float = math.inf
    """liblinear also penalises the intercept over this number."""


def learner_of(estimator: Any, rows: int, classes: int) -> Learner:
    """Raises UnsupportedEstimator, with the remedy, for a model outside the theory."""
    learner = _by_type(estimator, rows)
    if not getattr(estimator, "fit_intercept", True):
        raise _refusal("A model with no intercept is not covered. Set fit_intercept=True.")
    if classes > 2:
        if not isinstance(estimator, LogisticRegression) or estimator.solver == "liblinear":
            raise _refusal(
                "Only binary classification is supported for this estimator. For more than two "
                'classes use LogisticRegression(solver="lbfgs").'
            )
        if math.isinf(learner.C):
            raise _refusal("With more than two classes a penalty is needed. Use a finite C.")
    return learner


def _by_type(estimator: Any, rows: int) -> Learner:
    iterate = "Raise max_iter, lower tol, or standardise the features."
    if isinstance(estimator, LogisticRegression) and not isinstance(
        estimator, LogisticRegressionCV
    ):
        penalty = getattr(estimator, "penalty", "deprecated")
        if penalty == "l1" or (estimator.l1_ratio and penalty not in ("l2", None)):
            raise _refusal("An L1 penalty is not covered. Use L2, with l1_ratio=0.")
        C = math.inf if penalty is None else estimator.C
        if estimator.solver == "liblinear":
            remedy = 'liblinear penalises the intercept: use solver="lbfgs".'
            return Learner("logistic", C, remedy, estimator.intercept_scaling)
        return Learner("logistic", C, iterate)
    if isinstance(estimator, SVC):
        if estimator.kernel != "linear":
            raise _refusal('A kernel is not covered. Use SVC(kernel="linear").')
        return Learner("hinge", estimator.C, iterate)
    if isinstance(estimator, LinearSVC):
        if estimator.penalty != "l2" or estimator.multi_class != "ovr":
            raise _refusal('LinearSVC is covered only with penalty="l2" and multi_class="ovr".')
        remedy = (
            "LinearSVC penalises the intercept: raise intercept_scaling a hundredfold and "
            'max_iter with it, or use SVC(kernel="linear") or LogisticRegression.'
        )
        return Learner(estimator.loss, estimator.C, remedy, estimator.intercept_scaling)
    if isinstance(estimator, RidgeClassifier):
        if estimator.positive:
            raise _refusal("Weights held positive are not covered. Set positive=False.")
        return Learner("square", _reciprocal(2 * estimator.alpha), iterate)
    if isinstance(estimator, SGDClassifier):
        if estimator.penalty != "l2" or estimator.loss not in _SGD_LOSSES:
            raise _refusal(
                f'SGD is covered only with penalty="l2" and a loss among {list(_SGD_LOSSES)}.'
            )
        kind, factor = _SGD_LOSSES[estimator.loss]
        remedy = (
            "Raise alpha and max_iter with tol=None, or use LogisticRegression or "
            'SVC(kernel="linear"), which solve the same problem exactly.'
        )
        return Learner(kind, factor * _reciprocal(rows * estimator.alpha), remedy)
    if isinstance(estimator, Pipeline):
        raise _refusal(
            "Wrap only the pipeline's last step, so that it sees the features that the model "
            "does: make_pipeline(StandardScaler(), RebalancedClassifier(LogisticRegression()))."
        )
    raise _refusal(
        f"{type(estimator).__name__} is not covered. Use LogisticRegression, "
        'SVC(kernel="linear"), LinearSVC, RidgeClassifier or SGDClassifier.'
    )


def _reciprocal(strength: float) -> float:
    return 1 / float(strength) if strength else math.inf


def _refusal(message: str) -> UnsupportedEstimator:
    return UnsupportedEstimator("unsupported_estimator", "estimator", message)

"""scikit-learn's estimator for each of the service's learners."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.svm import SVC, LinearSVC

ClassWeight = Mapping[Any, float] | str | None

# libsvm does not stop if it is given an infinite C and rows that cannot be separated.
_HARD_MARGIN_C = 1e6


def linear_estimator(loss: str, C: float | None, class_weight: ClassWeight = None) -> Any:
    """An unfitted estimator that minimises the summed `loss` plus |β|²/(2C), and converges.

    Args:
        loss: "logistic", "hinge", "squared_hinge", "square" or "max_margin".
        C: infinite or None for no penalty.
        class_weight: as scikit-learn takes it.
    """
    C = math.inf if C is None else C
    if loss == "logistic":
        # scikit-learn 1.10 replaces C with its reciprocal.
        takes_alpha = hasattr(LogisticRegression(), "alpha")
        penalty = {"alpha": _reciprocal(C)} if takes_alpha else {"C": C}
        return LogisticRegression(
            **penalty, class_weight=class_weight, solver="newton-cg", tol=1e-8, max_iter=1000
        )
    if loss == "square":
        return RidgeClassifier(alpha=_reciprocal(2 * C), class_weight=class_weight)
    C = _HARD_MARGIN_C if math.isinf(C) or loss == "max_margin" else C
    if loss == "squared_hinge":
        # liblinear penalises the intercept by 1/(C·scaling²), which this scaling makes negligible.
        scaling = float(f"{100 / math.sqrt(min(C, 1)):.1g}")
        return LinearSVC(
            C=C, class_weight=class_weight, dual=False, intercept_scaling=scaling, tol=1e-8
        )
    if loss in ("hinge", "max_margin"):
        return SVC(kernel="linear", C=C, class_weight=class_weight)
    raise ValueError(
        f"The loss is {loss!r}. Give logistic, hinge, squared_hinge, square or max_margin."
    )


def _reciprocal(value: float) -> float:
    """Short enough to print."""
    return float(f"{1 / value:.6g}")


def within_precision(estimator: Any, X: Any) -> Any:
    """With a tolerance that a logistic fit can reach on these rows. In float32 a smaller gradient
    changes the loss by less than its rounding, and the line search fails with a warning."""
    if X.dtype != np.float32 or not isinstance(estimator, LogisticRegression):
        return estimator
    typical = X[:: 1 + len(X) // 256].std(axis=0).mean()
    return estimator.set_params(tol=float(f"{1e-3 * typical / math.sqrt(X.shape[1]):.0e}"))

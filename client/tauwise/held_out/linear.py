"""A fitted linear model of any library, and what it says of how it was trained.

Libraries are told apart by their attributes, so none is imported.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tauwise._errors import DataError, UnsupportedEstimator
from tauwise._typing import Array
from tauwise.data.dataset import Dataset
from tauwise.data.labels import as_array

# Each with the factor by which SGDClassifier's loss differs from the service's.
_SGD_LOSSES = {
    "log_loss": ("logistic", 1.0),
    "hinge": ("hinge", 1.0),
    "perceptron": ("hinge", math.nan),
    "squared_hinge": ("squared_hinge", 1.0),
    "modified_huber": ("squared_hinge", 1.0),
    "squared_error": ("square", 0.5),
}


_UNWEIGHTED: dict[str, Any] = {"classes": None, "class_weight": None, "class_weights": np.ones(2)}


@dataclass(frozen=True)
class LinearModel:
    """The scores X·weightsᵀ + bias, which aim at the least summed loss plus penalty·|β|²/2."""

    weights: NDArray[np.float64]
    """(outputs, d)"""
    bias: NDArray[np.float64]
    """(outputs,)"""
    classes: list[Any] | None = None
    loss: str | None = None
    """The service's name for it; None if the model does not say."""
    penalty: float | None = None
    """1/C; None if it is unknown, or is not the squared length of the weights."""
    penalty_beside_l1: float = 0.0
    """The same for the L2 part of a logistic regression's elastic net."""
    penalty_per_row: bool = False
    """Whether `penalty` goes with the mean of the loss, and so is to be multiplied by the rows."""
    class_weight: Mapping[Any, float] | str | None = None
    balances_rows: bool = False
    """Whether `balanced` class weights count the rows, and not their sample weights."""
    by_pairs: bool = False
    """Whether each output is of two classes among more, as an SVC's is."""
    class_weights: Array = field(default_factory=lambda: np.ones(2))
    """`class_weight` as numbers, once it is `trained_on` a dataset."""
    intercept_scaling: float = math.inf
    """The penalty also takes in the bias over this: infinite if it is free, 0 if there is none."""

    @property
    def is_softmax(self) -> bool:
        """Whether it was trained by cross-entropy, as a model that does not say is taken to be."""
        return self.loss in ("logistic", None) and not self.penalty_per_row

    def trained_on(self, data: Dataset) -> "LinearModel":
        """With the class weights and the penalty that it had on these rows."""
        totals = np.bincount(data.classes.of_row, None if self.balances_rows else data.weights)
        weights = totals.mean() / totals if self.class_weight == "balanced" else totals**0.0
        if isinstance(self.class_weight, Mapping) and self.classes:
            weights = np.array([self.class_weight.get(label, 1.0) for label in self.classes])
        penalty = self.penalty and self.penalty * (data.rows.count if self.penalty_per_row else 1)
        return replace(self, class_weights=weights, penalty=penalty)

    def output(self, k: int) -> "LinearModel":
        """One output, as a model of two classes with no class weights."""
        return replace(self, weights=self.weights[[k]], bias=self.bias[[k]], **_UNWEIGHTED)

    def scores(self, X: Any) -> Array:
        """Of the first output."""
        return np.asarray(X @ self.weights[0].astype(X.dtype) + self.bias[0], dtype=float)


def is_linear(model: Any) -> bool:
    """Whether this fitted estimator's scores are those of its own coefficients."""
    return all(hasattr(model, name) for name in ("coef_", "intercept_", "decision_function"))


def is_unpenalised_least_squares(model: Any) -> bool:
    loss, penalty = _loss_and_penalty(model)
    return loss == "square" and not (penalty > 0 or getattr(model, "shrinkage", None))


def has_l1_penalty(model: Any) -> bool:
    return bool(_l1_share(model)) or getattr(model, "penalty", None) in ("l1", "elasticnet")


def is_by_pairs(model: Any) -> bool:
    return len(getattr(model, "n_support_", ())) > 2


def unwrapped(model: Any) -> Any:
    """The estimator that a `FrozenEstimator` holds, or that a search has chosen."""
    if _is_a(model, "FrozenEstimator"):
        return unwrapped(model.estimator)
    return unwrapped(model.best_estimator_) if hasattr(model, "best_estimator_") else model


def linear_model_of(model: Any, d: int) -> LinearModel:
    """From a linear estimator, a `torch.nn.Linear` or `(weights, bias)`, for d features."""
    model = unwrapped(model)
    if isinstance(model, LinearModel):
        return model
    if isinstance(model, tuple | list) and len(model) == 2:
        return _from_arrays(model[0], model[1], d)
    if hasattr(model, "weight") and hasattr(model, "bias"):
        return _from_arrays(model.weight, model.bias, d)
    if not (hasattr(model, "coef_") and hasattr(model, "intercept_")):
        message = (
            f"This {type(model).__name__} is not a fitted linear model. Give a fitted linear "
            "estimator, a torch.nn.Linear or (weights, bias), with the features that it takes. "
            "For any other model, give its out-of-fold scores to tauwise.summarize_scores."
        )
        raise UnsupportedEstimator("unsupported_estimator", "model", message)
    linear = _from_arrays(model.coef_, model.intercept_, d)
    loss, penalty = _loss_and_penalty(model)
    l1_share = _l1_share(model)
    return replace(
        linear,
        classes=list(model.classes_) if hasattr(model, "classes_") else None,
        loss=loss,
        penalty=penalty if math.isfinite(penalty) and not l1_share else None,
        penalty_beside_l1=penalty * (1 - l1_share) if l1_share else 0.0,
        penalty_per_row=_is_a(model, "BaseSGD"),
        class_weight=getattr(model, "class_weight", None),
        balances_rows=not (_is_a(model, "LogisticRegression") or _is_a(model, "LinearSVC")),
        by_pairs=is_by_pairs(model),
        intercept_scaling=_intercept_scaling(model),
    )


def _from_arrays(weights: Any, bias: Any, d: int) -> LinearModel:
    weights = weights.toarray() if sparse.issparse(weights) else as_array(weights)
    weights = np.atleast_2d(weights).astype(float)
    if weights.ndim == 2 and weights.shape[1] != d and len(weights) == d:
        weights = weights.T
    biases = np.zeros(1) if bias is None else as_array(bias).astype(float).ravel()
    if weights.shape[1:] != (d,) or len(biases) not in (1, len(weights)):
        message = (
            f"The model has weights of shape {weights.shape} and {len(biases):,} biases, but X has "
            f"{d:,} columns. Give the features exactly as the model takes them."
        )
        raise DataError("bad_shape", "model", message)
    if not (np.isfinite(weights).all() and np.isfinite(biases).all()):
        message = "The model's weights are not all finite: its training diverged. Train it again."
        raise DataError("not_finite", "model", message)
    scaling = 0.0 if bias is None else math.inf
    return LinearModel(weights, np.resize(biases, len(weights)), intercept_scaling=scaling)


def _loss_and_penalty(model: Any) -> tuple[str | None, float]:
    """Of one of scikit-learn's estimators. The penalty is NaN where 1/C does not describe it."""
    if _is_a(model, "LogisticRegression"):
        return "logistic", _logistic_penalty(model)
    if _is_a(model, "LinearSVC"):
        return model.loss, 1 / model.C if model.penalty == "l2" else math.nan
    if _is_a(model, "BaseSVC"):
        return "hinge", 1 / model.C if _is_a(model, "SVC") else math.nan
    if _is_a(model, "RidgeClassifier") or _is_a(model, "RidgeClassifierCV"):
        alpha = model.alpha_ if hasattr(model, "alpha_") else model.alpha
        is_plain = not (np.ptp(alpha) or getattr(model, "positive", False))
        return "square", 2 * _first(alpha) if is_plain else math.nan
    if _is_a(model, "LinearDiscriminantAnalysis"):
        return "square", math.nan
    if _is_a(model, "BaseSGD") and model.loss in _SGD_LOSSES:
        loss, factor = _SGD_LOSSES[model.loss]
        return loss, model.alpha / factor if model.penalty == "l2" else math.nan
    return None, math.nan


def _logistic_penalty(model: Any) -> float:
    """scikit-learn 1.9 has C and `penalty`. 1.10 has `alpha`, with C a string unless it is set."""
    if getattr(model, "penalty", "deprecated") is None:
        return 0.0
    if _is_a(model, "LogisticRegressionCV"):
        return _first(model.alpha_) if hasattr(model, "alpha_") else 1 / _first(model.C_)
    return float(model.alpha if isinstance(model.C, str) else 1 / model.C)


def _l1_share(model: Any) -> float:
    """Of a logistic regression's penalty."""
    named = getattr(model, "penalty", "deprecated")
    if not _is_a(model, "LogisticRegression") or named in ("l2", None):
        return 0.0
    searched = _is_a(model, "LogisticRegressionCV")
    return 1.0 if named == "l1" else _first(model.l1_ratio_ if searched else model.l1_ratio)


def _intercept_scaling(model: Any) -> float:
    if not getattr(model, "fit_intercept", True):
        return 0.0
    if _is_a(model, "LinearSVC") or getattr(model, "solver", None) == "liblinear":
        return 1.0 if isinstance(model.intercept_scaling, str) else float(model.intercept_scaling)
    return math.inf


def _first(values: Any) -> float:
    return float(np.ravel(values)[0] or 0)


def _is_a(model: Any, name: str) -> bool:
    return any(kind.__name__ == name for kind in type(model).__mro__)


def model_of_each_label(model: Any, labels: int, d: int) -> Sequence[Any]:
    """From a model with an output for each label, or from a list or a wrapper of one for each."""
    models = getattr(unwrapped(model), "estimators_", model)
    if not (isinstance(models, Sequence) and any(hasattr(each, "coef_") for each in models)):
        whole = linear_model_of(model, d)
        models = [whole.output(label) for label in range(len(whole.weights))]
    if len(models) != labels:
        message = f"The model has {len(models):,} outputs, and y has {labels:,} labels."
        raise DataError("bad_shape", "model", message)
    return list(models)

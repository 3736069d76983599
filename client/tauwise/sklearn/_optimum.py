"""Whether a fitted model is the one that the forecast is about.

The forecast describes the exact minimiser of the training objective. A solver may stop early, and
liblinear minimises something else. So the descent is continued from the fitted weights, on a copy,
to see how far the scores move. A change of scale or offset can be undone; a turn cannot.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import optimize, sparse, special

from tauwise._errors import UnsupportedEstimator
from tauwise.sklearn._learners import Learner
from tauwise.summary.centred import Array
from tauwise.summary.threads import threads_for

_MAX_STEPS = 100
# The hinge's corner is rounded over this much margin, to give it a gradient.
_CORNER = 0.01

# In standard deviations of the scores. A threshold that is off by 0.15 costs at most 0.3 points
# of balanced error, and unrelated noise of 0.35 widens the scores by 6%.
_UNNOTICED = 0.05
_MAX_HIDDEN_SHIFT = 0.15
_MAX_TURN = 0.35

Loss = Callable[[Array], tuple[Array, Array]]
"""From scores to each row's loss and its gradient."""


@dataclass(frozen=True)
class Alignment:
    """The fitted model's scores are `scale` times the minimiser's, plus `offset`."""

    scale: float = 1.0
    offset: Array | float = 0.0


def align(
    model: Any,
    learner: Learner,
    X: Any,
    of_row: Array,
    row_weights: Array,
    spread: float,
    variance: float,
) -> Alignment:
    """Relate the model to the minimiser, or raise UnsupportedEstimator where they differ in kind.

    `spread` is the standard deviation of the minimiser's test scores, and `variance`
    the features' summed variance within the classes.
    """
    if getattr(model, "fit_status_", None) == 0 and model.tol <= 1e-2:
        return Alignment()  # libsvm's tolerance is on the margins themselves
    coef = model.coef_.toarray() if sparse.issparse(model.coef_) else model.coef_
    weights = np.atleast_2d(coef).T.astype(float)
    fitted = _times(X, weights) + model.intercept_
    best = _descend(X, weights, fitted, _loss(learner.kind, of_row), row_weights, learner.C)

    classes = range(of_row.max() + 1)
    fitted_means = np.array([fitted[of_row == k].mean(axis=0) for k in classes])
    best_means = np.array([best[of_row == k].mean(axis=0) for k in classes])
    if np.abs(fitted_means - best_means).max() <= _UNNOTICED * spread:
        scale, offset = 1.0, np.zeros(fitted.shape[1])
    else:
        apart = best_means - best_means.mean(axis=0)
        scale = float((apart * fitted_means).sum() / (apart**2).sum())
        offset = fitted_means.mean(axis=0) - scale * best_means.mean(axis=0)
    turn = float((fitted - offset - scale * best).std())

    # A penalised intercept b is partly replaced by weights along the training rows' mean. That
    # fools the training scores, but new rows do not share the mean's sampling noise.
    borrowed = float(np.abs(model.intercept_).max()) / learner.intercept_scaling**2
    hidden_shift = borrowed * variance / len(of_row)
    spread *= scale
    if not (turn <= _MAX_TURN * spread and hidden_shift <= _MAX_HIDDEN_SHIFT * spread):
        message = (
            f"The fitted {type(model).__name__} is too far from the minimum of its loss for the "
            f"forecast to describe it, so the threshold would be wrong. {learner.remedy}"
        )
        raise UnsupportedEstimator("not_at_optimum", "estimator", message)
    return Alignment(scale, offset)


def _descend(
    X: Any, weights: Array, scores: Array, loss: Loss, row_weights: Array, C: float
) -> Array:
    """The training scores after more L-BFGS steps, with a free intercept."""
    # Steps are taken in centred features of unit size, so that units and offsets do not slow them.
    centre = np.asarray(X.mean(axis=0, dtype=float)).ravel()
    some = X[:: -(-X.shape[0] // 64)]
    size = float(np.linalg.norm(some - centre)) / np.sqrt(some.shape[0]) or 1.0

    def moved(step: Array) -> tuple[Array, Array]:
        step = step.reshape(-1, weights.shape[1])
        change = step[:-1] / size
        return weights + change, scores + _times(X, change) - centre @ change + step[-1]

    def objective(step: Array) -> tuple[float, Array]:
        new_weights, new_scores = moved(step)
        values, slopes = loss(new_scores)
        slopes = slopes * row_weights[:, None]
        total = slopes.sum(axis=0)
        gradient = _times(X.T, slopes) - np.outer(centre, total) + new_weights / C
        value = row_weights @ values + (new_weights**2).sum() / (2 * C) + 1e-300
        # The logarithm makes the stopping rule relative, however small the loss has become.
        return np.log(value), np.vstack([gradient / size, total]).ravel() / value

    start = np.zeros(weights.size + weights.shape[1])
    options = {"maxiter": _MAX_STEPS, "ftol": 1e-7, "gtol": 0.0}
    with threads_for(_MAX_STEPS * X.size * weights.shape[1]):
        found = optimize.minimize(objective, start, jac=True, method="L-BFGS-B", options=options)
    return moved(found.x)[1]


def _times(X: Any, right: Array) -> Array:
    """X·right, without making a float64 copy of a float32 X."""
    return np.asarray(X @ right.astype(X.dtype), dtype=float)


def _loss(kind: str, of_row: Array) -> Loss:
    def multinomial(scores: Array) -> tuple[Array, Array]:
        own = np.eye(scores.shape[1], dtype=bool)[of_row]
        log_shares = special.log_softmax(scores, axis=1)
        return -log_shares[own], np.exp(log_shares) - own

    def binary(scores: Array) -> tuple[Array, Array]:
        sign = 2.0 * of_row - 1
        margin = sign * scores[:, 0]
        if kind == "logistic":
            values, slopes = np.logaddexp(0, -margin), -special.expit(-margin)
        elif kind == "hinge":
            slopes = -np.clip((1 - margin) / _CORNER, 0, 1)
            values = slopes * (margin - 1) - _CORNER * slopes**2 / 2
        else:
            short = 1 - margin if kind == "square" else np.maximum(1 - margin, 0)
            values, slopes = short**2, -2 * short
        return values, (sign * slopes)[:, None]

    return multinomial if of_row.max() > 1 else binary

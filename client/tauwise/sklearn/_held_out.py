"""The one choice of how a fitted model's rows are held out: as given, from one fit, or by folds."""

from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from tauwise._errors import DataError
from tauwise._typing import Array
from tauwise.constants import CONSTANTS
from tauwise.data.dataset import Dataset
from tauwise.data.features import features_of
from tauwise.held_out.binary.design import AMPLE_ROWS
from tauwise.held_out.linear import has_l1_penalty, linear_model_of
from tauwise.held_out.one_fit import from_one_fit
from tauwise.held_out.record import HeldOut, logits_of, with_ties_kept
from tauwise.held_out.ridge import from_ridge
from tauwise.held_out.softmax.refits import needs_folds
from tauwise.sklearn._fitting import Fitting, copy_of, unfitted
from tauwise.sklearn._folds import out_of_fold
from tauwise.sklearn._pipelines import features_seen, is_linear_head, steps_of
from tauwise.sklearn._scores import gives_probabilities, scores_of

PREFIT = "prefit"
_COPIES = 3


def is_frozen(estimator: Any) -> bool:
    if isinstance(estimator, Pipeline):
        return is_frozen(estimator[-1])
    return isinstance(estimator, FrozenEstimator)


def is_fitted_already(estimator: Any, fitting: Fitting) -> bool:
    return is_frozen(estimator) or _is_prefit(fitting)


def model_of(estimator: Any, data: Dataset, fitting: Fitting) -> Any:
    """A fitted copy of the estimator, or the very one if it is frozen or these rows are new."""
    if isinstance(estimator, FrozenEstimator):
        return estimator.estimator
    if _is_prefit(fitting):
        return estimator
    return fitting.fit(unfitted(estimator, fitting.fit_params), data)


def held_out_by(model: Any, data: Dataset, fitting: Fitting, *, frozen: bool) -> HeldOut:
    """A `frozen` model was fitted by the caller, to rows that need not be these."""
    if not _is_prefit(fitting):
        if fitting.cv is None and (held_out := _by_one_fit(model, data, frozen)):
            # For two classes this method means that the gradient on these rows is zero.
            if frozen and not (data.is_binary and held_out.method == "one_fit"):
                _require_trained_on(model, data, fitting)
            return held_out
        if frozen:
            _require_trained_on(model, data, fitting)
    fitted = _finite_scores(model, data)
    held_out = HeldOut(fitted, "given", probabilities=gives_probabilities(model))
    if not _is_prefit(fitting):
        data.require_rows_to_hold_out()
        scores = out_of_fold(model, fitted, data, fitting)
        if fitted.ndim == 1:
            scores = with_ties_kept(scores, fitted, data.classes.of_row)
        held_out = replace(held_out, scores=scores, method="out_of_fold", fitted=fitted)
    if held_out.probabilities and data.y.ndim == 1 and not data.is_binary:
        return replace(held_out, scores=logits_of(held_out.scores))
    return held_out


def _is_prefit(fitting: Fitting) -> bool:
    return isinstance(fitting.cv, str) and fitting.cv == PREFIT


def _by_one_fit(model: Any, data: Dataset, frozen: bool) -> HeldOut | None:
    """None where folds are better, as for a ridge of many classes that stopped early."""
    if data.y.ndim == 2 or not is_linear_head(model):
        return None
    last = steps_of(model)[1]
    linear = linear_model_of(last, np.shape(last.coef_)[-1])
    # With few rows for each column, one fit cannot tell what else an L1 penalty might choose.
    if has_l1_penalty(last) and data.rows.count < AMPLE_ROWS * linear.weights.shape[1]:
        return None
    # Away from an optimum, many classes are described only roughly. That still beats judging a
    # frozen model by copies of it, which end elsewhere.
    at_optimum = linear.penalty is not None and not linear.penalty_per_row
    if linear.by_pairs or not (data.is_binary or frozen or (at_optimum and linear.loss != "hinge")):
        return None
    features = features_of(features_seen(model, data.rows.X))
    # The estimator's own solver makes the truest folds, but none can hold out a lone class.
    if frozen or data.is_binary or (linear.is_softmax and data.independent_rows.min() < 2):
        return from_one_fit(features, data, linear)
    data.require_rows_to_hold_out()
    if linear.loss == "square":
        return from_ridge(features.finite_matrix(), data, linear.trained_on(data))
    return None if needs_folds(features.matrix(), data) else from_one_fit(features, data, linear)


def _finite_scores(model: Any, data: Dataset) -> Array:
    scores = scores_of(model, data.rows.X, data.y.ndim == 2)
    if not np.isfinite(scores).all():
        message = "The estimator gives missing or infinite scores, so they cannot be cut."
        raise DataError("not_finite", "estimator", message)
    known = getattr(model, "classes_", None)
    if data.y.ndim == 1 and known is not None and not np.array_equal(known, np.unique(data.y)):
        message = (
            f"The model's classes are {known}, and y has {np.unique(data.y)}. Give rows of each."
        )
        raise DataError("unknown_label", "y", message)
    return scores


def _require_trained_on(model: Any, data: Dataset, fitting: Fitting) -> None:
    """Refuse unless a copy that is fitted to these rows scores them as the model does, or as
    nearly as copies with other seeds agree among themselves."""
    own, found = _standardised(_finite_scores(model, data)), list[Array]()
    for seed in range(_COPIES):
        copy = copy_of(model, fitting.fit_params)
        if seed:
            seeds = [name for name in copy.get_params() if name.endswith("random_state")]
            copy.set_params(**dict.fromkeys(seeds, fitting.seed + seed))
        found.append(_standardised(_finite_scores(fitting.fit(copy, data), data)))
        noise = max((np.std(a - b) for a, b in combinations(found, 2)), default=0.0)
        distance = min(np.std(own - each) for each in found)
        if distance <= max(CONSTANTS.copy_distance, CONSTANTS.copy_noise * noise):
            return
    message = (
        "The frozen model scores these rows unlike a copy of it that is fitted to them, so it was "
        'trained on other rows, or in another way. If these rows are new to it, pass cv="prefit". '
        "If it was trained on them, give `fit` the same weights and arguments, such as the "
        "`eval_set` that stopped it early."
    )
    raise DataError("not_trained_on_these_rows", "cv", message)


def _standardised(scores: Array) -> Array:
    centred = scores - scores.mean(axis=0)
    return np.asarray(centred / (centred.std() or 1))

"""The default model, as a scikit-learn estimator."""

from collections import defaultdict
from dataclasses import replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import validate_data

from tauwise._typing import Array
from tauwise.data.dataset import Dataset, Rows
from tauwise.data.features import features_of
from tauwise.ensemble.averaging import average
from tauwise.ensemble.feature_maps import batches_of
from tauwise.ensemble.heads import Head
from tauwise.ensemble.members import WIDE_COLUMNS, Candidate, nonlinear_candidates
from tauwise.held_out.one_fit import from_one_fit
from tauwise.held_out.record import HeldOut, with_ties_kept

# Past these, the other members' time and memory outgrow their gain, and the linear one is alone.
_MOST_LOGITS, _MOST_SPARSE_CELLS, _MOST_WIDE_CELLS = 2e7, 2e8, 2e7


class Ensemble(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A logistic regression, ridge heads on ramps and on Fourier features, and trees.

    Each member gives held-out scores, and most from their one fit. They are averaged, with
    weights that fall as a member's held-out Brier score lags the best one's.

    Parameters:
        linear: the logistic regression, in a pipeline with its scaler if it has one.

    Attributes:
        linear_: its fitted copy.
        weights_: each member's share of the average, by name.
    """

    def __init__(self, linear: Any, *, n_jobs: int | None = None, random_state: int = 0) -> None:
        self.linear = linear
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, time: Any = None
    ) -> Self:
        rows = Rows.of(X, len(y), sample_weight, groups, time)
        self.fit_and_hold_out(Dataset.of(rows, np.asarray(y)))
        return self

    def fit_and_hold_out(self, whole: Dataset) -> tuple[HeldOut, HeldOut]:
        """The held-out scores of the average, and those of the linear member alone."""
        numbers = self._numbers(whole.rows.X, reset=True)
        data, places = replace(whole, rows=replace(whole.rows, X=numbers)).merged(numbers)
        self.classes_, self.linear_, rows = np.unique(data.y), clone(self.linear), data.distinct
        scaler, last = self._steps()
        X = data.rows.X
        if scaler:
            X = scaler.set_output(transform="default").fit_transform(X)
        last.fit(X, data.y, data.rows.sample_weight)
        linear = from_one_fit(features_of(X), data, last)
        own, lone = linear.scores[np.arange(X.shape[0])], (data.independent_rows < 2)[rows.of_row]

        self._centre = np.asarray(X.mean(axis=0, dtype=float)).ravel()
        spans = X.max(axis=0) - X.min(axis=0)
        self._constant = np.flatnonzero((spans.toarray() if sparse.issparse(spans) else spans) == 0)
        candidates = [Candidate("linear", None, own.reshape(len(own), -1))]
        if own.size <= _MOST_LOGITS and _is_worth_making_dense(data.rows.X):
            candidates += nonlinear_candidates(self._dense(X), rows, self.random_state, self.n_jobs)
        found = average(candidates, rows, lone)
        self._keep(candidates, found.weights, found.factors)
        self._bias = found.bias

        def of_all_rows(values: Array, scores_of: Any) -> Array:
            """A row of no weight is new to the model."""
            values, weightless = values[places], np.flatnonzero(places < 0)
            if len(weightless):
                values[weightless] = scores_of(numbers[weightless])
            return values

        scores, fitted, own_fitted = found.held_out, None, None
        if linear.fitted is not None and data.is_binary:
            fitted, own_fitted = self._scores(data.rows.X), linear.fitted[places]
            scores, fitted = with_ties_kept(scores[:, 0], fitted, rows.of_row), fitted[places]
        alone = HeldOut(of_all_rows(own, self.linear_.decision_function), linear.method, own_fitted)
        return HeldOut(of_all_rows(scores, self._scores), "one_fit", fitted), alone

    def _keep(self, candidates: list[Candidate], weights: Array, factors: Array) -> None:
        names = np.array([each.member for each in candidates])
        self.weights_ = {name: float(weights[names == name].sum()) for name in names.tolist()}
        self._linear_factor, self._others = factors[0], list[tuple[Any, float]]()
        on_map = defaultdict[int, list[tuple[Head, float]]](list)
        for each, factor in zip(candidates[1:], factors[1:], strict=True):
            if factor and isinstance(each.model, Head):
                on_map[id(each.model.features_of)].append((each.model, factor))
            elif factor:
                self._others.append((each.model, factor))
        self._others += [(Head.sum_of(heads), 1.0) for heads in on_map.values()]

    def decision_function(self, X: Any) -> Array:
        return self._scores(self._numbers(X, reset=False))

    def predict(self, X: Any) -> Array:
        scores = self.decision_function(X)
        return np.asarray(self.classes_[scores.argmax(1) if scores.ndim == 2 else 1 * (scores > 0)])

    def _scores(self, X: Any) -> Array:
        scaler, last = self._steps()
        X = scaler.transform(X) if scaler else X
        scores = self._linear_factor * (X @ last.coef_.T + last.intercept_) + self._bias
        for batch in batches_of(np.arange(X.shape[0])) if self._others else ():
            dense = self._dense(X[batch])
            scores[batch] += sum(factor * model(dense) for model, factor in self._others)
        return np.asarray(scores[:, 0] if scores.shape[1] == 1 else scores)

    def _numbers(self, X: Any, reset: bool) -> Any:
        return validate_data(self, X, reset=reset, accept_sparse="csr", dtype=[float, np.float32])

    def _steps(self) -> tuple[Any, Any]:
        """The scaler, if there is one, and the logistic regression."""
        is_pipeline = hasattr(self.linear_, "steps")
        return (self.linear_[0], self.linear_[-1]) if is_pipeline else (None, self.linear_)

    def _dense(self, X: Any) -> Array:
        X = X.toarray() if sparse.issparse(X) else X
        X = np.subtract(X, self._centre, out=np.empty(X.shape, np.float32))
        X[:, self._constant] = 0  # nothing was learnt of these, but a kernel would still see them
        return np.asarray(X)


def _is_worth_making_dense(X: Any) -> bool:
    """Of very wide rows, measurements such as genes' gain from the other members. Words do not."""
    cells = X.shape[0] * X.shape[1]
    if X.shape[1] > WIDE_COLUMNS:
        return bool(cells <= _MOST_WIDE_CELLS and (X != 0).sum() > cells / 2)
    return not sparse.issparse(X) or cells <= _MOST_SPARSE_CELLS

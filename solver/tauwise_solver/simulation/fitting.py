"""Fits a `Learner` to rows of data.

No library's estimator takes τ and offsets, and none has a true hard margin. Both methods here are
second-order, so their cost can be told before they start.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from tauwise_solver.kernel.problem import Array
from tauwise_solver.losses import LOSSES
from tauwise_solver.simulation.convex import NoFit, minimise_hinge, minimise_smooth
from tauwise_solver.study import Learner, PerClass


@dataclass
class LinearModel:
    """The score is x·weights + intercept."""

    weights: Array
    intercept: float


class Fitter:
    """Holds one training set, with labels +1 for the minority and −1 for the majority."""

    def __init__(self, features: Array, labels: Array) -> None:
        # The penalty keeps the weights in the rows' span, so wide data needs only n coordinates.
        self._basis: Array | None = None
        if features.shape[1] > len(features):
            self._basis, triangle = scipy.linalg.qr(features.T, mode="economic", check_finite=False)
            features = triangle.T
        self._minority = labels > 0
        # With rows of length about 1, one set of tolerances serves data in any units.
        self._length = float(np.linalg.norm(features) / np.sqrt(len(features)))
        self._signed = np.column_stack([features, np.full(len(features), self._length)])
        self._signed *= (labels / self._length)[:, None]
        self._unit_margin: Array | None = None

    def fit(self, learner: Learner) -> LinearModel:
        """The learner must be resolved: no `auto`, no `balanced`. Raises `NoFit`."""
        try:
            solution = self._solve(learner)
        except np.linalg.LinAlgError:
            raise NoFit from None
        weights = solution[:-1] / self._length
        return LinearModel(
            weights if self._basis is None else self._basis @ weights, float(solution[-1])
        )

    def _solve(self, learner: Learner) -> Array:
        loss = LOSSES[learner.kind]
        if loss.hard:
            return self._max_margin(learner)
        assert isinstance(learner.class_weight, PerClass)
        costs, offsets = self._by_row(learner.class_weight), self._by_row(learner.offsets)
        scales = self._by_row(PerClass(learner.tau, 1.0))
        penalty = 0.0 if learner.C is None else 1 / (learner.C * self._length**2 * costs.mean())
        costs /= costs.mean()
        if loss.kinked:
            return minimise_hinge(self._signed, offsets + scales, costs / scales, penalty)
        return minimise_smooth(self._signed, loss, offsets, scales, costs, penalty)

    def _max_margin(self, learner: Learner) -> Array:
        """Other margins than ±1 only stretch and shift the score, so one fit serves every τ."""
        if self._unit_margin is None:
            self._unit_margin = minimise_hinge(self._signed, np.ones(len(self._signed)), None, 1.0)
        minority, majority = learner.offsets.minority + learner.tau, learner.offsets.majority + 1
        solution = self._unit_margin * (minority + majority) / 2
        solution[-1] += (minority - majority) / 2
        return solution

    def _by_row(self, values: PerClass) -> Array:
        return np.where(self._minority, float(values.minority), float(values.majority))

"""What training does to a row's own score: the proximal map of each loss.

Everything is in the loss's argument: a row that would have z as new data has prox(z) in training.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from tauwise_solver.kernel.problem import Array
from tauwise_solver.study import LearnerKind


@dataclass
class Prox:
    """The minimiser over t of v·loss(t) + (t − z)²/2. A hard margin is the hinge at v = ∞."""

    kind: LearnerKind
    v: float

    @classmethod
    def of(cls, kind: LearnerKind, v: float) -> "Prox":
        return cls("hinge", math.inf) if kind == "max_margin" else cls(kind, v)

    def __call__(self, z: Array) -> Array:
        if self.kind == "logistic":
            return self._logistic(z)
        if self.kind == "hinge":
            return np.minimum(np.maximum(z, 1), z + self.v)
        shortfall = 1 - z if self.kind == "square" else np.maximum(1 - z, 0)
        return z + shortfall * (2 * self.v / (1 + 2 * self.v))

    def inverse(self, t: Array) -> tuple[Array, Array]:
        """The z that lands on t, which is t + v·loss′(t), and its derivative."""
        if self.kind == "logistic":
            pull = self.v * expit(-t)
            return t - pull, 1 + pull * expit(t)
        if self.kind == "hinge":
            return np.where(t < 1, t - self.v, t), np.ones_like(t)
        stiffness = 2 * self.v * ((t < 1) | (self.kind == "square"))
        return t - stiffness * (1 - t), 1 + stiffness

    def _logistic(self, z: Array) -> Array:
        # The inverse has its one inflection at 0, so from there Newton's method never overshoots.
        # It gains at least a unit a step on a root that lies within about log v of z or of 0.
        t = np.zeros_like(z)
        for _ in range(200):
            reached, slope = self.inverse(t)
            step = (z - reached) / slope
            t += step
            if np.all(np.abs(step) <= 1e-9 * (1 + np.abs(t))):
                break
        return t

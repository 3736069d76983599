"""Each loss's one home outside the kernel: its value, derivatives, proximal map and capabilities.

To add a learner, describe it here and give `kernel.problem.Loss` a member of the same name.
Everything is in the loss's argument t = (y·f(x) − offset)/scale.
"""

from abc import ABC, abstractmethod
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
LearnerKind = Literal["auto", "max_margin", "logistic", "hinge", "squared_hinge", "square"]


class LossFunction(ABC):
    hard = False
    """A constraint: it has no C, ignores class weights, and τ only moves its intercept."""
    has_margin = False
    """It is zero beyond t = 1, so only the support vectors count."""
    kinked = False
    """It has a corner at t = 1, where rows pile up. Under a penalty its best β can be 0."""
    monotone = True
    """It never rises with t, so on separable rows only a penalty gives it a scale."""
    newton_steps = 12
    """About how many linear systems a real fit solves."""
    solve_seconds = 4e-6
    """About how long the kernel takes to forecast that fit."""

    def derivatives(self, t: Array) -> tuple[Array, Array, Array]:
        """The value, slope and curvature. A kinked loss has none to give."""
        raise NotImplementedError

    @abstractmethod
    def prox(self, z: Array, v: float) -> Array:
        """The t that minimises v·loss(t) + (t − z)²/2: in training, a row that has z as new."""

    def inverse_prox(self, t: Array, v: float) -> tuple[Array, Array]:
        """The z that lands on t, and its derivative."""
        _, slope, curvature = self.derivatives(t)
        return t + v * slope, 1 + v * curvature


class Logistic(LossFunction):
    solve_seconds = 1e-5

    def derivatives(self, t: Array) -> tuple[Array, Array, Array]:
        value = np.logaddexp(0, -t)
        wrong = -np.expm1(-value)
        return value, -wrong, wrong * np.exp(-value)

    def prox(self, z: Array, v: float) -> Array:
        # The inverse has its one inflection at 0, so from there Newton's method never overshoots.
        # It gains at least a unit a step on a root that lies within about log v of z or of 0.
        t = np.zeros_like(z)
        for _ in range(200):
            reached, slope = self.inverse_prox(t, v)
            step = (z - reached) / slope
            t += step
            if np.all(np.abs(step) <= 1e-9 * (1 + np.abs(t))):
                break
        return t


class Hinge(LossFunction):
    has_margin = kinked = True
    newton_steps, solve_seconds = 20, 1.2e-5

    def prox(self, z: Array, v: float) -> Array:
        return np.minimum(np.maximum(z, 1), z + v)

    def inverse_prox(self, t: Array, v: float) -> tuple[Array, Array]:
        return np.where(t < 1, t - v, t), np.ones_like(t)


class MaxMargin(Hinge):
    """The hinge at v = ∞."""

    hard = True
    newton_steps, solve_seconds = 15, 3e-6


class SquaredHinge(LossFunction):
    has_margin = True

    def derivatives(self, t: Array) -> tuple[Array, Array, Array]:
        shortfall = np.maximum(1 - t, 0)
        return shortfall**2, -2 * shortfall, np.where(t < 1, 2.0, 0.0)

    def prox(self, z: Array, v: float) -> Array:
        return z + np.maximum(1 - z, 0) * (2 * v / (1 + 2 * v))


class Square(LossFunction):
    monotone = False
    newton_steps = 2

    def derivatives(self, t: Array) -> tuple[Array, Array, Array]:
        return (1 - t) ** 2, -2 * (1 - t), np.full_like(t, 2.0)

    def prox(self, z: Array, v: float) -> Array:
        return z + (1 - z) * (2 * v / (1 + 2 * v))


LOSSES: dict[LearnerKind, LossFunction] = {
    "max_margin": MaxMargin(),
    "logistic": Logistic(),
    "hinge": Hinge(),
    "squared_hinge": SquaredHinge(),
    "square": Square(),
}
"""`auto` is not among them: the kernel turns it into one."""

PENALISED = [kind for kind, loss in LOSSES.items() if not loss.hard]
"""The learners that take a C."""

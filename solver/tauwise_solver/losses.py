"""The table of losses: each one's name, proximal map and capabilities.

Everything is in the loss's argument t = (y·f(x) − offset)/scale.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tauwise_solver.kernel.derivatives import loss_derivatives
from tauwise_solver.kernel.problem import Array, Loss

LossKind = Literal["max_margin", "logistic", "hinge", "squared_hinge", "square"]
LearnerKind = Literal["auto", LossKind]


@dataclass(frozen=True)
class LossFunction:
    code: Loss
    title: str
    prox: Callable[[Array, float], Array]
    """The t that minimises v·loss(t) + (t − z)²/2: in training, a row that has z as new."""
    hard: bool = False
    """A constraint: it has no C, ignores class weights, and τ only moves its intercept."""
    has_margin: bool = False
    """It is zero beyond t = 1, so only the support vectors count."""
    kinked: bool = False
    """It has a corner at t = 1, where rows pile up. Under a penalty its best β can be 0."""
    monotone: bool = True
    """It never rises with t, so on separable rows only a penalty gives it a scale."""
    newton_steps: int = 12
    """About how many linear systems a real fit solves."""
    solve_seconds: float = 4e-6
    """About how long the kernel takes to forecast that fit."""

    def inverse_prox(self, t: Array, v: float) -> tuple[Array, Array]:
        """The z that lands on t, and its derivative."""
        if self.kinked:
            return np.where(t < 1, t - v, t), np.ones_like(t)
        _, slope, curvature = loss_derivatives(self.code, t)
        return t + v * slope, 1 + v * curvature


def _logistic_prox(z: Array, v: float) -> Array:
    # The inverse has its one inflection at 0, so from there Newton's method never overshoots.
    # It gains at least a unit a step on a root that lies within about log v of z or of 0.
    t = np.zeros_like(z)
    for _ in range(200):
        reached, slope = LOSSES["logistic"].inverse_prox(t, v)
        step = (z - reached) / slope
        t += step
        if np.all(np.abs(step) <= 1e-9 * (1 + np.abs(t))):
            break
    return t


LOSSES: dict[LearnerKind, LossFunction] = {
    "max_margin": LossFunction(
        Loss.MAX_MARGIN,
        "hard-margin linear SVM",
        lambda z, _: np.maximum(z, 1),
        hard=True,
        has_margin=True,
        kinked=True,
        newton_steps=15,
        solve_seconds=3e-6,
    ),
    "logistic": LossFunction(
        Loss.LOGISTIC, "logistic regression", _logistic_prox, solve_seconds=1e-5
    ),
    "hinge": LossFunction(
        Loss.HINGE,
        "linear SVM",
        lambda z, v: np.minimum(np.maximum(z, 1), z + v),
        has_margin=True,
        kinked=True,
        newton_steps=20,
        solve_seconds=1.2e-5,
    ),
    "squared_hinge": LossFunction(
        Loss.SQUARED_HINGE,
        "linear SVM with the squared hinge",
        lambda z, v: z + np.maximum(1 - z, 0) * (2 * v / (1 + 2 * v)),
        has_margin=True,
    ),
    "square": LossFunction(
        Loss.SQUARE,
        "ridge classifier",
        lambda z, v: z + (1 - z) * (2 * v / (1 + 2 * v)),
        monotone=False,
        newton_steps=2,
    ),
}
"""`auto` is not among them: the kernel turns it into one."""

PENALISED = [kind for kind, loss in LOSSES.items() if not loss.hard]
"""The learners that take a C."""

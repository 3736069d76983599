"""Each loss's derivatives, for really fitting a model."""

from typing import Any

import numpy as np

from tauwise_solver.kernel.problem import Loss

# The hinge's corner is rounded off over about this share of the margin.
_ROUNDED = 0.05


def loss_derivatives(loss: Loss, t: Any) -> tuple[Any, Any, Any]:
    """The value, slope and curvature of any loss but the hard margin, at a number or an array."""
    if loss in (Loss.LOGISTIC, Loss.HINGE):
        corner, width = (1.0, _ROUNDED) if loss == Loss.HINGE else (0.0, 1.0)
        value = np.logaddexp(0.0, (corner - t) / width)
        wrong = -np.expm1(-value)
        return value * width, -wrong, wrong * np.exp(-value) / width
    active = (t < 1) | (loss == Loss.SQUARE)
    return active * (1 - t) ** 2, active * 2 * (t - 1), active * 2.0

"""Each loss at a single margin, for fits to a handful of numbers."""

import math

from tauwise_solver.kernel.compilation import jitable
from tauwise_solver.kernel.problem import Loss

# The hinge's corner is rounded off over about this share of the margin.
_ROUNDED = 0.05


@jitable
def derivatives(loss: Loss, t: float) -> tuple[float, float, float]:
    """The value, slope and curvature of any loss but the hard margin."""
    if loss == Loss.LOGISTIC:
        return _logistic(t)
    if loss == Loss.HINGE:
        value, slope, curvature = _logistic((t - 1) / _ROUNDED)
        return value * _ROUNDED, slope, curvature / _ROUNDED
    if loss == Loss.SQUARED_HINGE and t > 1:
        return 0.0, 0.0, 0.0
    return (1 - t) ** 2, 2 * (t - 1), 2.0


@jitable
def _logistic(t: float) -> tuple[float, float, float]:
    small = math.exp(-abs(t))
    wrong = (small if t > 0 else 1.0) / (1 + small)
    return max(-t, 0.0) + math.log1p(small), -wrong, small / (1 + small) ** 2

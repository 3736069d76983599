"""An exponential that the compiler can apply to several numbers at once.

A call to the C library's stops a loop from being vectorised, and those calls are most of what the
logistic loss's quadrature costs.
"""

import math

import numpy as np
from numba.extending import overload, register_jitable

from tauwise_solver.kernel.compilation import OPTIONS

_INLINED = OPTIONS | {"fastmath": {"contract"}, "forceinline": True}
inlined = register_jitable(**_INLINED)
"""For a function inside a vectorised loop, whose arithmetic must keep the order written."""
vectorised = register_jitable(**OPTIONS, fastmath={"contract", "reassoc"})
"""For a loop whose sums may be taken in any order."""

_TAYLOR = tuple(1 / math.factorial(power) for power in range(12, -1, -1))
# Adding this rounds to a whole number, and leaves that number's exponent field in the low bits.
_ROUNDER = 1.5 * 2**52 + 1023
# log 2 in two parts, the first short enough that its whole multiples are exact.
_LOG_TWO, _LOG_TWO_REST = 0.6931471803691238, 1.9082149292705877e-10


def exp_of_minus(x: float) -> float:
    """e⁻ˣ for x ≥ 0. Compiled code uses `by_series`, which is slow to interpret."""
    return math.exp(-min(x, 700.0))


def by_series(x: float) -> float:
    """The same to the last bit or two, as 2ᵏ times a Taylor series in what is left."""
    x = -min(x, 700.0)
    rounded = np.float64(x * (1 / math.log(2)) + _ROUNDER)
    k = rounded - _ROUNDER
    rest, series = x - k * _LOG_TWO - k * _LOG_TWO_REST, 0.0
    for coefficient in _TAYLOR:
        series = series * rest + coefficient
    return float(series * np.int64(rounded.view(np.int64) << 52).view(np.float64))


overload(exp_of_minus, jit_options=_INLINED, strict=False)(lambda x: by_series)

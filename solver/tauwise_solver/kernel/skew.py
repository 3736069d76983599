"""A skewed stand-in for the standard normal: exp(κ·G), moved to mean 0 and variance 1."""

import math

from tauwise_solver.kernel.compilation import jitable


@jitable
def skew_with(skewness: float) -> float:
    """The κ that gives this skewness."""
    variation = 2 * math.sinh(math.asinh(skewness / 2) / 3)
    return math.copysign(math.sqrt(math.log1p(variation * variation)), skewness)


@jitable
def from_normal(x: float, skew: float) -> float:
    """The quantile that matches the standard normal's at x."""
    if skew == 0:
        return x
    return math.expm1(skew * x - skew * skew / 2) / _variation(skew)


@jitable
def to_normal(quantile: float, skew: float) -> float:
    """The inverse of `from_normal`; infinite beyond the short tail's end."""
    if skew == 0:
        return quantile
    ratio = quantile * _variation(skew)
    return (math.log1p(ratio) if ratio > -1 else -math.inf) / skew + skew / 2


@jitable
def log_density(quantile: float, skew: float) -> float:
    """Less the constant log √(2π)."""
    x = to_normal(quantile, skew)
    if skew == 0 or math.isinf(x):
        return -0.5 * x * x
    return -0.5 * x * x - skew * x + skew * skew / 2 + math.log(_variation(skew) / skew)


@jitable
def _variation(skew: float) -> float:
    return math.copysign(math.sqrt(math.expm1(skew * skew)), skew)

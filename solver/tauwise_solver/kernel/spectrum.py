"""All that the equations see of the data at a given z: four sums, and each class's spread."""

import math

from tauwise_solver.kernel.dual import Dual, chain, constant, exp
from tauwise_solver.kernel.problem import Array


def sums_at(blocks: Array, z: float, log_z: Dual) -> tuple[Dual, Dual, Dual, Dual]:
    """Over blocks of variance s, with k dimensions and signal μ:

    T = Σ k·s/(s+z)     T₂ = Σ k·s²/(s+z)²     A = Σ μ²/(s+z)     A₂ = Σ μ²·s/(s+z)²
    """
    t = t2 = a = a2 = t_slope = t2_slope = a_slope = a2_slope = 0.0
    for j in range(len(blocks)):
        inverse = 1 / (blocks[j, 0] + z)
        kept, shrunk = blocks[j, 0] * inverse, z * inverse
        noise, signal = blocks[j, 1] * kept, blocks[j, 2] * inverse
        t += noise
        t2 += noise * kept
        a += signal
        a2 += signal * kept
        t_slope -= noise * shrunk
        t2_slope -= 2 * noise * kept * shrunk
        a_slope -= signal * shrunk
        a2_slope -= 2 * signal * kept * shrunk
    T, T2 = chain(t, t_slope, log_z), chain(t2, t2_slope, log_z)
    return T, T2, chain(a, a_slope, log_z), chain(a2, a2_slope, log_z)


def spread_at(spreads: Array, sign: float, log_z: Dual) -> tuple[Dual, Dual]:
    """The factors on a class's prox parameter and on the standard deviation of its scores."""
    if len(spreads) == 0:
        return constant(1.0), constant(1.0)
    column = 1 if sign > 0 else 3
    log_prox = _interpolate(spreads, column, log_z)
    return exp(log_prox), exp(_interpolate(spreads, column + 1, log_z) * 0.5)


def spread_values(spreads: Array, sign: float, z: float) -> tuple[float, float]:
    """The same as plain numbers. z may be 0 or infinite."""
    if len(spreads) == 0:
        return 1.0, 1.0
    prox, std = spread_at(spreads, sign, constant(math.log(z) if z > 0 else -math.inf))
    return prox.value, std.value


def _interpolate(table: Array, column: int, x: Dual) -> Dual:
    """Linear in the first column, and constant beyond its ends."""
    if not x.value > table[0, 0]:
        return constant(table[0, column])
    for i in range(1, len(table)):
        if x.value <= table[i, 0]:
            slope = (table[i, column] - table[i - 1, column]) / (table[i, 0] - table[i - 1, 0])
            return chain(table[i, column] + slope * (x.value - table[i, 0]), slope, x)
    return constant(table[-1, column])

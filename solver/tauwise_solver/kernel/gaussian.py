"""The standard normal distribution, kept accurate far into its lower tail."""

import math

import numpy as np

_LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)
_TAIL = -5.0

# Gauss–Legendre quadrature on [0, 1].
_nodes, _weights = np.polynomial.legendre.leggauss(16)
NODES, WEIGHTS = (_nodes + 1) / 2, _weights / 2


def pdf(x: float) -> float:
    return math.exp(-0.5 * x * x - _LOG_ROOT_TWO_PI)


def cdf(x: float) -> float:
    return 0.5 * math.erfc(-x * math.sqrt(0.5))


def rough_quantile(share: float) -> float:
    """Φ⁻¹ to three decimals, and always finite (Abramowitz and Stegun, 26.2.23)."""
    t = math.sqrt(-2 * math.log(max(min(share, 1 - share), 1e-300)))
    size = t - (2.515517 + t * (0.802853 + t * 0.010328)) / (
        1 + t * (1.432788 + t * (0.189269 + t * 0.001308))
    )
    return math.copysign(size, share - 0.5)


def partial_moments(x: float) -> tuple[float, float, float, float]:
    """φ(x), Φ(x), g₁(x) and g₂(x), where gₖ(x) = E[(G + x)₊ᵏ]."""
    density, mass = pdf(x), cdf(x)
    if x < _TAIL:
        first, second = _tail_ratios(x)
        return density, mass, mass * first, mass * first * second
    g1 = x * mass + density
    return density, mass, g1, x * g1 + mass


def log_g1(x: float) -> tuple[float, float, float]:
    """log g₁(x) and its first two derivatives, even where g₁ itself underflows."""
    if x < _TAIL:
        first, _ = _tail_ratios(x)
        value = math.log(first / (first - x)) - 0.5 * x * x - _LOG_ROOT_TWO_PI
        return value, 1 / first, 1 - x / first - 1 / first**2
    density, mass, g1, _ = partial_moments(x)
    return math.log(g1), mass / g1, density / g1 - (mass / g1) ** 2


def _tail_ratios(x: float) -> tuple[float, float]:
    """g₁/Φ and g₂/g₁ by their continued fraction: the closed forms cancel in the tail."""
    ratio = 0.0
    for order in range(8 + int(-110 / x), 1, -1):
        ratio = order / (ratio - x)
    return 1 / (ratio - x), ratio

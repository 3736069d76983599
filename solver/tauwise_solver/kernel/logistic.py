"""The moments of the logistic loss's prox residual u, by quadrature.

The integral runs over the training margin t, in which the test margin Z = t − v·sigmoid(−t) is
explicit. So no node needs an inner solve, and a large v, which bends t sharply as a function of
Z, costs no accuracy. Panels follow both the Gaussian and the sigmoid, for about 12 digits.

Most of the cost is in exponentials. A call to the C library's would stop the loop from being
vectorised, so it has its own.
"""

import math

import numpy as np

from tauwise_solver.kernel.compilation import declare
from tauwise_solver.kernel.dual import Dual, chain, chain2
from tauwise_solver.kernel.gaussian import NODES, WEIGHTS
from tauwise_solver.kernel.problem import Pair
from tauwise_solver.kernel.prox_residual import ResidualMoments

_TAYLOR = tuple(1 / math.factorial(power) for power in range(12, -1, -1))
# Adding this rounds to a whole number, and leaves that number's exponent field in the low bits.
_ROUNDER = 1.5 * 2**52 + 1023
# log 2 in two parts, the first short enough that its whole multiples are exact.
_LOG_TWO, _LOG_TWO_REST = 0.6931471803691238, 1.9082149292705877e-10
_REACH = 7.3  # standard deviations; less than 1e-12 of the mass lies beyond
_PANEL_IN_STDS = 5.4
_PANEL_IN_T = 3.2
_FADED = 40.0  # past the knee; u is lost in rounding there, and only the Gaussian is left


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


_Integrals = tuple[float, ...]
"""Of 1, of p = u/v, and of h = −du/dZ and its derivative h′, against the Gaussian G."""


def logistic_moments(gap: Dual, s: Dual, v: Dual, stride: float = 1.0) -> ResidualMoments:
    """A `stride` of 2 doubles the panels and shortens their reach, for half the digits."""
    centre, std, strength = 1 - gap.value, s.value, v.value
    # u fades beyond Z = knee, and saturates at v below Z = −v − knee.
    knee = max(math.log(strength), 0.0)
    farthest = knee + 15 * std + 150  # keeps a wild iterate from underflowing
    centre = min(max(centre, -strength - farthest), farthest)
    std = max(std, 1e-11 * (abs(centre) + 50))  # a narrower Gaussian is lost in rounding
    # Where u or its slack is exponentially small, the integrand peaks toward the knee.
    below = min(2 * std, max((centre - knee) / std, 0.0), 20.0)
    above = min(std, max((-strength - knee - centre) / std, 0.0), 20.0)

    sums: _Integrals = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    # Z(−t) = −v − Z(t), so negative t is the same walk from a mirrored centre.
    sums = _add_half_line(sums, 1.0, centre, std, strength, (below, above), stride)
    sums = _add_half_line(sums, -1.0, -strength - centre, std, strength, (above, below), stride)

    # Dividing by the computed mass cancels the rounding of Z when s is tiny.
    mass, p, not_p, p2, h, h2, ph, p2h, gph, dh, pdh, gdh = sums
    k, w, inputs = 1 / mass, strength, (gap, s, v)
    return ResidualMoments(
        _expectation(k, w * p, (h, -std * dh, p - ph), inputs),
        _expectation(k * w, w * p2, (2 * ph, -2 * gph, 2 * (p2 - p2h)), inputs),
        _expectation(k, h, (-dh, gdh, (h - h2) / w + pdh), inputs),
        _expectation(k, w * not_p, (-h, std * dh, not_p + ph), inputs),
    )


def _expectation(
    factor: float, value: float, slopes: tuple[float, ...], inputs: tuple[Dual, ...]
) -> Dual:
    """factor·value, given its partial derivatives in the gap, s and v."""
    gap, s, v = inputs
    return (chain2(value, slopes[0], gap, slopes[1], s) + chain(0.0, slopes[2], v)) * factor


def _add_half_line(
    sums: _Integrals, sign: float, centre: float, std: float, v: float, extra: Pair, stride: float
) -> _Integrals:
    """Add the part where sign·t ≥ 0, reaching `extra` further than usual below and above."""
    knee, reach = max(math.log(v), 0.0), _REACH - 2 * (stride - 1)
    first, last = centre - (reach + extra[0]) * std, centre + (reach + extra[1]) * std
    panel = stride * _PANEL_IN_STDS * std / (1 + 0.15 * max(extra))
    start = _just_below_prox(first, v, knee, 0.1 * std)
    margin, rate = _test_margin(start, v)
    while margin < last:
        # Z is concave here, so its rate at the panel's start alone would give too short a panel.
        past = max(start - knee, 0.0)
        longest = stride * _PANEL_IN_T + past if past < _FADED else math.inf
        _, rate = _test_margin(start + 0.5 * min(panel / rate, longest), v)
        length = min(panel / rate, longest)
        sums = _add_panel(sums, sign, centre, sign / std, v, start, length)
        start += length
        margin, rate = _test_margin(start, v)
    return sums


def _add_panel(
    sums: _Integrals, sign: float, centre: float, unit: float, v: float, start: float, length: float
) -> _Integrals:
    mass, p1, not_p, p2, h1, h2, ph, p2h, gph, dh1, pdh, gdh = sums
    for i in range(len(NODES)):
        small, g = _node(start + length * NODES[i], v, centre, unit)
        p, q = (small, 1 - small) if sign > 0 else (1 - small, small)
        stretch = 1 + v * p * q
        weight = length * WEIGHTS[i] * exp_of_minus(0.5 * g * g)
        h = weight * v * p * q
        share = 1 / stretch
        dh = h * share * share * (p - q)
        weight *= stretch
        mass += weight
        p1 += weight * p
        not_p += weight * q
        p2 += weight * p * p
        h1 += h
        h2 += h * (1 - share)
        ph += h * p
        p2h += h * p * p
        gph += h * p * g
        dh1 += dh
        pdh += dh * p
        gdh += dh * g
    return mass, p1, not_p, p2, h1, h2, ph, p2h, gph, dh1, pdh, gdh


def _node(t: float, v: float, centre: float, unit: float) -> tuple[float, float]:
    """sigmoid(−t), and the Gaussian deviate that training carries to t."""
    small = exp_of_minus(t)
    small /= 1 + small
    return small, (t - v * small - centre) * unit


def _just_below_prox(margin: float, v: float, knee: float, tolerance: float) -> float:
    """A t ≥ 0 whose Z is just under `margin`. Newton on a concave function never overshoots."""
    t = max(margin, 0.0)
    room = knee + 1 - margin
    if room > 1 and v > 2 * room:
        t = max(t, math.log(v / room - 1))
    for _ in range(50):
        reached, rate = _test_margin(t, v)
        if not margin - reached > tolerance:
            break
        t += (margin - reached) / rate
    return t


def _test_margin(t: float, v: float) -> tuple[float, float]:
    """Z and dZ/dt."""
    p = 1 / (1 + math.exp(min(t, 700.0)))
    return t - v * p, 1 + v * p * (1 - p)


# A panel's sums may be taken in any order. A node's arithmetic must keep the order written.
declare(_add_panel, fastmath={"contract", "reassoc"})
declare(_node, fastmath={"contract"}, forceinline=True)
declare(exp_of_minus, lambda _: by_series, fastmath={"contract"}, forceinline=True)

"""How far training moves a row's own score, for the losses where that has closed moments.

A row whose test margin would be Z ~ N(1 − gap, s²) has the training margin prox(Z), for the
proximal map of v·loss. The prox residual is u = prox(Z) − Z.
"""

from typing import NamedTuple

from tauwise_solver.kernel.dual import Dual, at_least, chain, constant
from tauwise_solver.kernel.gaussian import NODES, WEIGHTS, partial_moments, pdf

# No solution has a class this far outside its margin; an iterate that does must not underflow.
_FARTHEST = -20.0


class ResidualMoments(NamedTuple):
    mean: Dual
    """E[u]"""
    square: Dual
    """E[u²]"""
    slope: Dual
    """E[−du/dZ]"""
    slack: Dual
    """v − E[u], without cancellation, for the losses whose u cannot exceed v."""


def margin_moments(gap: Dual, s: Dual) -> ResidualMoments:
    """A hard margin: u = (1 − Z)₊."""
    mass, g1, g2 = _partial_moments(at_least(gap / s, _FARTHEST))
    return ResidualMoments(s * g1, s * s * g2, mass, constant(0.0))


def square_moments(gap: Dual, s: Dual) -> ResidualMoments:
    """The square loss at v = ∞: u = 1 − Z."""
    return ResidualMoments(gap, gap * gap + s * s, constant(1.0), constant(0.0))


def softened(moments: ResidualMoments, v: Dual) -> ResidualMoments:
    """A quadratic loss moves a row only 2v/(1 + 2v) of the way that a constraint would."""
    rest = 1 / (1 + 2 * v.value)
    share = chain(2 * v.value * rest, 2 * rest * rest, v)
    return ResidualMoments(
        moments.mean * share, moments.square * share * share, moments.slope * share, moments.slack
    )


def hinge_moments(gap: Dual, s: Dual, v: Dual) -> ResidualMoments:
    """The hinge: u is 1 − Z clipped to [0, v]."""
    # v − u is the residual of the mirror-image problem. Work with the smaller of the two.
    mirrored = gap.value > 0.5 * v.value
    x = at_least((v - gap if mirrored else gap) / s, _FARTHEST)
    slope, first, second = clipped_moments(x, v / s)
    mean, square = s * first, s * s * second
    if mirrored:
        return ResidualMoments(v - mean, v * (v - mean * 2.0) + square, slope, mean)
    return ResidualMoments(mean, square, slope, v - mean)


def clipped_moments(x: Dual, cap: Dual) -> tuple[Dual, Dual, Dual]:
    """P(0 < G + x < cap), and the first two moments of G + x clipped to [0, cap]."""
    capped, g1_capped, g2_capped = _partial_moments(x - cap)
    if cap.value * (1 + abs(x.value)) > 1:
        mass, g1, g2 = _partial_moments(x)
        return mass - capped, g1 - g1_capped, g2 - g2_capped - cap * g1_capped * 2.0
    # Those differences cancel when the cap is small, so integrate across it instead.
    between = first = second = constant(0.0)
    for i in range(len(NODES)):
        point = x - cap * NODES[i]
        density = WEIGHTS[i] * pdf(point.value)
        part = chain(density, -point.value * density, point)
        between = between + part
        first = first + part * NODES[i]
        second = second + part * NODES[i] ** 2
    return cap * between, cap * (cap * first + capped), cap * cap * (cap * second + capped)


def _partial_moments(x: Dual) -> tuple[Dual, Dual, Dual]:
    density, mass, g1, g2 = partial_moments(x.value)
    return chain(mass, density, x), chain(g1, mass, x), chain(g2, 2 * g1, x)

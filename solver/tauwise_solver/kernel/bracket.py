"""Chandrupatla's bracketed root finder, as steps that the caller's own loop drives.

numba cannot cache code that is passed a function, so the caller evaluates and this proposes.
"""

import math
from typing import NamedTuple


class Bracket(NamedTuple):
    """The latest point a, a point b of the opposite sign, and the point c last discarded."""

    a: float
    f_a: float
    b: float
    f_b: float
    c: float
    f_c: float


def bracket_of(a: float, f_a: float, b: float, f_b: float) -> Bracket:
    return Bracket(a, f_a, b, f_b, math.nan, math.nan)


def width(bracket: Bracket) -> float:
    return abs(bracket.b - bracket.a)


def propose(bracket: Bracket, tolerance: float) -> float:
    """Inverse quadratic interpolation where the three points allow it, else the midpoint."""
    a, f_a, b, f_b, c, f_c = bracket
    spacing, rise = (a - b) / (c - b), (f_a - f_b) / (f_c - f_b)
    share = 0.5
    if rise * rise < spacing and (1 - rise) ** 2 < 1 - spacing:
        share = f_a / (f_b - f_a) * f_c / (f_b - f_c)
        share += (c - a) / (b - a) * f_a / (f_c - f_a) * f_b / (f_c - f_b)
    # Stepping at least this far closes the bracket from both sides once the root is found.
    least = 0.5 * tolerance / width(bracket)
    return a + min(max(share, least), 1 - least) * (b - a)


def narrow(bracket: Bracket, x: float, f_x: float) -> Bracket:
    a, f_a, b, f_b, _, _ = bracket
    if (f_x > 0) == (f_a > 0):
        return Bracket(x, f_x, b, f_b, a, f_a)
    return Bracket(x, f_x, a, f_a, b, f_b)

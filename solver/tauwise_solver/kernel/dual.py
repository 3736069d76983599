"""Numbers that carry their derivatives, so that writing an equation also writes its Jacobian."""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from tauwise_solver.kernel.compilation import declare

Vector = tuple[float, float, float, float]


class Dual(NamedTuple):
    """A value, and its partial derivatives in the four unknowns."""

    value: float
    d0: float
    d1: float
    d2: float
    d3: float

    def __add__(self, other: "Dual | float") -> "Dual":  # type: ignore[override]
        a, b = lift(self), lift(other)
        return chain2(a.value + b.value, 1.0, a, 1.0, b)

    def __sub__(self, other: "Dual | float") -> "Dual":
        a, b = lift(self), lift(other)
        return chain2(a.value - b.value, 1.0, a, -1.0, b)

    def __mul__(self, other: "Dual | float") -> "Dual":  # type: ignore[override]
        a, b = lift(self), lift(other)
        return chain2(a.value * b.value, b.value, a, a.value, b)

    def __truediv__(self, other: "Dual | float") -> "Dual":
        a, b = lift(self), lift(other)
        inverse = 1 / b.value
        return chain2(a.value * inverse, inverse, a, -a.value * inverse * inverse, b)


def lift(x: Dual | float) -> Dual:
    return x if isinstance(x, Dual) else constant(x)


def constant(value: float) -> Dual:
    return Dual(value, 0.0, 0.0, 0.0, 0.0)


def chain(value: float, slope: float, x: Dual) -> Dual:
    """f(x), given the value and the derivative of f there."""
    return Dual(value, slope * x.d0, slope * x.d1, slope * x.d2, slope * x.d3)


def chain2(value: float, slope_x: float, x: Dual, slope_y: float, y: Dual) -> Dual:
    """f(x, y), given the value and the partial derivatives of f there."""
    return Dual(
        value,
        slope_x * x.d0 + slope_y * y.d0,
        slope_x * x.d1 + slope_y * y.d1,
        slope_x * x.d2 + slope_y * y.d2,
        slope_x * x.d3 + slope_y * y.d3,
    )


def exp(x: Dual) -> Dual:
    value = math.exp(x.value)
    return chain(value, value, x)


def log_ratio(x: Dual, y: Dual) -> Dual:
    return chain2(math.log(x.value / y.value), 1 / x.value, x, -1 / y.value, y)


def at_least(x: Dual, floor: float) -> Dual:
    return x if x.value > floor else constant(floor)


def extrapolate(x: Dual, step: Vector) -> float:
    """The value after a small step in the unknowns."""
    return x.value + x.d0 * step[0] + x.d1 * step[1] + x.d2 * step[2] + x.d3 * step[3]


def moved(point: Vector, step: Vector, share: float) -> Vector:
    """point + share·step"""
    return (
        point[0] + share * step[0],
        point[1] + share * step[1],
        point[2] + share * step[2],
        point[3] + share * step[3],
    )


def _is_dual(numba_type: Any) -> bool:
    return getattr(numba_type, "instance_class", None) is Dual


def _teach_numba(operation: Callable[..., Any]) -> None:
    """numba ignores a named tuple's methods, so point it to the one for `operation`."""
    method = getattr(Dual, f"__{operation.__name__}__")

    declare(operation, lambda self, *_: method if _is_dual(self) else None)


declare(lift, lambda x: (lambda x: x) if _is_dual(x) else (lambda x: constant(x)))
for _operation in (operator.add, operator.sub, operator.mul, operator.truediv):
    _teach_numba(_operation)

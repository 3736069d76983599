"""How a threshold is written, in the report and on the charts."""

import math

# Enough to tell any two floats apart.
_MOST_DIGITS = 17


def printed_threshold(value: float, spread: float) -> str:
    """`value` to a hundredth of `spread` or finer, as text that Python reads as a number.

    A fixed count of digits will not do: under a strong penalty the scores lie within 0.001 of
    each other, far from 0. Give the smaller of the classes' standard deviations as the spread.
    """
    if not (0 < spread < math.inf and math.isfinite(value)):
        return repr(float(value))
    decimals = max(0, math.ceil(2 - math.log10(spread)))
    if decimals > _MOST_DIGITS:
        return repr(float(value))
    return f"{value:z.{decimals}f}"

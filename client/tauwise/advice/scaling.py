"""Whether to standardise. Columns that are all numbers stay as they are unless that does harm, so
that C and the threshold refer to the file itself."""

from collections.abc import Callable
from dataclasses import dataclass

from tauwise.advice.forecast import Forecast
from tauwise.tables.features import features_of, is_plain, scale_ratios
from tauwise.tables.options import AdviceOptions
from tauwise.tables.table import Table

# From this ratio one penalty cannot suit all the columns, and optimisers slow down.
_UNEVEN = 100
# The loss's curvature spans the ratio's square, which from here is lost in rounding.
_BEYOND_PRECISION = 1e7
_VALUES_QUICK_TO_FIT = 2_000_000
# A balanced error is clearly worse if it is so by both: this much, and this share of it.
_CLEARLY, _CLEARLY_RELATIVE = 0.01, 0.1


@dataclass(frozen=True)
class Scaled:
    forecast: Forecast
    standardize: bool
    uneven: bool = False
    """Whether the columns were left as they are although their scales differ widely."""


def scaled_as_needed(
    table: Table, options: AdviceOptions, forecast: Callable[[bool], Forecast]
) -> Scaled:
    """`forecast` is given whether to standardise."""
    if options.standardize is not None or not is_plain(table):
        standardize = options.standardize is not False
        return Scaled(forecast(standardize), standardize)
    matrix = features_of(table, standardize=False)
    to_median, to_least = scale_ratios(matrix)
    uneven = to_median > _UNEVEN
    # libsvm would take hours over uneven columns, and the others minutes over many.
    quick = options.learner in ("logistic", "square") and matrix.size <= _VALUES_QUICK_TO_FIT
    if uneven and (to_least > _BEYOND_PRECISION or not quick):
        return Scaled(forecast(True), True)

    raw = forecast(False)
    if not raw.converged and to_least > _UNEVEN:
        return Scaled(forecast(True), True)
    # A C that was given is meant for the columns as they are.
    if uneven and options.C is None:
        other = forecast(True)
        gain = raw.balanced_error - other.balanced_error
        if gain > max(_CLEARLY, _CLEARLY_RELATIVE * raw.balanced_error):
            return Scaled(other, True)
    return Scaled(raw, False, uneven)

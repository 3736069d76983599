"""The statistics in a profile: a few columns along a grid of ridge values t.

S is the scatter of the rows r about their class means, and Δ the minority's mean less the
majority's.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from tauwise._typing import Array
from tauwise.data.labels import Label, minority_of
from tauwise.profile.copies import share_of_copies
from tauwise.profile.curves import Curves
from tauwise.profile.discriminant import left_out_errors

VERSION, MULTICLASS_VERSION = 2, 2
# Quantiles are kept of this many rows of each class, to this many decimals.
_QUANTILE_ROWS, _DECIMALS = 17, 4
# With more degrees of freedom than this for each minority row, the solver has no use for them.
_MOST_FREEDOM = 2
# Once this share of all the degrees of freedom is spent, a smaller ridge changes little.
_SATURATED = 0.9
# Scores further from the median than this many 90% ranges: 8 standard deviations of a Gaussian.
_WILD = 2.5


def profile_of(curves: Curves, labels: list[Label]) -> dict[str, Any]:
    """The profile of two classes, or of more."""
    return (binary_profile if len(labels) == 2 else multiclass_profile)(curves, labels)


def binary_profile(curves: Curves, labels: list[Label]) -> dict[str, Any]:
    """The profile of two classes."""
    minority = minority_of(curves.counts)
    majority = 1 - minority
    gram, places = curves.gram, _quantile_ridges(curves)
    separation = (gram[:, 0, 0] + gram[:, 1, 1] - 2 * gram[:, 0, 1]).clip(0)
    profile = {
        "kind": "profile",
        "version": VERSION,
        "labels": {"minority": labels[minority], "majority": labels[majority]},
        "d": curves.d,
        "rank": curves.rank,
        "trace": curves.trace,
        "ridge": curves.ridge.tolist(),
        "separation": separation.tolist(),
        "quantile_ridges": places.tolist(),
    }
    for name, k in (("minority", minority), ("majority", majority)):
        fitted = curves.projection[k] if minority == 1 else -curves.projection[k]
        left_out = np.sort(_left_out_scores(curves, k, fitted, 1 if k == minority else -1), axis=0)
        variance, skewness, kurtosis = _moments(left_out)
        kept, mean = _kept_rows(len(fitted)), float(k == minority)
        profile |= {
            f"n_{name}": int(curves.counts[k]),
            f"copies_{name}": share_of_copies(curves, k),
            f"df_{name}": curves.df[k].tolist(),
            f"variance_{name}": variance.tolist(),
            f"skewness_{name}": skewness.tolist(),
            f"kurtosis_{name}": kurtosis.tolist(),
            f"positions_{name}": ((kept + 0.5) / len(fitted)).tolist(),
            f"fitted_{name}": _table(
                np.sort(fitted[:, places], axis=0)[kept], separation[places], mean
            ),
            f"left_out_{name}": _table(left_out[kept][:, places], separation[places], mean),
        }
    return profile


def multiclass_profile(curves: Curves, labels: list[Label]) -> dict[str, Any]:
    """The profile of three or more classes, in sorted label order."""
    return {
        "kind": "multiclass_profile",
        "version": MULTICLASS_VERSION,
        "labels": labels,
        "counts": curves.counts.tolist(),
        "d": curves.d,
        "trace": curves.trace,
        "ridge": curves.ridge.tolist(),
        "df": curves.df.tolist(),
        "gram": curves.gram.tolist(),
        "errors": left_out_errors(curves),
    }


def _quantile_ridges(curves: Curves) -> NDArray[np.intp]:
    """Every other place in the grid, over the stretch where the discriminant turns."""
    places, df = np.arange(1, len(curves.ridge), 2), curves.df.sum(axis=0)
    first = np.sum(df[places] > min(_SATURATED * df[0], _MOST_FREEDOM * curves.counts.min()))
    return places[min(max(first - 1, 0), len(places) - 2) : -1]


def _kept_rows(rows: int) -> NDArray[np.intp]:
    """Places among sorted rows, from the first to the last, evenly spaced as normal deviates."""
    if rows <= _QUANTILE_ROWS:
        return np.arange(rows)
    deviates = np.linspace(1, -1, _QUANTILE_ROWS) * ndtri(0.5 / rows)
    return np.unique((ndtr(deviates) * rows).astype(np.intp))


def _table(scores: Array, separation: Array, mean: float) -> list[float]:
    """Ridge by ridge, in units of the distance between the class means."""
    scaled = scores / np.where(separation > 0, separation, np.inf) + mean
    return list(scaled.T.clip(-1e9, 1e9).round(_DECIMALS).ravel().tolist())


def _left_out_scores(curves: Curves, k: int, fitted: Array, sign: int) -> Array:
    """(rows, t): each row's score along the ridge discriminant fitted without it.

    With h = rᵀ(S + t)⁻¹r and n rows in the class, it is
    (rᵀ(S + t)⁻¹Δ − sign·h/(n − 1)) / (1 − h·n/(n − 1)).
    """
    leverage, n = curves.leverage[k], curves.counts[k]
    # A row that alone spans a direction leaves a denominator near 0, where rounding could turn
    # its sign. It is never less than this.
    least = curves.ridge / (curves.ridge + curves.largest)
    slack = np.maximum(1 - leverage * n / (n - 1), least)
    return np.asarray((fitted - sign * leverage / (n - 1)) / slack)


def _moments(scores: Array) -> tuple[Array, Array, Array]:
    """Each sorted column's variance and skewness, with wild scores drawn in, and its excess
    kurtosis with them left alone. One outlier's left-out score can outweigh all the others."""
    low, middle, high = (scores[round(q * (len(scores) - 1))] for q in (0.05, 0.5, 0.95))
    reach = np.where(high > low, _WILD * (high - low), np.inf)
    std, tamed = _standardised(scores.clip(middle - reach, middle + reach))
    squares = _standardised(scores)[1] ** 2
    return (
        std**2 * len(scores) / (len(scores) - 1),
        (tamed * tamed * tamed).mean(axis=0),
        (squares * squares).mean(axis=0) - 3 * (std > 0),
    )


def _standardised(scores: Array) -> tuple[Array, Array]:
    deviations = scores - scores.mean(axis=0)
    std = np.sqrt((deviations * deviations).mean(axis=0))
    return std, deviations / np.where(std > 0, std, 1)

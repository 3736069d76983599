"""The statistics in a profile: a few columns along a grid of ridge values t.

S is the scatter of the rows r about their class means, and Δ the minority's mean less the
majority's.
"""

from typing import Any

import numpy as np

from tauwise.summary.centred import Array
from tauwise.summary.copies import share_of_copies
from tauwise.summary.curves import Curves
from tauwise.summary.labels import Label

VERSION = 1
# Scores further from the median than this many 90% ranges: 8 standard deviations of a Gaussian.
_WILD = 2.5


def profile_of(curves: Curves, labels: list[Label]) -> dict[str, Any]:
    """The profile of two classes, or of more."""
    return (binary_profile if len(labels) == 2 else multiclass_profile)(curves, labels)


def binary_profile(curves: Curves, labels: list[Label]) -> dict[str, Any]:
    """The profile of two classes. Of two equal ones the later label is the minority."""
    minority, majority = (0, 1) if curves.counts[0] < curves.counts[1] else (1, 0)
    gram = curves.gram
    profile = {
        "kind": "profile",
        "version": VERSION,
        "labels": {"minority": labels[minority], "majority": labels[majority]},
        "d": curves.d,
        "rank": curves.rank,
        "trace": curves.trace,
        "ridge": curves.ridge.tolist(),
        "separation": (gram[:, 0, 0] + gram[:, 1, 1] - 2 * gram[:, 0, 1]).clip(0).tolist(),
    }
    for name, k in (("minority", minority), ("majority", majority)):
        scores = _left_out_scores(curves, k, minority)
        variance, skewness, kurtosis = _moments(scores)
        profile |= {
            f"n_{name}": int(curves.counts[k]),
            f"copies_{name}": share_of_copies(curves.shape, k),
            f"df_{name}": curves.df[k].tolist(),
            f"variance_{name}": variance.tolist(),
            f"skewness_{name}": skewness.tolist(),
            f"kurtosis_{name}": kurtosis.tolist(),
        }
    return profile


def multiclass_profile(curves: Curves, labels: list[Label]) -> dict[str, Any]:
    """The profile of three or more classes, in sorted label order."""
    return {
        "kind": "multiclass_profile",
        "version": VERSION,
        "labels": labels,
        "counts": curves.counts.tolist(),
        "d": curves.d,
        "trace": curves.trace,
        "ridge": curves.ridge.tolist(),
        "df": curves.df.tolist(),
        "gram": curves.gram.tolist(),
    }


def _left_out_scores(curves: Curves, k: int, minority: int) -> Array:
    """(rows, t): each row's score along the ridge discriminant fitted without it.

    With h = rᵀ(S + t)⁻¹r and n rows in the class, it is
    (rᵀ(S + t)⁻¹Δ − sign·h/(n − 1)) / (1 − h·n/(n − 1)).
    """
    leverage, n, sign = curves.leverage[k], curves.counts[k], 1 if k == minority else -1
    projection = curves.projection[k] if minority == 1 else -curves.projection[k]
    # A row that alone spans a direction leaves a denominator near 0, where rounding could turn
    # its sign. It is never less than this.
    least = curves.ridge / (curves.ridge + curves.largest)
    slack = np.maximum(1 - leverage * n / (n - 1), least)
    return np.asarray((projection - sign * leverage / (n - 1)) / slack)


def _moments(scores: Array) -> tuple[Array, Array, Array]:
    """Each column's variance and skewness, with wild scores drawn in, and its excess kurtosis with
    them left alone. One outlier's left-out score can outweigh all the others together."""
    ordered = np.sort(scores, axis=0)
    low, middle, high = (ordered[round(q * (len(scores) - 1))] for q in (0.05, 0.5, 0.95))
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

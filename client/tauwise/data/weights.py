"""How much each row counts, and what that says of how common the classes are."""

from typing import Any

import numpy as np

from tauwise._errors import DataError
from tauwise._typing import Array, Codes
from tauwise.constants import CONSTANTS
from tauwise.data.labels import one_per_row


def weights_of(sample_weight: Any, rows: int) -> Array | None:
    """The rows' weights, checked."""
    if sample_weight is None:
        return None
    if np.isscalar(sample_weight):
        sample_weight = np.full(rows, sample_weight)
    values = one_per_row(sample_weight, rows, "sample_weight")
    try:
        weights = values.astype(float)
    except (TypeError, ValueError) as error:
        message = f"sample_weight is not numeric ({error})."
        raise DataError("not_numeric", "sample_weight", message) from None
    if (wrong := ~np.isfinite(weights) | (weights < 0)).any():
        row = wrong.argmax()
        message = f"Row {row} (counting from 0) has the weight {weights[row]:g}. Give 0 or more."
        raise DataError("not_finite", "sample_weight", message)
    if not weights.any():
        message = "Every sample_weight is zero. At least one row of each class must count."
        raise DataError("one_class", "sample_weight", message)
    return weights


def class_shares(of_row: Codes, weights: Array) -> tuple[Array, bool]:
    """Each class's share in deployment, and whether these positive weights leave that in doubt.

    Weights are read as frequencies, except as far as they favour the rare class as a class: that
    is a way to train, and says nothing of how common it is. The reading moves smoothly from one to
    the other, so that a slight change in a weight cannot flip it.
    """
    counts, totals = np.bincount(of_row), np.bincount(of_row, weights)
    means = totals / counts
    favour = np.log(means[counts.argmin()] / means[counts.argmax()])
    spread = np.log(weights / means[of_row]).std()
    for_training = np.interp(favour / max(spread, 1e-12), CONSTANTS.class_weight_ramp, (0, 1))
    # Of classes that are about as common, neither is rare.
    for_training *= np.interp(counts.max() / counts.min(), (1, CONSTANTS.doubtful_odds), (0, 1))
    shares = totals / means**for_training
    by_chance = 3 * spread / np.sqrt(counts.min())
    in_doubt = for_training < 1 and favour > max(np.log(CONSTANTS.doubtful_odds), by_chance)
    return shares / shares.sum(), bool(in_doubt)

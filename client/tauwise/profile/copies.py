"""Find rows that were made from other rows, as oversampling makes them."""

import numpy as np

from tauwise._typing import Array
from tauwise.profile.curves import Curves

_ROWS_TO_SPAN = 256


def share_of_copies(curves: Curves, k: int) -> float:
    """The share of one of two classes' rows that repeat others, or are mixtures of a few."""
    rows, others = curves.rows[k], curves.rows[1 - k]
    repeats = _share_of_repeats(rows)
    if curves.counts[k] > curves.counts[1 - k]:
        return repeats  # Nobody oversamples the larger class.
    # Mixtures span no more than their originals do, which is far less than the other class's rows.
    size = min(len(rows), _ROWS_TO_SPAN)
    span = _span(rows, size, curves.eigenvalues)
    most = min(size - 1, len(curves.eigenvalues))
    if 2 * span < most and 2 * span < _span(others, size, curves.eigenvalues):
        return max(repeats, 1 - (span + 1) / int(curves.counts[k]))
    return repeats


def _share_of_repeats(rows: Array) -> float:
    """Judged along the leading eigenvectors, where rounding is least."""
    leading = rows[np.argsort(rows[:, -1]), -8:]
    gaps = np.abs(np.diff(leading, axis=0)).max(axis=1)
    return float(np.sum(gaps <= 1e-5 * leading[:, -1].std()) / len(rows))


def _span(rows: Array, size: int, eigenvalues: Array) -> int:
    """The rank of `size` rows, whitened so that neither units nor outliers hide a direction."""
    white = rows[np.linspace(0, len(rows) - 1, size).astype(int)] / np.sqrt(eigenvalues)
    white /= np.maximum(np.linalg.norm(white, axis=1, keepdims=True), np.finfo(float).tiny)
    return int(np.sum(np.linalg.eigvalsh(white @ white.T) > 1e-4))

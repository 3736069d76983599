"""Counts, means and within-class scatter, which add up over any split of the rows."""

from typing import Any

import numpy as np
from scipy.linalg import blas, lapack

from tauwise._typing import Array
from tauwise.data.features import Features
from tauwise.profile.centred import Tracker, centre, fits_single, is_mostly_empty, spans, untracked

# float32 multiplies twice as fast. It rounds each correlation by about 1e-7, and that moves a
# profile by under half a percent if the correlation matrix has no eigenvalue below this.
_SINGLE_RESOLVES = 3e-6
# With fewer columns the products are not what takes the time.
_SINGLE_FROM_COLUMNS = 256


class Moments:
    """Of the rows added so far. Classes are numbered by the caller, and may be empty."""

    def __init__(self, d: int) -> None:
        self.counts: Array = np.zeros(0, np.int64)
        self.means: Array = np.zeros((0, d))
        self.origin: Array = np.zeros(d)
        """What the means are measured from, as in `Centred`."""
        self._scatter = np.zeros((d, d))
        self._resolved, self._checked_rows = np.zeros(d), 0

    @property
    def spread(self) -> Array:
        """Each column's sum of squares within the classes."""
        return self._scatter.diagonal()

    def scatter(self, dtype: Any) -> Array:
        """Of the rows about their class means, summed over the classes. A new array."""
        return self._scatter.astype(dtype)

    def add_rows(self, features: Features, of_row: Array, track: Tracker = untracked) -> None:
        """Read the rows once, a block at a time."""
        if is_mostly_empty(features):
            self._add_block(features, of_row, track)
        else:
            for span in track(spans(*features.shape), "covariance"):
                self._add_block(features.part(span), of_row[span], untracked)

    def add(self, other: "Moments", numbers: Array) -> None:
        """Take in the moments of other rows, whose classes have these numbers here."""
        self._add(numbers[: len(other.counts)], other.counts, other.means, other._scatter)

    def _add(self, classes: Array, counts: Array, means: Array, scatter: Array) -> None:
        """The pairwise update of Chan, Golub and LeVeque. It squares only the gap between two
        means, so features far from 0 lose nothing."""
        if (more := classes.max() + 1 - len(self.counts)) > 0:
            self.counts = np.pad(self.counts, (0, more))
            self.means = np.pad(self.means, ((0, more), (0, 0)))
        before, gap = self.counts[classes], means - self.means[classes]
        share = counts / np.maximum(before + counts, 1)
        self._scatter += scatter
        if before.any():
            weighted = gap * np.sqrt(before * share)[:, None]
            blas.dgemm(1, weighted.T, weighted, 1, self._scatter.T, overwrite_c=True)
        self.means[classes] += gap * share[:, None]
        self.counts[classes] += counts

    def deviations(self) -> Array:
        return deviations(self.counts, self.means, self.spread)

    def arranged(self, order: list[int], scales: Array) -> "Moments":
        """With the classes in another order, and each column divided by its scale."""
        other = Moments(len(scales))
        other.counts, other.means = self.counts[order], self.means[order] / scales
        np.divide(self._scatter, scales, out=other._scatter)
        other._scatter /= scales[:, None]
        return other

    def _add_block(self, block: Features, of_row: Array, track: Tracker) -> None:
        classes, of_row = np.unique(of_row, return_inverse=True)
        centred = centre(block, of_row, track)
        single = block.narrow and self._single_suffices(centred.spread)
        scatter = centred.scatter(np.float32 if single else np.float64)
        self._add(classes, centred.counts, centred.origin + centred.means, scatter)

    def _single_suffices(self, spread: Array) -> bool:
        """Whether the scatter so far dwarfs, in every direction, what float32 would round away
        from a block whose columns have these sums of squares."""
        if len(spread) < _SINGLE_FROM_COLUMNS:
            return False
        if (rows := self.counts.sum()) > 4 * self._checked_rows:
            self._checked_rows = rows
            self._resolved = _resolved_spread(self._scatter)
        return fits_single(spread) and bool((spread <= 3 * self._resolved).all())


def _resolved_spread(scatter: Array) -> Array:
    """The diagonal, or zeros if some combination of the varying columns nearly vanishes."""
    spread = scatter.diagonal().copy()
    lowered = scatter.copy()
    np.fill_diagonal(lowered, np.where(spread > 0, spread * (1 - _SINGLE_RESOLVES), 1))
    failed = lapack.dpotrf(lowered.T, overwrite_a=True, clean=False)[1]
    return np.zeros_like(spread) if failed or not fits_single(spread) else spread


def deviations(counts: Array, means: Array, spread: Array) -> Array:
    """Each column's standard deviation over all classes, or 1 where it is constant."""
    gaps = means - means[0]
    gaps -= counts @ gaps / counts.sum()
    variance = (spread + counts @ gaps**2) / counts.sum()
    return np.sqrt(np.where(variance > 0, variance, 1))

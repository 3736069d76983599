"""Counts, means and within-class scatter, which add up over any split of the rows."""

from dataclasses import dataclass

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


@dataclass
class Moments:
    """Of the rows added so far. Classes are numbered by the caller, and may be empty."""

    counts: Array
    means: Array
    scatter: Array
    """Of the rows about their class means, summed over the classes."""
    _resolved: Array | float = 0.0
    _checked_rows: int = 0

    @classmethod
    def empty(cls, d: int) -> "Moments":
        return cls(np.zeros(0, np.int64), np.zeros((0, d)), np.zeros((d, d)))

    @property
    def spread(self) -> Array:
        """Each column's sum of squares within the classes."""
        return self.scatter.diagonal()

    def add_rows(self, features: Features, of_row: Array, track: Tracker = untracked) -> None:
        """Read the rows once, a block at a time."""
        if is_mostly_empty(features):
            self._add_block(features, of_row, track)
        else:
            for span in track(spans(*features.shape), "covariance"):
                self._add_block(features.part(span), of_row[span], untracked)

    def add(self, other: "Moments", numbers: Array) -> None:
        """Take in the moments of other rows, whose classes have these numbers here.

        This is the pairwise update of Chan, Golub and LeVeque. It squares only the gap between two
        means, so features far from 0 lose nothing.
        """
        classes = numbers[: len(other.counts)]
        if (more := classes.max() + 1 - len(self.counts)) > 0:
            self.counts = np.pad(self.counts, (0, more))
            self.means = np.pad(self.means, ((0, more), (0, 0)))
        before, gap = self.counts[classes], other.means - self.means[classes]
        share = other.counts / np.maximum(before + other.counts, 1)
        self.scatter += other.scatter
        if before.any():
            weighted = gap * np.sqrt(before * share)[:, None]
            blas.dgemm(1, weighted.T, weighted, 1, self.scatter.T, overwrite_c=True)
        self.means[classes] += gap * share[:, None]
        self.counts[classes] += other.counts

    def deviations(self) -> Array:
        """Each column's standard deviation over all classes, or 1 where it is constant."""
        gaps = self.means - self.means[0]
        gaps -= self.counts @ gaps / self.counts.sum()
        variance = (self.spread + self.counts @ gaps**2) / self.counts.sum()
        return np.sqrt(np.where(variance > 0, variance, 1))

    def _add_block(self, block: Features, of_row: Array, track: Tracker) -> None:
        classes, of_row = np.unique(of_row, return_inverse=True)
        centred = centre(block, of_row, track)
        single = block.narrow and self._single_suffices(centred.spread)
        scatter = centred.scatter(np.float32 if single else np.float64)
        self.add(Moments(centred.counts, centred.origin + centred.means, scatter), classes)

    def _single_suffices(self, spread: Array) -> bool:
        """Whether the scatter so far dwarfs, in every direction, what float32 would round away
        from a block whose columns have these sums of squares."""
        if len(spread) < _SINGLE_FROM_COLUMNS:
            return False
        if (rows := self.counts.sum()) > 4 * self._checked_rows:
            self._checked_rows = rows
            self._resolved = _resolved_spread(self.scatter)
        return fits_single(spread) and bool((spread <= 3 * self._resolved).all())


def _resolved_spread(scatter: Array) -> Array:
    """The diagonal, or zeros if some combination of the varying columns nearly vanishes."""
    spread = scatter.diagonal().copy()
    lowered = scatter.copy()
    np.fill_diagonal(lowered, np.where(spread > 0, spread * (1 - _SINGLE_RESOLVES), 1))
    failed = lapack.dpotrf(lowered.T, overwrite_a=True, clean=False)[1]
    return np.zeros_like(spread) if failed or not fits_single(spread) else spread

"""The ridge curves of every label, from one decomposition.

A label's scatter within its two classes is the total scatter less c·ΔΔᵀ, where Δ is the gap between
their means and c = n₀n₁/n. So by Sherman and Morrison each form in its inverse follows from those
in the total's.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from tauwise._typing import Array
from tauwise.data.features import Features
from tauwise.data.label_matrix import UNKNOWN, LabelMatrix
from tauwise.data.labels import Classes
from tauwise.profile.centred import Tracker, spans
from tauwise.profile.curves import Curves, ridge_grid
from tauwise.profile.geometry import Geometry, from_columns, measure
from tauwise.profile.moments import Moments

# With more rows than this, keep half as many at random, and this many more of rare labels.
_ALL_ROWS_UP_TO, _RARE_ROWS = 8192, 16_384
_FEWEST_ROWS = 32
# Copies are looked for along so many of the leading directions.
_SHAPE_DIRECTIONS = 32
# The share of the variance between the classes, beyond which unknown rows blur the scatter.
_MOST_BLUR = 0.3


class TotalScatter:
    """The rows and each label's class means, in the eigenbasis of the scatter of all the rows."""

    def __init__(self, features: Features, labels: LabelMatrix, track: Tracker) -> None:
        self.n, self.d = n, d = features.shape
        # A row of these sums the rows at which one label is 1, or is unknown.
        marks = sparse.hstack([labels.cells == 1, labels.cells == UNKNOWN]).T.astype(float).tocsc()
        one_class = np.zeros(n, np.intp)
        self.even, self.kept = _kept_rows(labels, every=n <= max(d, _ALL_ROWS_UP_TO))
        if n <= d:
            total = measure(features, Classes([0], np.array([n]), one_class), track)
            self.rows, self.sums = total.rows[0], marks @ total.rows[0]
        else:
            moments = Moments(d)
            moments.add_rows(features, one_class, track)
            mean = moments.origin + moments.means[0]
            sums = sum(marks[:, span] @ features.block(span, slice(None)) for span in spans(n, d))
            sizes = marks.sum(axis=1)[:, None]
            means = np.where(sizes, sums / sizes.clip(1), mean)
            points = np.vstack([features.block(self.kept, slice(None)), means])
            total = from_columns(moments, [points], features.names, track)
            self.rows, means = np.split(total.rows[0], [len(self.kept)])
            self.sums = means.astype(float) * sizes
        self.eigenvalues = values = total.eigenvalues
        self.ridge = ridge_grid(values[len(values) // 10] / 100, values[-1])
        self.resolvent = 1 / (values[:, None] + self.ridge)
        self.leverage = (self.rows**2 @ self.resolvent.astype(self.rows.dtype)).astype(float)

    def curves(self, label: int, values: Array) -> Curves | None:
        """Of a label with these values. None if too many are unknown for this decomposition."""
        counts = np.array([np.count_nonzero(values == k) for k in (0, 1)])
        known, rank = counts.sum(), len(self.eigenvalues)
        if known < self.n and known < max(self.n / 2, 1.25 * rank + 2):
            return None
        ones, unknown = self.sums[[label, label + len(self.sums) // 2]]
        means = np.array([-ones - unknown, ones]) / counts[:, None]
        gap, between = means[1] - means[0], counts.prod() / known
        discriminant = gap[:, None] * self.resolvent
        distance = gap @ discriminant
        left = np.maximum(1 - between * distance, self.ridge * self.resolvent[-1])

        # A class's mean is the known rows' mean, which is all but 0, plus its part of the gap.
        along = self.rows @ discriminant.astype(self.rows.dtype)
        leverage, projection, shape = [], [], []
        for k, part in enumerate((-counts[1] / known, counts[0] / known)):
            rows = np.flatnonzero((values[self.kept] == k) & (self.even | (k == counts.argmin())))
            products = along[rows] - means[k] @ discriminant
            squares = self.leverage[rows] - part * (2 * along[rows] - part * distance)
            leverage.append(np.maximum(squares + between / left * products**2, 0))
            projection.append(products / left)
            shape.append(self.rows[rows, -_SHAPE_DIRECTIONS:] - means[k, -_SHAPE_DIRECTIONS:])
        if min(map(len, leverage)) < 2:
            return None
        leading = self.eigenvalues[-_SHAPE_DIRECTIONS:]
        curves = Curves(
            d=self.d,
            counts=counts,
            rank=min(rank, known - 2),
            trace=float(max(self.eigenvalues.sum() - between * gap @ gap, 1e-9 * leading[-1])),
            largest=float(leading[-1]),
            ridge=self.ridge,
            gram=(distance / left)[:, None, None] * np.array([[1, -1], [-1, 1]]) / 4,
            df=_summed(leverage, counts),
            leverage=leverage,
            projection=projection,
            shape=Geometry(self.d, counts, leading, means, means, shape, means),
        )
        return curves if known == self.n else _among_known_rows(curves, self.n)


def _among_known_rows(curves: Curves, n: int) -> Curves | None:
    """The curves that the known rows alone would have, from those in the scatter of all n.

    A ridge t acts on the covariance as t/K does, where K is the degrees of freedom left unspent.
    So with fewer rows the same forms are found at a smaller ridge, and larger in proportion.
    """
    counts, freedom = curves.counts[:, None], curves.counts.sum() - 2
    mean_leverage = curves.df.sum(axis=0) / freedom
    spare = (n - 2) * (1 - mean_leverage)
    ratio = spare / (freedom - (n - 2) * mean_leverage)
    # The unknown rows also spread along the true gap between the classes.
    noise = (curves.df / (counts - 1 - curves.df) / counts).sum(axis=0)
    signal = (4 * curves.gram[:, 0, 0] - noise).clip(0)
    blur = (n - counts.sum()) * counts.prod() / counts.sum() ** 2 * signal
    if blur.max() > _MOST_BLUR or ratio.min() <= 0:
        return None
    sharpened = 1 + signal * blur / (1 - blur) / (signal + noise)

    factors = [
        ratio / (1 + (ratio - 1) * leverage * count / (count - 1))
        for leverage, count in zip(curves.leverage, curves.counts, strict=True)
    ]
    leverage = [factor * each for factor, each in zip(factors, curves.leverage, strict=True)]
    return replace(
        curves,
        trace=curves.trace * freedom / (n - 2),
        ridge=curves.ridge / ratio,
        gram=curves.gram * (ratio * sharpened)[:, None, None],
        df=_summed(leverage, curves.counts),
        leverage=leverage,
        projection=[
            sharpened * factor * each
            for factor, each in zip(factors, curves.projection, strict=True)
        ],
    )


def _summed(leverage: list[Array], counts: Array) -> Array:
    """Over each class, from its rows or a sample of them. No class spends all its freedom."""
    means = np.array([each.mean(axis=0) for each in leverage])
    return np.asarray(np.minimum(means * counts[:, None], (counts[:, None] - 1) * (1 - 1e-9)))


def _kept_rows(labels: LabelMatrix, *, every: bool) -> tuple[Array, Array]:
    """Which of the rows to keep were drawn evenly from all, and those rows."""
    n, count = labels.cells.shape
    if every:
        return np.ones(n, bool), np.arange(n)
    random = np.random.default_rng(0)
    even = random.choice(n, _ALL_ROWS_UP_TO // 2, replace=False)
    kept, most = [even], max(_FEWEST_ROWS, min(_RARE_ROWS // count, len(even)))
    for label in range(count):
        values = labels.column(label)
        rare = min((np.flatnonzero(values == k) for k in (0, 1)), key=len)
        kept.append(random.choice(rare, min(most, len(rare)), replace=False))
    rows = np.unique(np.concatenate(kept))
    return np.isin(rows, even), rows

"""A dataset in the eigenbasis of its within-class scatter S = RᵀR, from one eigendecomposition."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg

from tauwise._errors import DataError
from tauwise._typing import Array
from tauwise.data.features import Features, column_name
from tauwise.data.labels import Classes
from tauwise.profile.centred import BLOCK_LINES, Centred, Tracker, centre, fits_single
from tauwise.profile.moments import Moments
from tauwise.profile.sampling import keys_from, sample

MAX_SMALLER_SIDE = 10_000

# float32 halves the time. It is tried where the time is worth having, and its result is kept if
# nine tenths of the eigenvalues exceed this share of the largest, far above its rounding error.
_SINGLE_FROM_SIZE = 256
_SINGLE_RESOLVES = 1e-5
_MANY_ROWS_PER_COLUMN = 50
# The ratio of two columns' variances past which float64 rounds the smaller away.
_WIDEST_VARIANCE_RATIO = 1e13


@dataclass(frozen=True)
class Geometry:
    """All that a profile is computed from: K classes along r eigenvectors, in the features' own
    units. Classes are in sorted label order."""

    d: int
    counts: Array
    """(K,) The rows in each class."""
    eigenvalues: Array
    """(r,) The nonzero eigenvalues of S, ascending."""
    means: Array
    """(K, r) The class means, less their unweighted mean."""
    outside: Array
    """(K, K) Inner products of the parts of those means that lie outside the span of S."""
    rows: list[Array]
    """Per class, (rows, r): its rows less their mean, in float32 where that suffices. A large
    class is a fixed random sample."""
    scatter: Array
    """(K, r) Each class's part of each eigenvalue, so the columns add up to `eigenvalues`.
    Exact unless two or more classes were sampled."""


def measure(features: Features, classes: Classes, track: Tracker) -> Geometry:
    """Decompose the smaller of RᵀR and RRᵀ, and express the means and the rows in its basis."""
    n, d = features.shape
    if min(n, d) > MAX_SMALLER_SIDE:
        message = (
            f"X has {n:,} rows and {d:,} columns, and for this summary one of the two must be at "
            f"most {MAX_SMALLER_SIDE:,}. Summarise a sample of the rows, or reduce the features."
        )
        raise DataError("too_large", "X", message)
    if n <= d:
        return _from_rows(features, classes, track)
    chosen = sample(keys_from(0, n), classes.of_row, len(classes.counts), d)
    samples = (features.block(rows, slice(None)) for rows in chosen)
    if n > BLOCK_LINES:
        moments = Moments(d)
        moments.add_rows(features, classes.of_row, track)
        return from_columns(moments, samples, features.names, track)
    # One block can be multiplied again, so it may try float32 first.
    return from_columns(centre(features, classes.of_row, track), samples, features.names, track)


def from_columns(
    source: Moments | Centred, samples: Iterable[Array], names: Sequence[Any] | None, track: Tracker
) -> Geometry:
    """The geometry of more rows than columns, given a sample of each class's rows."""
    counts, spread, means = source.counts, source.spread, source.means - source.means[0]
    require_resolvable(counts, means, spread, names)
    means -= means.mean(axis=0)
    eigenvalues, vectors = _decompose(source.scatter, len(spread), spread, track)
    # With many rows no leverage is near 1, and the rows' own coordinates need few digits.
    rough = (
        counts.sum() > _MANY_ROWS_PER_COLUMN * len(spread)
        and _single_is_worth_it(len(spread), spread)
        and eigenvalues[0] > _SINGLE_RESOLVES**2 * eigenvalues[-1]
    )
    rotation = vectors.astype(np.float32, copy=False) if rough else vectors
    exact = vectors.astype(float, copy=False)
    inside = means @ exact
    beyond = means - inside @ exact.T
    rows = [
        np.subtract(kept, mean, out=np.empty(kept.shape, rotation.dtype)) @ rotation
        for kept, mean in zip(samples, source.origin + source.means, strict=True)
    ]
    scatter = _scatter(rows, counts, eigenvalues)
    return Geometry(len(spread), counts, eigenvalues, inside, beyond @ beyond.T, rows, scatter)


def _from_rows(features: Features, classes: Classes, track: Tracker) -> Geometry:
    """With R = U·diag(√λ)·Vᵀ, this finds U. V is as long as a row, and is never formed."""
    n, d = features.shape
    centred, counts = centre(features, classes.of_row, track), classes.counts
    require_resolvable(counts, centred.means, centred.spread, features.names)
    means = centred.means - centred.means.mean(axis=0)
    eigenvalues, vectors = _decompose(centred.gram, n, centred.spread, track)

    order, lengths = np.argsort(classes.of_row, kind="stable"), np.sqrt(eigenvalues)
    dtype = vectors.dtype
    inside = centred.times(means.T).T.astype(dtype) @ vectors / lengths
    weights = vectors @ (inside / lengths).T.astype(dtype)
    beyond = means - centred.transposed_times(weights.astype(float)).T
    vectors = vectors.T.take(order, axis=1).T
    vectors *= lengths.astype(dtype)
    rows = np.split(vectors, counts.cumsum()[:-1])
    for part in rows:
        part -= part.mean(axis=0)  # rounding mixes a little of the class means back in
    scatter = _scatter(rows, counts, eigenvalues)
    return Geometry(d, counts, eigenvalues, inside, beyond @ beyond.T, rows, scatter)


def require_resolvable(
    counts: Array, means: Array, spread: Array, names: Sequence[Any] | None
) -> None:
    """Refuse no spread, or too unequal a spread. `means` are from a point among the rows."""
    # Below this share of the means' squares, `spread` is rounding.
    varying = np.sort(spread[spread > 1e-14 * counts.sum() * (means**2).max(axis=0)])
    if not varying.size:
        message = "The rows of each class are all the same, so there is no spread to measure."
        raise DataError("no_variation", "X", message)
    ratio = varying[-1] / varying[(len(varying) - 1) // 2]
    if ratio > _WIDEST_VARIANCE_RATIO:
        message = (
            f"The values in {column_name(names, int(spread.argmax()))} spread "
            f"{np.sqrt(ratio):.0e} times as widely as a typical column's, which drowns the others. "
            "Standardise the columns, as you will need to for training, or leave that one out."
        )
        raise DataError("unequal_scales", "X", message)


def _single_is_worth_it(size: int, spread: Array) -> bool:
    return size >= _SINGLE_FROM_SIZE and fits_single(spread)


def _decompose(
    square: Callable[[Any], Array], size: int, spread: Array, track: Tracker
) -> tuple[Array, Array]:
    """The eigenvalues that are not rounding error, in float64, and their eigenvectors."""
    single = _single_is_worth_it(size, spread)
    precisions: list[Any] = [np.float32, np.float64] if single else [np.float64]
    for dtype in precisions:
        gram = square(dtype).astype(dtype, copy=False)
        if dtype is np.float32 and _plainly_ill_conditioned(gram):
            continue
        for _ in track([gram], "eigenvalues"):
            # The transpose is the same matrix in LAPACK's order, which saves a copy. Its
            # upper triangle is reduced a tenth faster than its lower.
            values, vectors = linalg.eigh(
                gram.T, lower=False, driver="evd", overwrite_a=True, check_finite=False
            )
        if values[size // 10] > _SINGLE_RESOLVES * values[-1]:
            break
    # Rounding scatters the true zeros to both sides, so the lowest value shows how far.
    noise = max(4 * np.finfo(dtype).eps * values[-1], -4 * values[0])
    first = np.searchsorted(values, noise, side="right")
    return values[first:].astype(float), vectors[:, first:]


def _plainly_ill_conditioned(gram: Array) -> bool:
    """A guess at a twentieth of the price of finding out. It affects only the time taken.

    The norm is near the largest eigenvalue. Cholesky's pivot at three quarters of the way is
    typically some seven times the lower-decile eigenvalue.
    """
    size, top = 3 * len(gram) // 4, np.linalg.norm(gram)
    part = np.array(gram.T[:size, :size], order="F")
    np.fill_diagonal(part, part.diagonal() + 1e-6 * top)
    factor, failed = linalg.lapack.spotrf(part, lower=True, overwrite_a=True, clean=False)
    pivots = factor.diagonal()[-size // 10 :] ** 2
    return bool(failed or np.median(pivots) < 7 * _SINGLE_RESOLVES * top)


def _scatter(rows: list[Array], counts: Array, eigenvalues: Array) -> Array:
    """Whole classes give their sums of squares; sampled ones share what is left of each total."""
    scatter = np.array([np.einsum("ij,ij->j", part, part) for part in rows], float)
    kept = np.array([len(part) for part in rows])
    sampled = kept < counts
    if sampled.any():
        left = np.maximum(eigenvalues - scatter[~sampled].sum(axis=0), 0)
        # One average row is added to each sample, for a direction that no sampled row reaches.
        estimate = (scatter + eigenvalues / counts.sum())[sampled] * (counts / kept)[sampled, None]
        scatter[sampled] = left * estimate / estimate.sum(axis=0)
    return scatter

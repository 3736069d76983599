"""The exact curves, from one eigendecomposition of the within-class scatter S = RᵀR."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from scipy import linalg

from tauwise._errors import DataError
from tauwise._typing import Array
from tauwise.data.features import Features, column_name
from tauwise.data.labels import Classes
from tauwise.profile.centred import Tracker, centre, fits_single
from tauwise.profile.curves import Curves, curves_of
from tauwise.profile.moments import Moments
from tauwise.profile.sampling import sample

MAX_SMALLER_SIDE = 10_000

# float32 halves the time. It is tried where the time is worth having, and its result is kept if
# nine tenths of the eigenvalues exceed this share of the largest, far above its rounding error.
_SINGLE_FROM_SIZE = 256
_SINGLE_RESOLVES = 1e-5
_MANY_ROWS_PER_COLUMN = 50
# The ratio of two columns' variances past which float64 rounds the smaller away.
_WIDEST_VARIANCE_RATIO = 1e13


def exact_curves(features: Features, classes: Classes, track: Tracker) -> Curves:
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
    moments = Moments.empty(d)
    moments.add_rows(features, classes.of_row, track)
    chosen = sample(classes.of_row, classes.counts, d)
    samples = (features.block(rows, slice(None)) for rows in chosen)
    return from_moments(moments, samples, features.names, track)


def from_moments(
    moments: Moments, samples: Iterable[Array], names: Sequence[Any] | None, track: Tracker
) -> Curves:
    """The curves of more rows than columns, given a sample of each class's rows."""
    counts, spread, means = moments.counts, moments.spread, moments.means - moments.means[0]
    require_resolvable(counts, means, spread, names)
    means -= means.mean(axis=0)
    eigenvalues, vectors = _decompose(moments.scatter.astype, len(spread), spread, track)
    # With many rows no leverage is near 1, and the rows' own coordinates need few digits.
    rough = (
        counts.sum() > _MANY_ROWS_PER_COLUMN * len(spread)
        and _single_is_worth_it(len(spread), spread)
        and eigenvalues[0] > _SINGLE_RESOLVES**2 * eigenvalues[-1]
    )
    rotation = vectors.astype(np.float32, copy=False) if rough else vectors
    exact = vectors.astype(float, copy=False)
    inside = means @ exact
    rows = [
        np.subtract(kept, mean, out=np.empty(kept.shape, rotation.dtype)) @ rotation
        for kept, mean in zip(samples, moments.means, strict=True)
    ]
    return curves_of(counts, eigenvalues, inside, means - inside @ exact.T, rows)


def _from_rows(features: Features, classes: Classes, track: Tracker) -> Curves:
    """With R = U·diag(√λ)·Vᵀ, this finds U. V is as long as a row, and is never formed."""
    centred, counts = centre(features, classes.of_row, track), classes.counts
    require_resolvable(counts, centred.means, centred.spread, features.names)
    means = centred.means - centred.means.mean(axis=0)
    eigenvalues, vectors = _decompose(centred.gram, len(classes.of_row), centred.spread, track)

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
    return curves_of(counts, eigenvalues, inside, beyond, rows)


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

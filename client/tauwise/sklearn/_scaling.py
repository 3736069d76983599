"""Which columns to standardise, so that one penalty suits them all."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.preprocessing import StandardScaler

from tauwise._typing import Array
from tauwise.constants import CONSTANTS
from tauwise.data.features import features_of
from tauwise.profile.centred import spans

# Optimisers stall on values whose unit is further than this from 1.
_UNWIELDY = 1e4
# And in float32 on values that lie this many units from 0.
_FAR_FROM_ZERO = 30.0
_MEDIAN_ROWS = 256


def scaling_of(X: Any, forced: bool | None) -> tuple[Any, list[int]]:
    """An unfitted transformer or None, and the columns that it standardises.

    There are none unless the columns' units differ widely. Columns of 0 and 1 are never scaled:
    that would let a category with a handful of rows weigh as much as any measurement. Centring
    changes no score, and is done only for the optimiser's sake. Sparse rows stay sparse.
    """
    units, origins, mostly_alike, flags = _units(X)
    columns = [] if forced is False else _uneven(units, mostly_alike, flags, bool(forced))
    far = (np.abs(origins) > _FAR_FROM_ZERO * units) & (units > 0) & (forced is not False)
    centring = StandardScaler(with_std=False) if np.delete(far, columns).any() else None
    scaler = StandardScaler(with_mean=not sparse.issparse(X))
    if len(columns) in (0, X.shape[1]):
        return scaler if columns else centring, columns
    return ColumnTransformer(
        [("numbers", scaler, columns)],
        remainder=centring or "passthrough",
        sparse_threshold=1.0 if sparse.issparse(X) else 0.3,
    ), columns


def _uneven(units: Array, mostly_alike: Array, flags: Array, forced: bool) -> list[int]:
    varying, ratio = units[units > 0], CONSTANTS.same_unit
    if not len(varying):
        return []
    typical, quiet = np.median(varying), np.quantile(varying, 0.1, method="lower")
    if len(varying) <= CONSTANTS.table_columns:
        quiet = units.min(where=(units > 0) & ~mostly_alike, initial=quiet)
    forced |= bool(max(typical, 1 / typical) > _UNWIELDY)
    if not forced and varying.max() <= ratio * quiet:
        return []
    usual = mostly_alike & (units <= ratio * typical) & (typical <= 1) & (not forced)
    return list(np.flatnonzero((units > 0) & ~flags & ~usual).tolist())


def flag_columns(X: Any) -> Array:
    """Whether each column holds only 0 and 1."""
    return _units(features_of(X).matrix())[-1]


def _units(X: Any) -> tuple[Array, Array, Array, Array]:
    """Each column's unit and origin, whether it is mostly at the origin, and whether it is a flag.

    The origin is the median, or 0 in sparse rows. The unit is the standard deviation. But for
    a column that is mostly at its origin it is the size of the other values, or a rare word would
    pass for a column in a small unit.
    """
    rows, columns = X.shape
    if sparse.issparse(X):
        origins = np.zeros(columns)

        def total(values: Array) -> Array:
            return np.bincount(X.indices, values, columns)

        filled, ones = total(X.data != 0), total(X.data == 1)
        sums, squares = total(X.data), total(X.data.astype(float) ** 2)
    else:
        origins = np.quantile(X[:: 1 + rows // _MEDIAN_ROWS], 0.5, axis=0, method="lower")
        filled, ones, sums, squares = np.zeros((4, columns))
        for span in spans(rows, columns):
            block = X[span] - origins
            filled += np.count_nonzero(block, axis=0)
            ones += np.count_nonzero(np.abs(block) == 1, axis=0)
            sums += block.sum(axis=0, dtype=float)
            squares += np.einsum("ij,ij->j", block, block, dtype=float)
    variance = squares / rows - (sums / rows) ** 2
    variance[variance <= 1e-12 * squares / rows] = 0
    mostly_alike, flags = filled < rows / 2, filled == ones
    sizes = np.sqrt(squares / np.maximum(filled, 1))
    units = np.where(mostly_alike | flags, sizes, np.sqrt(variance))
    return units, origins, mostly_alike, flags

"""Which columns to standardise, so that one penalty suits them all."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.preprocessing import StandardScaler

from tauwise._typing import Array
from tauwise.data.features import features_of
from tauwise.summary.model import matrix_of

Columns = NDArray[np.intp]

# Columns in one unit, as are an embedding's, pixels or word counts, spread within this ratio.
_SAME_UNIT = 10.0
# Up to this many columns each is a measurement of its own. Of more, the quietest tenth may be idle.
_TABLE_COLUMNS = 200
# Optimisers stall on values whose unit is further than this from 1, or from their mean.
_UNWIELDY = 1e4
_SAMPLE_CELLS = 2**22


def columns_to_scale(X: Any, forced: bool) -> Columns:
    """None at all unless the columns' units differ widely. Columns of 0 and 1 are never scaled:
    that would let a category with a handful of rows weigh as much as any measurement."""
    units, sizes, mostly_zero, flags = _units(X)
    varying = units[units > 0]
    if not len(varying):
        return np.arange(0)
    typical = np.median(varying)
    quiet = np.quantile(varying, 0.1, method="lower")
    if len(varying) <= _TABLE_COLUMNS:
        quiet = units.min(where=(units > 0) & ~mostly_zero, initial=quiet)
    forced |= bool(max(typical, 1 / typical, np.median(sizes[units > 0]) / typical) > _UNWIELDY)
    if not forced and varying.max() <= _SAME_UNIT * quiet:
        return np.arange(0)
    usual = mostly_zero & (units <= _SAME_UNIT * typical) & (typical <= 1) & (not forced)
    return np.flatnonzero((units > 0) & ~flags & ~usual)


def flag_columns(X: Any) -> Array:
    """Whether each column holds only 0 and 1."""
    return _units(matrix_of(features_of(X)))[-1]


def scaler_of(X: Any, columns: Columns) -> Any:
    """Unfitted. Sparse rows stay sparse, and so are not centred."""
    scaler = StandardScaler(with_mean=not sparse.issparse(X))
    if len(columns) == X.shape[1]:
        return scaler
    return ColumnTransformer(
        [("numbers", scaler, columns.tolist())],
        remainder="passthrough",
        sparse_threshold=1.0 if sparse.issparse(X) else 0.3,
    )


def before_scaling(scaler: Any, weights: Array, bias: Array) -> tuple[Array, Array] | None:
    """The weights and bias that give the same scores from the columns as they came.

    None unless the fitted scaler is of a form that `scaler_of` makes.
    """
    order = np.arange(weights.shape[1])
    if isinstance(scaler, ColumnTransformer) and scaler.remainder == "passthrough":
        (_, inner, columns), *_ = scaler.transformers_
        if len(scaler.transformers) > 1 or np.asarray(columns).dtype.kind != "i":
            return None
        scaler, order = inner, np.concatenate([columns, np.delete(order, columns)])
    if not isinstance(scaler, StandardScaler):
        return None
    weights = weights.astype(float)
    scaled = weights[:, : scaler.n_features_in_]
    scaled /= scaler.scale_ if scaler.with_std else 1
    return weights[:, order.argsort()], bias - (scaled @ scaler.mean_ if scaler.with_mean else 0)


def _units(X: Any) -> tuple[Array, Array, Array, Array]:
    """Each column's unit and size, whether it is mostly 0, and whether it is all 0 and 1.

    The unit is the standard deviation. The size is that of the values other than 0. It is the
    unit of a column that is mostly 0, or a rare word would pass for a column in a small unit.
    """
    if sparse.issparse(X):
        rows, columns = X.shape

        def total(values: Array) -> Array:
            return np.bincount(X.indices, values, columns)

        filled, ones = total(X.data != 0), total(X.data == 1)
        squares = total(X.data.astype(float) ** 2)
        variance = squares / rows - (total(X.data) / rows) ** 2
        variance[variance <= 1e-12 * squares / rows] = 0
    else:
        rows = len(X)
        filled, ones = np.count_nonzero(X, axis=0), np.count_nonzero(X == 1, axis=0)
        squares = np.einsum("ij,ij->j", X, X, dtype=float)
        sample = X[:: -(-X.size // _SAMPLE_CELLS)]
        variance = (sample - sample[0]).var(axis=0, dtype=float)
    mostly_zero, flags = filled < rows / 2, filled == ones
    sizes = np.sqrt(squares / np.maximum(filled, 1))
    return np.where(mostly_zero | flags, sizes, np.sqrt(variance)), sizes, mostly_zero, flags

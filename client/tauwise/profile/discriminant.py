"""How often the ridge discriminant of several classes misjudges a row that is left out of it.

Real classes spread most toward the classes that they are confused with, which no pooled covariance
shows. These errors tell the service how much that matters.
"""

import numpy as np

from tauwise._typing import Array
from tauwise.profile.curves import Curves

_MOST_ROWS = 1000


def left_out_errors(curves: Curves) -> list[list[float]] | None:
    """(K, t) For each class and ridge. None if the rows are known only in projection."""
    if len(curves.eigenvalues) != curves.rank:
        return None
    return [_errors_of(curves, k).round(4).tolist() for k in range(len(curves.counts))]


def _errors_of(curves: Curves, k: int) -> Array:
    """A row goes to the nearest mean under (S + t)⁻¹, allowing for the noise in each mean."""
    counts = curves.counts
    rows = curves.rows[k][:: -(-len(curves.rows[k]) // _MOST_ROWS)].astype(float)
    resolvent = 1 / (curves.eigenvalues + curves.ridge[:, None])
    leverage = (resolvent @ (rows**2).T)[:, None]
    gaps = (curves.means[k] - curves.means) * resolvent[:, None]
    along = (gaps.reshape(-1, rows.shape[1]) @ rows.T).reshape(*gaps.shape[:2], -1)
    lengths = curves.gram.diagonal(axis1=1, axis2=2)
    apart = (lengths + lengths[:, [k]] - 2 * curves.gram[:, k])[..., None]

    # Leaving a row out takes κ·rrᵀ from S, and moves its class's mean away from it.
    kappa = counts[k] / (counts[k] - 1)
    least = (curves.ridge / (curves.ridge + curves.largest))[:, None, None]
    slack = np.maximum(1 - kappa * leverage, least)
    distances = leverage + 2 * along + apart + kappa * (leverage + along) ** 2 / slack
    distances[:, k] = (kappa**2 * leverage / slack)[:, 0]
    df = curves.df.sum(axis=0)
    noise = df / np.maximum(counts.sum() - len(counts) - df, 1e-9)
    # Where the scatter has no direction left to spare, a row's own leverage is the better guide.
    noise = np.minimum(noise[:, None, None], distances[:, [k]] / kappa)
    distances -= noise / (counts - (np.arange(len(counts)) == k))[:, None]
    return np.asarray((distances.argmin(axis=1) != k).mean(axis=1))

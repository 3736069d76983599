"""Fit a spectrum of blocks to the curves that a profile measures."""

import numpy as np
from scipy.optimize import nnls

from tauwise_solver.kernel.problem import Array

_BLOCKS = 24


def fit_dimensions(z: Array, df: Array, d: float, mean_variance: float) -> tuple[Array, Array]:
    """Variances on a grid, and how many dimensions each has, so that Σ k·s/(s+z) follows `df`.

    The dimensions add up to about `d`, and k·s to about d·`mean_variance`. Many are zero.
    """
    variances = np.geomspace(min(z.min(), mean_variance) / 10, z.max() / 20, _BLOCKS)
    design = np.vstack(
        [
            variances / (variances + z[:, None]) / df[:, None],
            variances / (d * mean_variance),
            np.full(_BLOCKS, 0.1 / d),
        ]
    )
    return variances, fit_non_negative(design, np.append(np.ones(len(z) + 1), 0.1))


def fit_non_negative(design: Array, target: Array) -> Array:
    """Non-negative least squares, with the columns scaled alike so that units do not matter."""
    lengths = np.linalg.norm(design, axis=0)
    solution: Array = nnls(design / lengths, target, maxiter=100 * len(lengths))[0] / lengths
    return solution

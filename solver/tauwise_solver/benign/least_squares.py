"""Weighted least squares on columns of any scale and rank."""

import numpy as np

from tauwise_solver.kernel.problem import Array


def least_squares(x: Array, targets: Array, weights: Array, ridge: float = 0.0) -> Array:
    """The shortest w that minimises Σ weight·(x·w − target)² + ridge·|w|²."""
    roots, k = np.sqrt(weights), x.shape[1]
    design = np.vstack([roots[:, None] * x, np.sqrt(ridge) * np.eye(k)])
    # LAPACK's default cut-off would take a column in very small units for a dependent one.
    lengths = np.linalg.norm(design, axis=0)
    lengths[lengths == 0] = 1
    left, values, right = np.linalg.svd(design / lengths, full_matrices=False)
    rank = np.count_nonzero(values > 1e-13 * values[0])
    projected = (roots * targets) @ left[: len(x), :rank]
    solution: Array = projected / values[:rank] @ right[:rank] / lengths
    idle = np.linalg.qr((right[rank:] / lengths).T)[0]
    solution -= idle @ (solution @ idle)
    return solution

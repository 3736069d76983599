"""A distribution given as weighted points."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Points:
    """Each has leading coordinates, a label, and a long tail nearly orthogonal to all others."""

    x: tuple[tuple[float, ...], ...]
    y: tuple[float, ...]
    tail_norm: tuple[float, ...]
    weight: tuple[float, ...]

    def arrays(self) -> tuple[Array, Array, Array, Array]:
        """For the points that can occur: x, y, the probability, and the probability over r²."""
        x, y, tails, weight = (
            np.array(part, dtype=float) for part in (self.x, self.y, self.tail_norm, self.weight)
        )
        kept = weight > 0
        probability = weight[kept] / weight.sum()
        return x[kept], y[kept], probability, probability / tails[kept] ** 2


def least_squares(x: Array, targets: Array, weights: Array, ridge: float = 0.0) -> Array:
    """The shortest w that minimises Σ weight·(x·w − target)² + ridge·|w|²."""
    roots, k = np.sqrt(weights), x.shape[1]
    design = np.vstack([roots[:, None] * x, np.sqrt(ridge) * np.eye(k)])
    # LAPACK's default cut-off would take a column in very small units for a dependent one.
    lengths = np.linalg.norm(design, axis=0)
    lengths[lengths == 0] = 1
    left, values, right = np.linalg.svd(design / lengths, full_matrices=False)
    rank = np.count_nonzero(values > 1e-13 * values[0])
    aim = (roots * targets) @ left[: len(x), :rank]
    solution: Array = aim / values[:rank] @ right[:rank] / lengths
    idle = np.linalg.qr((right[rank:] / lengths).T)[0]
    solution -= idle @ (solution @ idle)
    return solution

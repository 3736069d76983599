"""Solve (RᵀR + t)X = B for many ridges t at once, from products with R and Rᵀ alone.

Block Lanczos builds orthonormal blocks V₀, V₁, … from B, in whose span RᵀR is block tridiagonal.
The span is the same for every t, so each ridge costs only a small elimination. A wide block also
settles the largest eigenvalues in a few steps, where single vectors would take hundreds. Only two
blocks are kept, so X itself is never formed: what is wanted of it is read off along the way.
"""

from collections.abc import Iterator

import numpy as np
from scipy import linalg

from tauwise._typing import Array
from tauwise.profile.centred import Centred

# Cholesky's QR is several times quicker than Householder's, but squares the rounding. It is used
# while no column of a block comes within this sine of the span of the others.
_LEAST_SINE = 0.05


class Lanczos:
    """With RᵀR·Vⱼ = Vⱼ₋₁·Cⱼᵀ + Vⱼ·Aⱼ + Vⱼ₊₁·Cⱼ₊₁ and B = V₀·C₀."""

    def __init__(self, centred: Centred, start: Array, watched: Array) -> None:
        self._centred, self._watched = centred, watched
        self._block, coupling = _orthonormal(start)
        self._previous = np.zeros_like(self._block)
        self.diagonals: list[Array] = []
        self.couplings: list[Array] = [coupling]
        self.images: list[Array] = []
        """The watched rows of each R·Vⱼ."""

    def step(self) -> None:
        block = self._block
        image = self._centred.times(block)
        following = self._centred.transposed_times(image)
        following -= self._previous @ self.couplings[-1].T
        diagonal = block.T @ following
        following -= block @ diagonal
        following, coupling = _orthonormal(following)
        # Normalising magnifies what rounding left of the last two blocks, so that goes again.
        for known in (self._previous, block):
            following -= known @ (known.T @ following)
        following, correction = _orthonormal(following)
        self._previous, self._block = block, following
        self.diagonals.append((diagonal + diagonal.T) / 2)
        self.couplings.append(correction @ coupling)
        self.images.append(image[self._watched])

    def largest(self) -> float:
        """The largest eigenvalue of RᵀR, which the first few steps find."""
        diagonals, width = self.diagonals[:5], len(self.diagonals[0])
        matrix = linalg.block_diag(*diagonals).astype(float)
        if len(diagonals) > 1:
            matrix[width:, :-width] += linalg.block_diag(*self.couplings[1 : len(diagonals)])
        return float(np.linalg.eigvalsh(matrix)[-1])


class Solution:
    """X for each of some ridges, by block elimination of the tridiagonal matrix."""

    def __init__(self, lanczos: Lanczos, ridge: Array) -> None:
        self._lanczos, start = lanczos, lanczos.couplings[0].astype(float)
        self._ridge = ridge[:, None, None] * np.eye(len(start))
        self._fill, self._steps = np.zeros_like(self._ridge), 0
        self._residual: Array = np.broadcast_to(start, (len(ridge), *start.shape))
        self.form: Array = np.zeros((len(ridge), start.shape[1], start.shape[1]))
        """(t, columns, columns): BᵀX, which converges twice as fast as X does."""

    def advance(self) -> tuple[Array, Array]:
        """Take in the next Lanczos step. Its coefficients are `own` less `onward` times those of
        the step after."""
        coupling = self._lanczos.couplings[self._steps + 1].astype(float)
        pivot = self._lanczos.diagonals[self._steps] + self._ridge - self._fill
        # An explicit inverse would square the rounding that columns on a large scale bring.
        sides = np.concatenate(np.broadcast_arrays(self._residual, coupling.T), axis=2)
        own, onward = np.split(np.linalg.solve(pivot, sides), 2, axis=2)
        self.form += self._residual.transpose(0, 2, 1) @ own
        self._residual, self._fill = -coupling @ own, coupling @ onward
        self._steps += 1
        return own, onward

    def coefficients(self) -> Iterator[tuple[Array, Array]]:
        """From the last step to the first, the watched rows of R·Vⱼ and the (t, ·, columns)
        weights Yⱼ, where X = Σ Vⱼ·Yⱼ."""
        eliminated = [self.advance() for _ in self._lanczos.images]
        weights = np.zeros_like(self._residual)
        for image in reversed(self._lanczos.images):
            own, onward = eliminated.pop()
            weights = own - onward @ weights
            yield image, weights


def _orthonormal(block: Array) -> tuple[Array, Array]:
    """V and C, with block = V·C."""
    products = (block.T @ block).astype(float)
    factor, failed = linalg.lapack.dpotrf(products)
    if not failed and (factor.diagonal() > _LEAST_SINE * np.sqrt(products.diagonal())).all():
        inverse = linalg.lapack.dtrtri(factor)[0]
        return block @ inverse.astype(block.dtype), factor.astype(block.dtype)
    basis, factor = linalg.qr(block, mode="economic", check_finite=False)
    return np.ascontiguousarray(basis), factor

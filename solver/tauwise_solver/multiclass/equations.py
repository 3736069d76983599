"""The equations of multinomial logistic regression, as a map whose fixed point is the fit.

With λ = 1/C, blocks of variance s, k dimensions and Gram matrix Γ, and the sums over the training
rows m̂ (negative gradient), V̂ (Hessian) and Q̂ (scatter), put R = (λ + s·V̂)⁻¹ in each block. Then

    prox = Σ k·s·R      means = Σ R·m̂·Γ + b      covariance = Σ s·R·(m̂·Γ·m̂ᵀ + k·s·Q̂)·R

and the intercepts b make the classes' gradients cancel. All of it lives in the K − 1 dimensions of
logits that sum to 0.
"""

import numpy as np

from tauwise_solver.kernel.problem import Array
from tauwise_solver.multiclass.expectations import GradientSums
from tauwise_solver.multiclass.model import Limit, Mixture, on_eigenvalues, sum_zero_basis


class Equations:
    """A state is three blocks of rows, scaled so that a step of 1 is about as large in each:
    the logarithm of V̂ + λ/max(s), that of the covariance, and the means in standard deviations.
    """

    def __init__(self, mixture: Mixture, weights: Array, penalty: float) -> None:
        self.mixture = mixture
        self.weights = weights
        self.penalty = penalty
        self.rank = len(weights) - 1
        self.basis = sum_zero_basis(len(weights))
        self.floor = penalty / mixture.variances.max()

    def first_guess(self) -> Array:
        """One Newton step from the model that predicts the class shares for every row."""
        totals = self.mixture.counts * self.weights
        shares = totals / totals.sum()
        slopes = np.eye(len(shares)) - shares
        sums = GradientSums(
            gradient=totals[:, None] * slopes,
            hessian=totals[:, None, None] * (np.diag(shares) - np.outer(shares, shares)),
            scatter_factor=np.sqrt(totals * self.weights)[:, None] * slopes,
            covariation=np.zeros_like(slopes),
        )
        log_curvature = _logarithm(self._hessian(sums) + self.floor * np.eye(self.rank))
        means = np.tile(np.log(shares), (len(shares), 1))
        return self._state(log_curvature, means, sums)

    def limit(self, state: Array) -> Limit:
        half_log_curvature, half_log_covariance, means = np.split(state, [self.rank, 2 * self.rank])
        basis, resolvents = self._resolvents(2 * half_log_curvature)
        covariance = on_eigenvalues(np.exp, 2 * half_log_covariance)
        traces = self.mixture.dimensions * self.mixture.variances
        return Limit(
            means=means @ self.basis.T * _unit(covariance),
            covariance=self.basis @ covariance @ self.basis.T,
            prox=basis * (traces @ resolvents) @ basis.T,
        )

    def residual(self, state: Array, limit: Limit, sums: GradientSums) -> Array:
        """Where the equations send the state, less the state."""
        log_curvature = _logarithm(self._curvature(limit, sums))
        residual = self._state(log_curvature, limit.means, sums) - state
        # The means take a Newton step, which overshoots wildly from the tail of a Gaussian.
        # The covariance is held back with them, since the same weights make both.
        residual[self.rank :] /= max(1, np.abs(residual[2 * self.rank :]).max())
        return residual

    def _state(self, log_curvature: Array, means: Array, sums: GradientSums) -> Array:
        means, covariance = self._fit(log_curvature, means, sums)
        return np.vstack([log_curvature / 2, _logarithm(covariance) / 2, means / _unit(covariance)])

    def _hessian(self, sums: GradientSums) -> Array:
        total: Array = np.tensordot(self.mixture.spreads, sums.hessian, 1)
        return self.basis.T @ total @ self.basis

    def _curvature(self, limit: Limit, sums: GradientSums) -> Array:
        """V̂ + λ/max(s), corrected toward Stein's identity V̂·covariance = covariation.

        Exact expectations need no correction. Sampled ones miss by a few per cent, and near
        separability that is enough to leave the equations with no solution. The correction fades
        along directions whose variance is under one logit, where the identity is mostly noise.
        """
        identity = np.eye(self.rank)
        hessian = self._hessian(sums)
        covariance = self.basis.T @ limit.covariance @ self.basis
        miss = self.basis.T @ sums.covariation @ self.basis - hessian @ covariance
        root = on_eigenvalues(lambda values: np.sqrt(values.clip(0) + self.floor), hessian)
        # A Lyapunov equation for the symmetric correction, in units where the curvature is I.
        values, axes = np.linalg.eigh(root @ (covariance + identity) @ root)
        miss = axes.T @ np.linalg.solve(root, miss) @ root @ axes
        correction = axes @ ((miss + miss.T) / np.add.outer(values, values)) @ axes.T
        return root @ on_eigenvalues(lambda values: (1 + values).clip(0.2), correction) @ root

    def _resolvents(self, log_curvature: Array) -> tuple[Array, Array]:
        """The eigenvectors of V̂ as logits, and each block's R along them."""
        values, axes = np.linalg.eigh(log_curvature)
        variances = self.mixture.variances[:, None]
        rest = self.penalty * (1 - variances / variances.max())
        return self.basis @ axes, 1 / (rest + variances * np.exp(values))

    def _fit(self, log_curvature: Array, means: Array, sums: GradientSums) -> tuple[Array, Array]:
        """The means and the covariance, with each class's gradient linearised about `means`."""
        mixture, rank, classes = self.mixture, self.rank, self.rank + 1
        basis, resolvents = self._resolvents(log_curvature)
        hessian = basis.T @ sums.hessian @ basis
        gains = np.tensordot(resolvents.T, mixture.grams, 1)

        size = classes * rank
        feedback = np.einsum("kab,bkl->kalb", hessian, gains).reshape(size, size)
        system = np.block(
            [
                [np.eye(size) + feedback, hessian.reshape(size, rank)],
                [np.tile(np.eye(rank), classes), np.zeros((rank, rank))],
            ]
        )
        target = sums.gradient @ basis + np.matvec(hessian, means @ basis)
        solution = np.linalg.solve(system, np.append(target, np.zeros(rank)))
        gradient, intercepts = solution[:size].reshape(classes, rank), solution[size:]
        means = np.einsum("akl,la->ka", gains, gradient) + intercepts

        factor = sums.scatter_factor @ basis
        traces = (mixture.dimensions * mixture.variances)[:, None, None]
        energy = gradient.T @ mixture.grams @ gradient + traces * (factor.T @ factor)
        covariance = np.einsum("j,ja,jab,jb->ab", mixture.variances, resolvents, energy, resolvents)
        axes = self.basis.T @ basis
        return means @ axes.T, axes @ covariance @ axes.T


def _unit(covariance: Array) -> float:
    """The largest standard deviation, but no less than one logit, which is the loss's own scale."""
    return float(np.sqrt(1 + np.linalg.eigvalsh(covariance)[-1]))


def _logarithm(matrix: Array) -> Array:
    """Eigenvalues that are lost in the rounding of the largest are raised to a common level."""
    return on_eigenvalues(lambda values: np.log(values.clip(1e-14 * values[-1])), matrix)

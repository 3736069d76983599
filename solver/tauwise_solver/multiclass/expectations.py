"""The Gaussian expectations in the K-class equations, by importance sampling on fixed points.

Among a million rows a handful near the margin can decide the fit, and plain points would miss
them. So each class's points are shared among the competing classes, moved to where each begins to
matter, and weighted back.
"""

from dataclasses import dataclass

import numpy as np

from tauwise_solver.kernel.problem import Array
from tauwise_solver.multiclass.model import Limit, Mixture, contrasts, normal_points, square_root
from tauwise_solver.multiclass.prox import Leverage, train
from tauwise_solver.softmax import loss_and_probabilities


@dataclass(frozen=True)
class GradientSums:
    """Sums over the training rows of g = weight·(e_k − softmax(t)), the negative gradient."""

    gradient: Array
    """K × K: the sum of g over each class."""
    hessian: Array
    """K × K × K: the sum of −∂g/∂z over each class."""
    scatter_factor: Array
    """A matrix F of K columns for which FᵀF is the sum of spread·ggᵀ. It is left unmultiplied
    because the product can span more than the sixteen digits of a float."""
    covariation: Array
    """K × K: the sum of −g·(z − mean)ᵀ."""


class Quadrature:
    """A fixed sharing of points, so that the sums are a continuous function of the limit."""

    def __init__(self, mixture: Mixture, weights: Array, points: int, near: Limit) -> None:
        self.mixture = mixture
        self.weights = weights
        classes = len(weights)
        self.points = normal_points(points, classes)
        self.shares = self._share(near, points // 2) * 2 / points
        self.targets = np.stack(
            [np.repeat(np.arange(classes), (row * points).astype(int)) for row in self.shares]
        )
        self.trained: Array | None = None

    def sums(self, limit: Limit) -> GradientSums:
        differences = contrasts(len(self.weights))
        centres, roots, prox = self._relative(limit)
        offsets = np.pad(self._offsets(centres, roots, prox), ((0, 0), (1, 0), (0, 0)))
        noise = self.points + np.take_along_axis(offsets, self.targets[..., None], axis=1)
        log_ratio = noise @ offsets.mT - np.vecdot(offsets, offsets)[:, None] / 2
        mass = 1 / np.matvec(np.exp(log_ratio.clip(max=600)), self.shares)
        mass *= (self.mixture.counts * self.weights / mass.sum(axis=1))[:, None]

        relative = (centres[..., None] + roots @ noise.mT).transpose(1, 0, 2).copy()
        leverage = Leverage.nearest(prox)
        # Warm starts matter: from afar, Newton's method on an exponential gains one logit a step.
        self.trained = train(relative, leverage, relative if self.trained is None else self.trained)
        loss, p = loss_and_probabilities(self.trained)

        softened, total = leverage.softened(p, np.exp(-loss))
        softened = softened.transpose(1, 0, 2)
        hessian = -(softened * (mass / total)[:, None]) @ softened.mT
        np.einsum("kii->ki", hessian)[...] += np.matvec(softened, mass)
        slopes = -p.transpose(1, 2, 0) @ differences
        weighted = slopes * mass[..., None]
        noise -= (np.vecmat(mass, noise) / mass.sum(axis=1, keepdims=True))[:, None]
        spreads = self.mixture.spreads
        lengths = np.sqrt(mass * (self.weights * spreads)[:, None])
        return GradientSums(
            gradient=weighted.sum(axis=1),
            hessian=differences.mT @ (hessian + hessian.mT) @ differences / 2,
            scatter_factor=(slopes * lengths[..., None]).reshape(-1, len(spreads)),
            covariation=-np.tensordot(np.sqrt(spreads), weighted.mT @ noise, 1)
            @ square_root(limit.covariance),
        )

    def _relative(self, limit: Limit) -> tuple[Array, Array, Array]:
        """For each class, the mean of its relative logits, a root of their covariance, and V."""
        differences = contrasts(len(self.weights))
        spreads = self.mixture.spreads[:, None, None]
        return (
            np.matvec(differences, limit.means),
            np.sqrt(spreads) * differences @ square_root(limit.covariance),
            spreads * self.weights[:, None, None] * differences @ limit.prox @ differences.mT,
        )

    @staticmethod
    def _offsets(centres: Array, roots: Array, prox: Array) -> Array:
        """For each class, the noise at which each competitor's probability has most mass.

        It grows as exp(r) until the relative logit r nears −log(1 + V), then levels off.
        """
        deviations = np.linalg.norm(roots, axis=-1)
        slack = -centres - np.log1p(np.einsum("kii->ki", prox))
        distances = np.clip(slack / deviations, 0, deviations)
        offsets: Array = roots * (distances / deviations)[..., None]
        return offsets

    def _share(self, limit: Limit, pairs: int) -> Array:
        """K × K: how many pairs of each class's points stay put, and go to each competitor."""
        classes = len(self.weights)
        centres, roots, prox = self._relative(limit)
        offsets = self._offsets(centres, roots, prox)
        relative = centres + np.vecdot(roots, offsets) + np.log1p(np.einsum("kii->ki", prox))
        log_flow = relative.clip(max=0) - np.vecdot(offsets, offsets) / 2
        flow = np.zeros((classes, classes))
        others = ~np.eye(classes, dtype=bool)
        flow[others] = (self.mixture.counts[:, None] * np.exp(log_flow.clip(-600))).ravel()
        # A contrast counts if it is a large part of what either class gives or receives.
        need = flow / flow.sum(axis=1, keepdims=True) + flow / flow.sum(axis=0)
        need = np.sqrt(need[others].reshape(classes, -1))
        spare = pairs * 3 // 4 - (classes - 1)
        shared = 1 + np.floor(spare * need / need.sum(axis=1, keepdims=True))
        return np.column_stack([pairs - shared.sum(axis=1), shared])

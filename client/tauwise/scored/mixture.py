"""The prevalence in unlabelled scores of two classes, and whether it explains them.

If only the prevalence p has changed, the mean of any function of the score is p times its mean in
the minority, plus 1 − p times its mean in the majority. That holds whether or not the scores are
calibrated. The variance of each such equation has a term for the new rows and one for each
labelled class (the generalised method of moments: Hansen, Econometrica 50, 1982). The new rows'
term is that of the mixture, since a few rows cannot show their own variance.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, ndtr

from tauwise._typing import Array
from tauwise.constants import CONSTANTS

EDGES = 129
_SHARES = np.sin(np.linspace(0, np.pi / 2, 101)) ** 2


@dataclass(frozen=True)
class Mixture:
    """Three histograms over the same bins: the new rows', the minority's and the majority's."""

    shares: Array
    rows: Array
    """The independent rows behind each."""
    edges: Array
    """In standard deviations from the majority, on a scale where the classes are near Gaussian."""

    @classmethod
    def of(cls, curves: Array, scores: Array, rows: Array, overfit: float) -> Self:
        """`curves` has rising scores, evenly spaced on that scale, over the two errors at them."""
        new = np.bincount(curves[0, 1:-1].searchsorted(scores), minlength=EDGES - 1) / len(scores)
        below = np.array([curves[1], 1 - curves[2]])
        below[:, 0], below[:, -1] = 0, 1
        classes, bins = np.diff(below).clip(0), np.arange(EDGES - 1)
        classes /= classes.sum(axis=1, keepdims=True)
        means = classes @ bins
        spread = max(np.average(classes @ bins**2 - means**2, weights=rows), 1) ** 0.5
        # As in the solver's model: a mean of held-out scores varies up to twice as much as usual.
        inflation = 1 + overfit * 4 / (4 + ((means[0] - means[1]) / spread) ** 2)
        sizes = np.append(len(scores), rows / inflation)
        return cls(np.vstack([new, classes]), sizes, (np.arange(EDGES) - 0.5 - means[1]) / spread)

    @property
    def middles(self) -> Array:
        return np.asarray((self.edges[1:] + self.edges[:-1]) / 2)

    @property
    def distance(self) -> float:
        """Between the classes. It only shapes the functions, and a small one would flatten them."""
        return max(float(self.shares[1] @ self.middles), 1.0)

    def prevalence(self, levels: list[float]) -> Array:
        """These quantiles of the minority's share, under Jeffreys's prior."""
        log_ratio, share = self.distance * (self.middles - self.distance / 2), 0.1
        for _ in range(3):
            # The function with the least variance is the minority's probability at these odds.
            new, minority, majority = self._noise(share)
            odds = (share * new + minority) / ((1 - share) * new + majority)
            chances = expit(log_ratio + np.log(odds))
            means = self.shares @ chances
            gap = np.copysign(max(abs(means[1] - means[2]), 1e-9), means[1] - means[2])
            share = np.clip((means[0] - means[2]) / gap, 1e-3, 1 - 1e-3)

        # The grid is finest where the posterior is, however narrow that may be.
        error = np.sqrt(self._covariances(chances[None], np.array([share])).item()) / abs(gap)
        low, high = np.arcsinh(np.array([-share, 1 - share]) / error)
        grid = (share + error * np.sinh(np.linspace(low, high, 401))).clip(0, 1)
        middles = (grid[1:] + grid[:-1]) / 2
        variance = self._covariances(chances[None], middles).ravel()
        log_density = (
            -((means[0] - means[2] - middles * gap) ** 2 / variance + np.log(variance)) / 2
        )
        mass = np.exp(log_density - log_density.max()) * np.diff(np.arcsin(np.sqrt(grid)))
        return np.asarray(np.interp(levels, np.append(0, mass.cumsum() / mass.sum()), grid))

    def misfit(self) -> float:
        """How far the new scores lie from the nearest mixture, in standard errors.

        It compares the smoothed shares of the rows below a low score and below a high one. It is
        positive where the new rows crowd between the two, as they do when all scores have risen.
        """
        z, new = self.middles, self.shares[0]
        functions = ndtr(np.array([z + 0.7, z - self.distance / 2 - 0.5]))
        means = self.shares @ functions.T
        # Held-out scores stand in for the final model's, and may be slightly shifted or stretched.
        slopes = CONSTANTS.harmless_drift * np.gradient(functions, z, axis=1)
        moves = np.array([slopes @ new, slopes @ (new * (z - new @ z))])
        noise = self._covariances(functions, _SHARES) + moves.T @ moves
        # A continuity correction of half a row, since the mean of a few is far from Gaussian.
        noise += np.eye(2) * (0.5 / self.rows[0]) ** 2
        residuals = means[0] - means[2] - np.outer(_SHARES, means[1] - means[2])
        scaled = np.linalg.solve(noise, residuals[..., None])[..., 0]
        best = (distances := np.vecdot(residuals, scaled)).argmin()
        side = np.linalg.det([residuals[best], means[1] - means[2]])
        return float(np.copysign(np.sqrt(abs(distances[best])), side))

    def _covariances(self, functions: Array, shares: Array) -> Array:
        """Of these functions' equations, at each of these shares of the minority."""
        means = self.shares[1:] @ functions.T
        centred, gap = functions - means[..., None], means[0] - means[1]
        within = np.einsum("kib,kb,kjb->kij", centred, self.shares[1:], centred)
        new, minority, majority = self._noise(shares)
        factors = [new * shares + minority, new * (1 - shares) + majority]
        between = np.multiply.outer(new * shares * (1 - shares), np.outer(gap, gap))
        total = np.tensordot(np.transpose(factors), within, 1) + between
        return np.asarray(total + 1e-12 * np.eye(len(gap)))

    def _noise(self, share: Array | float) -> Array:
        """What multiplies the variance within each of the three, at this share of the minority."""
        return np.asarray(np.array([share**0, share**2, (1 - share) ** 2]).T / self.rows).T

"""The training losses, as functions of the scores."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from tauwise._typing import Array


@dataclass(frozen=True)
class Loss:
    """A weighted sum over rows of a loss of the margin."""

    kind: str
    signs: Array
    """+1 for the later label and −1 for the earlier."""
    weights: Array
    corner: float = 1.0
    """The hinge's corner is rounded over this much margin, to give it a curvature."""

    def value(self, scores: Array) -> float:
        margins = self.signs * scores
        if self.kind == "logistic":
            return float(self.weights @ np.logaddexp(0, -margins))
        descent = self._descent(margins)
        if self.kind == "hinge":
            return float(self.weights @ (descent * (1 - margins + self.corner * (1 - descent) / 2)))
        return float(self.weights @ descent**2 / 4)

    def derivatives(self, scores: Array) -> tuple[Array, Array]:
        """Each row's residual g, the negative gradient in its score, and its curvature h."""
        margins = self.signs * scores
        descent = self._descent(margins)
        if self.kind == "logistic":
            curvature = descent * expit(margins)
        elif self.kind == "hinge":
            curvature = ((descent > 0) & (descent < 1)) / self.corner
        else:
            curvature = 2.0 * ((descent > 0) | (self.kind == "square"))
        return self.weights * self.signs * descent, self.weights * curvature

    def _descent(self, margins: Array) -> Array:
        """Minus the slope in the margin."""
        if self.kind == "logistic":
            return np.asarray(expit(-margins))
        if self.kind == "hinge":
            return np.asarray(np.clip(0.5 + (1 - margins) / self.corner, 0, 1))
        return np.asarray(2 * np.maximum(1 - margins, -np.inf if self.kind == "square" else 0))

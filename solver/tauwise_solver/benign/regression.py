"""Whether the minimum-norm interpolator overfits benignly.

Whatever the loss, its leading weights tend to (E[xxᵀ/r²] + I/m)⁻¹·E[link⁻¹(y)·x/r²]. The best
weights do depend on the loss, and not on the tail's length r.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, logit

from tauwise_solver.benign.least_squares import least_squares
from tauwise_solver.kernel.problem import Array
from tauwise_solver.refusal import Refusal
from tauwise_solver.requests.benign import BenignRegressionRequest

Curve = Callable[[Array], Array]

EQUAL_RISK = 1e-9
"""Two risks are equal if they differ by less than this share."""
_MOST_STEPS, _LENGTHS = 300, np.append(0, 2.0 ** np.arange(-20, 12))


@dataclass
class RegressionVerdict:
    """The limit of the minimum-norm predictor that fits every label exactly."""

    limit_weights: list[float]
    """Its weights on the leading coordinates; for `m` rows, if given."""
    best_weights: list[float]
    """The weights with the least risk. With a link the risk is not convex, and these are the best
    of three local searches."""
    risk: float
    """The expected loss of `limit_weights`."""
    best_risk: float
    """The expected loss of `best_weights`."""
    excess_risk: float
    """`risk` less `best_risk`."""
    benign: bool
    """Whether the excess risk vanishes as m grows."""


def link_of(question: BenignRegressionRequest) -> tuple[Curve, Curve, Curve]:
    """The link, its derivative and its inverse."""

    def leak(values: Array) -> Array:
        return np.where(values < 0, question.negative_slope, 1.0)

    def exp(t: Array) -> Array:
        # A search may stray far, and the square must stay finite.
        return np.asarray(np.exp(t.clip(max=150)))

    links: dict[str, tuple[Curve, Curve, Curve]] = {
        "identity": (lambda t: t, np.ones_like, lambda y: y),
        "leaky_relu": (lambda t: t * leak(t), leak, lambda y: y / leak(y)),
        "sigmoid": (expit, lambda t: expit(t) * expit(-t), logit),
        "tanh": (np.tanh, lambda t: 1 - np.tanh(t) ** 2, np.arctanh),
        "exp": (exp, exp, np.log),
    }
    return links[question.link]


def judge_regression(question: BenignRegressionRequest) -> RegressionVerdict:
    x, y, probability, mass = question.arrays()
    risk = _Risk(question, x, y, probability)
    with np.errstate(all="ignore"):
        targets = risk.inverse(y)
    if not np.isfinite(targets).all():
        label = y[~np.isfinite(targets)][0]
        message = f"The link `{question.link}` never gives {label:g}, so nothing interpolates it."
        raise Refusal("invalid_value", "y", message)

    limit = least_squares(x, targets, mass)
    weights = least_squares(x, targets, mass, 1 / question.m) if question.m else limit
    unweighted = least_squares(x, targets, probability)
    starts = [unweighted] if question.link == "identity" else [unweighted, limit, 0 * limit]
    best = min([*map(risk.descend, starts), limit, weights], key=risk.of)
    # Where a perfect fit exists both risks are rounding errors, with no ratio to speak of.
    rounding = float(probability @ risk.losses(1e-7 * y))
    at_limit, at_weights, least = risk.of(np.array([limit, weights, best])).tolist()
    return RegressionVerdict(
        limit_weights=weights.tolist(),
        best_weights=best.tolist(),
        risk=at_weights,
        best_risk=least,
        excess_risk=max(at_weights - least, 0.0),
        benign=at_limit <= (1 + EQUAL_RISK) * least + rounding,
    )


class _Risk:
    """The expected loss of link(x·w), and how to lower it."""

    def __init__(
        self, question: BenignRegressionRequest, x: Array, y: Array, probability: Array
    ) -> None:
        self.x, self.y, self.probability = x, y, probability
        self.link, self.slope, self.inverse = link_of(question)
        self.loss, self.delta = question.loss, question.huber_delta

    def losses(self, errors: Array) -> Array:
        sizes: Array = np.abs(errors)
        if self.loss == "huber":
            capped = sizes.clip(max=self.delta)
            return np.asarray(capped * (sizes - capped / 2))
        return sizes if self.loss == "absolute" else sizes**2

    def of(self, weights: Array) -> Any:
        """Of one vector of weights, or of each row."""
        return self.losses(self.link(weights @ self.x.T) - self.y) @ self.probability

    def descend(self, weights: Array) -> Array:
        """Gauss–Newton, by iteratively reweighted least squares. Its step can be too long for a
        link and is too short for a loss with a corner, so the best of many lengths is taken."""
        for _ in range(_MOST_STEPS):
            scores, before = self.x @ weights, self.of(weights)
            errors = self.y - self.link(scores)
            # The error at which the loss turns linear. The absolute loss's corner is rounded off.
            bend = {"square": np.inf, "huber": self.delta, "absolute": 1e-10 * before + 1e-100}
            masses = self.probability / np.maximum(np.abs(errors) / bend[self.loss], 1)
            step = least_squares(self.slope(scores)[:, None] * self.x, errors, masses)
            trials = weights + _LENGTHS[:, None] * step
            weights = trials[self.of(trials).argmin()]
            if self.of(weights) >= (1 - 1e-12) * before:
                break
        return weights

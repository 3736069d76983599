"""Whether the minimum-norm interpolator overfits benignly.

Whatever the loss, its leading weights tend to (E[xxᵀ/r²] + I/m)⁻¹·E[link⁻¹(y)·x/r²]. The best
weights do depend on the loss, and not on the tail's length r.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy
from scipy.special import expit, logit

from tauwise_solver.benign.least_squares import least_squares
from tauwise_solver.kernel.problem import Array
from tauwise_solver.refusal import Refusal
from tauwise_solver.requests.benign import BenignRegressionRequest

Curve = Callable[[Array], Array]

EQUAL_RISK = 1e-9
"""Two risks are equal if they differ by less than this share."""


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
    return RegressionVerdict(
        limit_weights=weights.tolist(),
        best_weights=best.tolist(),
        risk=risk.of(weights),
        best_risk=risk.of(best),
        excess_risk=risk.of(weights) - risk.of(best),
        benign=risk.of(limit) <= (1 + EQUAL_RISK) * risk.of(best) + rounding,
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

    def of(self, weights: Array) -> float:
        return float(self.probability @ self.losses(self.link(self.x @ weights) - self.y))

    def descend(self, weights: Array) -> Array:
        """Gauss–Newton: fit the linearised link exactly, then halve the step until it helps."""
        for _ in range(30):
            scores, before = self.x @ weights, self.of(weights)
            design = self.slope(scores)[:, None] * self.x
            step = self._linear_fit(design, self.y - self.link(scores))
            trials = (weights + step / 2**halvings for halvings in range(30))
            weights = next((trial for trial in trials if self.of(trial) < before), weights)
            if self.of(weights) >= (1 - 1e-12) * before:
                break
        return weights

    def _linear_fit(self, design: Array, targets: Array) -> Array:
        """The w with the least expected loss of design·w − targets."""
        unit = float(self.probability @ np.abs(targets))
        if self.loss == "square" or not unit or not design.any():
            return least_squares(design, targets, self.probability)
        # The general solvers' tolerances suit orthonormal columns and targets of size 1.
        lengths = np.linalg.norm(design, axis=0)
        basis = scipy.linalg.orth(design[:, lengths > 0] / lengths[lengths > 0]) * np.sqrt(
            len(design)
        )
        if self.loss == "absolute":
            # The dual programme, which has a constraint for each coordinate, not for each point.
            bounds = np.outer(self.probability * len(design), [-1, 1])
            zeros = np.zeros(basis.shape[1])
            dual = scipy.optimize.linprog(
                -targets / unit,
                A_eq=basis.T,
                b_eq=zeros,
                bounds=bounds,
                options={"presolve": False},
            )
            if not dual.success:
                raise Refusal("not_converged", "x", "The best weights could not be found.")
            found = -dual.eqlin.marginals
        else:
            scale = min(unit, self.delta)

            def loss_and_gradient(w: Array) -> tuple[float, Array]:
                errors = unit * basis @ w - targets
                slopes = self.probability * errors.clip(-self.delta, self.delta)
                loss = float(self.probability @ self.losses(errors))
                return loss / (unit * scale), slopes @ basis / scale

            start = np.zeros(basis.shape[1])
            found = scipy.optimize.minimize(loss_and_gradient, start, jac=True, tol=1e-10).x
        return least_squares(design, unit * basis @ found, self.probability)

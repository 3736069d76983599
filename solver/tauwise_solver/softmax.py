"""The one logistic regression that the solver fits to summaries, for two classes or many.

A row is described by its relative logits r: those of the competing classes less its own class's.
Its cross-entropy is log(1 + Σ exp r), which keeps full precision however confident the model is.
"""

import numpy as np

from tauwise_solver.kernel.problem import Array

_MOST_STEPS, _MOST_HALVINGS = 50, 30


def loss_and_probabilities(relative: Array) -> tuple[Array, Array]:
    """Each row's cross-entropy, and the probability of each competitor, along the first axis."""
    top = relative.max(axis=0, initial=0.0)
    odds = np.exp(np.maximum(relative - top, -100))
    excess = odds.sum(axis=0) + np.expm1(-top)
    return top + np.log1p(excess), odds / (1 + excess)


def fit_softmax(
    design: Array,
    offsets: Array | float,
    weights: Array,
    precision: Array,
    start: Array,
    tolerance: float,
    least_slope: float = -np.inf,
) -> tuple[Array, Array]:
    """The θ that minimises Σ weight·loss(offsets + θ·design) + precision·θ²/2, and its Hessian.

    `design` is coefficients × competitors × rows. The first coefficient stays above `least_slope`.
    Damped Newton steps stop once they promise to gain less than half of `tolerance`.
    """
    flat = design.reshape(len(design), -1)

    def at(point: Array) -> tuple[float, Array]:
        losses, chances = loss_and_probabilities(offsets + (point @ flat).reshape(design.shape[1:]))
        return float(weights @ losses + precision @ point**2 / 2), chances

    point, (value, chances) = start, at(start)
    for _ in range(_MOST_STEPS):
        means = np.einsum("prn,rn->pn", design, chances)
        gradient = means @ weights + precision * point
        hessian = (flat * (chances * weights).ravel()) @ flat.T - (means * weights) @ means.T
        hessian += np.diag(precision + 1e-12 * hessian.diagonal())
        step = np.linalg.solve(hessian, gradient)
        if point[0] - step[0] < least_slope:
            step[0] = point[0] - least_slope
            step[1:] = np.linalg.solve(hessian[1:, 1:], gradient[1:] - hessian[1:, 0] * step[0])
        if step @ gradient < tolerance:
            return point - step, hessian
        for halvings in range(_MOST_HALVINGS):
            if (tried := at(point - step / 2**halvings))[0] < value:
                break
        else:
            break
        point, (value, chances) = point - step / 2**halvings, tried
    return point, hessian


def fit_logistic(
    design: Array, ones: Array, zeros: Array, precision: Array, start: Array, tolerance: float
) -> tuple[Array, Array]:
    """The same for two classes, given the weight of each at each column of `design`."""
    both = np.concatenate([-design, design], axis=1)[:, None]
    return fit_softmax(both, 0.0, np.concatenate([ones, zeros]), precision, start, tolerance)

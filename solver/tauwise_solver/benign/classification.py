"""Whether the max-margin classifier overfits benignly.

Its leading weights tend to the minimiser of

    E[((1−p)·(1 − y·x·w)₊² + p·(1 + y·x·w)₊²)/r²] + |w|²/m

over the clean distribution, where p is the label noise and r the length of the tail.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from tauwise_solver.benign.least_squares import least_squares
from tauwise_solver.caveats import Caveat, caveats
from tauwise_solver.kernel.problem import Array
from tauwise_solver.refusal import Refusal
from tauwise_solver.requests.benign import BenignClassificationRequest

TIE = 1e-9
"""A margin is 0 if it is this small beside the terms that add up to it."""
NOISE_GRID = np.append(np.geomspace(1e-9, 0.01, 15), np.linspace(0.02, 0.5 - 1e-6, 25))


@dataclass
class ClassificationVerdict:
    """The limit of the max-margin classifier that fits every noisy label."""

    limit_weights: list[float]
    """Its weights on the leading coordinates, with the margins at ±1; for `m` rows, if given."""
    clean_error: float
    """Their error on clean labels. A point on the boundary counts half, as its tail decides."""
    error: float
    """Their error on noisy labels."""
    excess_error: float | None
    """`error` less the least possible, the label noise; null if the points are not separable."""
    benign: bool | None
    """Whether the excess error vanishes as m grows; null if the points are not separable."""
    noise_tolerance: float | None
    """The label noise up to which overfitting is benign: 0.5 if it always is, and null if the
    points are not separable."""
    warnings: list[Caveat]


def judge_classification(question: BenignClassificationRequest) -> ClassificationVerdict:
    x, y, probability, mass = question.arrays()
    signed, noise = y[:, None] * x, question.label_noise
    # Equal masses, since a very rare point decides separability as much as any other.
    separator = _minimise(signed, np.ones_like(mass), 0.0, 0.0)
    separable = bool((signed @ separator).min() > 0.5)
    limit = _minimise(signed, mass, noise, 0.0, separator)
    if not noise:
        limit = _shortest_equal(signed, limit)
    weights = _minimise(signed, mass, noise, 1 / question.m) if question.m else limit
    clean_error = float(probability @ _mistakes(signed, weights))
    excess = (1 - 2 * noise) * clean_error
    return ClassificationVerdict(
        limit_weights=weights.tolist(),
        clean_error=clean_error,
        error=noise + excess,
        excess_error=excess if separable else None,
        benign=not _mistakes(signed, limit).any() if separable else None,
        noise_tolerance=_noise_tolerance(signed, mass, separator) if separable else None,
        warnings=caveats(not_separable=not separable),
    )


def _mistakes(signed: Array, weights: Array) -> Array:
    margins = signed @ weights
    tied = np.abs(margins) <= TIE * (np.abs(signed) @ np.abs(weights))
    return np.where(tied, 0.5, margins < 0)


def _noise_tolerance(signed: Array, mass: Array, weights: Array) -> float:
    """The first noise at which a mistake appears. More noise can cure one, so scan, then bisect."""
    low = 0.0
    for high in NOISE_GRID:
        weights = _minimise(signed, mass, high, 0.0, weights)
        if _mistakes(signed, weights).any():
            break
        low = high
    else:
        return 0.5
    while high - low > 1e-7 * high + 1e-12:
        middle = (low + high) / 2
        weights = _minimise(signed, mass, middle, 0.0, weights)
        low, high = (low, middle) if _mistakes(signed, weights).any() else (middle, high)
    return float(low)


def _minimise(
    signed: Array, mass: Array, noise: float, ridge: float, start: Array | None = None
) -> Array:
    """Newton's method with an exact line search, which ends once it finds the active hinges."""

    def slope(length: float, weights: Array, step: Array) -> float:
        moved = weights + length * step
        margins = signed @ moved
        gradients = noise * (1 + margins).clip(0) - (1 - noise) * (1 - margins).clip(0)
        return float(mass * gradients @ (signed @ step) + ridge * moved @ step)

    weights = np.zeros(signed.shape[1]) if start is None else start
    for _ in range(500):
        margins = signed @ weights
        # A point at a kink is kept active, or rounding would switch it on and off.
        up, down = (1 - noise) * (margins < 1 + TIE), noise * (margins > -1 - TIE)
        active = up + down
        targets = (up - down) / np.where(active, active, 1)
        if ridge:
            step = least_squares(signed, targets, mass * active, ridge) - weights
        else:
            step = least_squares(signed, targets - margins, mass * active)
        if np.abs(signed @ step).max() < TIE:
            return weights + step
        if slope(0, weights, step) >= 0:  # no descent is left but rounding
            return weights
        length = 1.0
        if slope(1, weights, step) > 0:
            length = scipy.optimize.brentq(
                slope, 0, 1, args=(weights, step), xtol=1e-15, disp=False
            )
        weights = weights + length * step
    raise _not_converged()


def _shortest_equal(signed: Array, weights: Array) -> Array:
    """The shortest weights whose hinges are no larger than those of `weights`.

    Without noise the minimiser is not unique, and the vanishing |w|²/m picks this one. It is
    Lawson and Hanson's least-distance problem, solved by non-negative least squares.
    """
    scale, floors = np.linalg.norm(weights), (signed @ weights).clip(max=1)
    if not scale or np.linalg.matrix_rank(signed[floors < 1 - 1e-6]) == len(weights):
        return weights
    system = np.vstack([scale * signed.T, floors - 1e-12])
    target = np.eye(len(system))[-1]
    miss = system @ scipy.optimize.nnls(system, target)[0] - target
    shortest: Array = scale * miss[:-1] / max(-miss[-1], 1e-100)
    if not (signed @ shortest > floors - 1e-6).all():
        raise _not_converged()
    return shortest


def _not_converged() -> Refusal:
    message = "The limit could not be found. Bring the coordinates of `x` to similar scales."
    return Refusal("not_converged", "x", message)

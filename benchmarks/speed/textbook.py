"""The baseline: equations (118) of Lyu, Zhou and Zhong, solved as their own code solves them."""

import numpy as np
from scipy.optimize import fsolve
from scipy.special import expit
from scipy.stats import norm

from tauwise_solver.study import Isotropic


def solve(dataset: Isotropic) -> tuple[float, float, float]:
    """ρ, β₀ and κ of the max-margin classifier, by `fsolve` from zeros."""
    pi, delta, signal = dataset.n_minority / dataset.n, dataset.n / dataset.d, dataset.signal

    def g1(x: float) -> float:
        return float(x * norm.cdf(x) + norm.pdf(x))

    def g2(x: float) -> float:
        return float((x * x + 1) * norm.cdf(x) + x * norm.pdf(x))

    def equations(unknowns: list[float]) -> list[float]:
        rho, beta0, kappa = unknowns
        minority, majority = kappa - rho * signal - beta0, kappa - rho * signal + beta0
        return [
            delta * (pi * g2(minority) + (1 - pi) * g2(majority)) - (1 - rho * rho),
            2 * pi * signal * delta * g1(minority) - rho,
            2 * (1 - pi) * signal * delta * g1(majority) - rho,
        ]

    rho, beta0, kappa = fsolve(equations, np.zeros(3), full_output=True)[0]
    return rho, beta0, kappa


def calibrate(dataset: Isotropic) -> tuple[float, float, float]:
    """The MSE, calibration error and confidence error of their proposition 6.1."""
    rho, beta0, _ = solve(dataset)
    pi, signal = dataset.n_minority / dataset.n, dataset.signal
    shift, prior = rho * signal, np.log(pi / (1 - pi))
    mse = calibration = irreducible = 0.0
    for y, share in ((1, pi), (-1, 1 - pi)):
        mse += share * norm.expect(lambda g, y=y: expit(g - shift - beta0 * y) ** 2)
        calibration += share * norm.expect(
            lambda g, y=y: (
                (expit(2 * shift * (shift * y + g) + prior) - expit(shift * y + g + beta0)) ** 2
            )
        )
        irreducible += share * norm.expect(
            lambda g, y=y: expit(-2 * signal * (signal + g) - prior * y) ** 2
        )
    return mse, calibration, mse - irreducible

"""The kernel's expectations against adaptive quadrature, and its Jacobian against differences.

These call the kernel's functions as the plain Python that they also are.
"""

import math
from itertools import pairwise, product

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import brentq
from scipy.special import expit, log_ndtr

from tauwise_solver.kernel.dual import constant
from tauwise_solver.kernel.equations import evaluate
from tauwise_solver.kernel.gaussian import log_g1, partial_moments, pdf
from tauwise_solver.kernel.logistic import logistic_moments
from tauwise_solver.kernel.problem import Loss, Problem, Side, totals_of
from tauwise_solver.kernel.prox_residual import hinge_moments


def expectation(function, centre, std, bends):
    """E[function(Z)] for Z ~ N(centre, std²), split where the function bends."""
    inside = [(bend - centre) / std for bend in bends if abs(bend - centre) < 25 * std]
    edges = sorted({-25, -12, -6, 0, 6, 12, 25, *inside})
    return sum(
        quad(lambda g: function(centre + std * g) * pdf(g), a, b, epsabs=0, epsrel=1e-11)[0]
        for a, b in pairwise(edges)
    )


@pytest.mark.filterwarnings("ignore::scipy.integrate.IntegrationWarning")
@pytest.mark.parametrize(
    ("centre", "std", "v"),
    [
        *product([-3.0, 0.5, 14.0], [1e-7, 0.4, 3.0], [1e-6, 2.0, 3e4]),
        (60.0, 10.0, 25_000.0),
        (-400.0, 900.0, 1e7),
        (5e4, 1e4, 1e12),
        (-2e3, 1.0, 1e9),
        (-40.0, 5.0, 1.0),
    ],
)
def test_logistic_moments(centre, std, v):
    def margin(z):
        return brentq(lambda t: t - v * expit(-t) - z, z - 1, max(z, 0) + 60, xtol=1e-14)

    def slope(z):
        curvature = v * expit(t := margin(z)) * expit(-t)
        return curvature / (1 + curvature)

    bends = [t - v * expit(-t) for t in range(-60, 61, 10)]
    functions = [
        lambda z: v * expit(-margin(z)),
        lambda z: (v * expit(-margin(z))) ** 2,
        slope,
        lambda z: v * expit(margin(z)),
    ]
    moments = logistic_moments(constant(1 - centre), constant(std), constant(v))
    for moment, function in zip(moments, functions, strict=True):
        expected = expectation(function, centre, std, bends)
        assert moment.value == pytest.approx(expected, rel=1e-10, abs=0)


@pytest.mark.parametrize(("gap", "v"), [*product([-7.0, -0.3, 2.0, 9.0], [1e-5, 0.2, 3.0, 50.0])])
def test_hinge_moments(gap, v):
    functions = [
        lambda x: min(max(x, 0), v),
        lambda x: min(max(x, 0), v) ** 2,
        lambda x: float(0 < x < v),
        lambda x: v - min(max(x, 0), v),
    ]
    moments = hinge_moments(constant(gap), constant(1.0), constant(v))
    for moment, function in zip(moments, functions, strict=True):
        expected = expectation(function, gap, 1.0, [0, v])
        assert moment.value == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize("x", [-19.0, -5.01, -4.99, 0.0, 3.0])
def test_partial_moments_keep_their_digits_in_the_tail(x):
    for order, moment in enumerate(partial_moments(x)[1:]):
        expected = expectation(lambda t, k=order: t**k if t > 0 else 0.0, x, 1.0, [0])
        assert moment == pytest.approx(expected, rel=1e-11, abs=0)


def test_log_g1_outlasts_underflow():
    value, rate, _ = log_g1(-60.0)
    assert value + math.log(rate) == pytest.approx(log_ndtr(-60.0), rel=1e-14)


@pytest.mark.parametrize(
    ("loss", "C"),
    [(Loss.MAX_MARGIN, math.inf), *product(list(Loss)[2:], [1e-4, 0.3, math.inf])],
)
@pytest.mark.filterwarnings("ignore:invalid value")  # a hard margin's V is infinite, and unused
def test_jacobian_matches_finite_differences(loss, C):
    blocks = np.array([[4.0, 10, 1.0], [0.5, 90, 0.7]])
    spreads = np.array([[-3, 0.2, 0.4, -0.1, 0.0], [3, -0.1, 0.1, 0.05, -0.2]])
    light, heavy = Side(1.0, 40.0, 2.0, 1.5, 0.3), Side(-1.0, 300.0, 0.7, 1.0, -0.1)
    problem = Problem(loss, C, light, heavy, blocks, spreads, totals_of(blocks), True, 0, None)
    point = np.array([0.4, -0.8, 0.3, -0.2])

    def residuals(at):
        return np.array(evaluate(problem, tuple(at)).residuals)

    steps = 1e-5 * np.eye(4)
    numeric = [(residuals(point + h) - residuals(point - h))[:, 0] / 2e-5 for h in steps]
    assert residuals(point)[:, 1:] == pytest.approx(np.transpose(numeric), abs=1e-7)

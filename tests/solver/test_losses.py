"""Each loss's derivatives and proximal map, against differences and direct minimisation."""

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

from tauwise_solver.kernel.derivatives import loss_derivatives
from tauwise_solver.kernel.logistic import by_series
from tauwise_solver.kernel.problem import Loss
from tauwise_solver.losses import LOSSES

VALUES = {
    "logistic": lambda t: np.log1p(np.exp(-t)),
    "hinge": lambda t: np.maximum(1 - t, 0),
    "squared_hinge": lambda t: np.maximum(1 - t, 0) ** 2,
    "square": lambda t: (1 - t) ** 2,
}
POINTS = np.array([-7.0, -0.4, 0.3, 1.2, 9.0])


def test_the_kernel_knows_the_same_losses():
    assert {loss.name.lower() for loss in Loss} == {"auto", *LOSSES}


@pytest.mark.parametrize("kind", [kind for kind in VALUES if not LOSSES[kind].kinked])
def test_derivatives_match_differences(kind):
    below, at, above = (VALUES[kind](POINTS + step) for step in (-1e-4, 0, 1e-4))
    expected = at, (above - below) / 2e-4, (above - 2 * at + below) / 1e-8
    np.testing.assert_allclose(
        loss_derivatives(LOSSES[kind].code, POINTS), expected, rtol=1e-5, atol=1e-6
    )


@pytest.mark.parametrize("kind", VALUES)
@pytest.mark.parametrize("v", [0.1, 3.0])
def test_the_prox_minimises_and_its_inverse_undoes_it(kind, v):
    def direct(z):
        return minimize_scalar(lambda t: v * VALUES[kind](t) + (t - z) ** 2 / 2, tol=1e-12).x

    trained = LOSSES[kind].prox(POINTS, v)
    assert trained == pytest.approx([direct(z) for z in POINTS], abs=1e-6)
    off_margin = trained != 1
    assert LOSSES[kind].inverse_prox(trained, v)[0][off_margin] == pytest.approx(POINTS[off_margin])


def test_the_vectorised_exponential_is_right_to_rounding():
    points = np.append(0, np.geomspace(1e-9, 700, 500))
    np.testing.assert_allclose([by_series(x) for x in points], np.exp(-points), rtol=1e-15)
    assert 0 < by_series(np.inf) < 1e-300

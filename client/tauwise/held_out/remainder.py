"""The optimism of the part of a model's weights that its surrogates leave unexplained.

With more columns than rows, each row has a direction that no other has. Training was free to use
it for that row alone, so the row takes the score that the other rows imply. Along such directions
a new row meets what training never touched, such as the random start, so that is added as noise.
"""

from typing import Any

import numpy as np

from tauwise._typing import Array
from tauwise.data.dataset import Distinct
from tauwise.held_out.binary.design import Design
from tauwise.held_out.binary.influence import influence_of
from tauwise.held_out.binary.optimism import corrections


def optimism_of_remainder(X: Any, rows: Distinct, weights: Array) -> Array:
    """(rows, outputs) for weights (d, outputs). With more rows than columns it is a column of 0."""
    # An intercept would absorb what the rows' own directions add on average, as after a perceptron.
    design = Design(X, intercept_scaling=0.0)
    if design.n > design.d or not design.can_be_factored:
        return np.zeros((design.n, 1))
    ones, penalty = np.ones(design.n), 0.1 / design.range_of_C()[1]
    influence = influence_of(design, ones, penalty)

    def residuals_of(weights: Array) -> Array:
        scores = np.asarray(X @ weights.astype(X.dtype), float)
        return np.asarray(scores - influence.moved(scores))

    untouched = weights - design.transposed_times(residuals_of(weights))[:-1] / penalty
    # Random signs spread that part over all d directions, where it lay in d − n.
    signs = np.random.default_rng(0).choice([-1, 1], (design.d, 1))
    left = residuals_of(weights + signs * untouched * (design.d / (design.d - design.n + 1)) ** 0.5)
    return np.asarray(left + corrections(influence, left, rows.of_row, ones, rows.groups)[0])

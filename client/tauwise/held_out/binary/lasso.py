"""The held-out scores of a model that an L1 penalty has made sparse.

Such a model can overfit far less than any dense one that fits its rows as well. Its rows' own
leverages cannot be used: without a row, a rare column's weight would stop at zero, and another
column would come in. So all rows share one prox parameter V, as in the theory, and the number of
weights in use fixes it.
"""

import math

import numpy as np
import scipy  # Its optimisers load at their first use, which most summaries never make.
from scipy import sparse

from tauwise._typing import Array, Codes
from tauwise.constants import CONSTANTS
from tauwise.held_out.binary.design import Design
from tauwise.held_out.binary.influence import influence_of
from tauwise.held_out.binary.losses import Loss
from tauwise.held_out.binary.optimism import to_second_order
from tauwise.held_out.binary.optimum import Optimum
from tauwise.held_out.linear import LinearModel

# At the minimum, the loss's gradient is equally large in every weight in use. This is the greatest
# standard deviation of those sizes, over their mean, that is taken for equal.
_UNEQUAL_DESCENT = 0.5


def lasso_scores(
    design: Design, loss: Loss, model: LinearModel, fitted: Array, groups: Codes | None
) -> Array | None:
    """None unless the model is at the minimum of the loss plus an L1 or elastic-net penalty."""
    used, ridge = np.flatnonzero(model.weights[0]), model.penalty_beside_l1
    weights = model.weights[0, used]
    residuals, curvature = loss.derivatives(fitted)
    if model.penalty is not None or len(used) == design.d or not curvature.any():
        return None
    descent = (design.transposed_times(residuals)[used] - ridge * weights) * np.sign(weights)
    if not descent.std() < _UNEQUAL_DESCENT * descent.mean():
        return None
    columns = design.matrix[:, used]
    freedom = _freedom(Design(columns, math.inf), curvature, ridge)

    def excess(log_v: float) -> float:
        return float(np.sum(1 - 1 / (1 + curvature * math.exp(log_v))) - freedom)

    if not excess(-40) < 0 < excess(20):
        return None
    scores = fitted - math.exp(scipy.optimize.brentq(excess, -40, 20)) * residuals
    if groups is None:
        return np.asarray(scores)

    # What the rest of a row's group adds to its optimism.
    penalties = ridge + CONSTANTS.lasso_curvature * descent.mean() / np.abs(weights)
    in_use = Design(columns @ sparse.diags_array(penalties**-0.5), math.inf)
    if not in_use.can_be_factored:
        return None
    optimum = Optimum(fitted, residuals, loss, 1.0, influence_of(in_use, curvature, 1.0))
    together, alone = (to_second_order(optimum, each) for each in (groups, None))
    return np.asarray(scores - together + alone)


def _freedom(design: Design, curvature: Array, ridge: float) -> float:
    """The trace of the hat matrix of a ridge fit to these columns, without its intercept."""
    if not design.can_be_factored:
        return float(design.d)
    rows = design.rows(slice(None), float)[:, :-1]
    rows = (rows - curvature @ rows / curvature.sum()) * np.sqrt(curvature)[:, None]
    eigenvalues = np.linalg.eigvalsh(rows.T @ rows if design.n > design.d else rows @ rows.T)
    eigenvalues = eigenvalues[eigenvalues > 1e-14 * eigenvalues[-1]]
    return float(np.sum(eigenvalues / (eigenvalues + ridge)))

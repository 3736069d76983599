"""Leaving single rows out beyond the second order, with no further factorisation.

Once a row of a small class goes, its neighbours' curvature falls, so the model moves further than
one Newton step says: by a tenth to a half of the scores' spread, with 15 rows in the class.
"""

import numpy as np

from tauwise._typing import Array, Codes
from tauwise.held_out.binary.optimum import Optimum

_MAX_STEPS, _MAX_SHORTENINGS = 8, 6
# A row is done once its own score moves by less than this share of the scores' spread.
_SETTLED = 0.01


def corrections_without(optimum: Optimum, rows: Codes) -> Array:
    """(rows, n): how far every score falls when each of these rows is left out.

    By conjugate gradients, for all of them at once. The preconditioner is the Hessian without the
    row, so the first step is the second-order answer.
    """
    influence, loss, n = optimum.influence, optimum.loss, len(optimum.scores)
    kept = np.arange(n) != rows[:, None]
    reach = influence.moved(1.0 * ~kept.T).T
    give = influence.curvature[rows] / np.maximum(
        1 - influence.curvature[rows] * reach[~kept], 1e-9
    )

    # The optimum is exact only to second order, so whatever residual it leaves over is held fixed.
    of_loss, curvature = (kept * each for each in loss.derivatives(optimum.scores))
    residuals = np.where(kept, of_loss, optimum.residuals)
    scores = np.tile(optimum.scores, (len(rows), 1))
    along, along_residuals, last_step = np.zeros((3, *scores.shape))
    last_gain = np.full((len(rows), 1), np.inf)
    for _ in range(_MAX_STEPS):
        unbalanced = of_loss - residuals
        step = influence.moved(unbalanced.T).T
        step += reach * (give * step[~kept])[:, None]
        gain = _dot(unbalanced, step)
        memory = np.maximum(gain - _dot(unbalanced, last_step), 0) / last_gain
        last_step, last_gain = step, np.abs(gain) + 1e-300
        along = step + memory * along
        along_residuals = unbalanced - influence.curvature * kept * step + memory * along_residuals

        descent = _dot(unbalanced, along)
        length = descent / (np.abs(_dot(curvature * along + along_residuals, along)) + 1e-300)
        for _ in range(_MAX_SHORTENINGS):
            moved = scores + length * along, residuals + length * along_residuals
            of_loss, curvature = (kept * each for each in loss.derivatives(moved[0]))
            # The curvature can rise steeply along the line, and then the step is far too long.
            rise = -_dot(of_loss - moved[1], along) / np.where(descent, descent, np.inf)
            if not (rise > 1).any():
                break
            length = np.where(rise > 1, length * np.maximum(1 / (1 + np.abs(rise)), 0.2), length)
        change = np.abs(moved[0] - scores)[~kept].mean()
        scores, residuals = moved
        if change < _SETTLED * optimum.scores.std():
            break
    return np.asarray(optimum.scores - scores)


def _dot(left: Array, right: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", left, right)[:, None])

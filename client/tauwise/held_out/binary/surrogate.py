"""The optimism of a model that is at no known minimum, estimated from surrogates that are.

Its training scores are matched with a mixture of theirs, and it takes the same mixture of their
optimism.
"""

from dataclasses import replace

import numpy as np
import scipy  # Its optimisers load at their first use, which most summaries never make.
from scipy import sparse

from tauwise._typing import Array, Codes
from tauwise.constants import CONSTANTS
from tauwise.data.dataset import Distinct
from tauwise.held_out.binary.design import Design
from tauwise.held_out.binary.losses import Loss
from tauwise.held_out.binary.optimism import optimism
from tauwise.held_out.binary.optimum import Optimum, minimise
from tauwise.held_out.linear import LinearModel

_PENALTIES = 6
# The share of the scores' variance that may be left unmatched, and the fall in it that counts.
_MATCHED, _IMPROVED = 0.004, 0.99
# What the model's own minimum may leave: the optimiser's noise, which no surrogate would match.
_MATCHED_BY_OWN = 0.03
_MOST_OUTSTANDING = 10


class Match:
    """Finds the shares of some models, none negative, that best give the fitted scores.

    The two classes count equally, since it is the minority that is overfitted. A few columns that
    carry much of the signal are set aside: Adam gives them less weight than any surrogate does, and
    L1 more, while it is the weight on all the other columns that overfits.
    """

    def __init__(self, design: Design, of_row: Codes, weights: Array, fitted: Array) -> None:
        weights = weights / np.bincount(of_row, weights)[of_row]
        gap = np.abs(design.transposed_times(weights * (2 * of_row - 1))[:-1])
        gap /= np.sqrt(design.variances * (weights @ weights)) + 1e-300
        columns = np.argsort(-gap)[: min(_MOST_OUTSTANDING, design.d // 10)]
        least = CONSTANTS.outstanding_column * max(1, 1.5 * np.median(gap))
        self.outstanding = columns[gap[columns] > least]
        values = design.matrix[:, self.outstanding]
        values = values.toarray() if sparse.issparse(values) else values
        self._root = np.sqrt(weights)[:, None]
        self._aside = np.linalg.qr(np.column_stack([np.ones(design.n), values]) * self._root)[0]
        self._fitted = fitted

    def shares(self, models: list[Optimum]) -> tuple[Array, float]:
        """With the share of the variance that their mixture leaves."""
        columns = np.column_stack([*(model.scores for model in models), self._fitted]) * self._root
        columns -= self._aside @ (self._aside.T @ columns)
        lengths = np.linalg.norm(columns, axis=0) + 1e-300
        columns /= lengths
        shares, residual = scipy.optimize.nnls(columns[:, :-1], columns[:, -1], maxiter=1000)
        return shares * lengths[-1] / lengths[:-1], residual**2


def surrogate_optimism(
    design: Design, rows: Distinct, model: LinearModel, loss: Loss, own: Optimum | None
) -> tuple[Array, Array]:
    """With the weights that they leave unexplained. `own` is the minimum that the model was trained
    toward, if that is known.

    Each family is tried at the penalty that last improved the match, and then at weaker and at
    stronger ones for as long as they improve it too.
    """
    match = Match(design, rows.of_row, rows.weights, model.scores(design.matrix))
    # Weights that do not say how they were trained mostly come from PyTorch.
    families = {design: np.ones(design.d)} | ({} if model.loss else _as_adam_sees(design))
    designs, models = ([design], [own]) if own else ([], [])
    shares, mismatch = match.shares(models) if own else (np.zeros(0), 1.0)
    smooth = loss if loss.kind == "square" else replace(loss, kind="logistic")
    likeliest = _PENALTIES // 2
    for family in families if mismatch > _MATCHED_BY_OWN else ():
        penalties = loss.weights.mean() / np.geomspace(*family.range_of_C(), _PENALTIES)
        minima, steps = dict[int, Optimum](), [(likeliest, likeliest)]
        while steps and mismatch > _MATCHED:
            step, start = steps.pop()
            before = mismatch
            if found := minimise(family, smooth, penalties[step], minima.get(start)):
                designs.append(family)
                models.append(minima.setdefault(step, found))
                shares, mismatch = match.shares(models)
            if mismatch < _IMPROVED * before or start == step:
                likeliest = step
                untried = {step - 1, step + 1} & set(range(_PENALTIES)) - {start}
                steps += [(each, step) for each in sorted(untried)]
    total, remainder = np.zeros(design.n), model.weights[0].copy()
    for share, family, each in zip(shares, designs, models, strict=True):
        if share:
            total += share * optimism(family, each, rows.groups)
            descent = families[family] * family.transposed_times(each.residuals)[:-1]
            remainder -= share * descent / (each.penalty or np.inf)
    remainder[match.outstanding] = 0
    return total, remainder


def _as_adam_sees(design: Design) -> dict[Design, Array]:
    """With the factors on its columns.

    Adam divides each weight's step by the size of its column, so rare columns overfit more. And
    it moves the intercept no faster than any weight. Stopped early, it leaves part of the
    intercept's work to the weights, which then overfit the majority too, as if there were none.
    """
    sizes = np.sqrt(design.variances + design.centre**2)
    scales = (np.where(sizes > 0, sizes, np.inf) ** -0.5).astype(design.matrix.dtype)
    return {Design(design.matrix @ sparse.diags_array(scales), intercept_scaling=0.0): scales}

"""The τ and the minority weight that give a learner its best direction.

With a penalty, τ pulls two ways: it widens the minority's margin, and it divides the minority's
gradient. A weight restores the gradient. The minority then acts through its mean more than through
its few nearest rows, which is less noisy. Where to cut is a separate matter: the intercept is
free, so offsets of +c and −c move it by c and change nothing else.

The optimum is a long, flat valley. A short ladder along it does as well as a fine search would.
"""

import numpy as np
from numpy.typing import NDArray

from tauwise_solver.estimation.constants import CONSTANTS
from tauwise_solver.kernel.batch import Case
from tauwise_solver.kernel.fit import Fit, read
from tauwise_solver.kernel.problem import Array, Status
from tauwise_solver.losses import LOSSES
from tauwise_solver.study import GREATEST_WEIGHT, Learner, Objective
from tauwise_solver.theory.forecast import case_of, solve_cases
from tauwise_solver.theory.population import Population

# Each rung is a τ, and the minority's total gradient as a share of the majority's. A small share
# shrinks β, as a heavier penalty would. The order lets each be solved from the one before.
_TAUS = np.array([4, 20, 100, 100, 20, 4, 4, 20, 100])
_SHARES = np.repeat([0.5, 0.05, 0.005], 3)
_TAU, _WEIGHT, _SIGNAL = map(Case._fields.index, ("tau", "weight_minority", "signal_factor"))
# Beside an objective that is itself small, a tie is at most this share of it.
_RELATIVE_TIE = 0.01


def best_recipe(population: Population, learner: Learner, objective: Objective, own: Fit) -> Fit:
    """The mildest model that ties for the best at its own threshold. `own` is the learner's."""
    # An optimiser resolves the scores only so finely, and must not need to do better than before.
    least_std = min(CONSTANTS.least_std, own.scores.std_majority)
    fits = [f for f in _rungs(population, learner, objective) if f.scores.std_majority >= least_std]
    fits = [own, *sorted(fits, key=lambda fit: fit.tau)]
    best = min(fit.at_threshold.objective_value for fit in fits)
    return next(fit for fit in fits if fit.at_threshold.objective_value <= best + tie(best))


def tie(value: float) -> float:
    """How much worse than this objective value another may be, and still count as good."""
    return min(CONSTANTS.recipe_tie, _RELATIVE_TIE * value)


def _rungs(population: Population, learner: Learner, objective: Objective) -> list[Fit]:
    """The ladder's models that a real sample can be trusted to have, for a resolved learner."""
    case = case_of(population, learner, objective)
    balancing = case.weight_majority * case.n_majority / case.n_minority
    cases = np.array([case[:]]).repeat(len(_TAUS), axis=0)
    cases[:, _TAU] = _TAUS
    cases[:, _WEIGHT] = np.minimum(_TAUS * _SHARES * balancing, GREATEST_WEIGHT)
    fits = [read(row) for row in solve_cases(population, cases)[0].tolist()]
    if LOSSES[learner.kind].kinked:
        cases[:, _SIGNAL] = CONSTANTS.collapse_margin
        steady = solve_cases(population, cases)[0, :, 0] != Status.DEGENERATE_FIT
        steady &= has_margin_rows(population, np.array([fit.z for fit in fits]))
        fits = [fit for fit, kept in zip(fits, steady, strict=True) if kept]
    return [fit for fit in fits if fit.status == Status.SOLVED]


def has_margin_rows(population: Population, z: Array) -> NDArray[np.bool_]:
    """Whether enough rows lie exactly on a kinked loss's margins to fix its intercept."""
    variances, dimensions = population.variances, population.dimensions
    enough = min(CONSTANTS.least_margin_rows, dimensions.sum() / 2, population.n_minority)
    return np.asarray(variances / (variances + z[..., None]) @ dimensions >= enough)

"""The τ and the minority weight that give a learner its best direction.

With a penalty, τ pulls two ways: it widens the minority's margin, and it divides the minority's
gradient. A weight restores the gradient. The minority then acts through its mean more than through
its few nearest rows, which is less noisy. Where to cut is a separate matter: the intercept is
free, so offsets of +c and −c move it by c and change nothing else.

The optimum is a long, flat valley. A short ladder along it does as well as a fine search would.
"""

import numpy as np

from tauwise_solver.estimation.constants import CONSTANTS
from tauwise_solver.kernel.batch import Case
from tauwise_solver.kernel.fit import Fit, read
from tauwise_solver.kernel.problem import Array, Status
from tauwise_solver.losses import LOSSES
from tauwise_solver.study import GREATEST_WEIGHT, Learner, Objective
from tauwise_solver.theory.forecast import case_of, class_weights, solve_cases
from tauwise_solver.theory.population import Population

# Each rung is a τ, and the minority's total gradient as a share of the majority's. A small share
# shrinks β, as a heavier penalty would. The order lets each be solved from the one before.
_LADDER = np.array([[4, 20, 100, 100, 20, 4, 4, 20, 100], np.repeat([0.5, 0.05, 0.005], 3)])
# On rows that overlap, a kinked loss gives β = 0 once the minority's mean is a mixture of that
# share of the majority's rows. Real tails allow it long before Gaussian ones do, so stay near 1.
_STEADY_LADDER = np.array([[1, 4, 20, 100], [0.8] * 4])
_TAU, _WEIGHT = map(Case._fields.index, ("tau", "weight_minority"))
# Beside an objective that is itself small, a tie is at most this share of it.
_RELATIVE_TIE = 0.01


def best_recipe(population: Population, learner: Learner, objective: Objective, own: Fit) -> Fit:
    """The mildest model that ties for the best at its own threshold.

    The learner must be resolved, and `own` is its fit. Where that `is_fragile` it is left out,
    and so the result can be a little worse.
    """
    ladder = _STEADY_LADDER if _needs_balance(population, learner, own.separable) else _LADDER
    case = case_of(population, learner, objective)
    # An optimiser resolves the scores only so finely, and must not need to do better than before.
    least_std = min(CONSTANTS.least_std, own.scores.std_majority)
    fits = [
        fit
        for fit in _rungs(population, case, ladder)
        if fit.status == Status.SOLVED and fit.scores.std_majority >= least_std
    ]
    fits.sort(key=lambda fit: fit.tau)
    if not (fits and is_fragile(population, learner, own.separable)):
        fits.insert(0, own)
    best = min(fit.at_threshold.objective_value for fit in fits)
    return next(fit for fit in fits if fit.at_threshold.objective_value <= best + tie(best))


def is_fragile(population: Population, learner: Learner, separable: bool) -> bool:
    """Whether the learner is far from the balance that it needs, to be sure of β ≠ 0."""
    if not _needs_balance(population, learner, separable):
        return False
    weights = class_weights(population, learner)
    minority = weights.minority * population.n_minority / learner.tau
    return not 0.5 <= minority / (weights.majority * population.n_majority) <= 2


def tie(value: float) -> float:
    """How much worse than this objective value another may be, and still count as good."""
    return min(CONSTANTS.recipe_tie, _RELATIVE_TIE * value)


def _needs_balance(population: Population, learner: Learner, separable: bool) -> bool:
    """Whether the loss is kinked, and the classes may overlap."""
    if not LOSSES[learner.kind].kinked:
        return False
    if len(population.spreads) == 0:
        return not separable
    # Whatever their distribution, fewer rows than this seldom surround even their own centre.
    return bool(population.n_majority > 2 * population.dimensions.sum())


def _rungs(population: Population, case: Case, ladder: Array) -> list[Fit]:
    taus, shares = ladder
    balancing = case.weight_majority * case.n_majority / case.n_minority
    cases = np.array([case[:]]).repeat(len(taus), axis=0)
    cases[:, _TAU] = taus
    cases[:, _WEIGHT] = np.minimum(taus * shares * balancing, GREATEST_WEIGHT)
    return [read(row) for row in solve_cases(population, cases)[0].tolist()]

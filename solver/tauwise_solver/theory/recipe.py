"""The τ and the minority weight that give a learner its best direction.

With a penalty, τ has two effects: it widens the minority's margin, and it divides the minority's
gradient. A weight restores the gradient. The minority then acts through its mean more than through
its few nearest rows, which is less noisy. The threshold is a separate matter: the intercept is
free, so offsets of +c and −c move it by c and change nothing else.

The optimum is a long, flat valley. A short ladder along it does as well as a fine search would.
"""

import numpy as np

from tauwise_solver import constants
from tauwise_solver.kernel.batch import Case, Fit
from tauwise_solver.kernel.problem import Status
from tauwise_solver.kernel.sides import total_weight
from tauwise_solver.losses import LOSSES
from tauwise_solver.study import GREATEST_WEIGHT, Learner, Objective
from tauwise_solver.theory.forecast import case_of, sides_of, solve_cases
from tauwise_solver.theory.population import Population

_TAU, _WEIGHT, _SIGNAL = map(Case._fields.index, ("tau", "weight_minority", "signal_factor"))


def best_recipe(population: Population, learner: Learner, objective: Objective, own: Fit) -> Fit:
    """The mildest model that ties for the best at its own threshold.

    The learner must be resolved, and `own` is its fit. Where that `is_fragile` it is left out,
    and so the result can be a little worse.
    """
    taus = constants.RECIPE_TAUS
    if _needs_balance(population, learner, own.separable):
        # On rows that overlap, a kinked loss gives β = 0 once the minority's mean is a mixture of
        # that share of the majority's rows. Real tails allow it long before Gaussian ones do.
        ladder = [(tau, constants.NEAR_BALANCE) for tau in (1.0, *taus)]
    else:
        # To and fro, so that each is solved from its neighbour.
        gradients = enumerate(constants.RECIPE_GRADIENTS)
        ladder = [(tau, share) for i, share in gradients for tau in taus[:: (-1) ** i]]
    cases = np.array([case_of(population, learner, objective)]).repeat(len(ladder), axis=0)
    balancing = total_weight(sides_of(population, learner)[1]) / population.n_minority
    cases[:, _TAU] = [tau for tau, _ in ladder]
    cases[:, _WEIGHT] = [min(tau * share * balancing, GREATEST_WEIGHT) for tau, share in ladder]

    # An optimiser resolves the scores only so finely, and must not need to do better than before.
    least_std = min(constants.LEAST_STD, own.std_majority)
    tried = map(Fit._make, solve_cases(population, cases)[0].tolist())
    fits = [fit for fit in tried if not fit.status and fit.std_majority >= least_std]
    fits.sort(key=lambda fit: fit.tau)
    if not (fits and is_fragile(population, learner, own.separable)):
        fits.insert(0, own)
    worst = worst_tie(min(fit.value_at_threshold for fit in fits))
    return next(fit for fit in fits if fit.value_at_threshold <= worst)


def worst_tie(best: float) -> float:
    """The greatest objective value that still counts as good as this one."""
    return best + min(constants.ABSOLUTE_TIE, constants.RELATIVE_TIE * best)


def may_collapse(population: Population, learner: Learner) -> bool:
    """Whether a resolved learner is so near `degenerate_fit` that a real sample may give β = 0."""
    loss = LOSSES[learner.kind]
    if loss.hard or not loss.kinked:
        return False
    weaker = np.array([case_of(population, learner, Objective())])
    weaker[0, _SIGNAL] = constants.COLLAPSE_MARGIN
    return bool(solve_cases(population, weaker)[0, 0, 0] == Status.DEGENERATE_FIT)


def is_fragile(population: Population, learner: Learner, separable: float) -> bool:
    """Whether the learner is far from the balance that it needs, to be sure of β ≠ 0."""
    if not _needs_balance(population, learner, separable):
        return False
    lighter, heavier = sorted(map(total_weight, sides_of(population, learner)))
    return lighter < constants.STEADY_BALANCE * heavier


def _needs_balance(population: Population, learner: Learner, separable: float) -> bool:
    """Whether the loss is kinked, and the classes may overlap."""
    if not LOSSES[learner.kind].kinked:
        return False
    if population.profile is None:
        return not separable
    return bool(population.n_majority > constants.OVERLAPPING_ROWS * population.dimensions.sum())

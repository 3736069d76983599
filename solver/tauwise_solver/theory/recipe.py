"""The τ and the minority weight that give a learner its best direction.

With a penalty, τ has two effects: it widens the minority's margin, and it divides the minority's
gradient. A weight restores the gradient. The minority then acts through its mean more than through
its few nearest rows, which is less noisy. The threshold is a separate matter: the intercept is
free, so offsets of +c and −c move it by c and change nothing else.

The optimum is a long, flat valley. A short ladder along it does as well as a fine search would.
"""

import math
from typing import NamedTuple

import numpy as np

from tauwise_solver import constants
from tauwise_solver.kernel.batch import Case, Fit
from tauwise_solver.kernel.problem import Status
from tauwise_solver.kernel.sides import total_weight
from tauwise_solver.losses import LOSSES
from tauwise_solver.study import GREATEST_WEIGHT, Learner, Objective, PerClass
from tauwise_solver.theory.forecast import case_of, sides_of, solve_cases
from tauwise_solver.theory.population import Population

_TAU, _SIGNAL = map(Case._fields.index, ("tau", "signal_factor"))
_WEIGHTS = slice(Case._fields.index("weight_minority"), Case._fields.index("weight_majority") + 1)
# A recipe is steady if changing a number by the first share moves no class's scores by more than
# the second share of their spread. That turns an error of 5% into 6% at most.
_CHANGE, _MOST_MOVE = 0.01, 0.1
_STRENGTHS = np.logspace(0, 6, 19).tolist()

Rung = tuple[float, float, float]
"""τ, the minority's total gradient as a share of the majority's, and a factor on both weights."""


class Recipe(NamedTuple):
    learner: Learner
    """Without the offsets that will put its threshold at 0."""
    fit: Fit


def best_recipe(population: Population, learner: Learner, objective: Objective, own: Fit) -> Recipe:
    """The mildest steady model that ties for the best at its own threshold.

    The learner must be resolved, and `own` is its fit. Where that `is_fragile` or is not steady it
    is left out, and so the result can be a little worse.
    """
    taus = constants.RECIPE_TAUS
    if _needs_balance(population, learner, own.separable):
        # On rows that overlap, a kinked loss gives β = 0 once the minority's mean is a mixture of
        # that share of the majority's rows. Real tails allow it long before Gaussian ones do.
        ladder = [(tau, constants.NEAR_BALANCE, 1.0) for tau in (1.0, *taus)]
    else:
        # To and fro, so that each is solved from its neighbour.
        gradients = enumerate(constants.RECIPE_GRADIENTS)
        ladder = [(tau, share, 1.0) for i, share in gradients for tau in taus[:: (-1) ** i]]

    # An optimiser resolves the scores only so finely, and must not need to do better than before.
    least_std = min(constants.LEAST_STD, own.std_majority)
    tried = _solved(population, learner, objective, ladder)
    recipes = [each for each in tried if each.fit.std_majority >= least_std]
    if not (recipes and is_fragile(population, learner, own.separable)):
        recipes.insert(0, Recipe(learner, own))
    if is_steady(population, best := _mildest_of_best(recipes), best.fit.threshold):
        return best
    # Its scores are too narrow for its offsets, as under a strong penalty. Weights near balance
    # need small offsets, and raising both of them widens the scores as a larger C would.
    stronger = [(1.0, constants.NEAR_BALANCE, strength) for strength in _STRENGTHS]
    recipes += _solved(population, learner, objective, stronger)
    steady = [each for each in recipes if is_steady(population, each, each.fit.threshold)]
    return _mildest_of_best(steady) if steady else best


def _solved(
    population: Population, learner: Learner, objective: Objective, ladder: list[Rung]
) -> list[Recipe]:
    """Those that have a fit, in order of τ."""
    majority = sides_of(population, learner)[1]
    balancing = total_weight(majority) / population.n_minority
    weights = [(tau * share * balancing * by, majority.weight * by) for tau, share, by in ladder]
    cases = np.array([case_of(population, learner, objective)]).repeat(len(ladder), axis=0)
    cases[:, _TAU] = [rung[0] for rung in ladder]
    cases[:, _WEIGHTS] = np.minimum(weights, GREATEST_WEIGHT)
    fits = map(Fit._make, solve_cases(population, cases)[0].tolist())
    recipes = [
        Recipe(Learner(learner.kind, learner.C, fit.tau, PerClass(*pair), learner.offsets), fit)
        for fit, pair in zip(fits, cases[:, _WEIGHTS].tolist(), strict=True)
        if not fit.status
    ]
    return sorted(recipes, key=lambda each: each.fit.tau)


def _mildest_of_best(recipes: list[Recipe]) -> Recipe:
    worst = worst_tie(min(each.fit.value_at_threshold for each in recipes))
    return next(each for each in recipes if each.fit.value_at_threshold <= worst)


def is_steady(population: Population, recipe: Recipe, threshold: float) -> bool:
    """Whether the model survives a small change in τ, a weight, or the offsets that move this
    threshold to 0. τ divides the minority's gradient, so it stands for the weights too."""
    learner, fit = recipe
    allowed = _MOST_MOVE * min(fit.std_minority, fit.std_majority)
    move = threshold if math.isfinite(threshold) else fit.midpoint
    offset = max(abs(learner.offsets.minority - move), abs(learner.offsets.majority + move))
    if _CHANGE * offset > allowed:
        return False
    cases = np.array([case_of(population, learner, Objective())] * 2)
    cases[:, _TAU] *= 1 - _CHANGE, 1 + _CHANGE
    return all(
        not near.status
        and abs(near.midpoint - fit.midpoint) + abs(near.shift - fit.shift) <= allowed
        for near in map(Fit._make, solve_cases(population, cases)[0].tolist())
    )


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

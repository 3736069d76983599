"""The τ and the minority weight that give a learner its best direction.

With a penalty, τ has two effects: it widens the minority's margin, and it divides the minority's
gradient. A weight restores the gradient. The minority then acts through its mean more than through
its few nearest rows, which is less noisy. The threshold is a separate matter: the intercept is
free, so offsets of +c and −c move it by c and change nothing else.

The optimum is a long, flat valley. A short ladder along it does as well as a fine search would.
"""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from tauwise_solver import constants
from tauwise_solver.kernel.decision import best_threshold, errors_at, objective_value
from tauwise_solver.kernel.dual import Vector
from tauwise_solver.kernel.problem import GREATEST_WEIGHT, Loss, Problem, Solution, Status
from tauwise_solver.kernel.sides import Recipe, retrained, sides_of, total_weight, with_tau
from tauwise_solver.kernel.solve import EXACT, NO_GUESS, ROUGH, solve

# A recipe is steady if changing a number by the first share moves no class's scores by more than
# the second share of their spread. That turns an error of 5% into 6% at most.
_CHANGE, _MOST_MOVE = 0.01, 0.1
_STRENGTHS = np.logspace(0, 6, 19)
# Each rung is a τ, and the minority's total gradient as a share of the majority's.
_LADDER = np.array(list(product(constants.RECIPE_TAUS, constants.RECIPE_GRADIENTS)))
_BALANCED_LADDER = np.array([(tau, constants.NEAR_BALANCE) for tau in (1, *constants.RECIPE_TAUS)])


class Candidate(NamedTuple):
    recipe: Recipe
    solution: Solution
    threshold: float
    value: float
    """Of the objective at that threshold. Infinite with no fit."""


def best_recipe(problem: Problem, own: Solution) -> tuple[Problem, Solution]:
    """The mildest steady model that ties for the best at its own threshold.

    If the problem's `own` model `is_fragile` or is not steady it is left out, and so the result can
    be a little worse.
    """
    minority, majority = sides_of(problem)
    candidates = [_judged(problem, (minority.scale, minority.weight, majority.weight), own)]
    # An optimiser resolves the scores only so finely, and must not need to do better than before.
    least_std = min(constants.LEAST_STD, own.scores.std_majority)
    ladder = _BALANCED_LADDER if _needs_balance(problem) else _LADDER
    for i in range(len(ladder)):
        candidate = _trained(problem, ladder[i, 0], ladder[i, 1], 1.0, NO_GUESS)
        if candidate.solution.scores.std_majority >= least_std:
            candidates.append(candidate)
    if is_fragile(problem) and len(candidates) > 1:
        candidates.pop(0)

    best = candidates.pop(_mildest_of_best(candidates))
    if not _is_steady(problem, best):
        # Its scores are too narrow for its offsets, as under a strong penalty. Weights near balance
        # need small offsets, and raising both of them widens the scores as a larger C would.
        guess = NO_GUESS
        for i in range(len(_STRENGTHS) if math.inf > problem.C else 1):
            stronger = _trained(problem, 1.0, constants.NEAR_BALANCE, _STRENGTHS[i], guess)
            candidates.append(stronger)
            guess = stronger.solution.point
        while candidates:
            other = candidates.pop(_mildest_of_best(candidates))
            if _is_steady(problem, other):
                best = other
                break
    chosen = retrained(problem, best.recipe)
    solution = solve(chosen, best.solution.point, EXACT)
    return (chosen, solution) if solution.status == Status.SOLVED else (problem, own)


def _trained(
    problem: Problem, tau: float, share: float, strength: float, guess: Vector
) -> Candidate:
    """`share` is the minority's total gradient over the majority's. `strength` multiplies both."""
    minority, majority = sides_of(problem)
    weight = tau * share * strength * total_weight(majority) / minority.rows
    recipe = tau, min(weight, GREATEST_WEIGHT), min(majority.weight * strength, GREATEST_WEIGHT)
    return _judged(problem, recipe, solve(retrained(problem, recipe), guess, ROUGH))


def _judged(problem: Problem, recipe: Recipe, solution: Solution) -> Candidate:
    if solution.status != Status.SOLVED:
        return Candidate(recipe, solution, math.nan, math.inf)
    threshold = best_threshold(problem.criterion, solution.scores)
    value = objective_value(problem.criterion, errors_at(solution.scores, threshold))
    return Candidate(recipe, solution, solution.scores.midpoint + threshold, value)


def _mildest_of_best(candidates: list[Candidate]) -> int:
    least = math.inf
    for candidate in candidates:
        least = min(least, candidate.value)
    i = 0
    while candidates[i].value > worst_tie(least):
        i += 1
    return i


def worst_tie(best: float) -> float:
    """The greatest objective value that still counts as good as this one."""
    return best + min(constants.ABSOLUTE_TIE, constants.RELATIVE_TIE * best)


def _is_steady(problem: Problem, candidate: Candidate) -> bool:
    return is_steady(retrained(problem, candidate.recipe), candidate.solution, candidate.threshold)


def is_steady(problem: Problem, solution: Solution, threshold: float) -> bool:
    """Whether the model survives a small change in τ, a weight, or the offsets that move this
    threshold to 0. τ divides the minority's gradient, so it stands for the weights too."""
    if problem.loss == Loss.MAX_MARGIN:  # τ only slides its boundary.
        return True
    (minority, majority), own = sides_of(problem), solution.scores
    allowed = _MOST_MOVE * min(own.std_minority, own.std_majority)
    move = threshold if math.isfinite(threshold) else own.midpoint
    if not _CHANGE * max(abs(minority.offset - move), abs(majority.offset + move)) <= allowed:
        return False
    for factor in (1 - _CHANGE, 1 + _CHANGE):
        near = solve(with_tau(problem, minority.scale * factor), solution.point, ROUGH).scores
        if not abs(near.midpoint - own.midpoint) + abs(near.shift - own.shift) <= allowed:
            return False
    return True


def is_fragile(problem: Problem) -> bool:
    """Whether the learner is far from the balance that it needs, to be sure of β ≠ 0."""
    balance = total_weight(problem.light) / total_weight(problem.heavy)
    return _needs_balance(problem) and balance < constants.STEADY_BALANCE


def _needs_balance(problem: Problem) -> bool:
    """On rows that overlap, the hinge gives β = 0 once the minority's mean is a mixture of too
    small a share of the majority's rows. Real tails allow it long before Gaussian ones do."""
    if problem.loss != Loss.HINGE:
        return False
    if len(problem.spreads) == 0:
        return not problem.separable
    return sides_of(problem)[1].rows > constants.OVERLAPPING_ROWS * problem.totals.dimensions

"""The two classes' margins and total weights, and how τ changes them."""

from tauwise_solver.kernel.problem import Problem, Side

Recipe = tuple[float, float, float]
"""τ, and the minority's and the majority's weight."""


def total_weight(side: Side) -> float:
    return side.rows * side.weight / side.scale


def margin(side: Side) -> float:
    """The value of y·f(x) at which the loss's argument is 1."""
    return side.scale + side.offset


def excess_weight(problem: Problem) -> float:
    """How far the heavy class outweighs the light one; rounding error counts as nothing."""
    light, heavy = total_weight(problem.light), total_weight(problem.heavy)
    return heavy - light if heavy - light > 1e-12 * heavy else 0.0


def sides_of(problem: Problem) -> tuple[Side, Side]:
    """The minority and the majority."""
    if problem.light.sign > 0:
        return problem.light, problem.heavy
    return problem.heavy, problem.light


def with_tau(problem: Problem, tau: float) -> Problem:
    minority, majority = sides_of(problem)
    return retrained(problem, (tau, minority.weight, majority.weight))


def retrained(problem: Problem, recipe: Recipe) -> Problem:
    """The same problem with another τ and weights, and its classes ordered by total weight."""
    (upper, lower), (tau, minority, majority) = sides_of(problem), recipe
    light = Side(upper.sign, upper.rows, minority, tau, upper.offset)
    heavy = Side(lower.sign, lower.rows, majority, lower.scale, lower.offset)
    if total_weight(light) > total_weight(heavy):
        light, heavy = heavy, light
    return Problem(problem.loss, problem.C, light, heavy, *problem[4:])

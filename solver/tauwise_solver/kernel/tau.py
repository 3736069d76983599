"""The margin ratio whose model, at a threshold of 0, best meets an objective."""

import math
from typing import NamedTuple

from tauwise_solver.kernel.bracket import bracket_of, narrow, propose, width
from tauwise_solver.kernel.decision import best_threshold, errors_at, objective_value
from tauwise_solver.kernel.dual import Vector, moved
from tauwise_solver.kernel.problem import Loss, Problem, Scores, Solution, Status, unsolved
from tauwise_solver.kernel.sides import margin, sides_of, with_tau
from tauwise_solver.kernel.solve import EXACT, NO_GUESS, ROUGH, solve

LEAST_TAU, GREATEST_TAU = 1e-3, 1e3
_STEPS_EACH_WAY = 9
_TIE = 1e-9
_CROSSING_TOLERANCE = 1e-12
_VALLEY_TOLERANCE = 1e-5
_GOLDEN = (3 - math.sqrt(5)) / 2


class Trial(NamedTuple):
    """The model trained at one τ."""

    log_tau: float
    value: float
    """Of the objective at a threshold of 0. Infinite with no fit, and NaN with no convergence."""
    threshold: float
    """Its best threshold. Where this passes through 0, τ alone does the threshold's job."""
    solution: Solution
    last_step: float
    """How fully it was solved: `EXACT` or `ROUGH`."""


def best_tau(problem: Problem, solution: Solution) -> tuple[Problem, Solution]:
    """The problem at the best τ and its model, given the model at the problem's own τ."""
    if problem.loss == Loss.MAX_MARGIN:
        best = _slide(problem, solution)
    else:
        best = _search(problem, solution)
    tau = math.exp(best.log_tau)
    if abs(best.log_tau) > math.log(GREATEST_TAU) - 1e-12:
        tau = GREATEST_TAU if tau > 1 else LEAST_TAU
    solution = best.solution if best.value < math.inf else unsolved(Status.NOT_CONVERGED)
    return with_tau(problem, tau), solution


def _slide(problem: Problem, solution: Solution) -> Trial:
    """A hard margin's τ only slides the boundary (proposition 3.1), so nothing is solved again."""
    minority, majority = sides_of(problem)
    status, point, scores, norm, prox_parameter, z = solution
    upper, lower = margin(minority) - scores.midpoint, margin(majority) + scores.midpoint
    threshold = best_threshold(problem.criterion, scores)
    ideal = (upper - threshold) / (lower + threshold) * margin(majority) - minority.offset
    best = Trial(0.0, math.inf, math.nan, solution, EXACT)
    for tau in (1.0, ideal, LEAST_TAU, GREATEST_TAU):
        stretch = (tau + minority.offset + margin(majority)) / (upper + lower)
        if LEAST_TAU <= tau <= GREATEST_TAU and stretch > 0:
            _, shift, std_minority, std_majority = scores
            midpoint = stretch * lower - margin(majority)
            scaled = Scores(
                midpoint, stretch * shift, stretch * std_minority, stretch * std_majority
            )
            model = Solution(status, point, scaled, stretch * norm, prox_parameter, z)
            best = _better(best, _judge(problem, math.log(tau), model, EXACT))
    return best


def _search(problem: Problem, solution: Solution) -> Trial:
    """Scan, then refine. The curve can have two valleys, and a heavy penalty makes them narrow."""
    own_tau = sides_of(problem)[0].scale
    grid = _scan(problem, solution.point if own_tau == 1 else NO_GUESS)
    trials = [grid[0]]
    for i in range(1, len(grid)):
        if grid[i - 1].threshold * grid[i].threshold < 0:
            trials.append(_crossing(problem, grid[i - 1], grid[i]))
        trials.append(grid[i])

    # A hinge may have a fit only close to its own τ, between two steps of the scan.
    best = _judge(problem, math.log(own_tau), solution, EXACT)
    for i, trial in enumerate(trials):
        # Where a bound is just met there is a cliff's edge, not a valley.
        if _is_valley(trials, i) and not (problem.criterion.bounded and _is_crossing(trial)):
            left, right = _neighbours(trials, i)
            trial = _valley(problem, left, trial, right)
        best = _better(best, trial)
    return _polished(problem, best)


def _scan(problem: Problem, guess: Vector) -> list[Trial]:
    """Walk from τ = 1 out to both bounds, starting each solve from the trend of the last two.

    Quadrature is dear, so logistic trials are solved in full only beside a valley or a crossing.
    """
    last_step = ROUGH if problem.loss == Loss.LOGISTIC else EXACT
    grid = [_train(problem, 0.0, guess, EXACT)] * (2 * _STEPS_EACH_WAY + 1)
    for direction in (1, -1):
        before = last = grid[_STEPS_EACH_WAY]
        for step in range(1, _STEPS_EACH_WAY + 1):
            log_tau = direction * math.log(GREATEST_TAU) * (step / _STEPS_EACH_WAY)
            guess = _trend(last, before, log_tau)
            before, last = last, _train(problem, log_tau, guess, last_step)
            grid[_STEPS_EACH_WAY + direction * step] = last
            if math.isnan(last.value):
                return [last]
    i = 0
    while i < len(grid):
        if grid[i].last_step == ROUGH and _is_beside_a_candidate(grid, i):
            # That may move the valley or the crossing, so look again at the trials before it.
            grid[i], i = _polished(problem, grid[i]), max(i - 2, 0)
        else:
            i += 1
    return grid


def _is_beside_a_candidate(grid: list[Trial], i: int) -> bool:
    for j in range(max(i - 1, 0), min(i + 2, len(grid))):
        if _is_valley(grid, j) or grid[j].threshold * grid[i].threshold < 0:
            return True
    return False


def _is_valley(trials: list[Trial], i: int) -> bool:
    left, right = _neighbours(trials, i)
    value, sides = trials[i].value, (left.value, right.value)
    return value <= min(sides) and not max(sides) <= value * (1 + _TIE)


def _neighbours(trials: list[Trial], i: int) -> tuple[Trial, Trial]:
    return trials[max(i - 1, 0)], trials[min(i + 1, len(trials) - 1)]


def _polished(problem: Problem, trial: Trial) -> Trial:
    if trial.last_step == EXACT:
        return trial
    return _train(problem, trial.log_tau, trial.solution.point, EXACT)


def _crossing(problem: Problem, left: Trial, right: Trial) -> Trial:
    """The τ between two trials at which the best threshold is 0."""
    bracket = bracket_of(left.log_tau, left.threshold, right.log_tau, right.threshold)
    latest, opposite = left, right
    while width(bracket) > _CROSSING_TOLERANCE:
        log_tau = propose(bracket, _CROSSING_TOLERANCE)
        trial = _train(problem, log_tau, _trend(latest, opposite, log_tau), EXACT)
        if _is_crossing(trial) or math.isnan(trial.threshold):
            return trial
        if (trial.threshold > 0) != (latest.threshold > 0):
            opposite = latest
        latest, bracket = trial, narrow(bracket, log_tau, trial.threshold)
    return _better(latest, opposite)


def _valley(problem: Problem, left: Trial, best: Trial, right: Trial) -> Trial:
    """Brent's minimisation: parabolas through the three best trials, else the golden section."""
    low, high = left.log_tau, right.log_tau
    second, third = (left, right) if left.value < right.value else (right, left)
    step = earlier_step = high - low
    while high - low > 3 * _VALLEY_TOLERANCE:
        x = best.log_tau
        wider_side = high - x if high - x > x - low else low - x
        vertex = _vertex(best, second, third)
        if low < vertex < high and abs(vertex - x) < 0.5 * abs(earlier_step):
            earlier_step, step = step, vertex - x
        else:
            earlier_step, step = wider_side, _GOLDEN * wider_side
        if abs(step) < _VALLEY_TOLERANCE or x in (low, high):
            # From a bound of τ, this short step shows at once whether there is a valley inside.
            step = math.copysign(_VALLEY_TOLERANCE, wider_side)
        trial = _train(problem, x + step, _trend(best, second, x + step), EXACT)
        if math.isnan(trial.value):
            return trial
        if trial.value < best.value:
            low, high = (x, high) if step > 0 else (low, x)
            best, second, third = trial, best, second
        else:
            low, high = (low, x + step) if step > 0 else (x + step, high)
            if trial.value <= second.value:
                second, third = trial, second
            elif trial.value <= third.value:
                third = trial
    return best


def _vertex(a: Trial, b: Trial, c: Trial) -> float:
    to_b, to_c = a.log_tau - b.log_tau, a.log_tau - c.log_tau
    by_b, by_c = to_b * (a.value - c.value), to_c * (a.value - b.value)
    if by_b == by_c:
        return math.nan
    return a.log_tau - 0.5 * (to_b * by_b - to_c * by_c) / (by_b - by_c)


def _train(problem: Problem, log_tau: float, guess: Vector, last_step: float) -> Trial:
    problem = with_tau(problem, math.exp(log_tau))
    solution = solve(problem, guess, last_step)
    if solution.status == Status.SOLVED:
        return _judge(problem, log_tau, solution, last_step)
    # With β = 0 every row goes to the heavy class, so the threshold would have to go that way.
    collapsed = solution.status == Status.DEGENERATE_FIT
    threshold = problem.heavy.sign * math.inf if collapsed else math.nan
    failed = solution.status == Status.NOT_CONVERGED
    return Trial(log_tau, math.nan if failed else math.inf, threshold, solution, EXACT)


def _judge(problem: Problem, log_tau: float, solution: Solution, last_step: float) -> Trial:
    scores = solution.scores
    at_zero = objective_value(problem.criterion, errors_at(scores, -scores.midpoint))
    threshold = scores.midpoint + best_threshold(problem.criterion, scores)
    return Trial(log_tau, at_zero, threshold, solution, last_step)


def _better(a: Trial, b: Trial) -> Trial:
    """The better trial, a tie going to the τ nearer 1. A failed solve spoils the whole search."""
    if math.isnan(a.value) or a.value < b.value * (1 - _TIE):
        return a
    if math.isnan(b.value) or b.value < a.value * (1 - _TIE):
        return b
    return a if abs(a.log_tau) <= abs(b.log_tau) else b


def _is_crossing(trial: Trial) -> bool:
    return abs(trial.threshold) < 1e-10 * trial.solution.scores.std_majority


def _trend(near: Trial, far: Trial, log_tau: float) -> Vector:
    """The point at `log_tau`, on the line through two trials."""
    ahead, apart = log_tau - near.log_tau, far.log_tau - near.log_tau
    a, b = near.solution.point, far.solution.point
    if not abs(ahead) < 2 * abs(apart) or math.isnan(b[0]):
        return a
    return moved(a, moved(b, a, -1.0), ahead / apart)

"""Whether a learner has a unique fit. Each refusal has its own condition; none comes of a solve."""

import math

from tauwise_solver.kernel.bracket import bracket_of, narrow, propose, width
from tauwise_solver.kernel.dual import Dual, constant
from tauwise_solver.kernel.gaussian import cdf, log_g1
from tauwise_solver.kernel.problem import Array, Loss, Problem, Side, Status
from tauwise_solver.kernel.prox_residual import clipped_moments, hinge_moments
from tauwise_solver.kernel.sides import excess_weight, margin, total_weight
from tauwise_solver.kernel.spectrum import spread_values

# The intercept counts as free when some row reaches its margin in fewer fits than this.
_CHANCE_OF_A_MARGIN_ROW = 0.05
# The condition for β = 0 is itself solved numerically, to somewhat better than this.
_COLLAPSE_ACCURACY = 1e-7


def separability_threshold(
    minority: Side, majority: Side, spreads: Array, signal_squared: float
) -> float:
    """The n/d at which the greatest margin falls to zero: δ*(0) of Lyu, Zhou and Zhong.

    With x the gap of each class in standard deviations, the terms n·g₁(x) balance, the gaps
    cancel the distance between the class means, and there is one support vector per dimension.
    """
    a1, s1 = spread_values(spreads, minority.sign, 0.0)
    a2, s2 = spread_values(spreads, majority.sign, 0.0)
    tilt = math.log(minority.rows * s1 / a1 / (majority.rows * s2 / a2))
    x1 = x2 = -2 * math.sqrt(signal_squared) / (s1 + s2)
    for _ in range(50):
        log1, rate1, curve1 = log_g1(x1)
        log2, rate2, curve2 = log_g1(x2)
        support = s1 * rate1 + s2 * rate2
        balance, closure = tilt + log1 - log2, s1 * x1 + s2 * x2 + 4 * signal_squared / support
        gain = 4 * signal_squared / support**2
        by_x1, by_x2 = s1 * (1 - gain * curve1), s2 * (1 - gain * curve2)
        determinant = rate1 * by_x2 + rate2 * by_x1
        step1 = -(balance * by_x2 + closure * rate2) / determinant
        step2 = -(closure * rate1 - balance * by_x1) / determinant
        x1, x2 = x1 + step1, x2 + step2
        if abs(step1) + abs(step2) < 1e-7:
            supports = minority.rows * s1 * s1 / a1 * cdf(x1)
            supports += majority.rows * s2 * s2 / a2 * cdf(x2)
            return (minority.rows + majority.rows) / supports
    return math.nan


def regime_status(problem: Problem) -> Status:
    """The refusals that do not depend on τ."""
    if problem.loss == Loss.MAX_MARGIN:
        return Status.SOLVED if problem.separable else Status.NOT_SEPARABLE
    if math.inf > problem.C:
        return Status.SOLVED
    if problem.loss != Loss.SQUARE:
        return Status.SEPARABLE if problem.separable else Status.SOLVED
    rows = 0.0
    for side in (problem.light, problem.heavy):
        prox_factor, std_factor = spread_values(problem.spreads, side.sign, 0.0)
        rows += side.rows * std_factor**2 / prox_factor
    # n is a sum of rounded class counts, so n = d can arrive a few bits too high.
    return (
        Status.SOLVED if rows > problem.totals.dimensions * (1 + 1e-14) else Status.UNDERDETERMINED
    )


def margin_status(problem: Problem) -> Status:
    """The refusals that depend on the margins and weights, and so on τ."""
    if problem.loss != Loss.LOGISTIC and margin(problem.light) + margin(problem.heavy) <= 0:
        return Status.DEGENERATE_FIT
    if problem.loss != Loss.HINGE:
        return Status.SOLVED
    if excess_weight(problem) > 0:
        return Status.DEGENERATE_FIT if _hinge_collapses(problem) else Status.SOLVED
    if math.inf > problem.C and rows_reaching_margin(problem) < _CHANCE_OF_A_MARGIN_ROW:
        return Status.INTERCEPT_UNDETERMINED
    return Status.SOLVED


def rows_reaching_margin(problem: Problem) -> float:
    """Of the hinge's fit with every row's u at its cap, which is β = C·Σ weight·y·x/scale."""
    C, totals = problem.C, problem.totals
    length = 2 * C * total_weight(problem.light)
    room = -2 * length * totals.signal_squared
    variance, std_factors = length * length * totals.signal_variance, 0.0
    for side in (problem.light, problem.heavy):
        prox_factor, std_factor = spread_values(problem.spreads, side.sign, math.inf)
        per_row = C * side.weight / side.scale
        room += margin(side) - per_row * prox_factor * totals.trace
        variance += side.rows * per_row**2 * prox_factor * totals.trace_of_square
        std_factors += std_factor
    depth = room / (std_factors * math.sqrt(variance))
    return (problem.light.rows + problem.heavy.rows) * cdf(-depth)


def _hinge_collapses(problem: Problem) -> bool:
    """Whether β = 0 is the hinge's optimum, whatever the penalty.

    As σ → 0 the whole light class has u at its cap and the heavy class straddles its margin.
    Two equations then fix the heavy class's gap and cap, in units of its spread, and β = 0 is
    stable when the prox residuals sustain less variance than they started from.
    """
    light, heavy, d = problem.light, problem.heavy, problem.totals.dimensions
    light_factor = spread_values(problem.spreads, light.sign, 0.0)[0]
    heavy_factor, std_factor = spread_values(problem.spreads, heavy.sign, 0.0)
    rows = heavy.rows * std_factor**2 / heavy_factor
    if rows <= d:
        return False
    fill = total_weight(light) / total_weight(heavy)
    bracket = bracket_of(-40.0, -math.inf, 100.0, math.inf)
    cap = square = 0.0
    while width(bracket) > 1e-11:
        log_cap = propose(bracket, 1e-11)
        cap = math.exp(log_cap)
        on_margin, square = _straddle(cap, fill)
        bracket = narrow(bracket, log_cap, math.log(on_margin * rows / d))
    total = rows * fill * cap / std_factor
    signal = problem.totals.mahalanobis_squared * (2 * total / d) ** 2
    noise = (rows * square + total * total * light_factor / light.rows) / d
    return signal + noise <= 1 + _COLLAPSE_ACCURACY


def _straddle(cap: float, fill: float) -> tuple[float, float]:
    """For the unit Gaussian on which the hinge has E[u] = fill·cap: P(0 < u < cap) and E[u²]."""
    # Mirrored if need be, the mean is log-concave in the gap, so Newton cannot cycle.
    target = min(fill, 1 - fill) * cap
    gap = min(target, 0.5 * cap)
    for _ in range(100):
        _, mean, _ = clipped_moments(Dual(gap, 1.0, 0.0, 0.0, 0.0), constant(cap))
        step = math.log(target / mean.value) * mean.value / mean.d0
        gap = max(gap + step, -20.0)
        if abs(step) < 1e-8 * (1 + abs(gap)):
            break
    moments = hinge_moments(
        constant(gap if fill <= 0.5 else cap - gap), constant(1.0), constant(cap)
    )
    return moments.slope.value, moments.square.value

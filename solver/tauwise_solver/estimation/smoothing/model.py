"""Both classes together: the errors to expect at any threshold, and their standard errors."""

import math
from typing import NamedTuple

from tauwise_solver import constants
from tauwise_solver.estimation.smoothing.distribution import (
    Distribution,
    Placement,
    distribution_of,
    share_below,
)
from tauwise_solver.estimation.smoothing.scale import Sample, Scale, latent_at, scale_of
from tauwise_solver.kernel.gaussian import cdf, pdf, rough_quantile
from tauwise_solver.kernel.problem import Pair

Placements = tuple[Placement, Placement]


class Uncertainty(NamedTuple):
    """How the scores may mislead, beyond being a sample."""

    overfit: float
    """From 0 to 1: how far the model was free to follow these rows' noise."""
    spread_prior_rows: float
    """The weight, in rows, of the prior that the classes have equal variances."""
    test_noise: float
    """From 0 to 1: how much of a test set's sampling variance an interval allows for."""
    shift: float = 0.0
    """The standard error of a shift of all the real model's scores, in their units."""
    optimism_minority: float = 0.0
    """How far the probit of the minority's error may be too low, as with copied rows."""
    optimism_majority: float = 0.0
    noise_share: float = 0.0
    """From 0 to 1: how far they are single rows' held-out scores along a direction of noise."""
    period_minority: float = 0.0
    """The standard error that the next period adds to the probit of the minority's error."""
    period_majority: float = 0.0


class Model(NamedTuple):
    scale: Scale
    classes: tuple[Distribution, Distribution]
    uncertainty: Uncertainty
    inflation: float
    """The variance of a class's mean, as a multiple of that of a mean of independent scores."""
    significance: float
    """The distance between the measured means, in its own standard errors."""
    spreads: Pair
    mean_variances: Pair
    correction: float
    """What the prior adds to the gap between the means, in latent units."""


def model_of(minority: Sample, majority: Sample, auc: float, uncertainty: Uncertainty) -> Model:
    scale = scale_of(minority, majority, auc)
    upper, lower = distribution_of(minority, scale), distribution_of(majority, scale)
    pooled = minority.rows * upper.std**2 + majority.rows * lower.std**2
    pooled /= minority.rows + majority.rows
    spreads = _shrunk_std(upper, pooled, uncertainty), _shrunk_std(lower, pooled, uncertainty)
    unit = (spreads[0] + spreads[1]) / 2
    distance = (upper.mean - lower.mean) / unit
    # A mean of held-out scores has twice the usual variance if the model follows the noise of the
    # very rows that were averaged, and no more than usual if it follows the signal.
    inflation = 1 + uncertainty.overfit * 4 / (4 + distance * distance)
    variances = (
        inflation * spreads[0] ** 2 / minority.rows,
        inflation * spreads[1] ** 2 / majority.rows,
    )
    variance = (variances[0] + variances[1]) / unit**2
    significance, correction = distance / math.sqrt(variance), 0.0
    if significance > constants.REVERSED_SIGNIFICANCE:
        correction = (_posterior_distance(distance, variance) - distance) * unit
    classes = upper, lower
    return Model(
        scale, classes, uncertainty, inflation, significance, spreads, variances, correction
    )


def _posterior_distance(estimate: float, variance: float) -> float:
    """The posterior's mode in the logarithm, by Newton's method from above.

    The prior is log-normal. Its tails are heavy, so clear evidence overrules it.
    """
    weight, usual = variance / constants.LOG_DISTANCE_VARIANCE, constants.USUAL_DISTANCE
    distance = max(estimate, usual)
    for _ in range(50):
        excess = distance * (distance - estimate) + weight * math.log(distance / usual)
        step = excess / (distance * (2 * distance - estimate) + weight)
        distance *= math.exp(-step)
        if not abs(step) > 1e-8:
            break
    return distance


def placements(model: Model, shrinkage: float, cautious: bool) -> Placements:
    """With the share `shrinkage` of the prior's correction, of which the less certain mean makes
    more. A new row varies about the estimated mean by its own variance and that of the mean."""
    (upper, lower), (minority, majority) = model.mean_variances, model.classes
    move = shrinkage * model.correction / (upper + lower)
    wide = math.sqrt(model.spreads[0] ** 2 + upper)
    narrow = math.sqrt(model.spreads[1] ** 2 + lower)
    first, second = minority.kernel_weight, majority.kernel_weight
    return (
        Placement(minority.mean + move * upper, wide, first, cautious * first**2),
        Placement(majority.mean - move * lower, narrow, second, cautious * -(second**2)),
    )


def placement_for_bound(model: Model, side: int) -> Placement:
    """A bound must hold on hard problems as on easy ones, and on tails of any shape. So it rests on
    the class's own mean, spread and kernel estimate, and on the priors only for want of rows."""
    of, shrunk = model.classes[side], model.spreads[side]
    rows = of.sample.rows
    std = of.std + (shrunk - of.std) * constants.BOUND_PRIOR_ROWS / (
        rows + constants.BOUND_PRIOR_ROWS
    )
    # Along noise the classes spread much alike, so a small spread is mostly chance. And any two
    # rows share a term of their held-out scores, whose variance is then (n − 2)/n of a new row's.
    std *= (shrunk / std * math.sqrt(1 + 2 / rows)) ** model.uncertainty.noise_share
    caution = -of.kernel_weight if side else of.kernel_weight
    return Placement(of.mean, math.sqrt(std**2 + model.mean_variances[side]), 1.0, caution)


def errors_at(model: Model, placed: Placements, threshold: float) -> Pair:
    if math.isinf(threshold):
        return (1.0, 0.0) if threshold > 0 else (0.0, 1.0)
    latent = latent_at(model.scale, threshold)
    return (
        share_below(model.classes[0], placed[0], threshold, latent),
        1 - share_below(model.classes[1], placed[1], threshold, latent),
    )


def error_limit(
    model: Model, side: int, error: float, shifted: float, z: float, test_noise: float
) -> float:
    """A class's error, z standard errors above its estimate: Wilson's limit on the probit scale.

    `shifted` is the estimate with the scores shifted by z of their own standard errors.
    """
    if z == 0:
        return error
    # The standard error is that at the limit itself, so iterate, with damping.
    limit = probit = rough_quantile(error)
    for damping in (1.0, 0.5, 0.5):
        step = z * _standard_error(model, model.classes[side], limit, test_noise)
        limit += damping * (probit + step - limit)
    period = model.uncertainty.period_majority if side else model.uncertainty.period_minority
    step = math.hypot(limit - probit, rough_quantile(shifted) - probit)
    step = math.copysign(math.hypot(step, z * period), z)
    optimism = model.uncertainty.optimism_majority if side else model.uncertainty.optimism_minority
    return cdf(probit + step + optimism * max(z, 0.0))


def _shrunk_std(of: Distribution, pooled: float, uncertainty: Uncertainty) -> float:
    """Equal variances are a prior for two bell curves. A class of another shape, such as one that
    a yes/no column splits in two, is as wide as it looks."""
    rows, prior = of.sample.rows, uncertainty.spread_prior_rows * (1 - of.kernel_weight) ** 2
    return math.sqrt((rows * of.std**2 + prior * pooled) / (max(rows - 1, 0.5) + prior))


def _standard_error(model: Model, of: Distribution, probit: float, test_noise: float) -> float:
    """Of an error's probit: between a fitted Gaussian's and a count's."""
    rows = of.sample.rows
    farthest = -rough_quantile(0.5 / (rows + 1))  # a count says nothing beyond its last row
    seen = min(abs(probit), farthest)
    fitted = 1 + min(probit * probit, 16.0) / 2
    counted = max(cdf(seen) * cdf(-seen) / pdf(seen) ** 2, fitted)
    share = max(constants.COUNTED_SHARE, of.kernel_weight)
    variance = (fitted + share * (counted - fitted) + model.inflation - 1) / rows
    test_rows = max(constants.TEST_ROWS, constants.TEST_ROWS_FACTOR * rows)
    return math.sqrt(variance + test_noise * counted / test_rows)

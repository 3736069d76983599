"""Both classes together: the errors to expect at any cut, and how far they may be off."""

import math
from typing import NamedTuple

from tauwise_solver.estimation.smoothing.distribution import (
    Distribution,
    Placement,
    distribution_of,
    share_below,
)
from tauwise_solver.estimation.smoothing.sample import Sample
from tauwise_solver.estimation.smoothing.scale import Scale, deviate_of, latent_at, scale_of
from tauwise_solver.estimation.smoothing.settings import Settings
from tauwise_solver.kernel.compilation import jitable
from tauwise_solver.kernel.gaussian import cdf, pdf
from tauwise_solver.kernel.posterior import mean_inflation, posterior_distance

REVERSED = -2.33
"""Standard errors by which the minority's mean lies lower one time in a hundred by chance."""

Pair = tuple[float, float]
"""For the minority, and for the majority."""
Placements = tuple[Placement, Placement]


class Doubt(NamedTuple):
    """How the scores may mislead, beyond being a sample."""

    overfit: float
    """From 0 to 1: how far the model was free to follow these rows' noise."""
    spread_prior_rows: float
    """The weight, in rows, of the belief that the classes spread alike."""
    recount: float
    """From 0 to 1: how much of a second count's error an interval allows for."""
    shift: float = 0.0
    """The standard error of a shift of all the real model's scores, in their units."""
    optimism_minority: float = 0.0
    """How far that deviate may be understated, one way only, because of copied rows."""
    optimism_majority: float = 0.0
    noise_share: float = 0.0
    """From 0 to 1: how far they are single rows' held-out scores along a direction of noise."""


class Model(NamedTuple):
    scale: Scale
    minority: Distribution
    majority: Distribution
    doubt: Doubt
    distance: float
    """Between the measured means, in latent standard deviations."""
    inflation: float
    """The variance of a class's mean, as a multiple of that of a mean of independent scores."""
    significance: float
    """The distance in its own standard errors."""
    spreads: Pair
    mean_variances: Pair
    correction: float
    """What the prior adds to the gap between the means, in latent units."""


@jitable
def model_of(
    minority: Sample, majority: Sample, auc: float, doubt: Doubt, settings: Settings
) -> Model:
    scale = scale_of(minority, majority, auc, settings.scale_smoothness)
    upper = distribution_of(minority, scale, settings)
    lower = distribution_of(majority, scale, settings)
    pooled = minority.rows * upper.std**2 + majority.rows * lower.std**2
    pooled /= minority.rows + majority.rows
    spreads = _spread(upper, pooled, doubt), _spread(lower, pooled, doubt)
    unit = (spreads[0] + spreads[1]) / 2
    distance = (upper.mean - lower.mean) / unit
    inflation = 1 + doubt.overfit * (mean_inflation(distance) - 1)
    variances = (
        inflation * spreads[0] ** 2 / minority.rows,
        inflation * spreads[1] ** 2 / majority.rows,
    )
    variance = (variances[0] + variances[1]) / unit**2
    significance, correction = distance / math.sqrt(variance), 0.0
    if significance > REVERSED:
        prior = settings.usual_distance, settings.log_distance_variance
        correction = (posterior_distance(distance, variance, *prior) - distance) * unit
    return Model(
        scale,
        upper,
        lower,
        doubt,
        distance,
        inflation,
        significance,
        spreads,
        variances,
        correction,
    )


@jitable
def placements(model: Model, trust: float, blur: float) -> Placements:
    """With the share `trust` of the prior's correction, of which the less certain mean makes more,
    and with the share `blur` of each mean's variance added to its class's."""
    (upper, lower), (wide, narrow) = model.mean_variances, model.spreads
    move = trust * model.correction / (upper + lower)
    means = model.minority.mean + move * upper, model.majority.mean - move * lower
    return (
        Placement(means[0], math.sqrt(wide**2 + blur * upper), 0.0, 0.0, 1.0),
        Placement(means[1], math.sqrt(narrow**2 + blur * lower), 0.0, 0.0, 1.0),
    )


@jitable
def tail_placements(model: Model, tail: float, settings: Settings) -> Placements:
    """For a bound at this share of a class. It must hold on hard problems as on easy ones, and on
    tails of any shape, so it leans on no prior for the distance, and on the bell curve only for
    want of rows."""
    return _on_own_rows(model, 0, tail, settings), _on_own_rows(model, 1, tail, settings)


@jitable
def _on_own_rows(model: Model, side: int, tail: float, settings: Settings) -> Placement:
    of = model.majority if side else model.minority
    spread, blur, rows = model.spreads[side], model.mean_variances[side], of.sample.rows
    weight = tail * rows / (tail * rows + settings.tail_rows + 1e-300)
    std = spread + weight * (of.std - spread)
    # Along noise the classes spread much alike, so a tight class is mostly a lucky one. And any two
    # rows share a term of their held-out scores, whose variance is then (n − 2)/n of a new row's.
    stretch = spread / std * math.sqrt(1 + 2 / rows)
    stretch **= model.doubt.noise_share * (1 - of.count_weight)
    counts = weight * settings.tail_counts
    return Placement(of.mean, math.sqrt(std * std + blur), weight, counts, stretch)


@jitable
def errors_at(model: Model, placed: Placements, cut: float) -> Pair:
    if math.isinf(cut):
        return (1.0, 0.0) if cut > 0 else (0.0, 1.0)
    latent = latent_at(model.scale, cut)
    return (
        share_below(model.minority, placed[0], cut, latent),
        1 - share_below(model.majority, placed[1], cut, latent),
    )


@jitable
def error_reached(
    model: Model,
    side: int,
    error: float,
    shifted: float,
    reach: float,
    recount: float,
    settings: Settings,
) -> float:
    """A class's error, `reach` standard errors above its estimate; `side` is 0 for the minority.

    `shifted` is the estimate with the scores shifted by as many of their own standard errors.
    `recount` is how much of a second count's error to allow for.
    """
    of = model.majority if side else model.minority
    if reach == 0:
        return error
    deviate = deviate_of(error)
    # As in Wilson's interval, the standard error is that of the value reached.
    reached = deviate
    for weight in (1.0, 0.5, 0.5):
        step = reach * _standard_error(model, of, reached, recount, settings)
        reached += weight * (deviate + step - reached)
    step = math.copysign(math.hypot(reached - deviate, deviate_of(shifted) - deviate), reach)
    optimism = model.doubt.optimism_majority if side else model.doubt.optimism_minority
    return cdf(deviate + step + optimism * max(reach, 0.0))


@jitable
def _spread(of: Distribution, pooled: float, doubt: Doubt) -> float:
    rows, prior = of.sample.rows, doubt.spread_prior_rows
    return math.sqrt((rows * of.std**2 + prior * pooled) / (max(rows - 1, 0.5) + prior))


@jitable
def _standard_error(
    model: Model, of: Distribution, deviate: float, recount: float, settings: Settings
) -> float:
    """Of an error's normal deviate: between a fitted Gaussian's and a count's."""
    rows = of.sample.rows
    farthest = -deviate_of(0.5 / (rows + 1))  # a count says nothing beyond its last row
    seen = min(abs(deviate), farthest)
    fitted = 1 + min(deviate * deviate, 16.0) / 2
    counted = max(cdf(seen) * cdf(-seen) / pdf(seen) ** 2, fitted)
    share = max(settings.counted_share, of.kernel_weight)
    variance = (fitted + share * (counted - fitted) + model.inflation - 1) / rows
    variance += recount * counted / max(settings.recount_rows, settings.recount_factor * rows)
    return math.sqrt(variance)

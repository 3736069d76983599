"""How far the sigmoid of a model's score is from a probability, and the line that repairs it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit, ndtr

from tauwise_solver import constants
from tauwise_solver.caveats import Caveat
from tauwise_solver.estimation.estimate import Estimate, estimate
from tauwise_solver.estimation.held_out import held_out_scores
from tauwise_solver.estimation.probabilities import EDGES, Cells
from tauwise_solver.kernel.batch import Fit
from tauwise_solver.kernel.problem import Array, Loss, Pair
from tauwise_solver.questions.assessment import Assessment, assess, warnings_of
from tauwise_solver.study import Learner, ScoresStudy, Study
from tauwise_solver.theory.forecast import Column
from tauwise_solver.theory.miscalibration import Mixture, ideal_mse, miscalibration
from tauwise_solver.theory.population import population_of

_BINS = 25
_CONFIDENCES = ((np.arange(_BINS) + 0.5) / _BINS).tolist()
_BIN_CENTRES, _BIN_EDGES = logit(_CONFIDENCES), logit(np.linspace(0, 1, _BINS + 1))
# Stand-ins for a slope of 0 and an infinite threshold, which keep the integrals finite.
_FLAT, _FAR = 1e-30, 1e60


@dataclass
class Reliability:
    """The reliability diagram, as columns. A calibrated model lies on the diagonal."""

    confidence: list[float]
    """The midpoints of 25 equal bins from 0 to 1."""
    frequency: list[float]
    """The minority's share of the rows that get exactly this confidence."""
    share: list[float]
    """The share of all rows whose confidence falls in this bin."""


@dataclass
class Confidence:
    """How good one way of turning the score into a probability is, on new data."""

    mse: float
    """The Brier score: the mean squared gap between the confidence and the 0-or-1 label."""
    modified_mse: float
    """`mse` less that of always answering the prevalence; below 0 is better than doing so."""
    calibration_error: float
    """The mean squared gap to the minority's share of the rows with the same confidence."""
    confidence_error: float | None
    """The mean squared gap to the true probability given all the features; null for a summary of
    scores, which says nothing of them."""
    reliability: Reliability


@dataclass
class Recalibration:
    """The minority's probability is sigmoid(slope·score + offset).

    The score is the model's as trained, in the units of scikit-learn's `decision_function`.
    For a summary of scores it is the score as it came, so the slope is negative where that falls
    toward the minority.
    """

    slope: float
    offset: float
    """It holds the log-odds of the prevalence as a term, so it can be moved to another."""


@dataclass
class Calibration:
    """The confidence is sigmoid(score); for `max_margin`, of the score at norm 1.

    A score that is a probability is its own confidence.
    """

    learner: Learner | None
    """The learner, with every default resolved; null for a summary of scores."""
    prevalence: float
    """The minority's share in deployment, at which everything here is measured."""
    as_trained: Confidence
    rebalanced: Confidence
    """With the recommended threshold taken from the score. For `max_margin` that is the model
    trained with the best τ. It repairs the decisions, and often harms the probabilities."""
    recalibrated: Confidence
    """With `recalibration` applied."""
    recalibration: Recalibration
    warnings: list[Caveat]


Parts = tuple[Confidence, Confidence, Confidence, Recalibration]
"""The fields of a `Calibration` from `as_trained` on."""


def calibration(study: Study) -> Calibration:
    population, curves = population_of(study.dataset), np.empty((3, EDGES))
    model = assess(population, study.learner, study.objective, curves=curves)
    parts = calibration_of_profile(model, curves) if population.profile else _of_gaussians(model)
    return Calibration(model.learner, model.prevalence, *parts, warnings_of(model, study.dataset))


def calibration_of_scores(study: ScoresStudy) -> Calibration:
    scores, curves = held_out_scores(study.dataset), np.empty((3, EDGES))
    found = estimate(scores, study.objective, study.prevalence, curves)
    parts = _of_curves(curves, scores.own_units(curves[0]), found, scores.rows, study.prevalence, 1)
    return Calibration(None, study.prevalence, *parts, found.warnings)


def calibration_of_profile(model: Assessment, curves: Array) -> Parts:
    """Its Mahalanobis signal tells how well any model could do."""
    population, slope = model.population, float(_own_slope(model.fit))
    assert population.profile
    rows = population.profile.distinct_rows
    parts = _of_curves(curves, curves[0], model.estimate, rows, model.prevalence, slope)
    ideal = ideal_mse(np.array([population.mahalanobis_signal]), model.prevalence).item()
    for confidence in parts[:3]:
        confidence.confidence_error = max(confidence.mse - ideal, confidence.calibration_error)
    return parts


def _of_gaussians(model: Assessment) -> Parts:
    fit, prevalence = model.fit, model.prevalence
    mixture, (slopes, centres) = mixture_of(fit, prevalence), confidences(fit, prevalence)
    metrics = miscalibration(mixture, model.population.mahalanobis_signal, slopes, centres)
    curves = _reliability(mixture, slopes[:, None], centres[:, None])
    as_trained, rebalanced, recalibrated = map(Confidence, *(m.tolist() for m in metrics), curves)
    slope, at_midpoint = _calibrated_line(fit, prevalence)
    line = Recalibration(float(slope), float(at_midpoint - slope * fit.midpoint))
    return as_trained, rebalanced, recalibrated, line


def _of_curves(
    curves: Array, scores: Array, found: Estimate, rows: Pair, prevalence: float, own_slope: float
) -> Parts:
    """For real data, whose scores may have any shape. `scores` are the model's own, at `curves`."""
    # The line is fitted where the rows are, and then moved to the prevalence in deployment.
    share = rows[0] / sum(rows)
    slope, offset = Cells.of(curves, share).logistic_line(scores)
    # A slope the wrong way is chance, unless the scores are plainly reversed.
    backwards = slope * (scores[-1] - scores[0]) < 0
    if found.significance == 0 or (
        backwards and found.significance > constants.REVERSED_SIGNIFICANCE
    ):
        slope, offset = 0.0, float(logit(share))
    offset += float(logit(prevalence) - logit(share))
    cells, margins = Cells.of(curves, prevalence), curves[0]
    threshold = np.clip(found.margin, -_FAR, _FAR)
    return (
        _confidence(cells, own_slope * margins, prevalence, rows),
        _confidence(cells, own_slope * (margins - threshold), prevalence, rows),
        _confidence(cells, slope * scores + offset, prevalence, rows),
        Recalibration(slope, offset),
    )


def _confidence(cells: Cells, log_odds: Array, prevalence: float, rows: Pair) -> Confidence:
    share, minority, confidence = cells.binned(log_odds, _BIN_EDGES)
    seen = share > 1e-12
    # A tail of under three rows may hold none, and its frequencies would be the smoothing's alone.
    counts = rows[0] * minority / prevalence + rows[1] * (share - minority) / (1 - prevalence)
    tails = np.minimum(counts.cumsum(), counts[::-1].cumsum()[::-1])
    held = seen & (tails >= min(3, tails[seen].max()))
    frequency = np.interp(_BIN_CENTRES, _BIN_CENTRES[held], minority[held] / share[held]).clip(0, 1)
    mse = cells.brier_score(log_odds)
    return Confidence(
        mse,
        mse - prevalence * (1 - prevalence),
        float(np.sum((confidence - minority)[seen] ** 2 / share[seen])),
        None,
        Reliability(_CONFIDENCES, frequency.tolist(), share.tolist()),
    )


def mixture_of(fit: Fit, prevalence: Column) -> Mixture:
    return Mixture(fit.shift / fit.std_majority, fit.std_minority / fit.std_majority, prevalence)


def confidences(fit: Fit, prevalence: Column) -> tuple[Array, Array]:
    """The slopes and centres of the three sigmoids, in a `Mixture`'s units, along the first axis.

    `fit` may hold columns.
    """
    own_slope = _own_slope(fit)
    slope, at_midpoint = _calibrated_line(fit, prevalence)
    slope = slope + _FLAT
    centres = np.array([-fit.midpoint, fit.threshold_from_midpoint, -at_midpoint / slope])
    slopes = np.array([own_slope, own_slope, slope]) * fit.std_majority
    return slopes, np.minimum(np.maximum(centres / fit.std_majority, -_FAR), _FAR)


def _own_slope(fit: Fit) -> Column:
    return fit.norm ** -(1.0 * (fit.loss == Loss.MAX_MARGIN))


def _calibrated_line(fit: Fit, prevalence: Column) -> tuple[Column, Column]:
    """The slope of the calibrated log-odds, and their value at the scores' midpoint.

    With unequal spreads the log-odds are a parabola. This line follows it where the classes
    overlap, which is where a logistic fit to their scores would put it.
    """
    minority, majority = fit.std_minority**2, fit.std_majority**2
    slope = 4 * fit.shift / (minority + majority)
    return slope, np.log(prevalence / (1 - prevalence)) + slope**2 * (minority - majority) / 8


def _reliability(mixture: Mixture, slopes: Array, centres: Array) -> list[Reliability]:
    frequencies = mixture.posterior(centres + _BIN_CENTRES / slopes)
    edges = centres + _BIN_EDGES / slopes
    below = mixture.prevalence * ndtr((edges - mixture.shift) / mixture.spread)
    below += (1 - mixture.prevalence) * ndtr(edges + mixture.shift)
    shares = below[:, 1:] - below[:, :-1]
    return [
        Reliability(_CONFIDENCES, frequency, share)
        for frequency, share in zip(frequencies.tolist(), shares.tolist(), strict=True)
    ]

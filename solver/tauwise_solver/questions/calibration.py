"""How far the sigmoid of a model's score is from a probability, and the line that repairs it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logit, ndtr

from tauwise_solver.answers.recommendation import Caveat
from tauwise_solver.estimation.probabilities import CUTS, Cells
from tauwise_solver.estimation.reading import Evidence, Reading, read_evidence
from tauwise_solver.estimation.smoothing.model import REVERSED
from tauwise_solver.kernel.fit import Fit
from tauwise_solver.kernel.problem import Array, Loss
from tauwise_solver.questions.assessment import assess
from tauwise_solver.study import Learner, Objective, Study
from tauwise_solver.theory.forecast import prevalence_of
from tauwise_solver.theory.grid import Column
from tauwise_solver.theory.miscalibration import Mixture, ideal_mse, miscalibration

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


def calibration(study: Study) -> Calibration:
    assessed = assess(study)
    population, fit = assessed.population, assessed.fit
    prevalence = prevalence_of(population, study.objective)
    if assessed.evidence:
        signal = population.mahalanobis_signal
        answer, _ = calibration_of_fit(assessed.evidence, fit, signal, study.objective, prevalence)
        return replace(answer, learner=assessed.learner, warnings=assessed.warnings)
    mixture = mixture_of(fit, prevalence)
    slopes, centres = confidences(fit, prevalence)
    metrics = miscalibration(mixture, population.mahalanobis_signal, slopes, centres)
    curves = _reliability(mixture, slopes[:, None], centres[:, None])
    as_trained, rebalanced, recalibrated = map(Confidence, *(m.tolist() for m in metrics), curves)
    slope, at_midpoint = _calibrated_line(fit, prevalence)
    return Calibration(
        assessed.learner,
        prevalence,
        as_trained,
        rebalanced,
        recalibrated,
        Recalibration(float(slope), float(at_midpoint - slope * fit.scores.midpoint)),
        assessed.warnings,
    )


def calibration_of_fit(
    evidence: Evidence, fit: Fit, signal: float, objective: Objective, prevalence: float
) -> tuple[Calibration, Reading]:
    """For a profile, whose Mahalanobis `signal` tells how well any model could do."""
    answer, reading = calibration_of(evidence, objective, prevalence, float(_own_slope(fit)))
    ideal = ideal_mse(np.array([signal]), prevalence).item()
    for confidence in (answer.as_trained, answer.rebalanced, answer.recalibrated):
        confidence.confidence_error = max(confidence.mse - ideal, confidence.calibration_error)
    return answer, reading


def calibration_of(
    evidence: Evidence, objective: Objective, prevalence: float, own_slope: float = 1.0
) -> tuple[Calibration, Reading]:
    """For real data, whose scores may have any shape. The caller adds the learner and warnings."""
    curves = np.empty((3, CUTS))
    reading = read_evidence(evidence, objective, prevalence, curves)
    cells, margins = Cells.of(curves, prevalence), curves[0]
    scores = evidence.own_units(margins) if evidence.own_units else margins
    # The line is fitted where the rows are, and then moved to the prevalence in deployment.
    share = evidence.rows[0] / sum(evidence.rows)
    slope, offset = Cells.of(curves, share).logistic_line(scores)
    # A slope the wrong way is chance, unless the scores are plainly reversed.
    backwards = slope * (scores[-1] - scores[0]) < 0 and reading.significance > REVERSED
    if backwards or reading.significance == 0:
        slope, offset = 0.0, float(logit(share))
    offset += float(logit(prevalence) - logit(share))
    threshold = min(max(reading.margin, -_FAR), _FAR)
    as_trained, rebalanced, recalibrated = (
        _confidence(cells, log_odds, prevalence)
        for log_odds in (
            own_slope * margins,
            own_slope * (margins - threshold),
            slope * scores + offset,
        )
    )
    line = Recalibration(slope, offset)
    return Calibration(None, prevalence, as_trained, rebalanced, recalibrated, line, []), reading


def _confidence(cells: Cells, log_odds: Array, prevalence: float) -> Confidence:
    share, minority, confidence = cells.binned(log_odds, _BIN_EDGES)
    seen = share > 1e-12
    frequency = np.interp(_BIN_CENTRES, _BIN_CENTRES[seen], minority[seen] / share[seen]).clip(0, 1)
    mse = cells.brier_score(log_odds)
    return Confidence(
        mse,
        mse - prevalence * (1 - prevalence),
        float(np.sum((confidence - minority)[seen] ** 2 / share[seen])),
        None,
        Reliability(_CONFIDENCES, frequency.tolist(), share.tolist()),
    )


def mixture_of(fit: Fit, prevalence: Column) -> Mixture:
    return Mixture(
        fit.scores.shift / fit.scores.std_majority,
        fit.scores.std_minority / fit.scores.std_majority,
        prevalence,
    )


def confidences(fit: Fit, prevalence: Column) -> tuple[Array, Array]:
    """The slopes and centres of the three sigmoids, in a `Mixture`'s units, along the first axis.

    `fit` may hold columns.
    """
    own_slope = _own_slope(fit)
    slope, at_midpoint = _calibrated_line(fit, prevalence)
    slope = slope + _FLAT
    centres = (
        np.array([-fit.scores.midpoint, fit.at_threshold.cut, -at_midpoint / slope])
        / fit.scores.std_majority
    )
    slopes = np.array([own_slope, own_slope, slope]) * fit.scores.std_majority
    return slopes, np.minimum(np.maximum(centres, -_FAR), _FAR)


def _own_slope(fit: Fit) -> Column:
    return fit.norm ** -(1.0 * (fit.loss == Loss.MAX_MARGIN))


def _calibrated_line(fit: Fit, prevalence: Column) -> tuple[Column, Column]:
    """The slope of the calibrated log-odds, and their value at the scores' midpoint.

    With unequal spreads the log-odds are a parabola. This line follows it where the classes
    overlap, which is where a logistic fit to their scores would put it.
    """
    minority, majority = fit.scores.std_minority**2, fit.scores.std_majority**2
    slope = 4 * fit.scores.shift / (minority + majority)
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

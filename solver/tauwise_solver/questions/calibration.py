"""How far the sigmoid of a model's score is from a probability, and the line that repairs it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit, ndtr

from tauwise_solver.answers.recommendation import Caveat
from tauwise_solver.kernel.batch import Outcome
from tauwise_solver.kernel.problem import Array, Loss
from tauwise_solver.questions.assessment import assess
from tauwise_solver.study import Learner, Study
from tauwise_solver.theory.forecast import prevalence_of
from tauwise_solver.theory.grid import Column
from tauwise_solver.theory.miscalibration import Mixture, miscalibration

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
    confidence_error: float
    """The mean squared gap to the true probability given all the features."""
    reliability: Reliability


@dataclass
class Recalibration:
    """The minority's probability is sigmoid(slope·score + offset).

    The score is the model's as trained, in the units of scikit-learn's `decision_function`.
    """

    slope: float
    offset: float
    """It holds the log-odds of the prevalence as a term, so it can be moved to another."""


@dataclass
class Calibration:
    """The confidence is sigmoid(score); for `max_margin`, of the score at norm 1."""

    learner: Learner
    """The learner, with every default resolved."""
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
        Recalibration(float(slope), float(at_midpoint - slope * fit.midpoint)),
        assessed.warnings,
    )


def mixture_of(fit: Outcome, prevalence: Column) -> Mixture:
    return Mixture(fit.shift / fit.std_majority, fit.std_minority / fit.std_majority, prevalence)


def confidences(fit: Outcome, prevalence: Column) -> tuple[Array, Array]:
    """The slopes and centres of the three sigmoids, in a `Mixture`'s units, along the first axis.

    `fit` may hold columns.
    """
    own_slope = fit.norm ** -(1.0 * (fit.loss == Loss.MAX_MARGIN))
    slope, at_midpoint = _calibrated_line(fit, prevalence)
    slope = slope + _FLAT
    centres = np.array([-fit.midpoint, fit.cut, -at_midpoint / slope]) / fit.std_majority
    slopes = np.array([own_slope, own_slope, slope]) * fit.std_majority
    return slopes, np.minimum(np.maximum(centres, -_FAR), _FAR)


def _calibrated_line(fit: Outcome, prevalence: Column) -> tuple[Column, Column]:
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

"""The distributions of a model's scores on its own training rows and on new ones."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from scipy.special import ndtr, ndtri

from tauwise_solver import constants
from tauwise_solver.caveats import Caveat, caveat
from tauwise_solver.kernel.problem import Array, Side
from tauwise_solver.kernel.spectrum import spread_values
from tauwise_solver.losses import LOSSES, LossFunction
from tauwise_solver.questions.assessment import Assessment, assess, warnings_of
from tauwise_solver.questions.recommend import finite, regime_of
from tauwise_solver.requests.base import Model, as_array
from tauwise_solver.study import Learner, Study
from tauwise_solver.summaries.profile import Bounded
from tauwise_solver.theory.forecast import sides_of
from tauwise_solver.theory.population import population_of

_POINTS, _REACH = 201, 4.0
_MOST_BINS = 30
# Standard normal points and their weights, for moments.
_DEVIATES = np.linspace(-7, 7, 701)
_MASSES = np.exp(-0.5 * _DEVIATES**2) / np.exp(-0.5 * _DEVIATES**2).sum()
_LEAST_QUANTILES = 2000


class ObservedScores(Model):
    """A fitted model's `decision_function` on its own training rows, or a random sample of them.

    Scores rise toward the minority: where that is `classes_[0]`, negate them.
    """

    minority: Annotated[Array, as_array(Bounded, 1, 100_000)]
    majority: Annotated[Array, as_array(Bounded, 1, 100_000)]


@dataclass
class LogitsQuestion:
    study: Study
    observed: ObservedScores | None = None


@dataclass
class PointMass:
    """Rows that all have the same score."""

    score: float
    share: float
    """Of the class's rows."""


@dataclass
class Distribution:
    """One class's scores."""

    mean: float
    std: float
    error: float
    """The share on the wrong side of 0."""
    score: list[float]
    """Rising points that cover the distribution."""
    density: list[float]
    """At each `score`. It integrates to 1 less the point mass's share."""
    point_mass: PointMass | None
    """The training rows that lie exactly on the margin, for `max_margin` and `hinge`."""


@dataclass
class Transport:
    """The optimal transport map: a row that would score `test` if new scores `training`."""

    test: list[float]
    training: list[float]


@dataclass
class Observed:
    """The training scores that were sent, beside the forecast."""

    rows: int
    w2: float
    """Their Wasserstein-2 distance from the forecast training distribution, in score units."""
    relative_w2: float
    """`w2` over the standard deviation of the test scores. Chance alone gives about 1.5/√rows."""
    edges: list[float]
    """The edges of a histogram's bins."""
    density: list[float]
    """The height of each bin."""


@dataclass
class ClassLogits:
    """What is forecast for one class."""

    training: Distribution
    test: Distribution
    transport: Transport
    support_vectors: float | None
    """The share of training rows on or inside the margin; null for `logistic` and `square`."""
    observed: Observed | None
    """Null unless scores were sent."""


@dataclass
class Logits:
    """Scores are in the units of scikit-learn's `decision_function`, and rise toward the minority.

    For `max_margin` the margins lie at −1 and +τ.
    """

    regime: Literal["separable", "non_separable"]
    learner: Learner
    """The learner, with every default resolved."""
    norm: float
    """The length of β. Scores divided by it are in the units of the paper's figure 1."""
    threshold: float | None
    """The recommended threshold; null when it is infinite."""
    minority: ClassLogits
    majority: ClassLogits
    support_vectors: float | None
    """Their share of all training rows; null for `logistic` and `square`."""
    w2: float | None
    """The distance over both classes, weighted by the rows sent; null unless scores were sent."""
    warnings: list[Caveat]


def logits(question: LogitsQuestion) -> Logits:
    study, observed = question.study, question.observed
    model = assess(population_of(study.dataset), study.learner, study.objective)
    (upper, lower), warnings = _class_models(model), warnings_of(model, study.dataset)
    minority = upper.describe(observed.minority if observed else None)
    majority = lower.describe(observed.majority if observed else None)

    support_vectors = w2 = None
    if minority.support_vectors is not None and majority.support_vectors is not None:
        shares = minority.support_vectors, majority.support_vectors
        support_vectors = float(np.average(shares, weights=(upper.side.rows, lower.side.rows)))
    if minority.observed and majority.observed:
        seen = minority.observed, majority.observed
        w2 = math.sqrt(sum(o.rows * o.w2**2 for o in seen) / sum(o.rows for o in seen))
        beyond_chance = (o.relative_w2 - constants.CHANCE_MISFIT / math.sqrt(o.rows) for o in seen)
        if max(beyond_chance) > constants.SCORES_MISFIT:
            warnings.append(caveat("observed_scores_differ"))
    return Logits(
        regime_of(model.fit),
        model.learner,
        model.fit.norm,
        finite(model.estimate.margin),
        minority,
        majority,
        support_vectors,
        w2,
        warnings,
    )


@dataclass
class _ClassModel:
    """One class: test scores are N(mean, std²), and the prox of v·loss gives training scores."""

    side: Side
    mean: float
    std: float
    loss: LossFunction
    v: float

    def describe(self, observed: Array | None) -> ClassLogits:
        test = self.mean + self.std * np.linspace(-_REACH, _REACH, _POINTS)
        training = self._trained(test)
        error = self._share_below(self._argument(np.zeros(1))[0])
        return ClassLogits(
            self._training(training[0], training[-1]),
            Distribution(
                self.mean, self.std, error, test.tolist(), self._density(test).tolist(), None
            ),
            Transport(test.tolist(), training.tolist()),
            self._share_below(1.0) if self.loss.has_margin else None,
            None if observed is None else self._compare(np.sort(observed)),
        )

    def _training(self, least: float, greatest: float) -> Distribution:
        scores = self._trained(self.mean + self.std * _DEVIATES)
        mean = float(scores @ _MASSES)
        std = math.sqrt((scores - mean) ** 2 @ _MASSES)
        error = self._share_below(self.loss.inverse_prox(self._argument(np.zeros(1)), self.v)[0][0])

        arguments = self._argument(np.linspace(least, greatest, _POINTS))
        if self.loss.has_margin and arguments.min() < 1 < arguments.max():
            # The density jumps at the margin: give it a point on each side, and fill both sides.
            inside = np.linspace(arguments.min(), np.nextafter(1, 0), _POINTS // 2)
            arguments = np.append(inside, np.linspace(1, arguments.max(), _POINTS - len(inside)))
            arguments = arguments[:: int(self.side.sign)]
        if self.loss.hard:
            arguments = np.maximum(arguments, 1)  # Rounding must not put a row inside the margin.
        origins, stretch = self.loss.inverse_prox(arguments, self.v)
        density = self._density(self._score(origins)) * stretch

        point_mass = None
        if self.loss.kinked:
            share = self._share_below(1.0) - self._share_below(1 - self.v)
            point_mass = PointMass(float(self._score(np.ones(1))[0]), share)
        grid = self._score(arguments).tolist()
        return Distribution(mean, std, error, grid, density.tolist(), point_mass)

    def _compare(self, ordered: Array) -> Observed:
        """On a line, W₂ is the root mean square gap between equal quantiles."""
        repeated = np.repeat(ordered, math.ceil(_LEAST_QUANTILES / len(ordered)))
        levels = (np.arange(len(repeated)) + 0.5) / len(repeated)
        expected = self._trained(self.mean + self.std * ndtri(levels))
        w2 = math.sqrt(np.mean((repeated - expected) ** 2))
        # Scores that all lie on the margin still need bins of some width.
        room = self.std / 100 + 1e-9 * np.abs(ordered).max()
        bins = min(math.ceil(math.sqrt(len(ordered))), _MOST_BINS)
        density, edges = np.histogram(
            ordered, bins, (ordered[0] - room, ordered[-1] + room), density=True
        )
        return Observed(len(ordered), w2, w2 / self.std, edges.tolist(), density.tolist())

    def _trained(self, test: Array) -> Array:
        return self._score(self.loss.prox(self._argument(test), self.v))

    def _argument(self, score: Array) -> Array:
        """What the loss is applied to."""
        return (self.side.sign * score - self.side.offset) / self.side.scale

    def _score(self, argument: Array) -> Array:
        return self.side.sign * (self.side.offset + self.side.scale * argument)

    def _share_below(self, argument: float) -> float:
        """Of new rows, by the loss's argument."""
        margin = self.side.offset + self.side.scale * argument
        return float(ndtr((margin - self.side.sign * self.mean) / self.std))

    def _density(self, test: Array) -> Array:
        deviates = (test - self.mean) / self.std
        return np.exp(-0.5 * deviates * deviates) / (self.std * math.sqrt(2 * math.pi))


def _class_models(model: Assessment) -> Iterator[_ClassModel]:
    """The minority's and the majority's."""
    fit, loss = model.fit, LOSSES[model.learner.kind]
    sides = sides_of(model.population, model.learner)
    for side, std in zip(sides, (fit.std_minority, fit.std_majority), strict=True):
        factor, _ = spread_values(model.population.spreads, side.sign, fit.z)
        v = math.inf if loss.hard else fit.prox_parameter * factor * side.weight / side.scale**2
        yield _ClassModel(side, fit.midpoint + side.sign * fit.shift, std, loss, v)

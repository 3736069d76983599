"""The records of a recommendation. Their fields and docstrings are the public answer's."""

from dataclasses import dataclass
from typing import Literal

from tauwise_solver.study import Learner

Bounds = tuple[float, float]


@dataclass
class Caveat:
    """Something to know before acting on the answer."""

    code: str
    """A stable name, such as `tau_falls_short`, `few_minority_rows` or `no_signal`."""
    message: str
    """What it means and what to do."""


@dataclass
class ErrorIntervals:
    """90% intervals, each as [low, high]."""

    minority: Bounds
    majority: Bounds
    balanced: Bounds


@dataclass
class Errors:
    """Expected errors on new data, as fractions from 0 to 1."""

    minority: float
    """The share of minority rows missed: 1 − recall."""
    majority: float
    """The share of majority rows flagged: the false-positive rate."""
    balanced: float
    """The mean of the two class errors."""
    overall: float
    """The share of all rows misclassified, at the prevalence in deployment."""
    precision: float | None
    """The minority's share of flagged rows, at the prevalence in deployment; null if none is."""
    interval: ErrorIntervals | None
    """For a profile, 90% intervals; otherwise null."""


@dataclass
class Parameters:
    """The limits of the fitted model's parameters."""

    rho: float
    """The cosine between the weights β and the difference of the class means."""
    beta0: float
    """The midpoint of the two classes' mean scores, which is `intercept_` only for centred data.
    For `max_margin` it is in the paper's units, where the norm is 1."""
    norm: float
    """The length of β; 1 for `max_margin`."""
    kappa: float | None
    """For `max_margin`, the majority's margin at norm 1; otherwise null."""
    prox_parameter: float | None
    """How far training moves a row's own score (the paper's λ*); null for `max_margin`."""


@dataclass
class Gaussian:
    """The distribution of one class's scores."""

    mean: float
    std: float


@dataclass
class Scores:
    """The model's score on new data, in the units of scikit-learn's `decision_function`.

    Scores rise toward the minority: where that is `classes_[0]`, negate `decision_function`.
    For `max_margin` the margins lie at −1 and +τ.
    """

    minority: Gaussian
    majority: Gaussian


@dataclass
class Threshold:
    """Train as described, then predict the minority where the score exceeds `value`."""

    value: float | None
    """A score, not a probability; null when it is infinite."""
    always: Literal["minority", "majority"] | None
    """When the threshold is infinite, the class to predict for every row; otherwise null."""
    interval: Bounds | None
    """For a profile, a 90% interval for the best threshold; otherwise null."""
    errors: Errors
    """The errors at this threshold."""


@dataclass
class Tau:
    """Train with this margin ratio and cut the score at 0."""

    value: float
    """The best τ within [0.001, 1000]; ties go to the one nearest 1."""
    capped: bool
    """Whether `value` lies on a bound of that range."""
    attained: bool
    """Whether it meets the objective as well as the threshold does."""
    formula: float | None
    """For `max_margin`, equation (29) of Lyu, Zhou and Zhong, negative or not; otherwise null."""
    errors: Errors
    """The errors of the model trained with this τ."""


@dataclass
class Recommended:
    """Two repairs: apply one, never both. No scikit-learn estimator takes τ; use the threshold."""

    threshold: Threshold
    tau: Tau


@dataclass
class Recommendation:
    """What training will give, and how to repair it."""

    regime: Literal["separable", "non_separable"]
    """Whether a hyperplane can split the training rows without error."""
    separability_threshold: float | None
    """The n/d below which the rows are separable; null when it overflows."""
    learner: Learner
    """The learner, with every default resolved."""
    parameters: Parameters
    scores: Scores
    auc: float
    """The area under the trained model's ROC curve, on new data."""
    errors: Errors
    """The errors of the model as trained, cut at 0."""
    recommended: Recommended
    warnings: list[Caveat]

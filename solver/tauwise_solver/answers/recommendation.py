"""The records of a recommendation. Their fields and docstrings are the public answer's."""

from dataclasses import dataclass, field
from typing import Literal

from tauwise_solver.answers.abstention import Abstention
from tauwise_solver.caveats import Caveat
from tauwise_solver.losses import LearnerKind
from tauwise_solver.study import ClassName, Learner, ObjectiveKind, PerClass

Bounds = tuple[float, float]


@dataclass
class ErrorIntervals:
    """90% intervals, each as [low, high]."""

    minority: Bounds
    majority: Bounds
    balanced: Bounds
    precision: Bounds | None
    """Null where the precision is. Like `flag_rate`, it takes the prevalence as known."""
    flag_rate: Bounds


@dataclass
class Errors:
    """Expected errors on new data, as fractions from 0 to 1."""

    minority: float
    """The share of minority rows that are misclassified."""
    majority: float
    """The share of majority rows that are misclassified."""
    balanced: float
    """The mean of the two class errors."""
    overall: float
    """The share of all rows misclassified, at the prevalence in deployment."""
    precision: float | None
    """The positive class's share of the rows predicted as it, at the prevalence in deployment;
    null if none is."""
    flag_rate: float
    """The share of all rows predicted as the positive class, at the prevalence in deployment."""
    objective: float | None
    """The value of the chosen objective, which the answer's `objective.measure` names. A cost is
    per row, in the units of the request. It is null only for a precision that is."""
    interval: ErrorIntervals | None
    """For real data, 90% intervals; otherwise null."""


@dataclass
class ResolvedObjective:
    """The objective, with every default resolved."""

    kind: ObjectiveKind
    measure: str
    """What `errors.objective` is, in words, such as `recall` or `F2 score`."""
    positive: ClassName
    """The class that recall, precision, F scores, costs and the prevalence refer to."""
    prevalence: float
    """The positive class's share in deployment."""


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
    """Train as described, then predict the class `above` where the score exceeds `value`."""

    value: float | None
    """A score, not a probability; null when it is infinite."""
    above: ClassName
    """The minority, except for a summary of scores that rise toward the majority."""
    always: ClassName | None
    """When the threshold is infinite, the class to predict for every row; otherwise null."""
    interval: Bounds | None
    """For real data, a 90% interval for the best threshold; otherwise null."""
    errors: Errors
    """The errors at this threshold."""


@dataclass
class Tau:
    """The best margin ratio alone, at a threshold of 0. If it is not `attained`, use `training`."""

    value: float
    """The best τ within [0.001, 1000]; ties go to the one nearest 1."""
    capped: bool
    """Whether `value` lies on a bound of that range."""
    attained: bool
    """Whether it meets the objective as the threshold does, and nearly so if it is 1% off."""
    formula: float | None
    """For `max_margin`, equation (29) of Lyu, Zhou and Zhong, negative or not; otherwise null."""
    errors: Errors
    """The errors of the model trained with this τ."""


@dataclass
class Training:
    """Train with all of these in place of the learner's own. The threshold is then 0."""

    loss: LearnerKind
    """The learner's kind. For `max_margin` it is `squared_hinge`, which an optimiser can train."""
    C: float | None
    """Add |β|²/(2C) to the summed loss, and leave the intercept free; null for no penalty. It is
    the learner's C, or for `max_margin` one so large that it gives the hard margin."""
    tau: float
    """The margin ratio."""
    class_weight: PerClass
    """The weight of each class's rows in the summed loss. They are not normalised."""
    offsets: PerClass
    """Additive margins, in score units."""
    errors: Errors
    """The errors of that model. They meet the objective as well as the threshold's do, unless
    every such recipe would fail when one of its numbers changed by 1%."""


@dataclass
class Recommended:
    """Three repairs: apply only one. No scikit-learn estimator takes τ; there use the threshold."""

    training: Training | None
    """Null for a summary of scores, like `tau`."""
    threshold: Threshold
    tau: Tau | None


@dataclass
class Recommendation:
    """What training will give, and how to repair it.

    For a summary of scores, the fields that only the theory can give are null.
    """

    regime: Literal["separable", "non_separable"] | None
    """Whether a hyperplane can split the training rows without error."""
    separability_threshold: float | None
    """The n/d below which the rows are separable; null when it overflows."""
    learner: Learner | None
    """The learner, with every default resolved."""
    objective: ResolvedObjective
    parameters: Parameters | None
    scores: Scores | None
    auc: float
    """The area under the trained model's ROC curve, on new data."""
    errors: Errors
    """The errors of the model as trained, at a threshold of 0."""
    recommended: Recommended
    warnings: list[Caveat]
    abstention: Abstention | None = field(default=None, kw_only=True)
    """Under the objective `accuracy`, the rows to decide. The `errors` are still of all rows."""

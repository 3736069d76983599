"""The records of a K-class forecast. Their fields and docstrings are the public answer's."""

from dataclasses import dataclass, field

from tauwise_solver.answers.abstention import Abstention
from tauwise_solver.answers.recommendation import Bounds
from tauwise_solver.caveats import Caveat
from tauwise_solver.requests.base import Label

MAX_CONFUSION_CLASSES = 20


@dataclass
class MulticlassIntervals:
    """90% intervals, each as [low, high]."""

    per_class: list[Bounds]
    balanced: Bounds
    overall: Bounds


@dataclass
class MulticlassErrors:
    """Expected errors on new data, as fractions from 0 to 1."""

    per_class: list[float]
    """The share of each class's rows that is misclassified: 1 − recall."""
    balanced: float
    """The mean of the class errors."""
    overall: float
    """The share of all rows misclassified, when the classes are as common as in deployment."""
    objective: float
    """What the shifts make least: the balanced error, or the expected cost of a row."""
    interval: MulticlassIntervals | None
    """For real data, 90% intervals; otherwise null."""


@dataclass
class ConfusedPair:
    """A class, and another that its rows are taken for."""

    label: Label
    predicted: Label
    share: float
    """The share of the first class's rows that is predicted as the second."""


@dataclass
class Shifts:
    """Add `shifts` to `decision_function`, and predict the largest."""

    shifts: list[float]
    """What to add to each class's intercept to meet the objective best. They sum to 0, and are
    all 0 for a fitted model that they would not improve. For a summary of probabilities, add them
    to log(probability + 1e-6)."""
    errors: MulticlassErrors
    """The errors after shifting."""
    confusion: list[list[float]] | None
    """The confusion matrix after shifting; null for more than 20 classes."""
    confused_pairs: list[ConfusedPair]
    """Up to 20 of its largest entries off the diagonal, the largest first."""


@dataclass
class SoftmaxCalibration:
    """The calibrated probabilities are softmax(slope·logits + offsets), of the unshifted logits."""

    slope: float
    offsets: list[float]
    """They take in how common the classes are in deployment."""


@dataclass
class PairLogits:
    """The two logits of one class's rows, as trained. A point is [first, second]."""

    label: Label
    """The class that the rows belong to."""
    mean: list[float]
    """On new rows the two logits are Gaussian, with this mean."""
    covariance: list[list[float]]
    """Their 2 × 2 covariance on new rows."""
    test: list[list[float]]
    """Equally likely points from that Gaussian."""
    training: list[list[float]]
    """Where training moves each of those points: the logits of the training rows."""


@dataclass
class JointLogits:
    """The joint distribution of two classes' logits, as in figure 9 of Lyu, Zhou and Zhong.

    All K logits sum to 0, as scikit-learn's do.
    """

    pair: list[Label]
    """The classes whose logits are the first and the second coordinate."""
    classes: list[PairLogits]
    """The rows of each of those two classes."""


@dataclass
class MulticlassForecast:
    """What a model of several classes will give, and how to repair it."""

    labels: list[Label]
    """The classes in the order of every list here: a profile's labels, or else 0, 1, 2, …"""
    counts: list[float]
    """The rows of each class."""
    errors: MulticlassErrors
    """The errors of the model as trained."""
    confusion: list[list[float]] | None
    """Row k holds the shares of class k's rows that are predicted as each class; null for more
    than 20 classes."""
    recommended: Shifts
    calibration: SoftmaxCalibration
    logits: JointLogits | None
    """Null for a summary of a model or of scores."""
    warnings: list[Caveat]
    abstention: Abstention | None = field(default=None, kw_only=True)
    """Under the objective `accuracy`, the rows to decide. The `errors` are still of all rows."""

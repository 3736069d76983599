"""The records of a K-class forecast. Their fields and docstrings are the public answer's."""

from dataclasses import dataclass

from tauwise_solver.answers.recommendation import Caveat
from tauwise_solver.multiclass.question import Label


@dataclass
class MulticlassErrors:
    """Expected errors on new data, as fractions from 0 to 1."""

    per_class: list[float]
    """The share of each class's rows that is misclassified: 1 − recall."""
    balanced: float
    """The mean of the class errors."""
    overall: float
    """The share of all rows misclassified, when the classes are as common as in training."""


@dataclass
class Shifts:
    """Train as described, add `shifts` to `decision_function`, and predict the largest."""

    shifts: list[float]
    """What to add to each class's intercept for the least balanced error. They sum to 0."""
    errors: MulticlassErrors
    """The errors after shifting."""
    confusion: list[list[float]]
    """The confusion matrix after shifting."""


@dataclass
class ClassLogits:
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
    classes: list[ClassLogits]
    """The rows of each of those two classes."""


@dataclass
class MulticlassForecast:
    """What multinomial logistic regression will give, and how to repair it."""

    labels: list[Label]
    """The classes in the order of every list here: a profile's labels, or else 0, 1, 2, …"""
    errors: MulticlassErrors
    """The errors of the model as trained."""
    confusion: list[list[float]]
    """Row k holds the shares of class k's rows that are predicted as each class."""
    recommended: Shifts
    logits: JointLogits
    warnings: list[Caveat]

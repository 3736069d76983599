"""The scikit-learn adapter. It needs the `sklearn` extra."""

from tauwise.sklearn._choice import Choice, choose
from tauwise.sklearn._classifier import RebalancedClassifier
from tauwise.sklearn._estimators import linear_estimator
from tauwise.sklearn._warnings import ForecastWarning

__all__ = ["Choice", "ForecastWarning", "RebalancedClassifier", "choose", "linear_estimator"]

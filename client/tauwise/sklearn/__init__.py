"""The scikit-learn adapter. It needs the `sklearn` extra."""

from tauwise._errors import require_extra

require_extra("sklearn", "sklearn")

# ruff: noqa: E402
from tauwise._warnings import ForecastWarning
from tauwise.sklearn._choice import Choice, choose
from tauwise.sklearn._classifier import RebalancedClassifier
from tauwise.sklearn._estimators import linear_estimator

__all__ = ["Choice", "ForecastWarning", "RebalancedClassifier", "choose", "linear_estimator"]

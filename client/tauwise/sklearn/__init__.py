"""The scikit-learn adapter. It needs the `sklearn` extra."""

from tauwise.sklearn._classifier import RebalancedClassifier

__all__ = ["RebalancedClassifier"]

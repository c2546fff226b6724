"""The scikit-learn classifiers."""

from spikefront.estimators.fuzzy import FuzzySpikingClassifier
from spikefront.estimators.pareto import ParetoSpikingClassifier

__all__ = ["FuzzySpikingClassifier", "ParetoSpikingClassifier"]

"""The scikit-learn classifiers."""

from spikefront.estimators.fuzzy import FuzzySpikingClassifier
from spikefront.estimators.pareto import ParetoSpikingClassifier
from spikefront.estimators.signals import SignalSpikingClassifier

__all__ = ["FuzzySpikingClassifier", "ParetoSpikingClassifier", "SignalSpikingClassifier"]

"""The scikit-learn classifiers."""

from spikefront.estimators.pareto import ParetoSpikingClassifier

__all__ = ["ParetoSpikingClassifier"]

"""Trained classifiers, which hold all that they need to predict."""

from spikefront.classifier.base import Classifier
from spikefront.classifier.first_spike import FirstSpikeClassifier

__all__ = ["Classifier", "FirstSpikeClassifier"]

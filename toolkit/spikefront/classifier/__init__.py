"""Trained classifiers, which hold all that they need to predict."""

from spikefront.classifier.classifier import Classifier, FirstSpikeClassifier, as_classifier
from spikefront.classifier.task import Task
from spikefront.classifier.training import TrainingSet

__all__ = ["Classifier", "FirstSpikeClassifier", "Task", "TrainingSet", "as_classifier"]

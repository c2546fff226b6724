"""The words for the parts of a classifier."""

from spikefront.classifier import Classifier


def weight_words(classifier: Classifier) -> str:
    """Return the word "weight", with its unit if it has one."""
    unit = classifier.neuron.weight_unit
    return "weight" if unit == "1" else f"weight ({' '.join(unit.split())})"

"""What the parts of either kind of classifier are called."""

from spikefront.classifier import Classifier, FirstSpikeClassifier
from spikefront.coding import NearestTarget
from spikefront.equations import Model
from spikefront.errors import SpikefrontError
from spikefront.fuzzy import FuzzyClassifier
from spikefront.network import Network


def known_kind(classifier: Classifier) -> FirstSpikeClassifier | FuzzyClassifier:
    """Return `classifier` if it is of a kind that can be drawn."""
    if not isinstance(classifier, FirstSpikeClassifier | FuzzyClassifier):
        raise SpikefrontError(
            f"Give a classifier, such as front.chosen, not a {type(classifier).__name__}."
        )
    return classifier


def named_network(classifier: Classifier) -> tuple[Network, list[str]]:
    """Return a classifier's network, and a name for each of its neurons."""
    network = known_kind(classifier).network
    letter = "r" if isinstance(classifier, FuzzyClassifier) else "h"
    inputs = [channel.name for channel in classifier.coding.channels]
    hidden = [f"{letter}{place + 1}" for place in range(network.n_hidden)]
    outputs = ["output"] if targets_ms(classifier) else [str(one) for one in classifier.classes]
    return network, inputs + hidden + outputs


def models_of(classifier: Classifier) -> list[Model]:
    """Return the neuron model of a classifier, and its synapse models."""
    return [known_kind(classifier).neuron, *getattr(classifier, "synapses", ())]


def targets_ms(classifier: Classifier) -> list[tuple[str, float]]:
    """Return each class with the time at which a single output fires for it, if it has one."""
    readout = getattr(classifier, "readout", None)
    if not isinstance(readout, NearestTarget):
        return []
    return list(zip(map(str, classifier.classes), readout.target_ms, strict=True))


def weight_words(classifier: Classifier) -> str:
    """Return the word "weight", with its unit if it has one."""
    unit = known_kind(classifier).neuron.weight_unit
    return "weight" if unit == "1" else f"weight ({' '.join(unit.split())})"

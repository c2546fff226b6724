"""What a classifier's neurons are called."""

from spikefront.classifier import Classifier, FirstSpikeClassifier
from spikefront.coding import NearestTarget
from spikefront.equations import Model
from spikefront.errors import SpikefrontError
from spikefront.network import Network


def named_network(classifier: Classifier) -> tuple[Network, list[str]]:
    """Return a classifier's network, and a name for each of its neurons."""
    inputs = [channel.name for channel in classifier.coding.channels]
    outputs = [str(label) for label in classifier.classes]
    if isinstance(classifier, FirstSpikeClassifier):
        hidden = [f"h{place + 1}" for place in range(classifier.network.n_hidden)]
        if isinstance(classifier.readout, NearestTarget):
            outputs = ["output"]
        return classifier.network, inputs + hidden + outputs
    raise SpikefrontError(f"Give a classifier, such as front.chosen, not {classifier!r:.60}.")


def models_of(classifier: Classifier) -> dict[str, Model]:
    """Return the models that a classifier is made of, each under its role."""
    assert isinstance(classifier, FirstSpikeClassifier)
    return {"Neuron": classifier.neuron}


def targets_ms(classifier: Classifier) -> list[tuple[str, float]]:
    """Return each class with the time at which a single output fires for it, if it has one."""
    readout = getattr(classifier, "readout", None)
    if not isinstance(readout, NearestTarget):
        return []
    return list(zip(map(str, classifier.classes), readout.target_ms, strict=True))


def weight_words(classifier: Classifier) -> str:
    """Return the word "weight", with its unit if it has one."""
    unit = classifier.neuron.weight_unit if isinstance(classifier, FirstSpikeClassifier) else "1"
    return "weight" if unit == "1" else f"weight ({' '.join(unit.split())})"

"""Read a stored classifier of any kind."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spikefront.classifier import Classifier, FirstSpikeClassifier
from spikefront.classifier.base import NETWORK_FILE
from spikefront.fuzzy import FuzzyClassifier

_KINDS: dict[str, type[Classifier]] = {
    "first_spike": FirstSpikeClassifier,
    "fuzzy": FuzzyClassifier,
}


def load(path: str | Path) -> Classifier:
    """Return the classifier in a ``network.json`` file. Nothing in the file is ever run as code."""
    with NETWORK_FILE.reading(path) as content:
        return classifier_from_dict(content)


def classifier_from_dict(content: Mapping[str, Any]) -> Classifier:
    """Return the classifier whose ``to_dict`` gave `content`."""
    return _KINDS[content["kind"]](**content)

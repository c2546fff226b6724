"""Read a stored classifier of any kind."""

from pathlib import Path

import spikefront.fuzzy.classifier
import spikefront.signals.classifier  # noqa: F401 (a kind is known once its class is defined)
from spikefront.classifier.classifier import NETWORK_FILE, Classifier


def load(path: str | Path) -> Classifier:
    """Return the classifier in a ``network.json`` file. Nothing in the file is ever run as code."""
    with NETWORK_FILE.reading(path) as content:
        return Classifier.of(content)

"""``spikefront predict``."""

import sys
from argparse import Namespace
from pathlib import Path

from spikefront.data import read_features
from spikefront.loading import load
from spikefront.runs import write_predictions


def network_file(path: Path) -> Path:
    """Return the file that an argument means: a run folder stands for its chosen network."""
    return path / "network.json" if path.is_dir() else path


def predict(args: Namespace) -> None:
    """Print the class of each row."""
    classifier = load(network_file(args.network))
    table = read_features(args.data, classifier.coding.columns, classifier.coding.text_columns)
    write_predictions(sys.stdout, classifier.classes, classifier.decide(table))

"""``spikefront predict``."""

import sys
from argparse import Namespace
from pathlib import Path

from spikefront.cli.console import note
from spikefront.cli.options import reading
from spikefront.data import read_samples
from spikefront.loading import load
from spikefront.runs import write_predictions


def network_file(path: Path) -> Path:
    """Return the file that an argument means: a run folder stands for its chosen network."""
    return path / "network.json" if path.is_dir() else path


def predict(args: Namespace) -> None:
    """Print the class of each sample."""
    classifier = load(network_file(args.network))
    samples, names, notes = read_samples(classifier.coding, args.data, **reading(args))
    if notes:
        note(*notes)
    write_predictions(sys.stdout, classifier.classes, classifier.decide(samples), names)

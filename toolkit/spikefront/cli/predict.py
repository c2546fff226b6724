"""``spikefront predict``."""

import sys
from argparse import Namespace
from pathlib import Path

from spikefront.cli.options import reading
from spikefront.coding import Coding
from spikefront.data import known_categories, read_features
from spikefront.loading import load
from spikefront.runs import write_predictions


def network_file(path: Path) -> Path:
    """Return the file that an argument means: a run folder stands for its chosen network."""
    return path / "network.json" if path.is_dir() else path


def predict(args: Namespace) -> None:
    """Print the class of each row."""
    classifier = load(network_file(args.network))
    coding, options = Coding.of(classifier.coding), reading(args)
    learned = [*coding.columns, *(channel.category or "" for channel in coding.channels)]
    if any(len(text) > 1 and text[0] == text[-1] == "'" for text in learned):
        options["quote"] = args.quote or "double"  # Training took single quotes for text.
    table = read_features(args.data, coding.columns, known_categories(coding), **options)
    write_predictions(sys.stdout, classifier.classes, classifier.decide(table))

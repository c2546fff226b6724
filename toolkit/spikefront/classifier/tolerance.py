"""How a classifier's error grows with fewer bits, with mismatch and with jitter."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from spikefront.classifier.task import Task
from spikefront.coding.labels import class_numbers
from spikefront.errors import DataError, check_whole
from spikefront.hardware import Constraints, Hardware
from spikefront.network import Population

if TYPE_CHECKING:
    from spikefront.classifier.classifier import Classifier

#: For each perturbation, its field of `Hardware` and the levels at which it is measured.
CURVES = {
    "bits": ("weight_bits", (8, 6, 5, 4, 3, 2)),
    "mismatch": ("weight_mismatch", (0.01, 0.02, 0.05, 0.1, 0.2)),
    "jitter": ("jitter", (0.01, 0.02, 0.05, 0.1, 0.2)),
}
#: The most input spikes, and decisions, for each level. Fewer samples are each decided repeatedly.
_MOST_SPIKES, _MOST_DECISIONS = 1 << 19, 20_000
_MOST_REPEATS = 50


def tolerance(
    classifier: Classifier, X: Any, y: Any, seed: int, curves: Any = CURVES
) -> pd.DataFrame:
    """See `Classifier.tolerance`."""
    check_whole("seed", seed)
    samples = classifier.coding.samples(X)
    labels = class_numbers(y, classifier.classes, len(samples))
    if not len(labels):
        raise DataError("Give at least one sample.")
    rng = np.random.default_rng([seed, 1])  # No search draws from this stream.
    most = _MOST_SPIKES // classifier.coding.most_spikes(classifier.clock)
    most = int(np.clip(most, 500, _MOST_DECISIONS))
    once = np.sort(rng.permutation(len(labels))[:most])
    plain, repeated = (
        classifier.task(samples.take(places), labels[places])
        for places in (once, np.tile(once, min(_MOST_REPEATS, most // len(once))))
    )
    stored = Population.of([classifier.network])

    def error(hardware: Hardware, rounding: bool = True) -> float:
        varies = hardware.varies or classifier.neuron.is_noisy
        task: Task = repeated.on(hardware, rng) if varies else plain
        network = stored
        if rounding and hardware.weight_bits:
            weight = Constraints.of(task.simulator, hardware).rounded(stored)
            network = replace(stored, weight=weight)
        spikes = task.spikes(network, [classifier.pathways])
        return float(task.measure("error", spikes)[0])

    points = [("none", 0.0, error(Hardware()))]
    if classifier.hardware and classifier.hardware.varies:
        points.append(("hardware", 1.0, error(classifier.hardware, rounding=False)))
    for name, (field, levels) in curves.items():
        points += [(name, level, error(Hardware.load({field: level}))) for level in levels]
    return pd.DataFrame(points, columns=["perturbation", "level", "error"])


def in_words(table: pd.DataFrame) -> str:
    """Return the main points of a `tolerance` table as part of a sentence."""
    error = {(name, level): f"{error:.1%}" for name, level, error in table.to_numpy()}
    points = {
        ("hardware", 1): "on the hardware's chips",
        ("bits", 8): "with 8-bit weights",
        ("bits", 4): "with 4 bits",
        ("mismatch", 0.1): "with 10% mismatch",
        ("jitter", 0.05): "with 5% jitter",
    }
    parts = [f"{error[point]} {words}" for point, words in points.items() if point in error]
    return ", ".join(parts).replace("% ", "% error ", 1)

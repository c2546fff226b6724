import pandas as pd
import pytest

import spikefront as sf
from spikefront.coding import Channel, Coding, FirstToFire


@pytest.fixture(scope="session")
def race():
    """Two outputs, each fired by its own column. Equal values tie, and 100 fires after the end."""
    channels = [Channel(name=c, column=c, knots=(0, 100), values=(0, 100), missing=5) for c in "ab"]
    classifier = sf.FirstSpikeClassifier(
        classes=("first", "second"),
        coding=Coding(columns=("a", "b"), channels=channels),
        duration_ms=30,
        dt_ms=0.1,
        neuron="srm_alpha",
        network=sf.Network(2, 0, 2, [0, 1], [2, 3], [20.0, 20.0], [1.0, 1.0]),
        readout=FirstToFire(priority=(1, 0), temperature_ms=1),
    )
    rows = [
        (1, 2, "first", "spike"),
        (2, 1, "second", "spike"),
        (3, 3, "second", "tie"),
        (100, 100, "second", "silence"),
        (None, 5, "second", "tie"),
        (0.35, 0.4, "second", "tie"),  # A half rounds up, though 0.35 / 0.1 is below 3.5.
        (-7, 500, "first", "spike"),
        (26.3, 26.4, "first", "spike"),  # The first fires in the very last step.
        (26.4, 100, "second", "silence"),
    ]
    return classifier, pd.DataFrame(rows, columns=["a", "b", "prediction", "decided_by"])

import numpy as np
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


@pytest.fixture(scope="session")
def genotypes():
    """A classifier with a class for "Aa", "aa", 1 and a gap, and rows with the class of each."""
    X = pd.DataFrame({"kind": ["AA", "AA", "Aa", "aa", "1", None] * 5, "spare": 0})
    coding = sf.fit_coding(X, "mirror", (0, 100), reference=False)
    read = [[c.category for c in coding.channels].index(one) for one in ("Aa", "aa", "1", "")]
    classifier = sf.FirstSpikeClassifier(
        classes=("Aa", "aa", "one", "gap", "other"),
        coding=coding.keeping(read),
        duration_ms=30,
        dt_ms=0.1,
        neuron="srm_alpha",
        network=sf.Network(4, 0, 5, np.arange(4), np.arange(4, 8), [20.0] * 4, [1.0] * 4),
        readout=FirstToFire(priority=(4, 3, 2, 1, 0), temperature_ms=1),
    )
    cells = {
        "Aa": ["Aa"],
        "aa": [" aa "],
        "one": ["1", "1.0", "TRUE"],
        "gap": [None, " ", "NaN", "<NA>", "None"],
        "other": ["AA", "aA", "new"],
    }
    rows = [(cell, 0, label) for label, own in cells.items() for cell in own]
    return classifier, pd.DataFrame(rows, columns=["kind", "spare", "prediction"])

"""Fixtures that the tests of several packages share."""

import numpy as np
import pandas as pd
import pytest

import spikefront as sf
from spikefront.coding import FirstToFire, NearestTarget


@pytest.fixture(scope="session")
def awkward_table():
    """Rows with gaps and categories, whose names and labels look like code of many kinds."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "cost $x^$ */ ??/": rng.normal(size=150),
            "</script><script>alert(1)</script>": rng.integers(0, 25, 150).astype(float),
            "größe \"µ\" \\n ''' {{ 1 }}": rng.lognormal(size=150),
            "colour": rng.choice(["dark red", "grün", "??) */"], 150).astype(object),
        }
    )
    labels = ['=1+1, """', "<img src=x onerror=alert(1)> $\\frac$", "two\nlines ??/ 日本"]
    return X.mask(rng.random(X.shape) < 0.08), pd.Series(rng.choice(labels, 150), dtype=object)


@pytest.fixture(scope="session")
def random_classifier():
    """Make an untrained classifier with direct, deep and multi-terminal connections."""

    def make(X, y, size=20, neuron="srm_alpha", one_output=False):
        """Return the draw that spreads the rows most evenly over the classes."""
        drawn = [draw(X, y, size, neuron, one_output, seed) for seed in range(8)]
        return min(drawn, key=lambda one: np.bincount(one.decide(X).label).max())

    def draw(X, y, size, neuron, one_output, seed):
        rng, classes = np.random.default_rng(seed), tuple(sorted(set(y.tolist())))
        coding = sf.fit_coding(X, ["latency", "quantile_mirror"])
        n_inputs, n_hidden = len(coding.channels), 1 + size // 12
        first, n_outputs = n_inputs + n_hidden, 1 if one_output else len(classes)
        hidden = range(n_inputs, first)
        pairs = {(rng.integers(n_inputs), h) for h in hidden}
        pairs |= {(h, first + rng.integers(n_outputs)) for h in hidden}
        while len(pairs) < size:
            target = rng.integers(n_inputs, first + n_outputs)
            pairs.add((rng.integers(min(target, first)), target))
        source, target = np.repeat(sorted(pairs), 1 + (rng.random(size) < 0.2), axis=0).T
        dt_ms = sf.Neuron.load(neuron).dt_ms or 0.1
        firing_weight = sf.Simulator(neuron, 30, dt_ms).response.firing_weight
        weight = rng.uniform(-0.5, 1.6, len(source)) * firing_weight
        delay_ms = rng.uniform(0, 4, len(source))
        return sf.FirstSpikeClassifier(
            classes=classes,
            coding=coding,
            duration_ms=30,
            dt_ms=dt_ms,
            neuron=neuron,
            network=sf.Network(n_inputs, n_hidden, n_outputs, source, target, weight, delay_ms),
            readout=NearestTarget(target_ms=(5.0 + 2 * np.arange(len(classes))).tolist())
            if one_output
            else FirstToFire(priority=rng.permutation(len(classes)).tolist(), temperature_ms=1),
        )

    return make


@pytest.fixture(scope="session")
def gesture_front():
    """A small front for signals, with its training samples and their labels."""
    X, y = sf.make_gestures(120)
    X, method = (
        sf.Signals(X, ["<b>x", "y"]),
        sf.SignalSearch(max_terminals=120, generations=1, effort=0.1),
    )
    return sf.evolve(X, y, method), X, pd.Series(y)


@pytest.fixture(scope="session")
def awkward_fuzzy_front(awkward_table):
    """The front of one fuzzy classifier, trained on `awkward_table`."""
    from spikefront.fuzzy import FuzzyMethod

    return sf.evolve(*awkward_table, FuzzyMethod())

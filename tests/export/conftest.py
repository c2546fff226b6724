import runpy

import numpy as np
import pandas as pd
import pytest

import spikefront as sf
from spikefront.coding import Channel, Coding, FirstToFire
from spikefront.equations.brian import brian2_session
from spikefront.export import to_brian2
from spikefront.signals import EventCoding, MostEvidence, SeriesCoding, SignalClassifier
from spikefront.signals.encoders import BIAS, GRADED, SPIKING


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


@pytest.fixture
def imported(tmp_path):
    """Load an exported script in this process, which saves importing Brian2 for each test."""

    def load(classifier, write=to_brian2):
        (tmp_path / "exported.py").write_text(write(classifier), encoding="ascii")
        return runpy.run_path(str(tmp_path / "exported.py"))

    with brian2_session():
        yield load


@pytest.fixture(scope="session")
def recordings():
    """Series of unequal length with gaps, on channels with odd names and scales, and events."""
    rng, (X, _) = np.random.default_rng(0), sf.make_gestures(100)
    X = np.hstack([X, 0 * X[:, :1]]) * [[1e-3], [40], [1]] + [[0], [-5e3], [7]]
    X[..., :-1][rng.random((100, 3, 59)) < 0.03] = np.nan
    X[0, 0, :4] = X[1, 1, :3] = X[2, :2, :1] = np.nan
    lengths = [1, 2, *rng.integers(20, 61, 98)][::-1]
    samples = [np.hstack([x[:, : n - 1], x[:, -1:]]) for x, n in zip(X, lengths, strict=True)]
    sample, channel = rng.integers(100, size=5000), rng.choice(["*/ a", "b", "2"], 5000)
    time_ms = rng.uniform(0, 30 + sample / 2).round(1)
    return sf.Signals(samples, ["x */", "größe", "spare"]), sf.Events(sample, channel, time_ms)


@pytest.fixture(scope="session")
def signal_classifier(recordings):
    """Make an untrained network for a kind of input, with its samples. Its classes are balanced."""

    def make(kind, neuron="lif", dt_ms=1.0, most_delay=9):
        samples, rng = recordings[kind in ("events", "merged")], np.random.default_rng(0)
        if kind.endswith(" peaks"):  # The channel with an offset gets gain control.
            series = [samples.sample(place).copy() for place in range(len(samples))]
            for one in series:
                one[1] = (one[1] + 5e3) * 10 ** rng.uniform(-4, 0) - 5e3
            samples = sf.Signals(series, samples.names)
        if kind in ("events", "merged"):
            inputs = [(2, "events"), (1, "events"), BIAS]
            more = {"step_ms": 1.5, "n_steps": 30, "merged": kind == "merged"}
            coding = EventCoding(channels=samples.names, inputs=inputs, tail=3, **more)
        else:
            kinds = {"graded": GRADED, "spiking": SPIKING}[kind.removesuffix(" peaks")]
            coding = SeriesCoding.fitted(samples, kinds, pool=3, hold=2, tail=4)
            assert [peak.channel for peak in coding.peaks] == [1] * kind.endswith(" peaks")
        n_in, first = len(coding.inputs), len(coding.inputs) + 8
        target = np.arange(n_in, first).repeat(5)
        source = np.where(rng.random(40) < 0.6, rng.integers(n_in, size=40), rng.integers(target))
        unit = sf.Simulator(neuron, 100, dt_ms).response.firing_weight
        weight = [
            *rng.normal(0.15, 0.4, 40) * unit,
            *rng.integers(-30, 31, 27) / 10,
        ]  # Sums may tie.
        delay = [*rng.integers(most_delay + 1, size=40) * dt_ms, *np.zeros(30)]
        if most_delay:
            delay[0] = 50 * dt_ms  # It is longer than a usual sample.
        ends = [*source, *np.repeat([0, *range(n_in, first)], 3), *[n_in - 1] * 3]
        ends = ends, [*target, *np.tile(first + np.arange(3), 10)]

        def built(bias):
            weights = [*weight, *np.round(bias, 1)]
            return SignalClassifier(
                classes=("=a", "b, c", "d"),
                coding=coding,
                duration_ms=35 * dt_ms,
                dt_ms=dt_ms,
                neuron=neuron,
                network=sf.Network(n_in, 8, 3, *ends, weights, delay),
                readout=MostEvidence(priority=(2, 0, 1), temperature=1),
            )

        classifier = built(np.median(built(np.zeros(3)).costs(samples), axis=1))
        assert np.bincount(classifier.decide(samples).label, minlength=3).max() < 80
        return classifier, samples

    return make

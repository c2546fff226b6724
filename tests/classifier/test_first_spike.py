"""A classifier that is small enough to work out on paper, and its file."""

import json

import numpy as np
import pytest

import spikefront as sf
from spikefront.classifier import classifier
from spikefront.coding import FirstToFire, NearestTarget
from spikefront.errors import FormatError

#: An input of weight 20 fires the alpha neuron 2.6 ms later. The input x comes at x ms.
X = np.array([[0.0], [3.0], [4.0], [6.0]])


@pytest.fixture
def race():
    """The output for "low" fires at x + 2.6 ms, and that for "high" at 5.6 ms."""
    return sf.FirstSpikeClassifier(
        classes=("high", "low"),
        coding=sf.fit_coding(X),
        duration_ms=8,
        dt_ms=0.1,
        neuron="srm_alpha",
        network=sf.Network(2, 0, 2, [0, 1], [2, 3], [20, 20], [3, 0]),
        readout=FirstToFire(priority=(1, 0), temperature_ms=2),
    )


@pytest.mark.parametrize("chunk_rows", [3, 100])
def test_predictions_and_measures_follow_from_the_spike_times(race, chunk_rows, monkeypatch):
    monkeypatch.setattr(classifier, "_CHUNK_SAMPLES", chunk_rows)
    assert race.predict(X).tolist() == ["low", "low", "high", "high"]
    low = 1 / (1 + np.exp([-1.5, 0, 0.5, 1.2]))  # In the loss, silence counts as 8 ms.
    np.testing.assert_allclose(race.predict_proba(X)[:, 1], [*low[:3], 0], atol=1e-6)
    assert race.predict_proba(X).argmax(axis=1).tolist() == [1, 1, 0, 0]
    expected = {
        "error": 0.5,
        "tied": 0.25,
        "silent": 0,
        "loss": np.log(1.001 / (low + 1e-3)).mean(),
    }
    expected |= {"spikes": (3 + 4 + 3 + 2) / 4, "decision_ms": (2.6 + 3 * 5.6) / 4}
    assert race.measure(X, ["low"] * 4) == pytest.approx(expected, rel=1e-5)
    assert race.measure(X, ["low", "new", "high", "high"])["error"] == 0.25
    sizes = {"connections": 2, "terminals": 2, "delays_ms": 3, "neurons": 2, "features": 1}
    assert race.sizes() == sizes
    assert race.predict_proba(X[:0]).shape == (0, 2)


def test_with_target_times_silence_is_an_error_at_the_end_of_the_simulation(race):
    network = sf.Network(2, 0, 1, [1], [2], [20], [0])
    single = race.replace(network=network, readout=NearestTarget(target_ms=(7, 3)))
    y = ["low", "high", "high", "high"]
    assert single.predict(X).tolist() == y
    measures = single.measure(X, y)
    assert (measures["error"], measures["silent"]) == (0.25, 0.25)
    assert measures["rmse_ms"] == pytest.approx(np.sqrt(np.mean(np.square([0.4, 1.4, 0.4, 1]))))


@pytest.mark.parametrize("classes", [("1", "2"), (1, 2), (False, True), (1.0, 2.5)])
def test_a_file_gives_back_the_same_classifier(race, tmp_path, classes):
    race.replace(classes=classes).save(tmp_path / "network.json")
    loaded = sf.load(tmp_path / "network.json")
    assert loaded == race.replace(classes=classes)
    assert repr(loaded.predict(X).tolist()) == repr([classes[1]] * 2 + [classes[0]] * 2)


@pytest.mark.parametrize(
    ("part", "changes", "words"),
    [
        ("neuron", {"threshold": "v > exp('x')"}, "threshold"),
        ("network", {"target": [2, 99]}, "Terminal 1"),
        ("network", {"n_outputs": 3}, "outputs"),
        ("network", {"weight": [1, 10**400]}, "numbers"),
        ("network", {"spare": 1}, "spare"),
        ("readout", {"priority": [0, 0]}, "priority"),
        ("coding", {"text_columns": ["x0"]}, "category"),
    ],
)
def test_a_wrong_file_with_a_right_checksum_is_refused(race, tmp_path, part, changes, words):
    content = race.to_dict()
    content[part] |= changes
    classifier.NETWORK_FILE.write(tmp_path / "network.json", content)
    with pytest.raises(FormatError, match=f"network.json.*{words}"):
        sf.load(tmp_path / "network.json")


def test_a_damaged_file_is_refused(race, tmp_path):
    race.save(path := tmp_path / "network.json")
    whole = path.read_text()
    for text, words in (
        (whole[:200], "cut off"),
        ("9" * 5000, "not a spikefront network"),
        ("[" * 100_000, "not a spikefront network"),
        (whole.replace("20.0", "21.0"), "checksum"),
        (json.dumps(json.loads(whole) | {"version": 99}), "Upgrade"),
    ):
        path.write_text(text)
        with pytest.raises(FormatError, match=words):
            sf.load(path)


def test_a_missing_label_is_refused_and_not_counted_as_an_error(awkward_table, random_classifier):
    X, y = awkward_table
    with pytest.raises(sf.SpikefrontError, match="Row 3 has no label"):
        random_classifier(X, y).measure(X, y.mask(y.index == 3))

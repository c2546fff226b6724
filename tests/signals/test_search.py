import json
import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import train_test_split

import spikefront as sf
from spikefront.hardware import Constraints
from spikefront.signals.pace import pace_of

QUICK = {"max_terminals": 120, "generations": 2, "effort": 0.2}
X, Y = sf.make_gestures(120)
NEW = sf.make_gestures(200, seed=1)


@pytest.fixture(scope="module")
def model():
    return sf.SignalSpikingClassifier(**QUICK).fit(X, Y)


def orders(n_samples, seed):
    """Four channels fire once each, at any time. Only their order tells the class."""
    rng, labels = np.random.default_rng(seed), np.arange(n_samples) % 3
    lags = np.array([[0, 8, 16, 24], [24, 16, 8, 0], [8, 24, 0, 16]])[labels]
    time_ms = lags + rng.uniform(5, 150, (n_samples, 1)) + rng.normal(0, 1, lags.shape)
    return sf.Events(*np.indices(lags.shape).reshape(2, -1), time_ms.ravel()), labels


def test_the_front_generalises_and_keeps_to_its_size(model):
    assert model.score(*NEW) > 0.9
    sizes = [len(one.network.weight) for one in model.result_.classifiers]
    assert model.front_["terminals"].tolist() == sizes
    assert len(sizes) > 1
    assert max(sizes) <= 120
    assert len(model.select(max_terminals=90).network_.weight) <= 90
    assert clone(model).get_params()["max_terminals"] == 120


def test_stock_brian2_and_a_stored_file_give_the_same_evidence(model, tmp_path):
    found, samples = model.classifier_, [one[:, : 40 + i] for i, one in enumerate(NEW[0][:12])]
    model.save(tmp_path / "network.json")
    costs = sf.load(tmp_path / "network.json").costs(samples)
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(model)).classifier_.costs(samples), costs
    )
    task = found.task(found.coding.samples(samples))
    stock = type(task)(**{**vars(task), "simulator": found.simulator("brian2")})
    sums = stock.spikes(sf.Population.of([found.network])).outputs[0]
    np.testing.assert_allclose(sums / task.inputs.lengths, -costs * found.readout.temperature)
    np.testing.assert_allclose(
        np.transpose([e[:, -1] for e in found.evidence(samples)]), sums, atol=1e-9
    )
    np.testing.assert_array_equal(found.costs(samples[3:4]), costs[:, 3:4])


def test_tolerance_falls_off_with_each_perturbation(model):
    error = model.classifier_.tolerance(*NEW).set_index(["perturbation", "level"])["error"]
    assert error["none", 0] == pytest.approx(1 - model.score(*NEW))
    assert min(error["bits", 2], error["mismatch", 0.2], error["jitter", 0.2]) > error["none", 0]


def test_a_search_resumes_exactly_on_any_threads(model):
    method = sf.SignalSearch(**QUICK)
    first, second = method.start(X, Y, n_threads=2), method.start(X, Y)
    first.step()
    second.restore(json.loads(json.dumps(first.state())))
    while not second.done:
        second.step()
    assert [one.network for one in second.front().classifiers] == [
        one.network for one in model.result_.classifiers
    ]


def test_a_class_that_lies_only_in_relative_timing_is_found():
    train, test, y_train, y_test = train_test_split(*orders(300, 0), random_state=0)
    model = sf.SignalSpikingClassifier(**QUICK).fit(train, y_train)
    assert model.score(test, y_test) > 0.95
    assert len(model.predict(sf.Events([], [], [], n_samples=2))) == 2


def test_every_network_obeys_the_hardware_as_stored():
    chip = sf.Hardware(
        weight_bits=4,
        max_delay_steps=7,
        max_fan_in=8,
        max_fan_out=10,
        dale=True,
        spike_inputs=True,
        weight_mismatch=0.05,
        jitter=0.005,
    )
    model = sf.SignalSpikingClassifier(hardware=chip, **QUICK).fit(X, Y)
    assert model.score(*NEW) > 0.6
    for one in model.result_.classifiers:
        network = one.network
        levels = network.weight / np.abs(network.weight).max() * 7
        np.testing.assert_allclose(levels, levels.round(), atol=1e-9)
        assert Constraints(one.clock, chip).obeyed(sf.Population.of([network])).all()
        assert set(one.coding.drive(sf.Signals(X)).values.ravel()) == {0, 1}


def test_the_step_suits_the_neuron():
    exact, euler = (pace_of(sf.Neuron.load(name)) for name in ("lif", "izhikevich"))
    assert (exact.dt_ms >= 10, exact.hold) == (True, 1)
    assert euler.dt_ms <= 1
    assert euler.hold > 1
    assert pace_of(sf.Neuron.load("lif"), 1.0).hold > 1

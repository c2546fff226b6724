import json
import pickle
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import train_test_split

import spikefront as sf
from spikefront.hardware import Constraints
from spikefront.signals.pace import pace_of
from spikefront.signals.threads import check_wanted, side_by_side
from spikefront.signals.wide import wide_network

QUICK = {"max_terminals": 120, "generations": 2, "effort": 0.2}
X, Y = sf.make_gestures(120)
NEW = sf.make_gestures(200, seed=1)
NOISY = """
kind = "neuron"
equations = "dv/dt = -v / tau + 0.05 * xi / sqrt(tau) : 1"
on_input = "v += w"
threshold = "v > 1"
reset = "v = 0"
method = "euler"
parameters = {tau = "10*ms"}
"""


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
    # The readout rounds to 9 decimals, which is a large share of a sum that nearly cancels.
    rounded = -costs * found.readout.temperature * task.inputs.lengths
    np.testing.assert_allclose(rounded, sums, atol=1e-9)
    np.testing.assert_allclose(
        np.transpose([e[:, -1] for e in found.evidence(samples)]), sums, atol=1e-9
    )
    np.testing.assert_array_equal(found.costs(samples[3:4]), costs[:, 3:4])


@pytest.mark.parametrize(
    ("name", "samples"), [("gestures", NEW), ("orders", orders(200, 1))], ids=["series", "events"]
)
def test_a_network_that_was_stored_still_opens_and_decides_as_it_did(name, samples):
    folder = Path(__file__).with_name("stored")
    found = sf.load(folder / f"{name}.json")
    assert (found.predict(samples[0]) == samples[1]).mean() > 0.9
    expected = np.loadtxt(folder / f"{name}-costs.txt")
    np.testing.assert_allclose(found.costs(samples[0][:4]), expected, atol=1e-5)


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


def test_samples_whose_sizes_span_six_orders_of_magnitude_are_told_apart(tmp_path):
    rng = np.random.default_rng(0)
    train, test = (one * 10 ** rng.uniform(-6, 0, (len(one), 1, 1)) for one in (X, NEW[0]))
    model = sf.SignalSpikingClassifier(**QUICK | {"generations": 0}).fit(train, Y)
    assert model.score(test, NEW[1]) > 0.9
    model.save(tmp_path / "network.json")
    assert sf.load(tmp_path / "network.json").coding == model.classifier_.coding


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


def test_an_integer_neuron_learns_with_whole_weights():
    trainer = sf.SignalSearch(neuron="loihi_lif", hardware="loihi").start(X, Y).genome.trainer
    rng = np.random.default_rng(0)
    network = trainer.trained(wide_network(trainer, 400, rng), 250, rng, size=250)
    logits = trainer.run(network, trainer.coding.drive(sf.Signals(NEW[0])), rng).logits
    assert (np.unique(Y)[logits.argmax(axis=1)] == NEW[1]).mean() > 0.5
    assert not (network.weight % 1).any()


def test_a_noisy_neuron_of_ones_own_trains_on_chips_that_differ(tmp_path):
    (path := tmp_path / "noisy.toml").write_text(NOISY)
    chip = sf.Hardware(parameter_mismatch={"tau": 0.1})
    found = sf.SignalSpikingClassifier(neuron=path, hardware=chip, **QUICK).fit(X, Y).classifier_
    assert (found.predict(NEW[0]) == NEW[1]).mean() > 0.85
    costs = found.costs(NEW[0][:9])
    assert not np.allclose(found.replace(seed=1).costs(NEW[0][:9]), costs)
    # A sample meets its own noise wherever it stands, and in a plot too.
    np.testing.assert_array_equal(found.costs(NEW[0][8:2:-1]), costs[:, 8:2:-1])
    (evidence,) = found.evidence(NEW[0][4:5])
    scale = -found.readout.temperature * evidence.shape[1]
    np.testing.assert_allclose(evidence[:, -1] / scale, costs[:, 4])


def test_a_search_keeps_the_clock_of_the_network_that_it_starts_from(model):
    start = model.classifier_
    start = start.replace(dt_ms=start.dt_ms / 4, duration_ms=start.duration_ms / 4)
    search = sf.SignalSearch(**QUICK, start_from=start).start(X, Y)
    search.step()
    assert search.task.simulator.clock == start.clock


def test_new_terminals_bring_in_a_channel_that_a_network_lacked():
    rng, labels = np.random.default_rng(0), np.arange(200) % 2
    series = rng.normal(size=(200, 4, 20))
    series[:, 3] += 2 * labels[:, None]
    trainer = sf.SignalSearch().start(series, labels).genome.trainer
    weight = np.multiply([0.5, 0.5, 0.1, 0.1], trainer.pace.unit)
    deaf = sf.Network(9, 1, 2, [0, 8, 9, 8], [9, 9, 11, 10], weight, [0] * 4)
    trained = trainer.trained(sf.Population.of([deaf]), 400, rng, size=8)
    logits = trainer.run(trained, trainer.coding.drive(sf.Signals(series)), rng).logits
    assert (logits.argmax(axis=1) == labels).mean() > 0.95
    assert len(trained.source) <= 8


def test_a_failure_in_one_thread_ends_the_training_in_another():
    started, ended = threading.Event(), []

    def work(fails, _):
        if fails:
            started.wait()
            raise KeyboardInterrupt
        started.set()
        for _ in range(1000):
            check_wanted()
            time.sleep(0.01)
        ended.append(True)

    with pytest.raises(KeyboardInterrupt):
        side_by_side(work, [True, False], np.random.default_rng(0), 2)
    assert not ended


def test_the_step_suits_the_neuron():
    exact, euler = (pace_of(sf.Neuron.load(name)) for name in ("lif", "izhikevich"))
    assert (exact.dt_ms >= 10, exact.hold) == (True, 1)
    assert euler.dt_ms <= 1
    assert euler.hold > 1
    assert pace_of(sf.Neuron.load("lif"), 1.0).hold > 1

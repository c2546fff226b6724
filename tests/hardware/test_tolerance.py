"""Chips that differ: how they are drawn, what a search makes of them, and what is reported."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.datasets import load_wine

import spikefront as sf
from spikefront.cli import main
from spikefront.coding import FirstToFire
from spikefront.hardware import Chips
from spikefront.network import Population
from spikefront.runs import read_front

X, Y = load_wine(return_X_y=True)
NOISY = sf.Neuron(
    equations="""dv/dt = (g - v) / tau + 0.3 * xi * tau**-0.5 : 1
                 dg/dt = -g / (20*ms) : 1""",
    on_input="g += w",
    threshold="v > 1",
    parameters={"tau": "5*ms"},
)


def race(weights, late_ms):
    """Two inputs at 5 ms of a window of 10 drive an output each. The second is delayed."""
    return sf.FirstSpikeClassifier(
        classes=("first", "second"),
        coding=sf.fit_coding([[0, 0], [10, 10]], span=(0, 10), reference=False),
        duration_ms=30,
        dt_ms=0.002,
        neuron="srm_alpha",
        network=sf.Network(2, 0, 2, [0, 1], [2, 3], weights, [0, late_ms]),
        readout=FirstToFire(priority=(1, 0)),
    )


def curves(classifier):
    table = classifier.tolerance(np.full((400, 2), 5.0), ["first"] * 400)
    return table.set_index(["perturbation", "level"])["error"]


def test_jitter_loses_a_race_as_often_as_the_normal_distribution_says():
    error = curves(race([40, 40], late_ms=0.5))
    assert error["none", 0] == 0
    for level, found in error["jitter"].items():
        assert found == pytest.approx(norm.sf(0.5 / (2**0.5 * 10 * level)), abs=0.015)


def test_so_does_mismatch_and_few_bits_make_near_weights_equal():
    error = curves(race([40, 38], late_ms=0))
    for level, found in error["mismatch"].items():
        assert found == pytest.approx(norm.sf(2 / (level * np.hypot(40, 38))), abs=0.015)
    # 38 is 14.25 of 15 steps with 5 bits, and 6.65 of 7 with 4. A tie goes to the second.
    assert error["bits"].to_dict() == {8: 0, 6: 0, 5: 0, 4: 1, 3: 1, 2: 1}


def test_so_do_thresholds_that_differ_from_neuron_to_neuron():
    """A threshold that is g times as high acts as a weight that is g times as low."""
    hardware = sf.Hardware(parameter_mismatch={"theta": 0.1})
    error = curves(race([40, 36], late_ms=0).replace(hardware=hardware))
    assert error["hardware", 1] == pytest.approx(norm.sf(4 / (0.1 * np.hypot(40, 36))), abs=0.015)


def test_a_search_trains_through_noise_and_through_parameters_that_differ():
    def error(neuron, hardware, judged_on):
        model = sf.ParetoSpikingClassifier(neuron, hardware=hardware, generations=4, augment=False)
        found = model.fit(X[::2], Y[::2]).classifier_.replace(**judged_on)
        return found.tolerance(X[1::2], Y[1::2])["error"][int("hardware" in judged_on)]

    noisy, chip = {"neuron": NOISY}, {"hardware": sf.Hardware(parameter_mismatch={"theta": 0.2})}
    assert error(NOISY, None, noisy) < 0.6 * error(NOISY.without_noise(), None, noisy)
    assert error("srm_alpha", chip["hardware"], chip) < 0.6 * error("srm_alpha", None, chip)


def test_a_rows_noise_follows_from_the_seed_and_the_row_alone(tmp_path):
    model = sf.ParetoSpikingClassifier(NOISY, generations=0, augment=False).fit(X, Y)
    model.save(tmp_path / "noisy.json")
    found, order = sf.load(tmp_path / "noisy.json"), np.random.default_rng(0).permutation(len(X))
    costs = model.classifier_.costs(X)
    np.testing.assert_array_equal(found.costs(X[order]), costs[:, order])
    np.testing.assert_array_equal(found.costs(X[7:8]), costs[:, 7:8])
    assert (found.replace(seed=1).costs(X) != costs).mean() > 0.5
    ((_, traces),) = found.traces(X[7:8])
    first_ms = traces.spikes_ms[-3:, 0]
    np.testing.assert_allclose(first_ms / found.readout.temperature_ms, costs[:, 7], rtol=1e-5)


def test_terminals_differ_from_each_other_and_keep_their_chips_when_a_neuron_is_added():
    hardware, neuron = sf.Hardware(weight_mismatch=0.1), sf.Neuron.load("lif")
    chips = Chips.drawn(hardware, neuron, 5000, np.random.default_rng(0))

    def gains(network):
        variation = chips.variation(Population.of([network]))
        return variation.gain[variation.draw]

    (network,) = sf.random_networks(1, 10.0, np.random.default_rng(0), 30, n_terminals=2)
    source = network.source + (network.source >= network.n_inputs)
    wider = network.replace(n_hidden=network.n_hidden + 1, source=source, target=network.target + 1)
    np.testing.assert_array_equal(gains(wider), gains(network))
    np.testing.assert_allclose(np.cov(gains(network)) / 0.1**2, np.eye(len(source)), atol=0.08)


def test_a_search_on_chips_finds_what_survives_them():
    def on_chips(hardware):
        model = sf.ParetoSpikingClassifier(hardware=hardware, generations=5).fit(X[::2], Y[::2])
        rng, network, errors = np.random.default_rng(5), model.network_, []
        for gain in rng.normal(1, 0.2, (30, len(network.weight))):
            chip = model.classifier_.replace(network=network.replace(weight=network.weight * gain))
            errors.append(chip.measure(X[1::2], Y[1::2])["error"])
        return np.mean(errors)

    assert on_chips(sf.Hardware(weight_mismatch=0.2)) < min(0.1, 0.8 * on_chips(None))


def test_a_run_reports_its_tolerance_on_test_rows(tmp_path, capsys):
    (chip := tmp_path / "chip.toml").write_text("weight_bits = 5\njitter = 0.05")
    options = ["--hardware", str(chip), "--generations", "1", "--out", str(tmp_path / "run")]
    assert main(["evolve", "iris", "--no-augment", *options]) == 0
    data, front = sf.load_dataset("iris"), read_front(tmp_path / "run")
    expected = front.chosen.tolerance(data.X_test, data.y_test)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "run/tolerance.csv"), expected)
    error = expected.set_index(["perturbation", "level"])["error"]
    assert error["bits", 5] == error["none", 0] == front.table["test_error"][front.choose()]
    printed = capsys.readouterr().out
    assert "Hardware: 5-bit weights, 5% jitter." in printed
    assert f"on test rows: {error['hardware', 1]:.1%} error on the hardware's chips" in printed
    assert (tmp_path / "run/tolerance.png").exists()


def test_a_models_own_step_widens_the_window_and_ties_are_told():
    neuron = sf.Neuron.from_dict({**sf.Neuron.load("srm_alpha").to_dict(), "dt": "1*ms"})
    model = sf.ParetoSpikingClassifier(neuron, generations=3).fit(X[::2], Y[::2])
    assert model.classifier_.dt_ms == 1
    assert model.score(X[1::2], Y[1::2]) > 0.9
    with pytest.warns(UserWarning, match=r"tie on \d+% of the training samples"):
        sf.ParetoSpikingClassifier(dt_ms=10, generations=0, max_connections=3).fit(X, Y)

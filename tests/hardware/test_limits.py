"""Every network of a front obeys the hardware as it is stored."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_iris

import spikefront as sf
from spikefront.equations import built_in_models, read_model_file
from spikefront.hardware import Constraints
from spikefront.network import Population
from spikefront.simulation.clock import Clock

X, Y = load_iris(return_X_y=True)
PROFILES = [name for name in built_in_models() if read_model_file(name)["kind"] == "hardware"]


def broken_limits(network, hardware, dt_ms):
    """Check a network without the toolkit's help."""
    table = pd.DataFrame({"source": network.source, "target": network.target, "w": network.weight})
    levels = table["w"] / table["w"].abs().max() * (2 ** ((hardware.weight_bits or 2) - 1) - 1)
    found = {
        "max_delay_steps": np.round(network.delay_ms.max() / dt_ms, 6),
        "max_fan_in": table["target"].value_counts().max(),
        "max_fan_out": table["source"].value_counts().max(),
        "max_inputs": table["source"][table["source"] < network.n_inputs].nunique(),
    }
    broken = {name for name, value in found.items() if value > hardware.limits.get(name, np.inf)}
    if hardware.weight_bits and not np.allclose(levels, levels.round(), rtol=0, atol=1e-6):
        broken.add("weight_bits")
    if hardware.dale and (np.sign(table["w"]).groupby(table["source"]).nunique() > 1).any():
        broken.add("dale")
    if hardware.dt_ms not in (None, dt_ms):
        broken.add("dt_ms")
    return broken


def some(low, high):
    return st.none() | st.integers(low, high)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.builds(
        sf.Hardware,
        weight_bits=some(2, 8),
        max_delay_steps=some(0, 100),
        max_fan_in=some(1, 6),
        max_fan_out=some(1, 4),
        max_inputs=some(1, 8),
        dale=st.booleans(),
    ),
    st.integers(0, 1000),
)
def test_projection_gives_allowed_networks_and_leaves_those_alone(hardware, seed):
    constraints = Constraints(Clock(50, 0.1), hardware)
    networks = sf.random_networks(3, 10.0, np.random.default_rng(seed), 40, 1 + seed % 2)
    once = constraints.project(Population.of(networks))
    for network, again in zip(once, constraints.project(once), strict=True):
        assert not len(network.source) or not broken_limits(network, hardware, 0.1)
        np.testing.assert_allclose(again.weight, network.weight)


def test_the_check_finds_each_broken_limit():
    hardware = sf.Hardware(
        weight_bits=4, max_delay_steps=3, max_fan_in=2, max_fan_out=2, max_inputs=2, dale=True
    )
    (network,) = sf.random_networks(1, 10.0, np.random.default_rng(0))
    assert broken_limits(network, hardware, 0.1) == set(hardware.limits)


@pytest.mark.parametrize(
    "hardware",
    [
        sf.Hardware(weight_bits=3, max_delay_steps=7, max_fan_in=3, weight_mismatch=0.05),
        sf.Hardware(dale=True, max_fan_out=2, max_inputs=4, dt_ms=0.25, jitter=0.02),
        *map(sf.Hardware.load, ["xylo", "spinnaker"]),
    ],
    ids=str,
)
def test_the_default_search_works_within_the_limits(hardware, tmp_path):
    model = sf.ParetoSpikingClassifier(hardware=hardware, generations=5, augment=False)
    assert model.fit(X[::2], Y[::2]).score(X[1::2], Y[1::2]) > 0.85
    for classifier in model.result_.classifiers:
        classifier.save(tmp_path / "network.json")
        stored = sf.load(tmp_path / "network.json")
        assert stored.hardware == hardware
        assert not broken_limits(stored.network, hardware, stored.dt_ms)


@pytest.mark.parametrize(
    ("hardware", "top"), [(None, 2**31), ("loihi", 127), ({"weight_bits": 4}, 7)]
)
def test_an_integer_neuron_gets_whole_weights_times_a_power_of_two(hardware, top):
    model = sf.ParetoSpikingClassifier("loihi_lif", hardware=hardware, generations=3, augment=False)
    assert model.fit(X[::2], Y[::2]).score(X[1::2], Y[1::2]) > 0.85
    for classifier in model.result_.classifiers:
        whole = classifier.network.weight.astype(int)
        np.testing.assert_array_equal(whole, classifier.network.weight)
        common = np.gcd.reduce(whole)
        assert np.abs(whole).max() <= top * (common & -common)


def test_a_neuron_that_only_happens_to_be_whole_keeps_fine_weights():
    counter = sf.Simulator(sf.Neuron(equations="v : 1", on_input="v += w", threshold="v > 1"))
    assert counter.integer
    assert not Constraints.of(counter, sf.Hardware()).whole


def test_the_preset_obeys_them_too():
    hardware = sf.Hardware(
        weight_bits=4, dt_ms=0.2, max_delay_steps=30, max_fan_in=3, dale=True, weight_mismatch=0.05
    )
    front = sf.evolve(X[:100], Y[:100], sf.Jin2007(hardware=hardware, generations=15))
    assert front.table["train_error"].min() < 0.1
    assert not any(broken_limits(one.network, hardware, one.dt_ms) for one in front.classifiers)


def test_the_fuzzy_classifier_obeys_what_it_can_and_names_the_rest():
    hardware = sf.Hardware(weight_bits=8, dt_ms=0.2, max_delay_steps=0)
    model = sf.FuzzySpikingClassifier(hardware=hardware).fit(X, Y)
    assert model.score(X, Y) > 0.9
    assert not broken_limits(model.network_, hardware, model.classifier_.dt_ms)
    with pytest.raises(sf.SpikefrontError, match="cannot obey max_fan_in, weight_mismatch, dale"):
        model.set_params(hardware={"max_fan_in": 4, "dale": True, "weight_mismatch": 0.1}).fit(X, Y)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"hardware": {"max_outputs": 2}}, "max_outputs = 2, but 3 classes"),
        ({"hardware": {"weight_bits": 1}}, "weight_bits"),
        ({"hardware": {"weight_bit": 4}}, "Did you mean 'weight_bits'"),
        ({"hardware": {"weight_mismatch": 10}}, "less than or equal to 1"),
        ({"hardware": {"parameter_mismatch": {"tua": 0.1}}}, "Did you mean 'tau'"),
        ({"hardware": "spinnaker", "dt_ms": 0.5}, "steps of 1 ms, but dt_ms asks for 0.5"),
        ({"hardware": "lohi"}, "Did you mean 'loihi'"),
        ({"hardware": "lif"}, "no hardware profile"),
    ],
)
def test_limits_that_cannot_be_met_are_named(given, words):
    with pytest.raises(sf.SpikefrontError, match=words):
        sf.ParetoSpikingClassifier(**given).fit(X, Y)


def test_each_profile_has_a_source_and_owns_up_to_being_untested():
    assert set(PROFILES) >= {"loihi", "spinnaker", "xylo", "dynap_se2", "brainscales2"}
    for profile in map(sf.Hardware.load, PROFILES):
        assert profile.source
        assert "untested on the chip" in profile.description

"""The gradient against finite differences of exact spike times, found as roots of closed forms."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import brentq

import spikefront as sf
from spikefront.errors import ModelError
from spikefront.learning.gradient import ResponseCurve, spike_time_gradient
from spikefront.network import Population

END_MS = 40.0
#: The potential s ms after an input of weight 1, as a share of the threshold.
RESPONSES = {
    "srm_alpha": lambda s: s / 11 * np.exp(1 - s / 11) / 10,
    "lif": lambda s: 100 * 5 / (20 - 5) * (np.exp(-s / 20) - np.exp(-s / 5)) / 15,
}


def exact_spikes(neuron, network, input_ms):
    times, grid = list(input_ms), np.linspace(0, END_MS, 401)
    for target in range(network.n_inputs, network.n_neurons):
        rows = network.target == target
        arrival = np.array(times)[network.source[rows]] + network.delay_ms[rows]

        def excess(t, arrival=arrival, weight=network.weight[rows]):
            return RESPONSES[neuron](np.subtract.outer(t, arrival).clip(0)) @ weight - 1

        first = np.argmax(excess(grid) >= 0)
        times.append(brentq(excess, grid[first - 1], grid[first], xtol=1e-13) if first else np.inf)
    return np.array(times[-network.n_outputs :])


def differences(function, network, name):
    values = getattr(network, name)
    moved = [
        [function(network.replace(**{name: values + sign * step})) for sign in (1, -1)]
        for step in 1e-6 * np.eye(len(values))
    ]
    return np.subtract(*np.transpose(moved)) / 2e-6


def gradient(simulator, network, input_ms, pull, samples=None):
    inputs = simulator.clock.spike_steps(np.transpose(input_ms))
    spikes = simulator.first_steps(Population.of([network]), inputs, hidden=True)
    curve = ResponseCurve.required(simulator)
    return spike_time_gradient(simulator, curve, network, inputs, spikes, np.float32(pull), samples)


def distance(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize("neuron", RESPONSES)
@pytest.mark.parametrize("seed", range(3))
def test_weights_and_delays_through_two_hidden_layers_with_many_terminals(neuron, seed):
    rule = sf.SpikeProp(neuron=neuron, hidden=(3, 2), delays_ms=(0.5, 1, 1.5, 2.5))
    network, rng = rule.network(3, 2, seed), np.random.default_rng(seed)
    # A row that skips the hidden layers, and one from an output to the next.
    more = {"source": [0, 8], "target": [9, 9], "delay_ms": [1, 0.1]}
    more["weight"] = np.array([0.2, 0.3]) * rule.firing_weight
    network = network.replace(**{k: np.append(getattr(network, k), v) for k, v in more.items()})
    input_ms, pull = rng.uniform(0, 3, 3).round(2), np.array([1.0, -0.4])
    simulator = sf.Simulator(neuron, END_MS, dt_ms=0.002)

    found = gradient(simulator, network, [input_ms], pull[:, None])

    def pulled(moved):
        return pull @ exact_spikes(neuron, moved, input_ms)

    by_weight, by_delay = (differences(pulled, network, name) for name in ("weight", "delay_ms"))
    for layer in ([3, 4, 5], [6, 7], [8, 9]):
        rows = np.isin(network.target, layer)
        assert distance(found.weight[rows, 0] * 0.002, by_weight[rows]) < 0.01
        assert distance(found.delay[rows, 0], by_delay[rows]) < 0.01


@pytest.mark.parametrize(("dt_ms", "tolerance"), [(0.1, 0.1), (0.002, 0.003)])
def test_spikeprop_descends_the_squared_error_of_exact_times(dt_ms, tolerance):
    rule = sf.SpikeProp(hidden=(2,), dt_ms=dt_ms, duration_ms=END_MS)
    network, (input_ms, target_ms) = rule.network(3, 1), sf.learning.temporal_xor()

    def error(moved):
        times = [exact_spikes("srm_alpha", moved, row) for row in input_ms]
        return np.mean((times - target_ms) ** 2) / 2

    found = rule.gradient(network, input_ms, target_ms)
    assert distance(found, differences(error, network, "weight")) < tolerance


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(0, 2**31))
def test_delaying_all_inputs_delays_the_output_as_much(seed):
    rule = sf.SpikeProp(hidden=(3,), delays_ms=(1, 2))
    network = rule.network(3, 1, seed)
    network = network.replace(weight=np.abs(network.weight) + 2)
    input_ms = np.random.default_rng(seed).uniform(0, 3, (5, 3))
    found = gradient(rule.simulator(), network, input_ms, np.ones((1, 5)))
    np.testing.assert_allclose(found.delay[network.source < 3].sum(axis=0), 1, rtol=1e-4)


def test_silent_neurons_and_late_or_missing_inputs_get_nothing():
    network = sf.Network(2, 1, 1, [0, 2, 0, 0, 1], [2, 3, 3, 3, 3], [1, 9, 20, 5, 5], [0] * 5)
    network = network.replace(delay_ms=[0, 0, 0, 30, 0])
    found = gradient(sf.Simulator("srm_alpha"), network, [[0, np.nan], [np.nan, 0]], [[1, 1]])
    assert np.argwhere(found.weight).tolist() == np.argwhere(found.delay).tolist() == [[2, 0]]


def test_a_choice_of_samples_gives_their_columns():
    rule, samples = sf.SpikeProp(), np.array([3, 1])
    arguments = rule.simulator(), rule.network(3, 1), sf.learning.temporal_xor()[0]
    whole, part = gradient(*arguments, np.ones((1, 4))), gradient(*arguments, [[1, 1]], samples)
    np.testing.assert_allclose(part.weight, whole.weight[:, samples], rtol=1e-5, atol=1e-7)


def test_a_measured_kernel_follows_the_rise_of_the_exact_one():
    simulator = sf.Simulator("srm_alpha")
    measured = ResponseCurve.measured(simulator, simulator.response.firing_weight)
    exact = ResponseCurve.required(simulator)
    np.testing.assert_allclose(measured.height[10:80], exact.height[10:80], rtol=0.02)


def test_a_nonlinear_neuron_is_refused():
    with pytest.raises(ModelError, match="need a linear neuron"):
        ResponseCurve.required(sf.Simulator("izhikevich"))

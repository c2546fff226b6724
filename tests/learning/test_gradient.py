"""The gradient against finite differences of exact spike times, found as roots of closed forms."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import brentq

import spikefront as sf
from spikefront.learning.gradient import FromEquations, ResponseCurve, spike_time_gradient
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
    curve = ResponseCurve.exact(simulator)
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
    exact = ResponseCurve.exact(simulator)
    np.testing.assert_allclose(measured.height[10:80], exact.height[10:80], rtol=0.02)


#: Each with a weight that fires it within a few ms.
NONLINEAR = {
    "an upstroke": (sf.Neuron.load("adex"), 3.0),
    "conductances, and a threshold of two comparisons": (
        {
            "equations": """dv/dt = (-v + g_e*(4 - v) + g_i*(-1 - v)) / (8*ms) : 1
                         dg_e/dt = -g_e / (5*ms) : 1
                         dg_i/dt = -g_i / (9*ms) : 1""",
            "on_input": "g_e += w*int(w > 0); g_i -= w*int(w < 0)",
            "threshold": "g_i < 50 and v > 1",
        },
        1.5,
    ),
    "jumps that depend on the state, a drive and a threshold that move in time": (
        {
            "equations": "dv/dt = (v*(v - 1) + 0.3*sin(t/ms) + 0.1) / (2*ms) : 1",
            "on_input": "v += w*(3 - v)",
            "threshold": "v > 9 - t/(2*ms)",
            "initial": {"v": -0.3},
        },
        0.3,
    ),
}


@pytest.mark.parametrize("name", NONLINEAR)
def test_any_neuron_against_finite_differences_in_stock_brian2(name):
    model, unit = NONLINEAR[name]
    neuron = sf.Neuron(**model) if isinstance(model, dict) else model
    simulator = sf.Simulator(neuron, 10, 0.002, backend="brian2")
    # The last terminal has no weight yet.
    source, target = [0, 1, 2, 0, 1, 3, 2, 2], [3, 3, 3, 4, 4, 4, 4, 4]
    weight = unit * np.array([1.5, 1, -0.4, 0.5, -0.3, 2, 0.3, 0])
    network = sf.Network(3, 1, 1, source, target, weight, [0.4, 0.8, 0.1, 2, 2.4, 0.1, 2.8, 1.5])
    inputs = simulator.clock.spike_steps(np.random.default_rng(0).uniform(0, 0.6, (3, 20)))
    moved = [
        network.replace(**{field: getattr(network, field) + side * step})
        for field, size in (("weight", 0.04 * unit), ("delay_ms", 0.06))
        for step in size * np.eye(8)
        for side in (1, -1)
    ]
    moved[15] = network  # Only upwards from the kink at 0.
    spikes = simulator.first_steps(Population.of([network, *moved]), inputs, hidden=True)
    by_weight, by_delay = np.split(spikes[3::4] - spikes[5::4], 2)
    by_weight[7] *= 2
    arguments = FromEquations.of(simulator, unit, 5.0), network, inputs, spikes[:2]
    found = spike_time_gradient(simulator, *arguments, np.ones((1, 20), np.float32))
    # A difference is rounded to steps, and in a few samples it reaches over a kink.
    for ours, steps in ((found.weight * 0.08 * unit, by_weight), (found.delay * 60, by_delay)):
        assert (np.abs(steps).mean(axis=1) > 3).sum() >= 4
        assert np.isclose(ours, steps, rtol=0.04, atol=2).mean(axis=1).min() >= 0.8
    tried = found.new_weight(np.array([1]), inputs[2:] + 750)
    np.testing.assert_allclose(tried, found.weight[7:], rtol=1e-4)


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.integers(0, 2**31))
def test_for_a_linear_neuron_the_equations_give_the_response_curve(seed):
    simulator, rng = sf.Simulator("srm_alpha", dt_ms=0.02), np.random.default_rng(seed)
    (network,) = sf.simulation.random_networks(1, 10.0, rng, 30)
    input_ms = np.where(rng.random((10, 70)) < 0.1, np.nan, rng.uniform(0, 6, (10, 70)))
    inputs, size = simulator.clock.spike_steps(input_ms), len(network.weight)
    gain = rng.normal(1, 0.1, (size, 70)).astype(np.float32)
    chips = sf.simulation.Variation(gain=gain, draw=np.arange(size))
    spikes = simulator.first_steps(Population.of([network]), inputs, True, chips)
    ours, curves = (
        spike_time_gradient(simulator, one, network, inputs, spikes, gain[:1], gain=gain)
        for one in (FromEquations.of(simulator, 10.0, 7.0), ResponseCurve.exact(simulator))
    )
    new = rng.integers(len(spikes), size=10), inputs + 100
    pairs = (
        *zip(ours[:2], curves[:2], strict=True),
        (ours.new_weight(*new), curves.new_weight(*new)),
    )
    for found, expected in pairs:
        misses = np.abs(found - expected).sum(axis=0) > 0.05 * np.abs(expected).sum(axis=0)
        assert misses.mean() < 0.1  # Those that graze the threshold are bounded differently.


def test_a_spike_that_a_jump_causes_follows_that_input_alone():
    neuron = sf.Neuron(equations="dv/dt = -v / (10*ms) : 1", on_input="v += w", threshold="v > 1")
    simulator = sf.Simulator(neuron, 5, 0.01, backend="brian2")
    network = sf.Network(3, 0, 1, [0, 1, 2], [3, 3, 3], [0.7, 0.7, 0.7], [0, 0, 0])
    inputs = np.float32([[0, 200], [100, 100], [200, 0]])
    spikes = simulator.first_steps(Population.of([network]), inputs)
    arguments = FromEquations.of(simulator, 1.0, 1.0), network, inputs, spikes
    found = spike_time_gradient(simulator, *arguments, np.ones((1, 2), np.float32))
    np.testing.assert_allclose(found.delay, [[0, 0], [1, 1], [0, 0]], atol=0.01)


def test_spikeprop_trains_a_nonlinear_neuron():
    rule = sf.SpikeProp(neuron="adex")
    assert rule.train(rule.network(3, 1), *sf.learning.temporal_xor()).rmse_ms[-1] < 0.5

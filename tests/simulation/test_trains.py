import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spikefront as sf
from spikefront.errors import DivergenceError, LimitError

BACKENDS = ["compiled", "brian2"]
LEAKY = {"equations": "dv/dt = -v / (10*ms) : 1 (unless refractory)", "threshold": "v > 1"}
NEURONS = {
    "lif": ("lif", 1.5),
    "izhikevich": ("izhikevich", 12.0),
    "input to a frozen variable": (
        {**LEAKY, "on_input": "v += w", "reset": "v = 0", "refractory": "3*ms"},
        0.9,
    ),
    "input that is not additive, refractory by a condition": (
        {
            **LEAKY,
            "on_input": "v += 0.9 * w * (1.6 - v)",
            "reset": "v = 0.5",
            "refractory": "(t + 0.02*ms) % (4*ms) > 1*ms",
        },
        1.2,
    ),
    "refractory for a changing time": (
        {
            **LEAKY,
            "equations": LEAKY["equations"] + "\npause : second",
            "on_input": "v += w",
            "reset": "v = 0; pause += 0.7*ms",
            "refractory": "pause",
        },
        0.9,
    ),
}
TAUGHT = {
    "equations": "dtrace/dt = -trace / tau : 1 (event-driven)",
    "on_pre": "trace += 1",
    "on_post": "w -= 0.01 * trace * w",
    "on_teacher": "w += 0.02 * trace",
    "parameters": {"tau": "7*ms"},
}


def layered(rng, weight):
    source, target = np.triu(np.ones((9, 9)), 1).nonzero()
    source, target = source[target >= 4], target[target >= 4]
    size = len(source)
    return sf.Network(
        4, 3, 2, source, target, rng.uniform(-0.2, 1, size) * weight, rng.uniform(0, 3, size)
    )


def single(weight):
    return sf.Network(1, 0, 1, [0], [1], [weight], [0.0])


@pytest.mark.parametrize("name", NEURONS)
def test_backends_agree_on_spikes_weights_and_state(name):
    neuron, weight = NEURONS[name]
    neuron = neuron if isinstance(neuron, str) else sf.Neuron(**neuron)
    rng = np.random.default_rng(0)
    network = layered(rng, weight)
    kind = np.arange(len(network.source)) % 4
    pathways = [
        sf.Pathway("tsodyks_markram", kind == 0, {"U": rng.uniform(0.3, 1, (kind == 0).sum())}),
        sf.Pathway(sf.Synapse.load("stdp").with_parameters(w_min=-20, w_max=20), kind == 1),
        sf.Pathway([sf.Synapse(**TAUGHT), "tsodyks_markram"], kind == 2, {"U": 0.8}),
    ]
    # More samples than a block of the kernel, and once more steps than its window.
    end, dt = (105, 0.05) if name == "lif" else (60, 0.25)
    inputs, teacher = rng.uniform(0, end, (35, 4, 12)), rng.uniform(0, end, (35, 2, 5))
    ours, stock = (
        sf.Simulator(neuron, end, dt, backend).spike_trains(network, inputs, pathways, teacher)
        for backend in BACKENDS
    )
    assert stock.counts.sum() > 300
    np.testing.assert_array_equal(ours.spikes_ms, stock.spikes_ms)
    assert np.abs(stock.weights - network.weight).max() > 0.01
    np.testing.assert_allclose(ours.weights, stock.weights, atol=1e-10)
    for own, expected in zip(ours.state, stock.state, strict=True):
        assert own.keys() == expected.keys()
        for variable in own:
            np.testing.assert_allclose(own[variable], expected[variable], atol=1e-10)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.integers(1, 70), st.integers(1, 3))
def test_a_sample_depends_on_neither_its_neighbours_nor_the_threads(seed, n_samples, n_threads):
    rng = np.random.default_rng(seed)
    network, inputs = layered(rng, 1.0), rng.uniform(0, 60, (n_samples, 4, 9))
    pathways = [sf.Pathway("stdp", network.target > 6)]
    together = sf.Simulator("lif", 60, n_threads=n_threads).spike_trains(network, inputs, pathways)
    alone = sf.Simulator("lif", 60).spike_trains(network, inputs[-1:], pathways)
    for neuron in range(5):
        np.testing.assert_array_equal(together.train(-1, neuron), alone.train(0, neuron))
    np.testing.assert_allclose(together.weights[-1], alone.weights[0], rtol=1e-12)


@pytest.mark.parametrize("backend", BACKENDS)
def test_traces_follow_the_alpha_function(backend):
    traces = sf.Simulator("srm_alpha", 30, backend=backend).traces(single(3.0), [2.0])
    since = (traces.time_ms - 2.0).clip(0) / 11
    np.testing.assert_allclose(traces.state["v"][0], 3 * since * np.exp(1 - since), atol=1e-12)
    assert traces.spikes_ms.shape == (1, 0)


@pytest.mark.parametrize("backend", BACKENDS)
def test_traces_that_fire_once_match_first_spikes(backend):
    rng = np.random.default_rng(1)
    network, inputs = layered(rng, 40.0), rng.uniform(0, 6, 4)
    simulator = sf.Simulator("srm_alpha", 30, backend=backend)
    once = simulator.traces(network, inputs, once=True).spikes_ms
    assert once.shape == (5, 1)
    assert simulator.traces(network, inputs).spikes_ms.shape[1] > 1
    np.testing.assert_allclose(once[-2:, 0], simulator.first_spikes([network], [inputs])[0, 0])


def test_input_spikes_may_be_unsorted_and_those_of_one_step_are_one():
    simulator = sf.Simulator("srm_alpha")
    tidy = simulator.spike_trains(single(12.0), [[[1.0, 20.0]]]).train()
    untidy = simulator.spike_trains(single(12.0), [[[20.0, np.nan, 1.01, 99.0, 1.0]]]).train()
    assert len(tidy) == 2
    np.testing.assert_array_equal(untidy, tidy)


@pytest.mark.parametrize("backend", BACKENDS)
def test_no_samples_no_spikes_and_no_rows(backend):
    simulator = sf.Simulator("srm_alpha", 2, backend=backend)
    assert simulator.spike_trains(single(1.0), np.empty((0, 1, 3))).spikes_ms.shape == (0, 1, 0)
    assert simulator.spike_trains(single(1.0), np.empty((2, 1, 0))).counts.tolist() == [[0], [0]]
    unwired = sf.Network(1, 0, 1, [], [], [], [])
    assert simulator.spike_trains(unwired, [[0.0]]).weights.shape == (1, 0)


@pytest.mark.parametrize("backend", BACKENDS)
def test_divergence_is_an_error(backend):
    simulator = sf.Simulator("srm_alpha", 2, backend=backend)
    with pytest.raises(DivergenceError, match="neuron 1"):
        simulator.spike_trains(
            single(0.0), [[0.0]], [sf.Pathway(sf.Synapse(on_pre="efficacy /= w"))]
        )
    with pytest.raises(DivergenceError, match="Terminal 0"):
        simulator.spike_trains(single(0.0), [[0.0]], [sf.Pathway(sf.Synapse(on_pre="w = 1 / w"))])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (lambda: {"input_ms": [[1.0, 2.0]]}, r"shape \(samples, 1, spikes\)"),
        (lambda: {"input_ms": [[[1.0], [2.0, 3.0]]]}, "NaN for no spike"),
        (lambda: {"input_ms": [[-1.0]]}, "before 0 ms"),
        (lambda: {"teacher_ms": [[1.0], [2.0]]}, "has 2 samples"),
        (lambda: {"weights": [1.0, 2.0]}, "each of 1 terminals"),
        (lambda: {"weights": [np.nan]}, "finite"),
        (lambda: {"pathways": ["stdp"]}, "list such as"),
        (lambda: {"pathways": [sf.Pathway("stdp", [3])]}, "do not fit"),
        (lambda: {"pathways": [sf.Pathway("stdp"), sf.Pathway("anti_stdp")]}, "Terminal 0"),
        (lambda: {"pathways": [sf.Pathway("stdp", values={"Aplus": 1})]}, "'A_plus'"),
        (lambda: {"pathways": [sf.Pathway("lif")]}, "synapse"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(sf.SpikefrontError, match=message):
        sf.Simulator("srm_alpha").spike_trains(single(1.0), **{"input_ms": [[0.0]], **arguments()})


def test_a_parameter_that_follows_from_a_varied_one_must_be_given_too():
    model = sf.Synapse.load("stdp").with_parameters(A_minus="A_plus / 2")
    with pytest.raises(sf.SpikefrontError, match="A_minus follows from A_plus"):
        sf.Pathway(model, values={"A_plus": [0.1]})


def test_traces_past_the_limit_are_refused():
    wide = sf.Network(1, 99, 1, [0], [100], [1.0], [0.0])
    with pytest.raises(LimitError):
        sf.Simulator("srm_alpha", 9e6).traces(wide, [0.0])

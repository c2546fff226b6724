"""First spikes: the compiled kernel against stock Brian2 and against closed forms."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import spikefront as sf
from spikefront.errors import DivergenceError, LimitError, SpikefrontError
from spikefront.network import Population
from spikefront.simulation import Variation
from spikefront.simulation.compiled import CompiledFirstSpikes
from spikefront.simulation.shortcuts import twin_modes

BUILT_IN = ["srm_alpha", "lif", "izhikevich", "adex"]
BACKENDS = ["compiled", "brian2"]
CURRENT = "\ndg/dt = -g / (3*ms) : 1"
LEAKY = "dv/dt = (g - v) / (8*ms) : 1" + CURRENT
#: Each model defeats a shortcut that holds for simpler ones. Unless given, v >= 1 and g += w.
AWKWARD = {
    "rings": {
        "equations": "dv/dt = (g - 0.05*v - u) / ms : 1\ndu/dt = (v - 0.05*u) / (2*ms) : 1"
        + CURRENT
    },
    "never leaks": {"equations": "dv/dt = g / (5*ms) : 1" + CURRENT, "method": "euler"},
    "drifts": {"equations": "dv/dt = (0.9 + g - v) / (12*ms) : 1" + CURRENT},
    "fires alone": {"equations": "dv/dt = (1.2 + g - v) / (11*ms) : 1" + CURRENT},
    "conductances by sign": {
        "equations": """
            dv/dt = (-65*mV - v - ge*v + gi*(-80*mV - v)) / (15*ms) : volt
            dge/dt = -ge / (3*ms) : 1
            dgi/dt = -gi / (8*ms) : 1""",
        "on_input": "ge += w * int(w > 0); gi -= 4 * w * int(w < 0)",
        "threshold": "v > -52*mV",
        "initial": {"v": "-65*mV"},
        "method": "exponential_euler",
    },
    "jumps": {"equations": "dv/dt = -v / (6*ms) : 1", "on_input": "v += w"},
    "saturates": {"equations": LEAKY, "on_input": "g += w * (1 - v)"},
    "order matters": {"equations": LEAKY, "on_input": "g += w / (1 + g**2 / 100)"},
    "depends on t": {
        "equations": "dv/dt = (g - v + 0.5*sin(2*pi*t/(9*ms))) / (4*ms) : 1" + CURRENT,
        "on_input": "g += w * exp(-t / (40*ms))",
        "threshold": "v > 0.6 + 0.6*exp(-t / (10*ms))",
        "method": "rk2",
    },
    "blows up": {
        "equations": "dv/dt = (exp(8*(v - 0.7)) - v + g) / (4*ms) : 1" + CURRENT,
        "method": "euler",
    },
}
MODELS = [*BUILT_IN, *AWKWARD]


def neuron_of(**keys):
    return sf.Neuron(**{"on_input": "g += w", "threshold": "v >= 1", **keys})


@cache
def simulator(model, backend="compiled", n_threads=1):
    neuron = neuron_of(**AWKWARD[model]) if model in AWKWARD else model
    made = sf.Simulator(neuron, 30, backend=backend, n_threads=n_threads)
    assert made.is_compiled == (backend == "compiled")
    return made


def random_case(model, n_networks=24, n_samples=70):
    """Deep networks with dead ends, terminals and zero delays; inputs that are late or silent."""
    rng, networks = np.random.default_rng(0), []
    for _ in range(n_networks):
        n_hidden, size = rng.integers(7), rng.integers(3, 40)
        target = rng.integers(5, 5 + n_hidden + 3, size)
        pairs = np.repeat([rng.integers(target), target], rng.choice([1, 1, 3], size), axis=1)
        source, target = rng.permutation(pairs, axis=1)
        weight = rng.uniform(-1, 1.6, len(source)) * simulator(model).response.firing_weight
        delay_ms = rng.choice([0, 1, 6, 40], len(source), p=[0.25, 0.35, 0.35, 0.05])
        delay_ms = delay_ms * rng.random(len(source))
        networks.append(sf.Network(5, n_hidden, 3, source, target, weight, delay_ms))
    input_ms = rng.random((n_samples, 5)) * rng.choice([0, 2, 10, 35], (n_samples, 1))
    input_ms[rng.random(input_ms.shape) < 0.15] = np.nan
    input_ms[0] = np.nan
    return networks, input_ms


def assert_agree(actual, expected):
    """Steps, with infinity for silence, are the same for 99.9% of the spikes."""
    assert not np.isnan([actual, expected]).any()
    n_spikes = np.isfinite(expected).sum()
    assert n_spikes > 1000
    assert (actual != expected).sum() <= 0.001 * n_spikes


@pytest.mark.parametrize("model", MODELS)
def test_every_neuron_fires_in_the_same_step_as_in_brian2(model):
    networks, input_ms = random_case(model)
    population, compiled = Population.of(networks), simulator(model)
    inputs = compiled.clock.spike_steps(input_ms.T)
    expected = simulator(model, "brian2").first_steps(population, inputs, hidden=True)
    outputs = expected[population.output_neurons.ravel()]
    assert np.isinf(outputs).any()
    assert len(np.unique(outputs)) > 100
    assert_agree(compiled.first_steps(population, inputs, hidden=True), expected)
    assert_agree(compiled.first_steps(population, inputs), outputs)


@pytest.mark.parametrize(("duration_ms", "dt_ms"), [(50, 0.1), (13.3, 0.7), (400, 0.25)])
def test_the_alpha_neuron_follows_equations_1_to_3_of_jin_et_al(duration_ms, dt_ms):
    sim = sf.Simulator("srm_alpha", duration_ms, dt_ms)
    networks, input_ms = random_case("srm_alpha", 40, 50)
    input_ms *= duration_ms / 50
    steps, expected = np.arange(round(duration_ms / dt_ms)), []
    for net in networks:
        fired = list(np.rint(input_ms.T / dt_ms))
        for neuron in range(5, net.n_neurons):
            potential = np.zeros((len(input_ms), len(steps)))
            for row in np.flatnonzero(net.target == neuron):
                arrival = fired[net.source[row]] + np.rint(net.delay_ms[row] / dt_ms)
                age = np.fmax(0, steps - arrival[:, None]) * dt_ms / 11
                potential += net.weight[row] * age * np.exp(1 - age)
            above = potential >= 10
            fired.append(np.where(above.any(axis=1), above.argmax(axis=1), np.inf))
        expected.append(np.transpose(fired[-3:]))
    actual = np.rint(sim.first_spikes(networks, input_ms) / dt_ms)
    assert_agree(np.where(np.isnan(actual), np.inf, actual), np.array(expected))


@pytest.mark.parametrize("model", ["srm_alpha", "lif", "never leaks", "rings", "blows up"])
def test_many_weak_inputs_with_long_gaps_add_up_as_in_brian2(model):
    compiled, stock = (sf.Simulator(simulator(model).neuron, 300, 0.5, name) for name in BACKENDS)
    rng, networks = np.random.default_rng(0), []
    for fan_in in [1, 2, 3, 5, 8, 9, 16, 17, 31, 32, 33, 48, 63, 64, 65, 130] * 3:
        weight = rng.uniform(-0.5, 1.1, fan_in) * rng.uniform(0.4, 1.2)
        weight *= compiled.response.firing_weight
        delay_ms = rng.random(fan_in) * rng.choice([0, 5, 200])
        source = rng.integers(12, size=fan_in)
        networks.append(sf.Network(12, 0, 1, source, [12] * fan_in, weight, delay_ms))
    inputs = compiled.clock.spike_steps(rng.random((12, 80)) * rng.choice([3, 60, 320], 80))
    expected = stock.first_steps(Population.of(networks), inputs)
    assert np.isinf(expected).mean() > 0.1
    assert_agree(compiled.first_steps(Population.of(networks), inputs), expected)


@pytest.mark.parametrize(
    ("model", "single"), [("izhikevich", True), ("izhikevich", False), ("srm_alpha", True)]
)
@pytest.mark.usefixtures("each_vector_width")
def test_inputs_that_arrive_together_are_summed_at_any_vector_width(model, single):
    stock = simulator(model, "brian2")
    rng, weight = np.random.default_rng(0), simulator(model).response.firing_weight
    population = Population.of(sf.random_networks(20, weight, rng, 20, 8))
    inputs = stock.clock.spike_steps(rng.integers(3, size=(10, 100)))
    kernel = CompiledFirstSpikes(stock.neuron, stock.clock, single)
    expected = stock.first_steps(population, inputs)
    assert_agree(kernel.first_steps(population, inputs, False, 1), expected)


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_spike_fires_its_target_a_step_after_its_delay_up_to_the_last_step(backend):
    chain = sf.Network(1, 1, 1, [0, 1], [1, 2], [2.0, 2.0], [0.25, 0.0])
    input_ms = [[0.0], [0.35], [29.4], [29.5], [30.0], [1e30], [np.inf], [np.nan]]
    spikes = simulator("jumps", backend).first_spikes([chain], input_ms)
    np.testing.assert_allclose(spikes.ravel(), [0.5, 0.9, 29.9, *[np.nan] * 5])


@pytest.mark.parametrize("model", ["srm_alpha", "adex", "rings", "drifts", "depends on t"])
def test_a_result_does_not_depend_on_what_is_simulated_beside_it(model):
    networks, input_ms = random_case(model, 6, 4200)
    run = simulator(model).first_spikes
    whole = run(networks, input_ms)
    same = np.testing.assert_array_equal
    same(simulator(model, n_threads=3).first_spikes(networks, input_ms), whole)
    order = np.random.default_rng(1).permutation(len(input_ms))
    same(run(networks, input_ms[order]), whole[:, order])
    same(run(networks[::-1], input_ms)[::-1], whole)
    for count in (0, 1, 7, 63, 64, 65, 513, 2049):
        same(run(networks[2:4], input_ms[9 : 9 + count]), whole[2:4, 9 : 9 + count])


@pytest.mark.parametrize("model", ["srm_alpha", "izhikevich", "rings", "saturates", "depends on t"])
def test_samples_that_share_a_lag_between_two_inputs_fire_as_each_does_alone(model):
    sim, rng = simulator(model), np.random.default_rng(0)
    weights = rng.uniform(-0.5, 1.3, (30, 4)) * sim.response.firing_weight
    sources = rng.integers(2, size=weights.shape)
    population = Population.of(
        [
            sf.Network(2, 0, 1, s, [2] * 4, w, 4 * rng.random(4))
            for s, w in zip(sources, weights, strict=True)
        ]
    )
    input_ms = rng.uniform(0, 27, 900) + rng.uniform(0, 4, (2, 900))
    input_ms[rng.random(input_ms.shape) < 0.1] = np.nan
    inputs = sim.clock.spike_steps(input_ms)
    few_at_a_time = [sim.first_steps(population, part) for part in np.split(inputs, 100, axis=1)]
    np.testing.assert_array_equal(sim.first_steps(population, inputs), np.hstack(few_at_a_time))
    assert 0.2 < np.isfinite(few_at_a_time).mean() < 0.9


@pytest.mark.parametrize("duration_ms", [13_107.2, 13_107.4])
def test_the_last_steps_count_on_either_side_of_the_longest_run_that_jumps(duration_ms):
    net = sf.Network(3, 0, 1, [0, 1, 2], [3] * 3, [5.0, 5.0, 10.0], [1.0] * 3)
    input_ms = np.repeat([[0.0], [duration_ms - 3.7], [duration_ms - 3.6]], 3, axis=1)
    spikes = sf.Simulator("srm_alpha", duration_ms).first_spikes([net], input_ms)
    np.testing.assert_allclose(spikes.ravel(), [3.6, duration_ms - 0.1, np.nan], 1e-9)


@pytest.mark.parametrize(
    ("model", "backend"),
    [
        *(
            (model, "compiled")
            for model in ("srm_alpha", "adex", "order matters", "conductances by sign")
        ),
        ("lif", "brian2"),
    ],
)
def test_a_sample_with_gains_fires_as_a_network_with_those_weights(model, backend):
    networks, input_ms = random_case(model, 24, 1100 if model == "srm_alpha" else 100)
    networks.append(sf.Network(5, 0, 3, [0] * 70, [5] * 70, networks[0].weight[[0] * 70], [0] * 70))
    population, plain = Population.of(networks), simulator(model)
    inputs, rng = plain.clock.spike_steps(input_ms.T), np.random.default_rng(0)
    # Wide enough to turn signs, and to fire neurons whose own weights are too weak.
    chips, chip = rng.normal(1, 0.8, (50, 4)).astype("f"), rng.integers(4, size=len(input_ms))
    variation = Variation(gain=chips[:, chip], draw=rng.integers(50, size=len(population.weight)))
    actual = simulator(model, backend).first_steps(population, inputs, True, variation)
    expected = np.empty_like(actual)
    for number, gain in enumerate(chips[variation.draw].T):
        own = replace(population, weight=population.weight * gain)
        expected[:, chip == number] = plain.first_steps(own, inputs[:, chip == number], True)
    assert_agree(actual, expected)


def test_gains_follow_a_sample_into_double_precision():
    weak = sf.Network(1, 0, 1, [0], [1], [1.0], [0.0])
    population = Population.of([weak, weak.replace(weight=[1e36])])
    gain = sliding_window_view(np.array([1e9, -1e9, 2e-35, 0, 1, 20, 1, 20], "f"), 4)
    variation = Variation(gain=gain, draw=np.array([4, 0]))
    steps = simulator("srm_alpha").first_steps(population, np.zeros((1, 4), "f"), False, variation)
    np.testing.assert_array_equal(steps, [[np.inf, 26, np.inf, 26], [1, np.inf, 26, np.inf]])
    with pytest.raises(SpikefrontError, match=r"\(draws, 3\)"):
        simulator("srm_alpha").first_steps(population, np.zeros((1, 3), "f"), False, variation)


@pytest.mark.parametrize("backend", BACKENDS)
def test_nan_before_a_spike_is_an_error_and_not_silence(backend):
    neuron = neuron_of(equations="dv/dt = (sqrt(g) - v) / ms : 1" + CURRENT, method="euler")
    sim = sf.Simulator(neuron, 5, backend=backend)
    sound = sf.Network(2, 1, 2, [0, 1, 2], [3, 2, 3], [9.0, 9.0, 1.0], [0, 0, 0])
    # Only the hidden neuron diverges, and the output that it leads to fires all the same.
    broken = sound.replace(weight=[9.0, -1.0, 1.0])
    dead_end = sf.Network(2, 1, 2, [0, 1], [3, 2], [9.0, -1.0], [0, 0])
    input_ms = [[0.0, np.nan], [0.0, 2.0]]
    assert np.isfinite(sim.first_spikes([sound, dead_end], input_ms)[..., 0]).all()
    with pytest.raises(DivergenceError, match="network 1, sample 1"):
        sim.first_spikes([sound, broken], input_ms)


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_neuron_that_diverges_without_input_is_an_error(backend):
    neuron = neuron_of(equations="dv/dt = -sqrt(v + 0.5) / ms : 1" + CURRENT, method="euler")
    net = sf.Network(1, 0, 1, [0], [1], [1.0], [0.0])
    with pytest.raises(DivergenceError):
        sf.Simulator(neuron, 5, backend=backend).first_spikes([net], [[np.nan]])


@pytest.mark.parametrize("model", ["srm_alpha", "izhikevich"])
def test_weights_too_large_for_single_precision_still_work(model):
    networks = [sf.Network(1, 0, 1, [0], [1], [weight], [0.0]) for weight in (1e45, -1e25)]
    compiled, stock = (simulator(model, name).first_spikes(networks, [[1.0]]) for name in BACKENDS)
    np.testing.assert_array_equal(compiled, stock)


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_network_without_connections_is_silent(backend):
    empty = sf.Network(2, 1, 2, [], [], [], [])
    spikes = simulator("srm_alpha", backend).first_spikes([empty], np.zeros((3, 2)))
    assert spikes.shape == (1, 3, 2)
    assert np.isnan(spikes).all()


def test_bad_arguments_are_named():
    net, sim = sf.Network(2, 0, 1, [0], [2], [1.0], [0.0]), simulator("srm_alpha")
    with pytest.raises(SpikefrontError, match=r"\(samples, 2\)"):
        sim.first_spikes([net], [1.0, 2.0])
    with pytest.raises(SpikefrontError, match="before 0 ms"):
        sim.first_spikes([net], [[-1.0, 2.0]])
    with pytest.raises(SpikefrontError, match="Did you mean 'brian2'"):
        sf.Simulator("lif", backend="brian")
    with pytest.raises(SpikefrontError, match="time step"):
        sf.Simulator("lif", dt_ms=0)
    with pytest.raises(LimitError, match="time steps"):
        sf.Simulator("lif", 1e6).first_spikes([net], [[1.0, 2.0]])


@pytest.mark.parametrize("dt_ms", [0.008, 0.013, 0.025, 0.05, 0.1, 0.2])
def test_rounding_does_not_hide_that_the_alpha_neurons_modes_are_equal(dt_ms):
    assert twin_modes(sf.Simulator("srm_alpha", 10, dt_ms).linear)
    assert not twin_modes(sf.Simulator("lif", 10, dt_ms).linear)

"""Neurons with parameter values of their own fire like models that have those values."""

from dataclasses import replace

import numpy as np
import pytest

import spikefront as sf
from spikefront.errors import ModelError, SpikefrontError
from spikefront.network import Population
from spikefront.simulation import ParameterSets, Variation

#: For each model, a unit and two values of some parameters. One set has equal time constants.
SETS = {
    "srm_alpha": {"tau": ("second", [0.007, 0.013]), "theta": ("1", [12.0, 6.0])},
    "lif": {"tau_s": ("second", [0.02, 0.003]), "E_L": ("volt", [-0.06, -0.07])},
    "izhikevich": {"b": ("1", [0.2, 0.25]), "d": ("volt", [0.008, 0.002])},
}


def models(name):
    for index in range(2):
        values = {key: f"{own[index]} * {unit}" for key, (unit, own) in SETS[name].items()}
        yield sf.Neuron.load(name).with_parameters(**values)


@pytest.mark.parametrize(
    ("name", "backend", "n_sets"),
    [
        ("srm_alpha", "compiled", 2),
        ("srm_alpha", "compiled", 40),
        ("srm_alpha", "compiled", 200),
        ("izhikevich", "compiled", 2),
        ("lif", "brian2", 2),
    ],
)
def test_each_sample_may_have_its_own_set_and_gains(name, backend, n_sets):
    rng, simulator = np.random.default_rng(0), sf.Simulator(name, 30, backend=backend)
    weight = sf.Simulator(name, 30).response.firing_weight
    networks = [*sf.random_networks(9, weight, rng, 30), *sf.random_networks(1, weight, rng, 97, 8)]
    population = Population.of(networks)
    inputs = simulator.clock.spike_steps(rng.uniform(0, 8, (10, 101)))
    choice = rng.integers(n_sets, size=(1, 101), dtype=np.int32)
    variation = Variation(
        gain=np.full((1, 101), 0.5, "f"),
        draw=np.zeros(len(population.weight), int),
        parameters=ParameterSets({k: np.resize(v, n_sets) for k, (_, v) in SETS[name].items()}),
        choice=choice,
        neuron_draw=np.zeros(population.neuron_starts[-1], int),
    )
    doubled = replace(population, weight=2 * population.weight)
    actual = simulator.first_steps(doubled, inputs, True, variation)
    even, odd = (sf.Simulator(m, 30).first_steps(population, inputs, True) for m in models(name))
    expected = np.where(choice % 2, odd, even)
    assert (even != odd).sum() > 3000
    assert (actual != expected).sum() <= 0.001 * np.isfinite(expected).sum()


@pytest.mark.parametrize("backend", ["compiled", "brian2"])
def test_each_neuron_may_have_its_own_values_in_every_kind_of_run(backend):
    simulator, inputs = sf.Simulator("lif", 30, backend=backend), np.arange(40.0)[:, None] / 4
    pair = sf.Network(1, 0, 2, [0, 0], [1, 2], [3.0, 3.0], [0.0, 1.0])
    own = {key: values for key, (_, values) in SETS["lif"].items()}
    first = simulator.first_spikes([pair, pair], inputs, parameters=own)
    trains = simulator.spike_trains(pair, inputs, parameters=own)
    traces = simulator.traces(pair, inputs[0], parameters=own)
    for neuron, model in enumerate(sf.Simulator(model, 30) for model in models("lif")):
        expected = model.spike_trains(pair, inputs)
        np.testing.assert_array_equal(first[1, :, neuron], expected.spikes_ms[:, neuron, 0])
        for sample in (0, 39):
            np.testing.assert_array_equal(
                trains.train(sample, neuron), expected.train(sample, neuron)
            )
        v = model.traces(pair, inputs[0]).state["v"][neuron]
        np.testing.assert_allclose(traces.state["v"][neuron], v, 1e-10)


def test_parameters_that_follow_from_a_varied_one_vary_with_it():
    neuron = sf.Neuron(
        equations="dv/dt = -v / tau : 1",
        on_input="v += w",
        threshold="v > 2",
        parameters={"tau": "C / (1*mS)", "C": "area * uF/cm**2", "area": "2*cm**2"},
        initial={"v": "tau / (4*ms)"},
    )
    silent = sf.Network(1, 0, 2, [], [], [], [])
    traces = sf.Simulator(neuron, 5).traces(silent, [0.0], parameters={"area": [1e-4, 3e-4]})
    tau = np.array([[1.0], [3.0]])
    np.testing.assert_allclose(traces.state["v"], tau / 4 * np.exp(-(traces.time_ms + 0.1) / tau))


@pytest.mark.parametrize(
    ("parameters", "error", "words"),
    [
        ({"tua": [0.01]}, ModelError, "Did you mean 'tau'"),
        ({"tau": [0.01, 0.02, 0.03]}, SpikefrontError, "each of 2 hidden"),
        ({"tau": "7*ms"}, SpikefrontError, "numbers in SI units"),
        ({"tau": [0.01, np.nan]}, SpikefrontError, "tau must be finite"),
        ({"tau": [0.01, 0.0]}, ModelError, "divides by zero"),
    ],
)
def test_values_that_do_not_fit_are_named(parameters, error, words):
    pair = sf.Network(1, 0, 2, [0, 0], [1, 2], [3.0, 3.0], [0.0, 1.0])
    with pytest.raises(error, match=words):
        sf.Simulator("srm_alpha").first_spikes([pair], [[0.0]], parameters)

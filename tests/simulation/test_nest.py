"""NEST is a second reference, which shares no code with Brian2."""

from importlib import import_module

import numpy as np
import pytest
from scipy.signal import lfilter

import spikefront as sf

pytestmark = pytest.mark.nest

DT, N_STEPS, N_INPUTS = 0.1, 3000, 6
#: NEST's clock is so many steps ahead: a generator cannot fire at 0, and passes a delay.
AHEAD = 2
#: Brian2 counts the spike's own step as refractory.
LIF = {"E_L": -65.0, "V_m": -65.0, "V_reset": -65.0, "V_th": -50.0, "t_ref": 2 - DT}
LIF |= {"C_m": 200.0, "tau_m": 20.0, "tau_syn_ex": 5.0, "tau_syn_in": 5.0}
REGULAR = {"a": 0.02, "b": 0.2, "c": -65.0, "d": 8.0, "V_m": -70.0, "U_m": -14.0}
TSODYKS = {"synapse_model": "tsodyks2_synapse", "U": 0.2, "u": 0.2, "tau_rec": 50, "tau_fac": 5}
STEPS = np.sort(np.random.default_rng(0).permutation(N_STEPS)[:120].reshape(N_INPUTS, -1))


@pytest.fixture
def nest():
    nest = import_module("nest")
    nest.ResetKernel()
    nest.set(resolution=DT)
    return nest


def theirs(nest, neurons):
    nest.Connect(neurons, recorder := nest.Create("spike_recorder"))
    nest.Simulate((N_STEPS + AHEAD) * DT)
    senders, times = (np.array(recorder.events[key]) for key in ("senders", "times"))
    steps = np.rint(times / DT) - AHEAD
    return [steps[(senders == one) & (steps < N_STEPS)].tolist() for one in neurons.tolist()]


def ours(neuron, network, pathways=()):
    found = sf.Simulator(neuron, N_STEPS * DT, DT).traces(network, STEPS * DT, pathways).spikes_ms
    steps = [np.rint(times[~np.isnan(times)] / DT).tolist() for times in found]
    assert min(map(len, steps)) >= 3
    return steps


@pytest.mark.parametrize(
    ("weight", "pathways", "synapse"), [(0.6, [], {}), (3.0, ["tsodyks_markram"], TSODYKS)]
)
def test_a_network_of_lif_fires_in_the_same_steps(nest, weight, pathways, synapse):
    rng, pairs = np.random.default_rng(0), np.transpose(np.triu_indices(N_INPUTS + 5, 1))
    pairs = pairs[pairs[:, 1] >= N_INPUTS]
    weights, delays = rng.uniform(-0.3, 1, 40) * weight, rng.integers(1, 40, 40) * DT
    times = [{"spike_times": (steps + AHEAD - 1) * DT} for steps in STEPS]
    inputs = nest.Create("parrot_neuron", N_INPUTS)  # A generator takes no plastic synapse.
    generators = nest.Create("spike_generator", N_INPUTS, times)
    nest.Connect(generators, inputs, "one_to_one", {"delay": DT})
    nodes = [*inputs, *(neurons := nest.Create("iaf_psc_exp", 5, LIF))]
    for (source, target), nA, delay in zip(pairs, weights, delays, strict=True):
        own = synapse | {"weight": 1000 * nA, "delay": delay}
        nest.Connect(nodes[source], nodes[target], syn_spec=own)
    network = sf.Network(N_INPUTS, 3, 2, *pairs.T, weights, delays)
    assert ours("lif", network, [*map(sf.Pathway, pathways)]) == theirs(nest, neurons)


def test_izhikevich_fires_in_the_same_steps(nest):
    """NEST's has no synaptic current, so it is given the one that these inputs make."""
    weights, arriving = np.linspace(-4, 12, N_INPUTS), np.zeros(N_STEPS)
    arriving[STEPS] = weights[:, None]
    current = {
        "amplitude_times": (np.arange(N_STEPS) + AHEAD - 1) * DT,
        "amplitude_values": lfilter([1], [1, DT / 5 - 1], arriving),
    }
    neuron = nest.Create("izhikevich", 1, REGULAR)
    nest.Connect(nest.Create("step_current_generator", 1, current), neuron, syn_spec={"delay": DT})
    network = sf.Network(N_INPUTS, 0, 1, range(N_INPUTS), [N_INPUTS] * 6, weights, np.zeros(6))
    assert ours("izhikevich", network) == theirs(nest, neuron)

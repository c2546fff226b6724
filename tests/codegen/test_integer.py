"""Integer neurons: which ones are, and the built-in one against the brian2-loihi emulator."""

import numpy as np
import pytest

import spikefront as sf
from spikefront.equations.brian import brian2_session
from spikefront.errors import ModelError

SHIFTING = {
    "equations": "dv/dt = (3*g - v // 8) / ms : 1\ng : 1",
    "on_input": "g = clip(g + 2*w, -100, 100)",
    "threshold": "v > 500.5",
    "reset": "v = v % 7",
    "method": "euler",
}


@pytest.mark.parametrize(
    ("changes", "dt_ms", "rounds_weights"),
    [
        ({}, 1, False),
        ({}, 0.5, None),
        ({"on_input": "g += int(w / 3)"}, 1, True),
        ({"on_input": "g += w / 3"}, 1, None),
        ({"reset": "v /= 2"}, 1, None),
        ({"initial": {"g": 0.5}}, 1, None),
    ],
)
def test_a_neuron_is_judged_by_its_equations_at_its_step(changes, dt_ms, rounds_weights):
    form = sf.Simulator(sf.Neuron(**SHIFTING | changes), dt_ms=dt_ms).integer
    assert (form and form.rounds_weights) is rounds_weights


def test_weights_become_the_whole_amounts_that_they_add():
    increments = sf.Simulator("loihi_lif").integer.increments
    assert increments([[2.49, 2.5], [-0.4, -3]])["I"].tolist() == [[128, 192], [0, -192]]
    assert sf.Simulator("lif").integer is None
    with pytest.raises(ModelError, match="needs whole weights"):
        sf.Simulator(sf.Neuron(**SHIFTING), dt_ms=1).integer.increments([0.5])
    with pytest.raises(ModelError, match="more than add to g"):
        sf.Simulator(sf.Neuron(**SHIFTING), dt_ms=1).integer.increments([1])


def on_the_emulator(network, input_steps, n_steps, **parameters):
    """Return each neuron's spike steps, and its potential at the start of each step."""
    with brian2_session() as b2:
        loihi, dt = pytest.importorskip("brian2_loihi"), b2.defaultclock.dt
        try:
            emulator = loihi.LoihiNetwork()  # which sets the default clock
            # Its generator acts a step sooner than its neurons do. Here the two act alike.
            indices, steps = input_steps.nonzero()
            inputs = loihi.LoihiSpikeGeneratorGroup(network.n_inputs, indices, steps + 1)
            neurons = loihi.LoihiNeuronGroup(network.n_neurons - network.n_inputs, **parameters)
            spikes, states = (
                b2.SpikeMonitor(neurons),
                b2.StateMonitor(neurons, "v", True, when="thresholds", order=-1),
            )
            emulator.add(inputs, neurons, spikes, states)
            inner = network.source >= network.n_inputs
            for from_neurons, delay in {*zip(inner, network.delay_ms, strict=True)}:
                own = (inner == from_neurons) & (network.delay_ms == delay)
                group = neurons if from_neurons else inputs
                synapses = loihi.LoihiSynapses(group, neurons, int(delay), sign_mode=1)
                source = network.source[own] - from_neurons * network.n_inputs
                synapses.connect(i=source, j=network.target[own] - network.n_inputs)
                synapses.w = network.weight[own].astype(int)
                emulator.add(synapses)
            emulator.run(n_steps, namespace={})
            return [np.rint(t / b2.ms) for t in spikes.spike_trains().values()], np.array(states.v)
        finally:
            b2.defaultclock.dt = dt


@pytest.mark.parametrize(
    ("decay_v", "decay_i", "threshold", "pause"), [(128, 256, 512, 2), (37, 1365, 301, 5)]
)
def test_the_built_in_one_is_the_emulators_spike_for_spike(decay_v, decay_i, threshold, pause):
    rng = np.random.default_rng(0)
    target = rng.integers(6, 26, 120)
    weight = 2 * rng.integers(-45, 60, 120)  # Where signs are mixed, Loihi's mantissas are even.
    network = sf.Network(6, 16, 4, rng.integers(target), target, weight, rng.choice([0, 9], 120))
    firing = rng.random((6, 600)) < 0.05
    emulated = {"threshold_v_mant": threshold, "refractory": pause}
    trains, v = on_the_emulator(network, firing, 600, decay_v=decay_v, decay_I=decay_i, **emulated)
    neuron = sf.Neuron.load("loihi_lif").with_parameters(
        decay_v=decay_v, decay_I=decay_i, threshold_mantissa=threshold, refractory_steps=pause
    )
    simulator = sf.Simulator(neuron, 600)
    traces = simulator.traces(network, np.where(firing, np.arange(600), np.nan))
    assert sum(map(len, trains)) > 300
    for ours, theirs in zip(traces.spikes_ms, trains, strict=True):
        np.testing.assert_array_equal(ours[~np.isnan(ours)], theirs)
    np.testing.assert_array_equal(traces.state["v"], v)

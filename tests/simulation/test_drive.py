"""Graded inputs and counted events: the same spikes as stock Brian2, and exact gradients."""

from dataclasses import replace

import numpy as np
import pytest

import spikefront as sf
from spikefront.equations import built_in_models, read_model_file
from spikefront.simulation import Clock, CountGradient, Drive, ParameterSets, Variation
from spikefront.simulation.gradients import BATCH, Adam
from spikefront.simulation.spikes import SummedSpikes

CONDUCTANCES = sf.Neuron(
    equations="""
    dv/dt = (g_L*(E_L - v) - g_e*v + g_i*(E_i - v)) / C : volt (unless refractory)
    dg_e/dt = -g_e / (5*ms) : siemens
    dg_i/dt = -g_i / (10*ms) : siemens
    """,
    on_input="g_e += w*int(w > 0*nS); g_i -= w*int(w < 0*nS)",
    weight_unit="nS",
    threshold="v > -50*mV and g_e > -1*nS",
    reset="v = E_L",
    refractory="2*ms",
    parameters={"g_L": "10*nS", "C": "200*pF", "E_L": "-70*mV", "E_i": "-80*mV"},
    initial={"v": "E_L"},
)
#: Each neuron with a weight that makes it fire now and then.
NEURONS = {
    "lif": ("lif", 0.3),
    "srm_alpha": ("srm_alpha", 1.5),
    "adex": ("adex", 0.6),
    "izhikevich": ("izhikevich", 2.0),
    "conductances": (CONDUCTANCES, 6.0),
}
DT_MS, LENGTHS = 0.5, [60, 41, 60, 55, 60]


def layered(unit, rng, mean=0.4):
    """Two inputs, two layers of three neurons, and three outputs that hear all but the first."""
    source = np.concatenate(
        [rng.integers(2, size=12), rng.integers(5, size=12), [*range(1, 8)] * 3]
    )
    target = np.concatenate([np.arange(2, 8).repeat(4), np.arange(8, 11).repeat(7)])
    delay_ms = DT_MS * rng.integers(1, 9, len(source)) * (target < 8)
    return sf.Network(2, 6, 3, source, target, unit * rng.normal(mean, 1, len(source)), delay_ms)


def waves(rng, lengths=LENGTHS):
    phases = rng.uniform(0, 6, (len(lengths), 1, 2))
    return Drive.of(np.sin(0.2 * np.arange(60)[:, None] + phases) + 0.5, lengths)


def loss_of(gradient, network, drive, wanted, gain, **changes):
    logits = gradient(replace(network, **changes), drive, wanted, gain).logits
    return -(wanted * (logits - np.log(np.exp(logits).sum(axis=1, keepdims=True)))).sum()


def test_every_built_in_neuron_that_is_smooth_is_checked():
    neurons = {name for name in built_in_models() if read_model_file(name)["kind"] == "neuron"}
    assert neurons - {"loihi_lif"} <= NEURONS.keys()


@pytest.mark.parametrize("name", NEURONS)
def test_gradients_match_finite_differences(name):
    (neuron, unit), rng = NEURONS[name], np.random.default_rng(0)
    gradient = CountGradient(sf.Neuron.load(neuron), Clock(30, DT_MS), smooth=True)
    drive, wanted = waves(rng), rng.random((len(LENGTHS), 3)).astype(np.float32)
    # Strong weights, so that neurons are reset and refractory. A tiny change moves no reset.
    network = sf.Population.of([layered(unit, rng)])
    found, given = (
        gradient(network, drive, wanted, 1 / unit),
        (gradient, network, drive, wanted, 1 / unit),
    )
    assert sf.Simulator(neuron, 30, DT_MS).spike_trains(network[0], drive).counts[:, :6].sum() > 5
    by_weight = [
        loss_of(*given, weight=network.weight + step)
        - loss_of(*given, weight=network.weight - step)
        for step in 1e-7 * unit * np.eye(len(network.weight))
    ]
    scale = np.abs(found.slopes[0]).mean()
    np.testing.assert_allclose(
        np.divide(by_weight, 2e-7 * unit), found.slopes[0], 1e-4, 1e-4 * scale
    )
    # A delay moves by whole steps, so its check needs neurons that stay below the threshold.
    network = replace(network, weight=network.weight / 100)
    given = gradient, network, drive, wanted, 1 / unit
    by_delay = [
        loss_of(*given, delay_ms=network.delay_ms + step)
        - loss_of(*given, delay_ms=network.delay_ms - step)
        for step in DT_MS * np.eye(len(network.weight))[:24]
    ]
    slopes = gradient(*given[1:]).slopes[1, :24]
    np.testing.assert_allclose(np.divide(by_delay, 2), slopes, 0.02, 0.02 * np.abs(slopes).max())


def test_the_gradient_of_an_integer_neuron_passes_through_its_rounding():
    rng, neuron = np.random.default_rng(0), sf.Neuron.load("loihi_lif")
    neuron, unit = neuron.with_parameters(threshold_mantissa=500_000), 100
    gradient = CountGradient(neuron, Clock(60, 1), smooth=True)
    network = sf.Population.of([layered(unit, rng, mean=0)])
    network = replace(network, delay_ms=network.delay_ms / DT_MS)
    given = gradient, network, waves(rng), rng.random((5, 3)).astype(np.float32), 1 / unit
    # Each step spans many of the neuron's own.
    by_weight = [
        loss_of(*given, weight=network.weight + step)
        - loss_of(*given, weight=network.weight - step)
        for step in unit * np.eye(len(network.weight))[:24]
    ]
    slopes = gradient(*given[1:]).slopes[0, :24]
    np.testing.assert_allclose(np.divide(by_weight, 2 * unit), slopes, 0, 0.1 * abs(slopes).max())


@pytest.mark.parametrize("top_level", [0.0, 7.0])
def test_the_kernel_takes_the_steps_of_adam(top_level):
    rng, gradient = np.random.default_rng(5), CountGradient(sf.Neuron.load("lif"), Clock(30, DT_MS))
    network, drive = sf.Population.of([layered(0.3, rng)]), waves(rng, [60] * 3 * BATCH)
    wanted, schedule = rng.random((len(drive), 3), np.float32), np.float32([1, 0.5, 0.2])
    gains = rng.normal(1, 0.1, (3, 45)).astype(np.float32)
    values = np.array([network.weight / 0.3, network.delay_ms / DT_MS + 0.2])
    mean, square, rates = np.zeros((2, 45)), np.zeros((2, 45)), np.full((2, 45), 0.05)
    arrays = values, mean, square, rates, np.full(45, 0.01), np.zeros(45), np.zeros(45)
    adam = Adam(*map(np.float32, arrays), 0.3, 50.0, top_level, False)
    gradient.descend(network, drive, wanted, 2.0, Variation(), adam, schedule, gains, True)
    for done, share in enumerate(schedule):
        grid = np.abs(values[0]).max() / (top_level or 1e9)
        held = replace(network, weight=0.3 * gains[done] * np.rint(values[0] / grid) * grid)
        batch = slice(done * BATCH, (done + 1) * BATCH)
        slopes = gradient(held, drive[batch], wanted[batch], 2.0).slopes * [[0.3], [1]]
        mean += 0.1 * (slopes - mean)
        square += (slopes**2 - square) / (done + 1)
        values[0] *= 1 - 0.01 * share
        values -= share * rates * mean / (np.sqrt(square) + 1e-8)
    np.testing.assert_allclose(adam.values, values, atol=1e-4)


@pytest.mark.parametrize("name", ["lif", "izhikevich", "conductances"])
def test_graded_inputs_give_the_spikes_of_stock_brian2(name):
    (neuron, unit), rng = NEURONS[name], np.random.default_rng(1)
    network, drive = layered(unit, rng), waves(rng, rng.integers(30, 61, 37))
    ours, stock = (
        sf.Simulator(neuron, 30, DT_MS, backend).spike_trains(network, drive)
        for backend in ("compiled", "brian2")
    )
    assert ours.counts[:, 3:6].sum() > 37
    np.testing.assert_array_equal(ours.spikes_ms, stock.spikes_ms)


def test_events_in_a_drive_act_as_input_spikes_do():
    rng = np.random.default_rng(2)
    network, simulator = layered(2.0, rng), sf.Simulator("lif", 30, DT_MS)
    steps = np.sort(rng.permuted(np.tile(np.arange(60), (40, 2, 1)), axis=2)[..., :9])
    drive = Drive(
        2,
        np.full(40, 60, np.int32),
        np.empty((60, 0), np.float32),
        np.zeros(40, np.int64),
        np.indices(steps.shape)[1].ravel(),
        steps.ravel(),
        18 * np.arange(41),
    )
    expected = simulator.spike_trains(network, steps * DT_MS)
    assert expected.counts.sum() > 100
    for same in (drive, Drive.of(drive.dense())):
        np.testing.assert_array_equal(
            simulator.spike_trains(network, same).spikes_ms, expected.spikes_ms
        )


def test_training_sees_the_sums_that_prediction_does_on_any_threads(each_vector_width):
    rng = np.random.default_rng(3)
    network, drive = sf.Population.of([layered(0.3, rng)]), waves(rng, rng.integers(30, 61, 100))
    simulator, wanted = sf.Simulator("lif", 30, DT_MS), rng.random((100, 3)).astype(np.float32)
    gradient = CountGradient(simulator.neuron, simulator.clock)
    one, two = (gradient(network, drive, wanted, 2.0, n_threads=n) for n in (1, 2))
    np.testing.assert_array_equal(one.slopes, two.slopes)
    expected = 2 * SummedSpikes(simulator, network, drive).outputs[0] / drive.lengths
    assert np.isclose(one.logits.T, expected, atol=1e-5).mean() > 0.98
    halves = [gradient(network, drive[p], wanted[p], 2.0).slopes for p in (slice(7), slice(7, 100))]
    np.testing.assert_allclose(sum(halves), one.slopes, 1e-3, 1e-4)


def test_each_sample_runs_on_its_own_chip():
    rng = np.random.default_rng(4)
    network, drive = sf.Population.of([layered(0.3, rng)]), waves(rng)
    variation = Variation(
        gain=rng.normal(1, 0.3, (45, 5)).astype(np.float32),
        draw=np.arange(45),
        parameters=ParameterSets({"tau_m": [0.01, 0.02, 0.03]}),
        choice=rng.integers(3, size=(9, 5), dtype=np.int32),
        neuron_draw=np.arange(9),
    )
    ours, stock, plain = (
        SummedSpikes(sf.Simulator("lif", 30, DT_MS, backend), network, drive, own).outputs
        for backend, own in [
            ("compiled", variation),
            ("brian2", variation),
            ("compiled", Variation()),
        ]
    )
    np.testing.assert_allclose(ours, stock)
    assert not np.allclose(ours, plain)

"""Noise: the generator, the statistics of spikes against stock Brian2, and what a seed decides."""

import ctypes
from functools import cache

import numpy as np
import pytest
from scipy import special, stats

import spikefront as sf
from spikefront.network import Population
from spikefront.simulation import Variation, build

WIRE = sf.Network(1, 0, 1, [0], [1], [1.0], [0.0])
#: It drifts towards its threshold, which only noise lets it reach.
DIFFUSING = sf.Neuron(
    equations="dv/dt = (g - v) / tau + sigma * xi * tau**-0.5 : 1\ndg/dt = -g / (30*ms) : 1",
    on_input="g += w",
    threshold="v > 1",
    reset="v = 0",
    parameters={"tau": "2*ms", "sigma": 0.35},
)
#: Noise in each place in which Brian2 allows it.
EVERYWHERE = sf.Neuron(
    equations="""
        dv/dt = (g + kick - v) / tau + 0.3 * v * xi_1 * tau**-0.5 : 1 (unless refractory)
        dg/dt = -g / (8*ms) + 0.2 * xi_2 * tau**-0.5 : 1
        kick = 2 * rand() - 1 : 1 (constant over dt)""",
    on_input="g += w * int(rand() < 0.3)",
    threshold="v > 1 + 0.1 * randn()",
    reset="v = -rand()",
    refractory="(1 + 2 * rand()) * ms",
    parameters={"tau": "3*ms"},
)
DEEP = sf.Network(2, 2, 1, [0, 0, 1, 1, 2, 3], [2, 2, 2, 3, 4, 4], [2.0] * 6, [0, 0, 1, 2, 0, 1])


@cache
def simulator(neuron, backend="compiled", n_threads=1, seed=0):
    return sf.Simulator(neuron, 20, backend=backend, n_threads=n_threads, seed=seed)


def alike(one, other):
    """Return the chance of so large a difference between two samples of one distribution."""
    return stats.ks_2samp(*np.nan_to_num([one, other], nan=1e9), method="asymp").pvalue


@pytest.mark.usefixtures("each_vector_width")
def test_draws_are_uniform_or_normal_and_independent():
    library = build.load_library(f"""typedef float Scalar;
        constexpr bool SETS = false, NOISY = true;
        {build.render("lanes.hpp")}
        {build.render("chips.hpp")}
        extern "C" void draw(float* to) {{
            Chips chips = {{32}};
            for (chips.seed = 0; chips.seed < 4; ++chips.seed)
            for (int neuron = 0; neuron < 4; ++neuron) for (uint32_t part = 0; part < 4; ++part)
            for (int step = 0; step < 128; ++step) for (int draw = 0; draw < 4; ++draw)
            for (int at = 0; at < 32; at += LANES, to += LANES) {{
                const Noise noise = noise_of(chips, neuron, at).of(part);
                store(to, sf_rand(noise, splat(step), draw));
                store(to + (1 << 20), sf_randn(noise, splat(step), draw));
            }}
        }}""")
    uniform, normal = drawn = np.empty((2, 4, 4, 4, 128, 4, 32), np.float32)
    library.draw(ctypes.c_void_p(drawn.ctypes.data))
    assert 0 < uniform.min() < uniform.max() < 1
    assert stats.kstest(uniform.ravel(), "uniform").pvalue > 0.01
    assert stats.kstest(normal.ravel(), "norm").pvalue > 0.01
    # Both come from the same bits, read without and with a sign.
    np.testing.assert_allclose(special.ndtr(normal), (uniform + 0.5) % 1, atol=2e-5)
    assert (np.abs(normal) > 4).sum() == pytest.approx(2**21 * special.ndtr(-4), abs=25)
    for axis in range(6):
        first, second = np.delete(uniform, 0, axis).ravel(), np.delete(uniform, -1, axis).ravel()
        pairs = np.bincount(32 * (32 * first).astype(int) + (32 * second).astype(int))
        assert stats.chisquare(pairs).pvalue > 0.001


def test_spike_times_scatter_as_in_brian2_and_a_tenth_more_noise_would_show():
    inputs = np.full((6000, 1), 3.0)
    stock = simulator(DIFFUSING, "brian2").first_spikes([WIRE], inputs).ravel()
    for sigma, agrees in ((0.35, True), (0.385, False)):
        compiled = simulator(DIFFUSING.with_parameters(sigma=sigma))
        first = compiled.first_spikes([WIRE], inputs).ravel()
        trains = compiled.spike_trains(WIRE, inputs).spikes_ms[:, 0, 0]
        for times in (first, trains):
            assert alike(times, stock) > 0.01 if agrees else alike(times, stock) < 1e-6


def test_noise_in_every_place_gives_the_trains_of_brian2():
    inputs = np.broadcast_to([[0.0, 2.0, 9.0], [1.0, 5.0, 6.0]], (3000, 2, 3))
    ours, stock = (
        simulator(EVERYWHERE, name).spike_trains(DEEP, inputs) for name in ("compiled", "brian2")
    )
    assert EVERYWHERE.code.method == "heun"
    for neuron in range(3):
        assert stock.counts[:, neuron].std() > 0.5
        assert alike(ours.counts[:, neuron], stock.counts[:, neuron]) > 0.002
        for spike in range(2):
            assert alike(*(one.spikes_ms[:, neuron, spike] for one in (ours, stock))) > 0.002


def test_both_kernels_draw_the_same_noise():
    inputs = np.random.default_rng(0).uniform(0, 5, (500, 2))
    # One neuron, since a second spike of a hidden one would tell the kernels apart.
    network = sf.Network(2, 0, 1, [0, 0, 1, 1], [2] * 4, [3.0] * 4, [0, 0, 1, 2])
    first = simulator(EVERYWHERE).first_spikes([network], inputs).ravel()
    trains = simulator(EVERYWHERE).spike_trains(network, inputs).spikes_ms[:, 0, 0]
    assert 100 < np.isfinite(first).sum() < 480
    assert (np.nan_to_num(first) != np.nan_to_num(trains)).sum() <= 1


def test_a_sample_follows_from_its_seed_and_stream_alone():
    rng, run = np.random.default_rng(0), simulator(EVERYWHERE).first_steps
    inputs, alone = rng.integers(50, size=(2, 2100)).astype("f"), Population.of([DEEP])
    whole, same = run(alone, inputs, True), np.testing.assert_array_equal
    assert len(np.unique(whole[-1])) > 50
    crowd = Population.of([DEEP.replace(weight=-DEEP.weight), DEEP])
    same(simulator(EVERYWHERE, n_threads=3).first_steps(crowd, inputs, True)[3:], whole)
    for count in (1, 97, 1000):
        some = rng.permutation(2100)[:count]
        same(run(alone, inputs[:, some], True, Variation(stream=some)), whole[:, some])
    other = simulator(EVERYWHERE, seed=1).first_steps(alone, inputs, True)
    assert (other != whole).mean() > 0.3
    same(run(alone, inputs, True, Variation(seed=1)), other)


@pytest.mark.parametrize("backend", ["compiled", "brian2"])
def test_trains_repeat_for_a_seed_and_leave_numpys_generator_alone(backend):
    before = str(np.random.get_state())  # noqa: NPY002
    one, again, other = (
        simulator(DIFFUSING, backend, n_threads, seed).spike_trains(WIRE, np.zeros((70, 1))).counts
        for n_threads, seed in ((1, 0), (3, 0), (1, 1))
    )
    np.testing.assert_array_equal(one, again)
    assert (one != other).any()
    assert str(np.random.get_state()) == before  # noqa: NPY002


def test_each_synapse_and_event_has_its_own_draws():
    unreliable = sf.Synapse(
        equations="passed : 1\ntotal : 1",
        on_pre="release = int(rand() < 0.25); passed += release; efficacy *= release",
        on_post="total += randn()",
    )
    # The last terminal is plain, and fires the neuron once for sure.
    network = sf.Network(2, 0, 1, [0] * 9 + [1], [2] * 10, [0.0] * 9 + [30.0], [0] * 10)
    inputs = np.broadcast_to([np.arange(8.0), [0] * 8], (2000, 2, 8))
    pathway = sf.Pathway(unreliable, rows=slice(9))
    (state,) = sf.Simulator("srm_alpha", 20).spike_trains(network, inputs, [pathway]).state
    np.testing.assert_allclose(state["passed"].mean(axis=0), 2, atol=0.1)
    covariance = np.cov(np.hstack([state["passed"] / 1.5**0.5, state["total"]]).T)
    np.testing.assert_allclose(covariance, np.eye(18), atol=0.11)


def test_a_noisy_neuron_is_measured_without_its_noise():
    plain = "dv/dt = (g - v) / (2*ms) : 1\ndg/dt = -g / (30*ms) : 1"
    quiet = simulator(
        sf.Neuron(equations=plain, on_input="g += w", threshold="v > 1", method="euler")
    )
    assert (DIFFUSING.is_noisy, quiet.neuron.is_noisy) == (True, False)
    assert simulator(DIFFUSING).response == quiet.response
    np.testing.assert_allclose(simulator(DIFFUSING).linear.step, quiet.linear.step, 1e-14)
    # Its inputs mostly fail, so it is measured on those that pass.
    assert simulator(EVERYWHERE).response.firing_weight > 1

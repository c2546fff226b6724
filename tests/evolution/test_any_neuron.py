"""The default search takes its scales, and its way of working, from what a neuron does."""

import pickle

import numpy as np
import pytest

import spikefront as sf
from spikefront.evolution.sparse.gate_rules import Rule, RuleEditor, network_of, rules_of
from spikefront.evolution.sparse.timing import Timing
from spikefront.learning.gradient import FromEquations

JUMPING = sf.Neuron(equations="dv/dt = -v / (10*ms) : 1", on_input="v += w", threshold="v > 1")
X = np.random.default_rng(0).random((1200, 2))
IN_A_BOX = (np.abs(X - 0.5) < 0.3).all(axis=1)


@pytest.mark.parametrize("tau_ms", [0.02, 11, 700])
def test_the_window_and_the_step_follow_the_neurons_time_constant(tau_ms):
    timing = Timing.of(
        sf.Neuron.load("srm_alpha").with_parameters(tau=f"{tau_ms}*ms"), None, "compiled"
    )
    assert timing.firing_weight == pytest.approx(10, rel=0.01)
    assert timing.window_ms == pytest.approx(0.375 * tau_ms, rel=0.04)
    assert timing.window_ms / timing.simulator.clock.dt_ms == pytest.approx(128, rel=0.04)
    assert not timing.gate_weights


def test_a_stiff_neuron_gets_a_step_that_it_can_bear():
    stiff = sf.Neuron(
        equations="dv/dt = (g - v) / (0.04*ms) : 1\ndg/dt = (h - g) / (40*ms) : 1\nh : 1",
        on_input="h += w",
        threshold="v > 1",
        method="euler",
    )
    assert 0.025 < Timing.of(stiff, None, "compiled").simulator.clock.dt_ms < 0.08


def test_gates_need_each_of_their_inputs_and_remember_them_for_a_window():
    timing = Timing.of(JUMPING, None, "compiled")
    assert timing.window_ms == pytest.approx(-10 * np.log(0.9), rel=0.15)
    for count, weight in enumerate(timing.gate_weights, 1):
        assert (count - 1) * weight < 0.97 < 1.1 < count * weight


def test_rules_fire_when_their_network_does():
    settings = sf.SparseSearch(neuron=JUMPING, augment=False)
    landscape = settings.start(X, IN_A_BOX).genome.landscape
    rules = [
        Rule(0, {0: 200}),
        Rule(1, {1: 1, 2: 40, 4: 9}),
        Rule(1, {3: 0}),
        Rule(0, {1: 5, 3: 7}),
    ]
    point = landscape.at(network_of(rules, landscape))
    assert rules_of(point.network, landscape.task.simulator.clock.dt_ms) == rules
    expected = RuleEditor(point, np.random.default_rng(0)).first + 1
    np.testing.assert_array_equal(point.spikes.outputs[0], expected)


@pytest.mark.parametrize("hardware", [None, sf.Hardware(max_fan_in=4, weight_bits=6)], ids=str)
def test_a_neuron_whose_inputs_jump_the_potential_finds_a_box(hardware):
    settings = {"generations": 3, "max_connections": 12, "augment": False, "random_state": 0}
    model = sf.ParetoSpikingClassifier(JUMPING, hardware=hardware, **settings)
    assert model.fit(X[:600], IN_A_BOX[:600]).score(X[600:], IN_A_BOX[600:]) > 0.96


def test_a_search_differentiates_a_nonlinear_neuron_also_in_another_process():
    search = sf.SparseSearch(neuron="izhikevich", augment=False).start(X, IN_A_BOX)
    sent = pickle.loads(pickle.dumps(search.genome.landscape.sensitivity))
    assert isinstance(sent, FromEquations)
    found, _ = sent.at(np.float32([[30]]), np.array([0]), np.float32([[0]]), np.float32([[20]]))
    assert found.height[0, 0] == pytest.approx(1 / sent.firing_weight)

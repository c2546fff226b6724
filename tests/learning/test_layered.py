"""SpikeProp and the evolution strategy, on target times and on tables."""

import numpy as np
import pytest

import spikefront as sf
from spikefront.errors import LimitError
from spikefront.learning import temporal_xor

INPUT_MS, TARGET_MS = temporal_xor()
RULES = [sf.SpikeProp(updates=300), sf.EvolutionStrategy(generations=100)]


def answers(rule, network):
    return rule.simulator().first_spikes([network], INPUT_MS)[0]


def test_a_network_joins_adjacent_layers_by_every_terminal():
    network = sf.SpikeProp(hidden=(2, 3), delays_ms=(1, 5)).network(4, 1)
    assert (network.n_connections, network.n_terminals) == (4 * 2 + 2 * 3 + 3, 34)
    assert network.total_delay_ms == 17 * 6


@pytest.mark.parametrize(
    "rule",
    [
        sf.SpikeProp(),
        sf.SpikeProp(neuron="lif"),
        sf.EvolutionStrategy(),
        sf.EvolutionStrategy(neuron="izhikevich"),
    ],
)
def test_temporal_xor_is_learned(rule):
    network, rmse_ms = rule.train(rule.network(3, 1), INPUT_MS, TARGET_MS)
    np.testing.assert_allclose(answers(rule, network), [[16], [10], [10], [16]], atol=1)
    assert rmse_ms[-1] < 1 < rmse_ms[0]


def test_an_update_is_a_step_down_the_gradient():
    rule = sf.SpikeProp(updates=1, rate=1e-4, recovery=0)
    start = rule.network(3, 1)
    step = rule.train(start, INPUT_MS, TARGET_MS).network.weight - start.weight
    expected = -1e-4 * rule.firing_weight**2 * rule.gradient(start, INPUT_MS, TARGET_MS)
    np.testing.assert_allclose(step, expected, atol=1e-7)


@pytest.mark.parametrize("silent", [[3], [9], range(3, 10)])
def test_silent_neurons_recover_only_with_recovery(silent):
    rule = sf.SpikeProp()
    start = rule.network(3, 1)
    start = start.replace(weight=np.where(np.isin(start.target, silent), 0, start.weight))

    def fired(rule):
        network = rule.train(start, INPUT_MS, TARGET_MS).network
        return rule.simulator().spike_trains(network, INPUT_MS).counts[:, np.subtract(silent, 3)]

    assert fired(rule).any(axis=0).all()
    assert not fired(rule.replace(recovery=0, updates=50)).any()


@pytest.mark.parametrize("rule", RULES)
def test_a_fitted_classifier_generalises_repeats_and_survives_a_file(rule, tmp_path):
    data = sf.load_dataset("iris")
    classifier = rule.fit(data.X_train, data.y_train)
    assert classifier.measure(data.X_test, data.y_test)["error"] < 0.15
    assert rule.fit(data.X_train, data.y_train) == classifier
    classifier.save(tmp_path / "network.json")
    assert sf.load(tmp_path / "network.json").network == classifier.network


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    ("input_ms", "target_ms", "message"),
    [
        (INPUT_MS[:, :2], TARGET_MS, "input_ms must have the shape"),
        (INPUT_MS, TARGET_MS[:, 0], "target_ms must have the shape"),
        (INPUT_MS, TARGET_MS + 40, "between 0 and 50 ms"),
        (INPUT_MS, TARGET_MS * np.nan, "between 0 and 50 ms"),
    ],
)
def test_bad_times_are_refused(rule, input_ms, target_ms, message):
    with pytest.raises(sf.SpikefrontError, match=message):
        rule.train(rule.network(3, 1), input_ms, target_ms)


def test_bad_settings_are_refused():
    with pytest.raises(sf.SpikefrontError, match="must rise"):
        sf.SpikeProp(target_ms=(16, 10)).fit([[0], [1]], [0, 1])
    with pytest.raises(LimitError, match="evolution strategy"):
        sf.EvolutionStrategy(hidden=(200,)).fit([[0], [1]], [0, 1])
    with pytest.raises(LimitError, match="terminals in a network"):
        sf.SpikeProp(hidden=(9000, 9000)).network(3, 1)


@pytest.mark.parametrize("seed", [-1, None])
def test_a_wrong_seed_is_named(seed):
    with pytest.raises(sf.SpikefrontError, match="seed must be a whole number"):
        sf.SpikeProp().fit([[0], [1]], [0, 1], seed=seed)

import numpy as np

from spikefront.learning import lone_neuron
from spikefront.learning.one_plus_lambda import one_plus_lambda

START = lone_neuron([0.0, 0.0])


def bowl(population):
    weight, delay_ms = population.weight.reshape(-1, 2), population.delay_ms.reshape(-1, 2)
    return ((weight - [3, -2]) ** 2 + (delay_ms - [4, -1]) ** 2).sum(axis=1)


def run(loss, generations, seed=0):
    return one_plus_lambda(START, loss, np.random.default_rng(seed), 1.0, 1.0, generations)


def test_it_finds_the_minimum_among_delays_that_are_not_negative():
    network, history = run(bowl, 300)
    np.testing.assert_allclose([*network.weight, *network.delay_ms], [3, -2, 4, 0], atol=0.01)
    assert (len(history), history[0], history[-1]) == (301, 30, bowl(network)[0])
    assert (np.diff(history) <= 0).all()


def test_the_seed_alone_decides():
    assert run(bowl, 5) == run(bowl, 5) != run(bowl, 5, seed=1)


def test_a_loss_that_is_no_number_never_wins():
    network, history = run(lambda p: np.where(p.weight[::2] > 1, np.nan, bowl(p)), 100)
    assert 0.9 < network.weight[0] <= 1
    assert np.isfinite(history).all()


def test_mutations_stay_bounded_on_a_plateau():
    network, _ = run(lambda population: np.ones(len(population)), 1500)
    assert np.abs(network.weight).max() < 1e4

"""The paper's genome and its search."""

import json

import numpy as np
import pytest
from scipy.stats import binom

import spikefront as sf
from spikefront.errors import SpikefrontError
from spikefront.evolution.jin2007.genome import GrayGenome, gray_to_numbers, numbers_to_gray

X = np.random.default_rng(0).random((80, 3))
Y = (X[:, 0] + X[:, 1] > 1).astype(int)


def test_neighbouring_numbers_differ_in_one_bit():
    bits = numbers_to_gray(np.arange(1024), 10)
    assert bits[:4, -2:].tolist() == [[0, 0], [0, 1], [1, 1], [1, 0]]
    assert ((bits[1:] != bits[:-1]).sum(axis=1) == 1).all()
    assert gray_to_numbers(bits).tolist() == list(range(1024))


def test_genes_become_delays_or_terminals_and_dead_ends_go():
    # The genes are input 0 to both hidden neurons, input 1 to both, and both to the output.
    connections = numbers_to_gray(np.array([7, 0, 5, 2, 0, 3]), 4)
    weights = numbers_to_gray(np.array([9, 9, 9, 0, 9, 1023]), 10)
    genome = connections.tobytes() + weights.tobytes()
    single, multiple = (
        GrayGenome(2, 2, (-10, 40), m).express([genome]).population[0] for m in (False, True)
    )
    assert single == sf.Network(2, 1, 1, [1, 2], [2, 3], [-10, 40], [2, 3])
    assert multiple == sf.Network(
        2, 1, 1, [1, 1, 2, 2, 2], [2, 2, 3, 3, 3], [-10, -10, 40, 40, 40], [1, 2, 1, 2, 3]
    )


def test_six_pairs_in_ten_cross_evenly():
    parents = [bytes(140), bytes([1] * 140)] * 1000
    genome, rng = GrayGenome(1, 5, (0, 1)), np.random.default_rng(0)
    ones = np.array([sum(child) for child in genome.vary(parents, rng)[::2]])
    crossed = ones > 20
    assert crossed.mean() == pytest.approx(0.6, abs=0.05)
    assert ones[crossed].mean() == pytest.approx(70, abs=1)


def test_each_bit_flips_alone_with_a_chance_of_one_in_the_length():
    children = GrayGenome(1, 1, (0, 1)).vary([bytes(28)] * 10_000, np.random.default_rng(0))
    flipped = np.array([list(child) for child in children])
    np.testing.assert_allclose(flipped.mean(axis=0), 1 / 28, rtol=0.2)
    counts = np.bincount(flipped.sum(axis=1))[:4] / len(flipped)
    np.testing.assert_allclose(counts, binom.pmf(range(4), 28, 1 / 28), atol=0.015)


@pytest.mark.parametrize("multiple_terminals", [False, True])
@pytest.mark.parametrize("fit", ["error", "rmse"])
@pytest.mark.parametrize("size", ["connections", "delays"])
def test_the_front_reports_what_the_search_minimised(fit, size, multiple_terminals):
    method = sf.Jin2007(
        objectives=[size, fit],
        multiple_terminals=multiple_terminals,
        population_size=21,
        generations=8,
    )
    search = method.start(X, Y)
    while not search.done:
        search.step()
    front = search.front()
    scores = front.table[list(front.objectives)].to_numpy()
    np.testing.assert_allclose(scores, [one.scores for one in search.loop.front()], rtol=1e-6)
    assert (np.diff(scores, axis=0) * [-1, 1] > 0).all()
    assert len(front.history) == 9
    assert front.history["fit"].is_monotonic_decreasing


def test_the_preset_learns_a_simple_boundary():
    front = sf.evolve(X, Y, sf.Jin2007(generations=40))
    assert front.table["train_error"].min() < min(0.25, front.history["fit"][0])


@pytest.mark.parametrize("method", [sf.Jin2007, sf.SparseSearch])
def test_a_restored_search_on_more_threads_finds_the_same_front(method):
    method = method(population_size=7, generations=3)
    whole, second = method.start(X, Y, seed=1), method.start(X, Y, seed=1, n_threads=3)
    whole.step()
    state = whole.state()
    whole.step()
    second.restore(json.loads(json.dumps(state)))
    for search in (whole, second):
        while not search.done:
            search.step()
    assert second.state() == whole.state()


def test_a_users_objective_never_sees_an_empty_network():
    def train_error(network):
        return network.weight.max()

    method = sf.Jin2007(objectives=train_error, population_size=60, generations=1)
    front = sf.evolve(X, Y, method)
    assert front.table[front.size].tolist() == [c.network.weight.max() for c in front.classifiers]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"objectives": "conections"}, "Did you mean 'connections'"),
        ({"objectives": 3}, "unknown objective 3"),
        ({"objectives": lambda network: None}, "must return a number"),
        ({"objectives": lambda network: np.nan}, "must return a number"),
        ({"target_ms": (10, 60)}, "before duration_ms"),
        ({"population_size": 0}, "population_size"),
        ({"population_size": 100_000, "n_hidden": 1000}, "the limit"),
        ({"generation": 3}, "generation"),
        ({"max_connections": 1, "generations": 1}, "too large"),
    ],
)
def test_wrong_settings_are_named(settings, words):
    with pytest.raises(SpikefrontError, match=words):
        sf.evolve(X, Y, sf.Jin2007(**settings))


def test_a_negative_seed_and_a_third_class_are_refused():
    with pytest.raises(SpikefrontError, match="seed"):
        sf.evolve(X, Y, sf.Jin2007(), seed=-1)
    with pytest.raises(SpikefrontError, match="Leave out the preset"):
        sf.evolve(X, np.arange(80) % 3, sf.Jin2007())


def test_inputs_must_fire_within_the_simulation():
    with pytest.raises(sf.SpikefrontError, match="input_ms must be before duration_ms"):
        sf.Jin2007(input_ms=60)

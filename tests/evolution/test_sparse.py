"""The parts of the default search: its rows, its model of the loss, and its mutations."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_iris

import spikefront as sf
from spikefront.classifier import Task, TrainingSet
from spikefront.coding import FirstToFire
from spikefront.evolution.made_up_rows import filled, is_truth_table
from spikefront.evolution.sparse import growth, pruning, refinement
from spikefront.evolution.sparse.landscape import Landscape
from spikefront.hardware import Constraints
from spikefront.learning.gradient import ResponseCurve

SEEDS = st.integers(0, 10_000)
QUICK = settings(max_examples=15, deadline=None, derandomize=True)


@pytest.fixture(scope="module")
def landscape():
    """Inputs: the reference, then four features, of which only the third sets the class."""
    simulator, rng = sf.Simulator("srm_alpha", 40, 0.01), np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(0, 4, (4, 480)).T, columns=list("abcd"))
    coding, labels = sf.fit_coding(table, span=(0, 4)), (table["c"] > 2).to_numpy(np.intp)
    readout = FirstToFire(priority=(0, 1), temperature_ms=0.5)
    task = Task.of(simulator, coding, readout, table, labels)
    return Landscape(
        task,
        ResponseCurve.exact(simulator),
        firing_weight=10.0,
        window_ms=4.0,
        constraints=Constraints(simulator.clock),
    )


@pytest.fixture(scope="module")
def point(landscape):
    source, target = [0, 1, 3, 5, 0, 2, 4], [5, 5, 6, 6, 7, 7, 7]
    network = sf.Network(5, 1, 2, source, target, [12, 6, 9, 8, 13, 3, 1], [0, 0, 3, 0, 4, 2, 1])
    return landscape.at(network)


def leads(point):
    return np.diff(point.spikes.outputs[0], axis=0)


def test_the_slope_of_the_model_is_that_of_the_loss(point):
    steps, at = 0.02 * np.eye(14), point.landscape.at
    measured = [(at(point.moved(s)).loss - at(point.moved(-s)).loss) / 0.04 for s in steps]
    assert point.local.slope == pytest.approx(measured, abs=0.05 * np.abs(measured).max())


def test_refinement_finds_a_good_network(point):
    refined = refinement.refined(point, 20)
    assert refined.loss < point.loss / 3
    assert point.landscape.task.measure("error", refined.spikes)[0] < 0.05


@QUICK
@given(st.integers(-500, 500))
def test_moving_all_arrivals_together_keeps_the_decisions(point, shift):
    network = point.network
    delay_ms = network.delay_ms + (network.source < network.n_inputs) * shift / 100
    moved = point.landscape.at(point.timed(network, delay_ms))
    assert moved.network.delay_ms.min() == 0
    assert np.array_equal(leads(moved), leads(point))


@QUICK
@given(SEEDS, st.integers(1, 3))
def test_growth_adds_new_pairs_and_changes_no_decision(point, seed, count):
    rng = np.random.default_rng(seed)
    wider, deeper = growth.add_connections(point, rng, count), growth.add_neurons(point, rng, 1, 2)
    assert wider.n_connections == wider.n_terminals == 7 + count
    assert (deeper.n_hidden, deeper.n_connections) == (2, 10)
    for network in (wider, deeper):
        # A zero weight adds an event, at which rounding may move a spike by a step.
        assert (leads(point.landscape.at(network)) != leads(point)).mean() < 0.01


def test_growth_finds_the_feature_that_matters(landscape):
    rng = np.random.default_rng(0)
    start = landscape.at(growth.first_network(landscape, rng, most=2))
    assert {growth.add_connections(start, rng, 1).source[-1] for _ in range(5)} == {3}


@QUICK
@given(SEEDS, st.integers(1, 9))
def test_pruning_leaves_each_output_an_input(point, seed, count):
    rng = np.random.default_rng(seed)
    smaller = pruning.remove_connections(point, rng, count)
    assert smaller.n_connections <= max(3, 7 - count)
    for network in (smaller, pruning.remove_feature(point, rng), pruning.remove_neuron(point, rng)):
        assert set(network.target) >= {network.n_neurons - 2, network.n_neurons - 1}


def test_thinning_keeps_rare_classes_and_their_shares():
    labels = np.repeat([0, 1, 2], [9000, 990, 10])
    rows = TrainingSet.of(np.arange(len(labels)), labels).thinned(1000, np.random.default_rng(0))
    assert np.bincount(rows.labels).tolist() == [900, 99, 10]
    assert np.bincount(rows.labels, rows.weights) == pytest.approx([9000, 990, 10])


def test_made_up_rows_follow_a_boundary_that_no_line_can():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.uniform(-1, 1, 200), "side": rng.choice(["a", "b"], 200)})

    def truth(rows):
        return ((rows["x"] > 0) ^ (rows["side"] == "a")).to_numpy(np.intp)

    rows = filled(TrainingSet.of_table(table, truth(table)), np.ones(2)).take(np.arange(200, 2500))
    assert not rows.samples["x"].isin(table["x"]).any()
    assert np.average(rows.labels == truth(rows.samples), weights=rows.weights) > 0.95


def test_all_seeds_search_on_the_same_rows():
    first, second = (sf.SparseSearch().start(*load_iris(return_X_y=True), seed) for seed in (0, 1))
    assert np.array_equal(first.task.inputs, second.task.inputs)


@pytest.mark.parametrize(
    ("given", "least"),
    [
        ({"max_connections": 2}, 0.66),
        ({"max_connections": 3}, 0.9),
        ({"neuron": {"tau": "20*us"}}, 0.93),
        ({"neuron": {"tau": "100*ms"}}, 0.93),
    ],
)
def test_tiny_budgets_and_extreme_time_scales(given, least):
    neuron = sf.Neuron.load("srm_alpha").with_parameters(**given.get("neuron", {}))
    model = sf.ParetoSpikingClassifier(**{**given, "neuron": neuron}, generations=4)
    X, y = load_iris(return_X_y=True)
    assert model.fit(X, y).score(X, y) >= least


@pytest.mark.parametrize(
    ("rows", "labels", "expected"),
    [
        (["00", "01", "10", "11"], [0, 1, 1, 0], True),
        (["00x", "01x", "10x", "11x", "11x"], [0, 1, 1, 0, 0], True),
        (["00", "01", "10", "11", "11"], [0, 1, 1, 0, 1], False),
        (["00", "01", "10"], [0, 1, 1], False),
        (["0", "1", "2"], [0, 1, 1], False),
        (["00", "01", "10", "11", "20", "21"], [0, 1, 1, 0, 0, 1], True),
    ],
)
def test_a_truth_table_is_complete_and_has_no_contradiction(rows, labels, expected):
    assert is_truth_table(pd.DataFrame(map(list, rows)), np.array(labels)) is expected


def test_settings_take_one_coding_and_name_what_is_wrong():
    for kind in (sf.SparseSearch, sf.SpikeProp, sf.EvolutionStrategy):
        assert kind(coding="mirror").coding == ("mirror",)
    with pytest.raises(sf.SpikefrontError, match="Did you mean 'generations'"):
        sf.SparseSearch(generation=3)
    with pytest.raises(sf.SpikefrontError, match=r"such as SparseSearch\(\)"):
        sf.evolve([[0], [1]], [0, 1], sf.SparseSearch)

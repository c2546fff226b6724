from itertools import combinations

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import spikefront as sf
from spikefront.plots.layout import RADIUS, connections, lay_out


def test_terminals_are_grouped_and_dead_ends_left_out():
    network = sf.Network(2, 1, 1, [0, 1, 0], [3, 2, 3], [1.5, 9.0, -2.0], [4.0, 1.0, 0.25])
    (only,) = connections(network)
    assert (only.source, only.target, only.weight) == (0, 3, -0.5)
    assert only.label() == "\N{MINUS SIGN}2 · 0.25 ms\n1.5 · 4 ms"
    assert set(lay_out(network).places) == {0, 3}


def test_a_direct_connection_goes_round_a_hidden_neuron():
    plan = lay_out(sf.Network(1, 1, 1, [0, 0, 1], [1, 2, 2], [1.0] * 3, [1.0] * 3))
    middle = plan.curves[1][3]
    assert middle[0] == plan.places[1][0]
    assert abs(middle[1] - plan.places[1][1]) > RADIUS


def test_connections_that_need_not_cross_do_not():
    plan = lay_out(sf.Network(2, 2, 2, [0, 1, 2, 3], [3, 2, 5, 4], [1.0] * 4, [1.0] * 4))
    assert all(curve[0, 1] == curve[-1, 1] for curve in plan.curves)


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.integers(0, 10**6), st.integers(0, 250), st.integers(0, 12), st.integers(1, 10))
def test_any_network_runs_left_to_right_with_its_neurons_apart(seed, size, n_hidden, n_outputs):
    rng = np.random.default_rng(seed)
    target = rng.integers(20, 20 + n_hidden + n_outputs, size)
    weight, delay = rng.normal(size=size), rng.random(size)
    network = sf.Network(20, n_hidden, n_outputs, rng.integers(target), target, weight, delay)
    plan = lay_out(network)
    assert len(plan.connections) == network.n_connections
    for edge, curve in zip(plan.connections, plan.curves, strict=True):
        assert (tuple(curve[0]), tuple(curve[-1])) == (
            plan.places[edge.source],
            plan.places[edge.target],
        )
        assert (np.diff(curve[::3, 0]) > 0).all()
    for one, other in combinations(plan.places.values(), 2):
        assert np.hypot(*np.subtract(one, other)) > 1.2 * RADIUS

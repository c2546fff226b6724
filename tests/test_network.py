"""Networks and populations against plain sets."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spikefront.equations.brian import brian2_session
from spikefront.errors import LimitError, SpikefrontError
from spikefront.network import Network, Population
from spikefront.simulation import Simulator

SOUND = Network(2, 1, 1, [0, 1, 2], [2, 2, 3], [8.0, 9.0, 25.0], [1.0, 3.0, 2.0])


@st.composite
def networks(draw):
    n_hidden = draw(st.integers(0, 4))
    targets = draw(st.lists(st.integers(3, 4 + n_hidden), max_size=12))
    sources = [draw(st.integers(0, target - 1)) for target in targets]
    rows = np.arange(len(targets))
    return Network(3, n_hidden, 2, sources, targets, rows, rows / 2)


def live_terminals(net):
    pairs = list(zip(net.source.tolist(), net.target.tolist(), strict=True))
    reached, reaching = {0, 1, 2}, {net.n_neurons - 2, net.n_neurons - 1}
    for _ in pairs:
        reached |= {target for source, target in pairs if source in reached}
        reaching |= {source for source, target in pairs if target in reaching}
    return {row: (s, t) for row, (s, t) in enumerate(pairs) if s in reached and t in reaching}


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(networks(), min_size=1, max_size=4))
def test_sizes_count_what_lies_on_a_path_from_an_input_to_an_output(nets):
    population = Population.of(nets)
    assert list(population) == nets
    assert population[-1] == nets[-1]
    assert list(population.part(1, 99)) == nets[1:]
    for net, pruned in zip(nets, population.pruned(), strict=True):
        live = live_terminals(net)
        assert (net.n_terminals, net.n_connections) == (len(live), len(set(live.values())))
        assert net.total_delay_ms == sum(live) / 2
        assert pruned == net.pruned() == pruned.pruned()
        kept = sorted({0, 1, 2, net.n_neurons - 2, net.n_neurons - 1}.union(*live.values()))
        assert pruned.n_neurons == len(kept)
        assert pruned.weight.tolist() == list(live)
        assert [(kept[s], kept[t]) for s, t in live_terminals(pruned).values()] == list(
            live.values()
        )


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"n_inputs": 0}, "at least one input"),
        ({"n_hidden": 1.0}, "whole numbers"),
        ({"source": [0, 1]}, "one length"),
        ({"source": [0, [1], 2]}, "lists of numbers"),
        ({"weight": ["a", "b", "c"]}, "lists of numbers"),
        ({"weight": [1, 1, 10**400]}, "lists of numbers"),
        ({"source": [0, 0.5, 2]}, "Terminal 1 .* whole"),
        ({"source": [0, 2, 2]}, "Terminal 1 .* lower number"),
        ({"source": [-1, 1, 2]}, "Terminal 0 .* lower number"),
        ({"target": [1, 2, 3]}, "Terminal 0 .* 2 to 3"),
        ({"target": [2, 2, 4]}, "Terminal 2 .* 2 to 3"),
        ({"weight": [1, np.nan, 1]}, "Terminal 1 .* finite weight"),
        ({"delay_ms": [1, 1, -0.1]}, "Terminal 2 .* delay"),
    ],
)
def test_a_wrong_network_is_refused(changes, words):
    with pytest.raises(SpikefrontError, match=words):
        SOUND.replace(**changes)


def test_brian2_quantities_are_not_taken_for_milliseconds():
    with brian2_session() as b2:
        ms, simulator = b2.ms, Simulator("srm_alpha")
    for call in (
        lambda: SOUND.replace(delay_ms=[1, 3, 2] * ms),
        lambda: Simulator("srm_alpha", duration_ms=5000 * ms),
        lambda: simulator.first_spikes([SOUND], [[1, 2]] * ms),
        lambda: simulator.spike_trains(SOUND, [[[1], [2]]] * ms),
    ):
        with pytest.raises(SpikefrontError, match="plain numbers"):
            call()


def test_sizes_past_a_limit_are_refused_before_they_are_allocated():
    with pytest.raises(LimitError, match="neurons"):
        SOUND.replace(n_hidden=10**12)
    with pytest.raises(LimitError, match="terminals"):
        SOUND.replace(weight=range(10**12))


def test_a_population_needs_a_list_of_matching_networks():
    for wrong in ([], SOUND, [SOUND, SOUND.replace(n_outputs=2)]):
        with pytest.raises(SpikefrontError, match="networks"):
            Population.of(wrong)


def test_a_network_keeps_its_own_values():
    weight = np.array([8.0, 9.0, 25.0])
    net = SOUND.replace(weight=weight)
    weight[0] = 0
    for copy in (net, pickle.loads(pickle.dumps(net)), Network(**net.to_dict())):
        assert copy == SOUND
        with pytest.raises(ValueError, match="read-only"):
            copy.weight[0] = 0

import json
from collections import defaultdict
from graphlib import TopologicalSorter

import numpy as np
import pytest

import spikefront as sf
from spikefront.cli import main
from spikefront.export import nir_inputs, to_nir

nir = pytest.importorskip("nir")


def read_back(classifier, folder):
    classifier.save(network := folder / "network.json")
    assert main(["export", str(network), "--to", "nir", "--out", str(folder / "g.nir")]) == 0
    return nir.read(folder / "g.nir")


def stepped(graph, steps, dt=1e-4):
    """Sum a graph's output over Euler steps of NIR's equations. The loop takes one step."""
    sources = {name: [a for a, b in graph.edges if b == name] for name in graph.nodes}
    forward = {name: set(own) - {"neurons_weights"} for name, own in sources.items()}
    out, past, current, v, total = defaultdict(float), defaultdict(list), 0, 0, 0
    order = list(TopologicalSorter(forward).static_order())
    for given in steps:
        for name in order:
            x = sum(out[source] for source in sources[name]) if sources[name] else given
            match node := graph.nodes[name]:
                case nir.Linear():
                    x = node.weight @ x
                case nir.Delay():
                    past[name].insert(0, x)
                    lags = enumerate(np.rint(node.delay / dt).astype(int))
                    x = np.array([past[name][n][i] if n < len(past[name]) else 0 for i, n in lags])
                case nir.CubaLIF():
                    current = current + dt / node.tau_syn * (node.w_in * x - current)
                    v = v + dt / node.tau_mem * (node.v_leak - v + node.r * current)
                    x = v > node.v_threshold
                    v = np.where(x, node.v_reset, v)
            out[name] = x
        total += out["output"]
    return total


@pytest.mark.parametrize(("kind", "most_delay"), [("graded", 9), ("events", 9), ("spiking", 0)])
def test_the_graph_that_is_read_back_gives_the_evidence(
    signal_classifier, tmp_path, kind, most_delay
):
    classifier, samples = signal_classifier(kind, dt_ms=3.0, most_delay=most_delay)
    graph, samples = read_back(classifier, tmp_path), samples[:20]
    assert any(isinstance(node, nir.Delay) for node in graph.nodes.values()) == bool(most_delay)
    assert json.loads(graph.metadata["classes"]) == list(classifier.classes)
    found = [stepped(graph, steps) for steps in nir_inputs(classifier, samples)]
    wanted = [evidence[:, -1] for evidence in classifier.evidence(samples)]
    np.testing.assert_allclose(found, wanted, atol=1e-6)


@pytest.mark.torch
@pytest.mark.parametrize("kind", ["graded", "events"])
def test_snntorch_gives_the_classes(signal_classifier, tmp_path, kind):
    import torch
    from snntorch.import_nir import import_from_nir

    classifier, samples = signal_classifier(kind, dt_ms=3.0, most_delay=0)
    graph, labels = read_back(classifier, tmp_path), []
    for steps in nir_inputs(classifier, samples):
        network, state, total = import_from_nir(graph), None, 0
        for given in torch.from_numpy(steps):
            evidence, state = network(given, state)
            total += evidence
        labels.append(int(total.argmax()))
    assert np.mean(labels == classifier.decide(samples).label) >= 0.99


def test_what_nir_cannot_express_is_refused_by_name(signal_classifier, race):
    classifier = signal_classifier("graded")[0]
    for other, reason in (
        (race[0], "the network of a table"),
        (classifier, "refractory period of 'lif', which lasts for 2 steps"),
        (classifier.replace(neuron="srm_alpha"), "'srm_alpha' as a CubaLIF, since its reset of g"),
        (classifier.replace(neuron="loihi_lif"), "'loihi_lif' as a CubaLIF"),
    ):
        with pytest.raises(sf.SpikefrontError, match=reason):
            to_nir(other)

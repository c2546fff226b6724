"""A signal network as a graph of the Neuromorphic Intermediate Representation, NIR."""

import io
import json
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spikefront import __version__
from spikefront.arrays import Floats
from spikefront.classifier import Classifier
from spikefront.codegen.program import first_spike_program
from spikefront.errors import SpikefrontError
from spikefront.export.cells import Cell, NoStandardCell, standard_cell
from spikefront.export.deployed import Deployed
from spikefront.signals import SignalEncoder

#: The seconds that a step takes in the graph. snnTorch assumes this of every graph.
STEP = 1e-4


def to_nir(classifier: Classifier) -> Any:
    """Return a signal network as a ``nir.NIRGraph``, which takes what `nir_inputs` gives.

    Its neuron must be NIR's ``CubaLIF``. In Euler steps of 0.1 ms the graph takes the network's own
    steps. The class is that of the largest sum of its outputs.
    """
    deployed = _deployed(classifier)
    cell, nir = _cell(deployed), _nir()
    network, classifier = deployed.classifier.network, deployed.classifier
    n_in, n_hidden, n_out = network.n_inputs + 1, max(network.n_hidden, 1), network.n_outputs
    membrane, synapse, jump = _steps(deployed)
    tau_mem, tau_syn = (np.full(n_hidden, STEP / (1 - kept)) for kept in (membrane, synapse))
    nodes = {
        "input": nir.Input(np.array([n_in])),
        "neurons": nir.CubaLIF(
            tau_syn=tau_syn,
            tau_mem=tau_mem,
            r=tau_mem / STEP,
            w_in=tau_syn / STEP,
            v_leak=np.zeros(n_hidden),
            v_threshold=np.ones(n_hidden),
            v_reset=np.full(n_hidden, (cell.reset - cell.rest) / (cell.threshold - cell.rest)),
        ),
        "evidence": nir.Linear(np.eye(n_out)),
        "output": nir.Output(np.array([n_out])),
    }
    edges = [("evidence", "output")]

    def link(first: str, last: str, between: dict[str, Any]) -> None:
        nodes.update(between)
        edges.extend(zip([first, *between], [*between, last], strict=True))

    for name, first, size in (("input", 0, n_in), ("neurons", network.n_inputs, n_hidden)):
        source, target, delay, weight = _from(deployed.firing, first, size - (name == "input"))
        taps, tap = np.unique(np.stack([source, delay]), axis=1, return_inverse=True)
        weights = np.zeros((n_hidden, taps.shape[1]))
        np.add.at(weights, (target - network.n_inputs, tap.ravel()), weight * jump)
        chosen = np.eye(size)[taps[0]]
        if name == "input" and not delay.any():
            link(name, "neurons", {"input_weights": nir.Linear(weights @ chosen)})
        elif len(source):
            # snnTorch 1.0 fails on a loop through one node, so taps stand there even with no delay.
            path = {f"{name}_taps": nir.Linear(chosen)}
            path |= {f"{name}_delays": nir.Delay(taps[1] * STEP)} if delay.any() else {}
            link(name, "neurons", path | {f"{name}_weights": nir.Linear(weights)})
        source, target, _, weight = _from(deployed.summed, first, size - (name == "input"))
        readout = np.zeros((n_out, size))
        np.add.at(readout, (target - network.n_neurons + n_out, source), weight)
        if name == "input":  # The start makes up for the last step, which has only the bias.
            readout[:, -1] = readout[:, :-1] @ (classifier.coding.features < 0)
        link(name, "evidence", {f"{name}_readout": nir.Linear(readout)})
    about = {
        "inputs": [*classifier.coding.names, "start"],
        "classes": classifier.classes,
        "priority": classifier.priority,
        "coding": classifier.coding.to_dict(),
    }
    metadata = {key: json.dumps(value) for key, value in about.items()}
    return nir.NIRGraph(nodes, edges, metadata=metadata | {"dt": STEP, "spikefront": __version__})


def nir_file(classifier: Classifier) -> bytes:
    """Return the graph as ``nir.write`` stores it."""
    graph, file = to_nir(classifier), io.BytesIO()
    _nir().write(file, graph)
    return file.getvalue()


def nir_inputs(classifier: Classifier, X: Any) -> list[NDArray[np.float32]]:
    """Return what the graph of `to_nir` takes for each sample, as (steps, inputs).

    A neuron of NIR fires in the step of its input, a step sooner than Brian2's. So a sample's last
    step is left out. The last input is 1 in the first step.
    """
    coding = SignalEncoder.of(_deployed(classifier).classifier.coding)
    drive = coding.drive(coding.samples(X))
    samples = (drive[place : place + 1].dense()[0, :-1] for place in range(len(drive)))
    return [np.hstack([own, np.eye(len(own), 1, dtype=np.float32)]) for own in samples]


def _nir() -> Any:
    try:
        return import_module("nir")
    except ImportError:
        raise SpikefrontError("This export needs NIR: pip install 'spikefront[nir]'.") from None


def _deployed(classifier: Classifier) -> Deployed:
    deployed = Deployed(classifier, "NIR")
    if not deployed.classifier.readout.SUMS:
        raise deployed.refusal("the network of a table, only those of signals")
    if not SignalEncoder.of(classifier.coding).tail:
        raise deployed.refusal("a coding with no tail")
    return deployed


def _cell(deployed: Deployed) -> Cell:
    neuron, dt_ms = deployed.classifier.neuron, deployed.classifier.dt_ms
    try:
        cell = standard_cell(neuron, dt_ms, once=False)
        excitation, inhibition = cell.receptors
        if excitation != inhibition or excitation.shape != "exp" or excitation.reversal is not None:
            raise NoStandardCell("its inputs are not one current that decays exponentially")
    except NoStandardCell as reason:
        raise deployed.refusal(f"the neuron {neuron.name!r} as a CubaLIF, since {reason}") from None
    if cell.pause > 1:
        raise deployed.refusal(
            f"the refractory period of {neuron.name!r}, which lasts for {cell.pause} steps",
            f"Search with a neuron that has none, or with steps of {cell.pause * dt_ms:g} ms.",
        )
    return cell


def _steps(deployed: Deployed) -> tuple[float, float, float]:
    """Return the shares of the potential and of the current that a step keeps, and a weight's jump.

    The jump is in thresholds. All three are those of the neuron's own method of integration.
    """
    classifier = deployed.classifier
    form = first_spike_program(classifier.neuron, classifier.dt_ms).linear
    if form is not None and form.gain is not None and len(form.step) == 2:
        v = int(np.abs(form.readout).argmax())
        if (kept := form.step.diagonal()).min() >= 0 and kept.max() < 1:
            return kept[v], kept[1 - v], float(form.readout @ form.step @ form.gain) / form.level
    raise deployed.refusal(f"{classifier.neuron.name!r} in steps of {classifier.dt_ms:g} ms")


def _from(
    terminals: list[tuple[Any, ...]], first: int, size: int
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp], Floats]:
    """Return the terminals from a group of sources, which are numbered within it."""
    own = np.reshape([t for t in terminals if first <= t[0] < first + size], (-1, 4)).T
    source, target, delay = own[:3].astype(np.intp)
    return source - first, target, delay, own[3]

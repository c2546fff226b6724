"""The networks that a user gives a search to start from, and how they are fitted to its task."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from spikefront.classifier import Classifier, Task
from spikefront.classifier.classifier import NETWORK_FILE
from spikefront.coding.labels import Label
from spikefront.errors import SpikefrontError
from spikefront.evolution.front import Front
from spikefront.network import Network
from spikefront.records import held_as
from spikefront.settings import setting

Start = Classifier | Network


def _read(given: Any) -> tuple[Start, ...]:
    if isinstance(given, Classifier | Network):
        return (given,)
    if isinstance(given, dict):
        return (Classifier.of(given) if "kind" in given else Network(**given),)
    if isinstance(given, Front):
        return tuple(given.classifiers)
    if isinstance(given, list | tuple | None):
        return tuple(start for one in given or () for start in _read(one))
    if not isinstance(given, str | PathLike):
        raise SpikefrontError(
            "give a classifier, a Network, a front such as model.result_, a network's file or a "
            f"run folder, not a {type(given).__name__}"
        )
    if (path := Path(given).expanduser()).is_dir():
        if not (paths := sorted(path.glob("networks/*.json"))):
            raise SpikefrontError(f"{path} is no run folder: it has no networks")
        return _read(paths)
    with NETWORK_FILE.reading(path) as content:
        return (Classifier.of(content),)


StartFrom = Annotated[
    tuple[Start, ...],
    held_as(_read, lambda starts: [one.to_dict() for one in starts]),
    setting(
        "The networks to start from: a network's file, a run folder, or in Python a classifier, a "
        "Network, a front or a list of them.",
        "FILE_OR_DIR",
    ),
]


def fitted_to(task: Task, classes: Sequence[Label], start: Start) -> Network:
    """Return a network with the inputs, the outputs and the scales of a task."""
    outputs = task.readout.output_names([*map(str, classes)])
    if isinstance(start, Network):
        if start.n_outputs != len(outputs):
            raise SpikefrontError(
                f"The network to start from has {start.n_outputs} outputs, not {len(outputs)}."
            )
        return _renumbered(
            start, task, _first_inputs(start, task), np.arange(len(outputs)), outputs
        )
    if (start.readout.kind, start.coding.kind) != (task.readout.kind, task.coding.kind):
        raise SpikefrontError(
            f"The network to start from has {start.coding.kind} inputs and the readout "
            f"{start.readout.kind}, but this search has {task.coding.kind} and {task.readout.kind}."
        )
    network, simulator = start.network, task.simulator
    own_inputs, own_outputs = start.coding.names, start.names[-network.n_outputs :]
    inputs, ends = _places(own_inputs, task.coding.names), _places(own_outputs, outputs)
    read = start.coding.features >= 0
    for what, own, places in (("inputs", own_inputs, inputs[read]), ("classes", own_outputs, ends)):
        if len(places) and places.max() < 0:
            raise SpikefrontError(
                f"The data have none of the {what} of the network to start from: {own!r:.100}."
            )
    # A network that reads only the reference has no window.
    window_ms = start.coding.window_ms(start.clock)
    stretch = task.coding.window_ms(simulator.clock) / window_ms if window_ms else 1
    network = network.replace(delay_ms=network.delay_ms * stretch)
    if start.neuron.to_dict() != simulator.neuron.to_dict():
        gain = simulator.response.firing_weight / start.simulator().response.firing_weight
        fires = (network.target < network.n_inputs + network.n_hidden) | (not task.readout.SUMS)
        network = network.replace(weight=network.weight * np.where(fires, gain, 1))
    return _renumbered(network, task, inputs, ends, outputs)


def _places(names: Sequence[str], among: Sequence[str]) -> NDArray[np.intp]:
    places = {name: place for place, name in enumerate(among)}
    return np.array([places.get(name, -1) for name in names], np.intp)


def _first_inputs(network: Network, task: Task) -> NDArray[np.intp]:
    """A bare network has an input for each feature, and may have the reference after them."""
    features = task.coding.features.tolist()
    if network.n_inputs > (n_features := max(features) + 1) + 1:
        raise SpikefrontError(
            f"The network to start from has {network.n_inputs} inputs. Give it one for each of "
            f"{n_features} features, and perhaps one more for the reference."
        )
    wanted = [*range(n_features), -1][: network.n_inputs]
    return np.array([features.index(one) if one in features else -1 for one in wanted], np.intp)


def _renumbered(
    network: Network, task: Task, inputs: Any, ends: Any, outputs: Sequence[str]
) -> Network:
    """Move inputs and outputs to new places. Those that have none, -1, lose their terminals."""
    n_inputs = len(task.coding.names)
    first_output = n_inputs + network.n_hidden
    hidden = np.arange(n_inputs, first_output)
    numbers = np.concatenate([inputs, hidden, np.where(ends < 0, -1, first_output + ends)])
    source, target = numbers[network.source], numbers[network.target]
    if not (kept := (source >= 0) & (source < target)).any():
        raise SpikefrontError("A network to start from has no connection that these data can use.")
    terminals = source[kept], target[kept], network.weight[kept], network.delay_ms[kept]
    return Network(n_inputs, network.n_hidden, len(outputs), *terminals)

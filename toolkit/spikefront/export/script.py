"""A classifier as a Python script."""

import inspect
from collections.abc import Iterable, Mapping
from typing import Any

from spikefront import limits
from spikefront.classifier import Classifier
from spikefront.data import MISSING, known_categories
from spikefront.equations import syntax
from spikefront.export.deployed import Deployed, wrapped
from spikefront.export.pynn import pynn_values
from spikefront.runs.spreadsheets import PREDICTION_HEADER, prediction_lines
from spikefront.simulation.clock import nearest_steps
from spikefront.simulation.stock_trains import graded_model, synapse_model
from spikefront.simulation.wiring import StockNetwork

#: Neurons and synapses in one simulated network, which bounds the script's memory.
_BATCH_SIZE = 500_000


def to_brian2(classifier: Classifier) -> str:
    """Return a script that needs only Brian2, and prints what ``spikefront predict`` prints.

    It runs as ``python FILE DATA.csv``, on a plain CSV file with a header. Signals and events may
    also come as NumPy's arrays.
    """
    deployed = Deployed(classifier, "brian2", "python")
    models: list[Any] = [classifier.neuron.code, *(chain for chain, _ in deployed.pathways)]
    texts = [text for model in models for text in model.parameters.values()]
    units = {name for text in texts for name in syntax.names_in(syntax.parse_expression(text))}
    return _script(
        deployed,
        units=sorted(units),
        StockNetwork=StockNetwork,
        synapse_model=synapse_model,
        graded=graded_model(classifier.neuron),
    )


def to_pynn(classifier: Classifier) -> str:
    """Like `to_brian2`, for PyNN. The inputs must be spikes, and the neuron a standard cell.

    The script runs on NEST. One line of it names the simulator.
    """
    deployed = Deployed(classifier, "PyNN", "python")
    return _script(deployed, **pynn_values(deployed))


def _script(deployed: Deployed, **values: Any) -> str:
    """Fill the template of a target that simulates in Python."""
    classifier, network = deployed.classifier, deployed.classifier.network
    held = classifier.coding.most_spikes(classifier.clock) // 4 * classifier.readout.SUMS
    return deployed.render(
        f"python/{deployed.target.lower()}.j2",
        {
            "literal": ascii,
            "listed": _listed,
            "lines": _lines,
            "quantities": _quantities,
            "rows": lambda rows: "[\n" + "".join(f"    {row!a},\n" for row in rows) + "]",
            "source": inspect.getsource,
        },
        batch=max(1, _BATCH_SIZE // (network.n_neurons + len(network.source) + held)),
        most_steps=limits.SIGNAL_STEPS.most,
        nearest_steps=nearest_steps,
        header=PREDICTION_HEADER,
        cells=[lines[0].rpartition(",")[0] for lines in prediction_lines(classifier.classes)],
        missing=sorted(MISSING),
        known_categories=known_categories,
        **values,
    )


def _quantities(parameters: Mapping[str, str]) -> str:
    """Return a dictionary of checked expressions of numbers and units."""
    return "{\n" + "".join(f"    {name!a}: {text},\n" for name, text in parameters.items()) + "}"


def _lines(checked: str) -> str:
    """Return a literal of a model's checked text, which holds no quote or backslash."""
    return f'"""\n{checked}\n"""' if "\n" in checked else ascii(checked)


def _listed(values: Iterable[object]) -> str:
    text = wrapped(map(ascii, values))
    return f"[\n    {text},\n]" if "\n" in text else f"[{text}]"

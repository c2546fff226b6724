"""A classifier as a Python script for stock Brian2."""

import ast
import inspect
from collections.abc import Iterable, Mapping
from typing import Any

from spikefront.classifier import Classifier, FirstSpikeClassifier
from spikefront.data import cells
from spikefront.equations import syntax
from spikefront.errors import SpikefrontError
from spikefront.export.rendering import render
from spikefront.network import Population
from spikefront.runs.tabular import PREDICTION_HEADER, prediction_lines
from spikefront.simulation.clock import _HALF_UP, Clock

_LINE = 76
#: Neurons and synapses in one Brian2 network, which bounds the script's memory.
_BATCH_SIZE = 500_000


def to_brian2(classifier: Classifier) -> str:
    """Return a script that needs only Brian2, and prints what ``spikefront predict`` prints.

    It runs as ``python FILE DATA.csv``.
    """
    if not isinstance(classifier, FirstSpikeClassifier):
        raise SpikefrontError(f"Give a classifier, such as front.chosen, not {classifier!r:.60}.")
    clock = Clock(classifier.duration_ms, classifier.dt_ms)
    return render(
        f"{classifier.kind}.py.j2",
        {"literal": ascii, "listed": _listed, "lines": _lines, "quantities": _quantities},
        classifier=classifier,
        clock=clock,
        half_up=_HALF_UP,
        header=PREDICTION_HEADER,
        cells=[lines[0].rpartition(",")[0] for lines in prediction_lines(classifier.classes)],
        cell_rules=_cell_rules(),
        **_first_spike(classifier, clock),
    )


def _first_spike(classifier: FirstSpikeClassifier, clock: Clock) -> dict[str, Any]:
    network, code = classifier.network, classifier.neuron.code
    live = Population.of([network]).live_rows(from_input=False)
    live &= clock.steps(network.delay_ms) < clock.n_steps
    arrays = network.source, network.target, network.weight, network.delay_ms
    return {
        "network": network,
        "code": code,
        "units": _units(code.parameters),
        "terminals": list(zip(*(array[live].tolist() for array in arrays), strict=True)),
        "batch": max(1, _BATCH_SIZE // (network.n_neurons + len(live))),
    }


def _cell_rules() -> str:
    """Return the source that tells numbers from gaps, so that script and toolkit read alike."""
    source = inspect.getsource(cells).encode("ascii", "backslashreplace").decode()
    imports = [node for node in ast.parse(source).body if isinstance(node, ast.Import)]
    return "\n".join(source.splitlines()[imports[-1].end_lineno :]).strip()


def _units(*parameters: Mapping[str, str]) -> list[str]:
    trees = [syntax.parse_expression(text) for table in parameters for text in table.values()]
    return sorted({name for tree in trees for name in syntax.names_in(tree)})


def _quantities(parameters: Mapping[str, str]) -> str:
    """Return a dictionary of checked expressions of numbers and units."""
    return "{\n" + "".join(f"    {name!a}: {text},\n" for name, text in parameters.items()) + "}"


def _lines(checked: str) -> str:
    """Return a literal of a model's checked text, which holds no quote or backslash."""
    return f'"""\n{checked}\n"""' if "\n" in checked else ascii(checked)


def _listed(values: Iterable[object]) -> str:
    lines = [""]
    for item in map(ascii, values):
        if lines[-1] and len(lines[-1] + item) > _LINE:
            lines.append("")
        lines[-1] += f"{item}, "
    if len(lines) == 1:
        return f"[{lines[0].removesuffix(', ')}]"
    return "[\n" + "".join(f"    {line.rstrip()}\n" for line in lines) + "]"

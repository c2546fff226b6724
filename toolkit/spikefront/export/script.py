"""A classifier as a Python script for stock Brian2."""

from collections.abc import Callable, Iterable, Mapping
from itertools import compress
from typing import Any

from spikefront.classifier import Classifier, FirstSpikeClassifier
from spikefront.coding import Coding
from spikefront.data import MISSING, known_categories
from spikefront.equations import syntax
from spikefront.equations.chain import EFFICACY
from spikefront.equations.renaming import rename
from spikefront.errors import SpikefrontError
from spikefront.export.rendering import render
from spikefront.fuzzy import FuzzyClassifier
from spikefront.network import Population
from spikefront.runs.spreadsheets import PREDICTION_HEADER, prediction_lines
from spikefront.simulation.clock import HALF_UP, Clock

_LINE = 76
#: Neurons and synapses in one Brian2 network, which bounds the script's memory.
_BATCH_SIZE = 500_000


def to_brian2(classifier: Classifier) -> str:
    """Return a script that needs only Brian2, and prints what ``spikefront predict`` prints.

    It runs as ``python FILE DATA.csv``, on a plain CSV file with a header.
    """
    if not isinstance(classifier, FirstSpikeClassifier | FuzzyClassifier):
        raise SpikefrontError(
            f"Give a classifier, such as front.chosen, not a {type(classifier).__name__}."
        )
    network, code = classifier.network, classifier.neuron.code
    filters: dict[str, Callable[..., str]] = {
        "literal": ascii,
        "listed": _listed,
        "lines": _lines,
        "quantities": _quantities,
        "rows": _rows,
    }
    arrays = network.source, network.target, network.weight, network.delay_ms
    terminals = list(zip(*(array.tolist() for array in arrays), strict=True))
    if isinstance(classifier, FuzzyClassifier):
        parts = _fuzzy(classifier, terminals)
    else:
        live = Population.of([network]).live_terminals(from_input=False)
        parts = {"terminals": list(compress(terminals, live)), "units": _units(code.parameters)}
    return render(
        f"{classifier.kind}.py.j2",
        filters,
        classifier=classifier,
        code=code,
        clock=Clock(classifier.duration_ms, classifier.dt_ms),
        batch=max(1, _BATCH_SIZE // (network.n_neurons + len(terminals))),
        half_up=HALF_UP,
        header=PREDICTION_HEADER,
        cells=[lines[0].rpartition(",")[0] for lines in prediction_lines(classifier.classes)],
        missing=sorted(MISSING),
        known={
            name: words
            for name, words in known_categories(Coding.of(classifier.coding)).items()
            if words
        },
        **parts,
    )


def _fuzzy(classifier: FuzzyClassifier, terminals: list[tuple[Any, ...]]) -> dict[str, Any]:
    circuit, code = classifier.wired().circuit, classifier.neuron.code
    chain, size = circuit.chains[0], len(circuit.terminals[0])
    weight = f"({EFFICACY} * {code.weight_scale!r} * {code.weight_dimension})"
    fields = circuit.fields[0, :size, : len(chain.fields)].tolist()
    return {
        "chain": chain,
        "on_pre": f"{chain.events['on_pre']}\n{rename(code.on_input, {'w': weight})}",
        "conditions": [
            (source, target, *values, delay_ms)
            for (source, target, _, delay_ms), values in zip(terminals[:size], fields, strict=True)
        ],
        "terminals": terminals[size:],
        "units": _units(code.parameters, chain.parameters),
    }


def _units(*parameters: Mapping[str, str]) -> list[str]:
    trees = [syntax.parse_expression(text) for table in parameters for text in table.values()]
    return sorted({name for tree in trees for name in syntax.names_in(tree)})


def _quantities(parameters: Mapping[str, str]) -> str:
    """Return a dictionary of checked expressions of numbers and units."""
    return "{\n" + "".join(f"    {name!a}: {text},\n" for name, text in parameters.items()) + "}"


def _lines(checked: str) -> str:
    """Return a literal of a model's checked text, which holds no quote or backslash."""
    return f'"""\n{checked}\n"""' if "\n" in checked else ascii(checked)


def _rows(rows: Iterable[object]) -> str:
    return "[\n" + "".join(f"    {row!a},\n" for row in rows) + "]"


def _listed(values: Iterable[object]) -> str:
    lines = [""]
    for item in map(ascii, values):
        if lines[-1] and len(lines[-1] + item) > _LINE:
            lines.append("")
        lines[-1] += f"{item}, "
    if len(lines) == 1:
        return f"[{lines[0].removesuffix(', ')}]"
    return "[\n" + "".join(f"    {line.rstrip()}\n" for line in lines) + "]"

"""The one description of a deployed network, from which each target fills a template."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, NamedTuple

import jinja2
import numpy as np

from spikefront import __version__, limits
from spikefront.classifier.classifier import Classifier, as_classifier
from spikefront.coding import Coding
from spikefront.errors import SpikefrontError
from spikefront.network import Population
from spikefront.signals.encoders import BANDS, SPACING
from spikefront.simulation.circuit import Circuit
from spikefront.simulation.clock import HALF_UP

_LINE = 76


class CodingTables(NamedTuple):
    """A coding as tables, in which each category that an input reads has a code."""

    #: The channel, its column, the code of its category or -1, and the place of its first point.
    inputs: list[tuple[Any, int, int, int]]
    points: list[tuple[float, float]]
    #: The column, text and code of each spelling without which a text could be misread. The code
    #: is -1 for a category that no input reads, and None for a missing value.
    spellings: list[tuple[int, str, int | None]]


class Deployed:
    """A classifier for one `target`, whose templates lie in `folders`, if it has any.

    They hold a template for each kind of encoder and readout that the target can express.
    """

    def __init__(self, classifier: Classifier, target: str, *folders: str):
        self.classifier, self.target = as_classifier(classifier), target
        self._templates = jinja2.Environment(
            loader=jinja2.PackageLoader("spikefront.export"),
            undefined=jinja2.StrictUndefined,
            keep_trailing_newline=True,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._parts, known = {}, self._templates.list_templates()
        for role, part in {"encoder": classifier.coding, "readout": classifier.readout}.items():
            names = (f"{folder}/parts/{part.kind}.j2" for folder in folders)
            self._parts[role] = next((name for name in names if name in known), None)
            if folders and not self._parts[role]:
                raise self.refusal(f"the {role} {part.kind!r}")
        if classifier.neuron.is_noisy and target != "brian2":
            without = "classifier.replace(neuron=classifier.neuron.without_noise())"
            raise self.refusal(
                f"the neuron {classifier.neuron.name!r}, which has noise",
                f"Export to brian2, or take it out: {without}.",
            )
        network, clock = classifier.network, classifier.clock
        circuit = Circuit.of(network, [stored.pathway for stored in classifier.pathways])
        population, sums = Population.of([network]), classifier.readout.SUMS
        # A signal may last longer than the usual one of the clock.
        delay = (
            clock.steps(network.delay_ms)
            .clip(max=limits.SIGNAL_STEPS.most if sums else clock.n_steps)
            .astype(int)
        )
        live = population.live_terminals(from_input=False) & (sums | (delay < clock.n_steps))
        order = population.delivery_order(delay)
        order = order[live[order]]
        order = order[np.argsort(network.target[order], kind="stable")]
        wiring = np.column_stack([network.source, network.target, delay]).tolist()
        #: For each pathway its chain of synapse models and its terminals; then the plain terminals.
        #: Each is (source, target, delay in steps, weight, the chain's other fields). They are
        #: those that can reach an output, by target and then in the order in which they deliver.
        *self.pathways, (_, self.plain) = [
            (
                chain,
                [(*wiring[t], *circuit.fields[0, t, : len(chain.fields)].tolist()) for t in own],
            )
            for number, chain in enumerate(circuit.chains)
            for own in [order[circuit.chain_of_terminal[order] == number]]
        ]
        #: The neurons that fire. Outputs that add up their terminals are not among them.
        self.n_firing = network.n_hidden + network.n_outputs * (not sums)

    @property
    def firing(self) -> list[tuple[Any, ...]]:
        """Those of `plain` that end at a neuron that fires."""
        return self.plain[: self.first_terminals[self.n_firing]]

    @property
    def summed(self) -> list[tuple[Any, ...]]:
        """The others, which the outputs add up."""
        return self.plain[self.first_terminals[self.n_firing] :]

    @property
    def first_terminals(self) -> list[int]:
        """The place in `plain` at which each hidden and output neuron begins, and the end."""
        network, targets = self.classifier.network, [terminal[1] for terminal in self.plain]
        return [bisect_left(targets, n) for n in range(network.n_inputs, network.n_neurons + 1)]

    @property
    def coding(self) -> Coding:
        """The encoder, for the templates of a table's rows."""
        return Coding.of(self.classifier.coding)

    @cached_property
    def table(self) -> CodingTables:
        """The coding of a table's rows."""
        coding, table = self.coding, CodingTables([], [], [])
        codes: dict[int, dict[str, int]] = {}
        for channel, column in zip(coding.channels, coding.features.tolist(), strict=True):
            code = -1
            if channel.category is not None:
                own = codes.setdefault(column, {})
                code = own.setdefault(channel.category, len(own))
            table.inputs.append((channel, column, code, len(table.points)))
            table.points.extend(zip(channel.knots, channel.values, strict=True))
        for column, own in sorted(codes.items()):
            spelled = [
                (column, text, None if category is None else own.get(category, -1))
                for text, category in coding.spellings(coding.columns[column]).items()
            ]
            needed = {text.casefold() for _, text, code in spelled if code != -1} - {""}
            table.spellings.extend(entry for entry in spelled if entry[1].casefold() in needed)
        return table

    def refusal(self, what: str, advice: str = "") -> SpikefrontError:
        """Return the error for something that the target cannot express."""
        if not advice and self.target != "brian2":
            advice = "Export this classifier to brian2."
        return SpikefrontError(
            f"The export to {self.target} cannot express {what}. {advice}".strip()
        )

    def render(self, template: str, filters: dict[str, Callable[..., str]], **values: Any) -> str:
        """Fill a template. Users' text must pass through a filter that makes a literal of it."""
        classifier = self.classifier
        self._templates.filters.update(filters, wrapped=wrapped)
        return self._templates.get_template(template).render(
            version=__version__,
            deployed=self,
            classifier=classifier,
            coding=classifier.coding,
            network=classifier.network,
            code=classifier.neuron.code,
            clock=classifier.clock,
            half_up=HALF_UP,
            sums=classifier.readout.SUMS,
            bands=BANDS,
            spacing=SPACING,
            **self._parts,
            **values,
        )


def wrapped(items: Iterable[object]) -> str:
    """Return items with commas between them, on indented lines."""
    lines: list[str] = []
    for item in map(str, items):
        if lines and len(lines[-1] + item) < _LINE:
            lines[-1] += f", {item}"
        else:
            lines.append(item)
    return ",\n    ".join(lines)

"""What every neuron of a classifier does for one sample, for Matplotlib and the report alike."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np

from spikefront.arrays import Floats
from spikefront.classifier import Classifier, as_classifier
from spikefront.codegen.lowering import Block
from spikefront.coding.encoder import Waveform
from spikefront.equations import Neuron, syntax
from spikefront.errors import DataError
from spikefront.plots.chart import Axis, Chart, Series
from spikefront.plots.names import shortened
from spikefront.plots.style import GREY, PALE, class_colour
from spikefront.simulation.trains import Traces

EVIDENCE = "evidence above the mean of all classes"
_MOST_NAMED_CLASSES = 10
#: The units in which potentials are shown, with their size in SI units.
_SHOWN_UNITS = {"volt": ("mV", 1e-3), "amp": ("nA", 1e-9), "siemens": ("nS", 1e-9), "1": ("", 1.0)}


@dataclass(frozen=True)
class Potential:
    """The variable that fires a neuron: the first that its threshold reads."""

    variable: str
    unit: str
    #: The size of `unit` in SI units.
    scale: float
    #: In `unit`; None unless the threshold compares the variable with a constant.
    threshold: float | None

    @property
    def title(self) -> str:
        """The variable with its unit."""
        return f"{self.variable} ({self.unit})" if self.unit else self.variable


@lru_cache(maxsize=32)
def potential_of(neuron: Neuron) -> Potential:
    """Find a neuron's potential from its threshold condition."""
    code, condition = neuron.code, syntax.parse_expression(neuron.code.threshold)
    block = Block([], {**code.constants, "dt": 1.0}, neuron.definitions)
    for name in ("t", *code.initial):
        block.bind(name, name)
    read = sorted(syntax.names_in(condition) & code.initial.keys(), key=[*code.initial].index)
    variable = (read or [*code.initial])[0]
    written = next(ast.unparse(one.unit) for one in neuron.definitions if one.name == variable)
    unit, scale = _SHOWN_UNITS.get(written, (written, 1.0))
    margin = block.margins.get(next(iter(block.value(code.threshold).terms), ""))
    if margin is None or list(margin.terms) != [variable]:
        return Potential(variable, unit, scale, None)
    return Potential(variable, unit, scale, -margin.constant / margin.terms[variable] / scale)


@dataclass(frozen=True)
class Activity:
    """One sample's course through a network."""

    time_ms: Floats
    #: The spike times by the neuron's number. Graded inputs and outputs that add up have none.
    spikes_ms: dict[int, Floats]
    #: The `potential` of each hidden neuron and firing output at each time, in its unit.
    values: Floats
    potential: Potential
    #: What the inputs read, if the sample has a course in time.
    signal: Sequence[Waveform] = ()
    #: The sum of each output that adds up, at each time.
    evidence: Floats = field(default_factory=lambda: np.empty((0, 0)))

    @classmethod
    def of(cls, neuron: Neuron, input_ms: Floats, traces: Traces, once: bool) -> Self:
        """Neurons that fire only `once` have NaN after their spike."""
        potential = potential_of(neuron)
        values = traces.state[potential.variable] / potential.scale
        if (level := potential.threshold) is not None and values.size:
            # Cut off the overshoot of each spike.
            values = (np.minimum if values[0, 0] < level else np.maximum)(values, level)
        if once:
            first = np.fmin.reduce(traces.spikes_ms, axis=1, initial=np.inf)
            values = np.where(traces.time_ms > first[:, None], np.nan, values)
        spikes = [train[~np.isnan(train)] for train in (*input_ms, *traces.spikes_ms)]
        return cls(traces.time_ms, dict(enumerate(spikes)), values, potential)

    @property
    def time(self) -> Axis:
        """The axis of time."""
        return Axis("time (ms)", -0.02 * self.time_ms[-1], self.time_ms[-1])

    def curve(self, place: int, colour: str, name: str, width: float = 1.6) -> list[Series]:
        """Return a line of `values`, and a dot at each of its spikes."""
        values, spikes = self.values[place], [*self.spikes_ms.values()][place - len(self.values)]
        at = values[np.searchsorted(self.time_ms, spikes)]
        dots = Series(spikes, at, colour, width=0, marker="dot")
        return [Series(self.time_ms, values, colour, name, width), dots]

    def chart(self, curves: list[Series]) -> Chart:
        """Return curves of potentials with the threshold."""
        if self.potential.threshold is not None:
            curves = [*curves, self.time.level(self.potential.threshold, GREY, "threshold")]
        values = np.concatenate([one.y for one in curves])
        return Chart(self.time, Axis.around(self.potential.title, values), curves)


def activities(classifier: Classifier, samples: Any) -> Iterator[Activity]:
    """Simulate each of a few samples, up to the time after which nothing more happens."""
    readout, coding, network = classifier.readout, classifier.coding, classifier.network
    samples, graded = coding.samples(samples), set(np.flatnonzero(~coding.firing).tolist())
    each = zip(classifier.traces(samples), classifier.evidence(samples), strict=True)
    for place, ((input_ms, traces), evidence) in enumerate(each):
        whole, last = Activity.of(classifier.neuron, input_ms, traces, readout.ONCE), np.inf
        trains = [*whole.spikes_ms.values()]
        if readout.ONCE and any(map(len, trains[-network.n_outputs :])):
            last = np.concatenate([*trains, readout.marks_ms]).max()
        shown = whole.time_ms <= 1.15 * last + 5 * classifier.dt_ms
        yield replace(
            whole,
            time_ms=whole.time_ms[shown],
            spikes_ms={n: train for n, train in enumerate(trains) if n not in graded},
            values=whole.values[:, shown],
            signal=coding.waveforms(samples[place : place + 1], classifier.clock),
            evidence=evidence,
        )


def spread(values: Floats) -> Floats:
    """Return values as shares of their own range, from 0 to 1."""
    above = values - np.fmin.reduce(values)
    return np.asarray(above / (np.fmax.reduce(above) or 1))


def evidence_chart(classifier: Classifier, shown: Activity) -> Chart:
    """Return each class's evidence over time, the winner first. What all gain alike is left out."""
    leads, names = shown.evidence - shown.evidence.mean(axis=0), shortened(classifier.classes, 30)
    series = [
        Series(shown.time_ms, leads[n], class_colour(n), names[n], 1.3 if rank else 2.4)
        if rank < _MOST_NAMED_CLASSES
        else Series(shown.time_ms, leads[n], PALE)
        for rank, n in enumerate(np.argsort(-leads[:, -1], kind="stable").tolist())
    ]
    return Chart(shown.time, Axis.around("evidence", leads), series)


def activity(classifier: Classifier, row: Any) -> Activity:
    """Simulate one sample: a row as a Series, a mapping or a list, or one recording."""
    coding = as_classifier(classifier).coding
    if len(samples := coding.single(row)) != 1:
        raise DataError(f"Give one {coding.SAMPLE}, such as X[:1], not {len(samples)}.")
    return next(activities(classifier, samples))

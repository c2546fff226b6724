"""What every neuron of a classifier does for one sample, for Matplotlib and the report alike."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np
import pandas as pd

from spikefront.arrays import Floats
from spikefront.classifier import Classifier, as_classifier
from spikefront.codegen.lowering import Block
from spikefront.equations import Neuron, syntax
from spikefront.errors import DataError
from spikefront.plots.chart import Axis, Chart, Series
from spikefront.plots.style import GREY
from spikefront.simulation.trains import Traces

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
    #: The spike times of each neuron: inputs, hidden neurons and outputs.
    spikes_ms: list[Floats]
    #: The `potential` of each hidden neuron and output at each time, in its unit.
    values: Floats
    potential: Potential

    @classmethod
    def of(cls, neuron: Neuron, input_ms: Floats, traces: Traces, once: bool) -> Self:
        """Neurons that fire only `once` have NaN after their spike."""
        potential = potential_of(neuron)
        values = traces.state[potential.variable] / potential.scale
        if (level := potential.threshold) is not None:  # Cut off the overshoot of each spike.
            values = (np.minimum if values[0, 0] < level else np.maximum)(values, level)
        if once:
            first = np.fmin.reduce(traces.spikes_ms, axis=1, initial=np.inf)
            values = np.where(traces.time_ms > first[:, None], np.nan, values)
        spikes = [train[~np.isnan(train)] for train in (*input_ms, *traces.spikes_ms)]
        return cls(traces.time_ms, spikes, values, potential)

    @property
    def time(self) -> Axis:
        """The axis of time."""
        return Axis("time (ms)", -0.02 * self.time_ms[-1], self.time_ms[-1])

    def curve(self, place: int, colour: str, name: str, width: float = 1.6) -> list[Series]:
        """Return a line of `values`, and a dot at each of its spikes."""
        values, spikes = self.values[place], self.spikes_ms[place - len(self.values)]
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
    readout = classifier.readout
    for input_ms, traces in classifier.traces(samples):
        whole, last = Activity.of(classifier.neuron, input_ms, traces, readout.ONCE), np.inf
        if readout.ONCE and any(map(len, whole.spikes_ms[-classifier.network.n_outputs :])):
            last = np.concatenate([*whole.spikes_ms, readout.marks_ms]).max()
        shown = whole.time_ms <= 1.15 * last + 5 * classifier.dt_ms
        yield replace(whole, time_ms=whole.time_ms[shown], values=whole.values[:, shown])


def activity(classifier: Classifier, row: Any) -> Activity:
    """Simulate a Series, a mapping, a list of values or a table of one row."""
    if isinstance(row, pd.Series | dict):
        row = pd.DataFrame([dict(row)])
    samples = as_classifier(classifier).coding.samples([row] if np.ndim(row) == 1 else row)
    if len(samples) != 1:
        raise DataError(f"Give one row, such as X.iloc[0], not {len(samples)}.")
    return next(activities(classifier, samples))

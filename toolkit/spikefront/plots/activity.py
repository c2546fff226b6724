"""What every neuron of a classifier does for one row, for Matplotlib and the report alike."""

import ast
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from spikefront.arrays import Floats
from spikefront.classifier import Classifier
from spikefront.codegen.lowering import Block
from spikefront.equations import Neuron, syntax
from spikefront.errors import DataError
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

    def until_spike(self, traces: Traces) -> Floats:
        """Return (neurons, steps) in `unit`, with NaN after each neuron's first spike."""
        first = np.fmin.reduce(traces.spikes_ms, axis=1, initial=np.inf)
        return np.where(traces.time_ms > first[:, None], np.nan, self.of(traces))

    def of(self, traces: Traces) -> Floats:
        """Return (neurons, steps) in `unit`. An overshoot in the step of a spike is cut off."""
        values = traces.state[self.variable] / self.scale
        if self.threshold is None:
            return values
        cut = np.minimum if values[0, 0] < self.threshold else np.maximum
        return np.asarray(cut(values, self.threshold))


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
    """One row's course through a network, up to the time after which nothing more happens."""

    time_ms: Floats
    #: The spike times of each neuron: inputs, hidden neurons and outputs.
    spikes_ms: list[Floats]
    #: The value of `potential` in each hidden neuron and output, at each time.
    values: Floats
    potential: Potential
    #: Whether neurons fire at most once. Their values are then NaN after the spike.
    once: bool


def one_row(classifier: Classifier, row: Any) -> pd.DataFrame:
    """Return a Series, a mapping, a list of values or a table of one row as such a table."""
    if isinstance(row, pd.Series | dict):
        row = pd.DataFrame([dict(row)])
    table: pd.DataFrame = classifier.coding.samples([row] if np.ndim(row) == 1 else row)
    if len(table) != 1:
        raise DataError(f"Give one row, such as X.iloc[0], not {len(table)}.")
    return table


def activities(classifier: Classifier, table: pd.DataFrame) -> list[Activity]:
    """Simulate each row of a short table."""
    return [_activity(classifier, table[row : row + 1]) for row in range(len(table))]


def _activity(classifier: Classifier, sample: Any) -> Activity:
    (input_ms, traces), potential = classifier.traces(sample), potential_of(classifier.neuron)
    spikes = _trains(input_ms) + _trains(traces.spikes_ms)
    if not classifier.readout.ONCE:
        return Activity(traces.time_ms, spikes, potential.of(traces), potential, once=False)
    answered = any(map(len, spikes[-classifier.network.n_outputs :]))
    last = np.concatenate([*spikes, classifier.readout.marks_ms]).max() if answered else np.inf
    shown = traces.time_ms <= 1.15 * last + 5 * classifier.dt_ms
    values = potential.until_spike(traces)[:, shown]
    return Activity(traces.time_ms[shown], spikes, values, potential, once=True)


def _trains(spikes_ms: Floats) -> list[Floats]:
    return [train[~np.isnan(train)] for train in spikes_ms]

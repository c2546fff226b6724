"""Spikes and potentials: of a classifier for one row, and of a neuron for one input."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from spikefront.classifier import Classifier, as_classifier
from spikefront.network import Network
from spikefront.plots.activity import activities, one_row, potential_of
from spikefront.plots.style import (
    BLUE,
    GREY,
    ORANGE,
    PALE,
    axes,
    legend,
    literal,
    number,
    points,
    short,
)
from spikefront.simulation import Simulator

#: The inputs of `plot_response`, in firing weights.
_STRENGTHS = (2.0, 1.1, 0.99, 0.5)


def plot_spikes(classifier: Classifier, row: Any, ax: Axes | None = None) -> Axes:
    """Plot when each input, hidden neuron and output fires for one row of a table."""
    network, names = as_classifier(classifier).network, classifier.names
    (activity,) = activities(classifier, one_row(classifier, row))
    ax = axes(ax, 7.0, 1.3 + len(names) * (0.24 if len(names) < 40 else 0.13))
    colours = [GREY] * network.n_inputs + [BLUE] * network.n_hidden + [ORANGE] * network.n_outputs
    ax.eventplot(activity.spikes_ms, colors=colours, linelengths=0.75, linewidths=1.8)
    size = min(9.0, 0.8 * points(ax)[1] / len(names))
    ax.set_yticks(range(len(names)), [short(name) for name in names], size=size, **literal())
    ax.set(ylim=(len(names) - 0.4, -0.6), axisbelow=True)
    ax.grid(axis="y", color=PALE, lw=0.5)
    _time_axis(ax, classifier, activity.time_ms[-1])
    return ax


def plot_potentials(classifier: Classifier, row: Any, ax: Axes | None = None) -> Axes:
    """Plot the potentials of the outputs, and in grey of the hidden neurons, for one row."""
    network, names = as_classifier(classifier).network, classifier.names
    (activity,) = activities(classifier, one_row(classifier, row))
    ax, potential, entries = axes(ax, 7.5), activity.potential, []
    for place, values in enumerate(activity.values):
        output = place - network.n_hidden
        if output < 0 and not activity.once:
            continue  # Many resets of many neurons would hide the outputs.
        colour = "0.72" if output < 0 else colormaps["tab10"](output % 10)
        (line,) = ax.plot(activity.time_ms, values, color=colour, lw=0.9 if output < 0 else 1.6)
        times = activity.spikes_ms[network.n_inputs + place]
        ax.plot(times, values[np.searchsorted(activity.time_ms, times)], "o", color=colour, ms=4)
        if output >= -1:
            entries.append((line, "hidden" if output < 0 else names[network.n_inputs + place]))
    if potential.threshold is not None:
        entries.append((ax.axhline(potential.threshold, color=GREY, ls="--", lw=0.8), "threshold"))
    ax.set_ylabel(potential.title)
    legend(ax, entries, loc="upper left", bbox_to_anchor=(1, 1))
    _time_axis(ax, classifier, activity.time_ms[-1])
    return ax


def plot_response(simulator: Simulator, ax: Axes | None = None) -> Axes:
    """Plot a neuron's potential after one input at 0 ms, for weights around its firing weight."""
    neuron, count = simulator.neuron, len(_STRENGTHS)
    weights, potential = (
        np.multiply(_STRENGTHS, simulator.response.firing_weight),
        potential_of(neuron),
    )
    network = Network(1, 0, count, [0] * count, range(1, count + 1), weights, [0.0] * count)
    traces = simulator.traces(network, [0.0], once=True)
    ax, entries = axes(ax, 7.5), []
    unit = "" if neuron.weight_unit == "1" else f" {neuron.weight_unit}"
    colours = "#8c3503", ORANGE, BLUE, "#7fb2e0"
    for place, values in enumerate(potential.until_spike(traces)):
        (line,) = ax.plot(traces.time_ms, values, color=colours[place])
        spike = np.isin(traces.time_ms, traces.spikes_ms[place])
        ax.plot(traces.time_ms[spike], values[spike], "o", color=colours[place])
        entries.append((line, f"{_STRENGTHS[place]:g} \N{MULTIPLICATION SIGN} firing weight"))
    if potential.threshold is not None:
        entries.append((ax.axhline(potential.threshold, color=GREY, ls="--", lw=0.8), "threshold"))
    legend(ax, entries, loc="upper left", bbox_to_anchor=(1, 1))
    title = f"{neuron.name}: the firing weight is {number(simulator.response.firing_weight)}{unit}"
    ax.set_title(short(title, 70), size=11, **literal())
    ax.set(xlabel="time after the input (ms)", ylabel=potential.title)
    return ax


def _time_axis(ax: Axes, classifier: Classifier, end_ms: float) -> None:
    ax.set(xlabel="time (ms)", xlim=(-0.02 * end_ms, end_ms))
    for name, time in classifier.marks_ms:
        ax.axvline(time, color=GREY, ls=":", lw=0.9)
        text = ax.text(time, 1.0, short(name, 16), size=8, color=GREY, **literal())
        text.set(transform=ax.get_xaxis_transform(), ha="center", va="bottom")

"""Spikes and potentials: of a classifier for one sample, and of a neuron for one input."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from spikefront.classifier import Classifier
from spikefront.network import Network
from spikefront.plots.activity import Activity, activity
from spikefront.plots.layout import ROLE_COLOURS, roles, targets
from spikefront.plots.names import short, shortened
from spikefront.plots.style import (
    BLUE,
    GREY,
    ORANGE,
    PALE,
    axes,
    class_colour,
    literal,
    number,
    points,
)
from spikefront.simulation import Simulator

#: The inputs of `plot_response`, in firing weights, with their colours.
_STRENGTHS = {2.0: "#8c3503", 1.1: ORANGE, 0.99: BLUE, 0.5: "#7fb2e0"}
_BESIDE = {"loc": "upper left", "bbox_to_anchor": (1, 1)}


def plot_spikes(classifier: Classifier, row: Any, ax: Axes | None = None) -> Axes:
    """Plot when each input, hidden neuron and output fires for one row of a table."""
    shown, names = activity(classifier, row), classifier.names
    ax = axes(ax, 7.0, 1.3 + len(names) * (0.24 if len(names) < 40 else 0.13))
    colours = [ROLE_COLOURS[role] for role in roles(classifier.network)]
    ax.eventplot(shown.spikes_ms, colors=colours, linelengths=0.75, linewidths=1.8)
    size = min(9.0, 0.8 * points(ax)[1] / len(names))
    ax.set_yticks(range(len(names)), shortened(names), size=size, **literal())
    ax.set(ylim=(len(names) - 0.4, -0.6), xlim=shown.time.ends, xlabel=shown.time.title)
    ax.grid(axis="y", color=PALE, lw=0.5)
    ax.set_axisbelow(True)
    return _with_targets(ax, classifier)


def plot_potentials(classifier: Classifier, row: Any, ax: Axes | None = None) -> Axes:
    """Plot the potentials of the outputs, and in grey of the hidden neurons, for one row."""
    shown, network = activity(classifier, row), classifier.network
    series = []
    # Many resets of many hidden neurons would hide the outputs.
    for place in range(network.n_hidden if classifier.readout.ONCE else 0):
        series += shown.curve(place, "0.72", "" if place else "hidden", width=0.9)
    for place, name in enumerate(shortened(classifier.names[-network.n_outputs :], 24)):
        series += shown.curve(network.n_hidden + place, class_colour(place), name)
    return _with_targets(shown.chart(series).draw(axes(ax, 7.5), **_BESIDE), classifier)


def plot_response(simulator: Simulator, ax: Axes | None = None) -> Axes:
    """Plot a neuron's potential after one input at 0 ms, for weights around its firing weight."""
    neuron, count, weight = simulator.neuron, len(_STRENGTHS), simulator.response.firing_weight
    weights = [strength * weight for strength in _STRENGTHS]
    network = Network(1, 0, count, [0] * count, range(1, count + 1), weights, [0.0] * count)
    shown = Activity.of(neuron, np.zeros((1, 1)), simulator.traces(network, [0.0], once=True), True)
    series = []
    for place, (strength, colour) in enumerate(_STRENGTHS.items()):
        series += shown.curve(place, colour, f"{strength:g} \N{MULTIPLICATION SIGN} firing weight")
    ax = shown.chart(series).draw(axes(ax, 7.5), **_BESIDE)
    unit = "" if neuron.weight_unit == "1" else f" {neuron.weight_unit}"
    title = f"{neuron.name}: the firing weight is {number(weight)}{unit}"
    ax.set_title(short(title, 70), size=11, **literal())
    ax.set_xlabel("time after the input (ms)")
    return ax


def _with_targets(ax: Axes, classifier: Classifier) -> Axes:
    for name, time in targets(classifier, 16):
        ax.axvline(time, color=GREY, ls=":", lw=0.9)
        text = ax.text(time, 1.0, name, size=8, color=GREY, **literal())
        text.set(transform=ax.get_xaxis_transform(), ha="center", va="bottom")
    return ax

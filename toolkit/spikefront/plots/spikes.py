"""Spikes and potentials: of a classifier for one sample, and of a neuron for one input."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from spikefront.classifier import Classifier
from spikefront.errors import SpikefrontError
from spikefront.network import Network
from spikefront.plots.activity import Activity, activity, evidence_chart, spread
from spikefront.plots.layout import ROLE_COLOURS, roles, targets
from spikefront.plots.names import short, shortened
from spikefront.plots.style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PALE,
    axes,
    class_colour,
    literal,
    number,
    points,
    split,
)
from spikefront.simulation import Simulator

#: The inputs of `plot_response`, in firing weights, with their colours.
_STRENGTHS = {2.0: "#8c3503", 1.1: ORANGE, 0.99: BLUE, 0.5: "#7fb2e0"}
_GROUPS = (("input", "inputs"), ("hidden", "hidden"), ("output", "outputs"))
_SMALLEST_TEXT, _FEW = 5.0, 4
_BESIDE = {"loc": "upper left", "bbox_to_anchor": (1, 1)}


def plot_spikes(classifier: Classifier, row: Any, ax: Axes | None = None) -> Axes:
    """Plot when each neuron fires for one sample."""
    shown = activity(classifier, row)
    return _raster(classifier, shown, axes(ax, 7.0, min(1.0 + 0.24 * len(shown.spikes_ms), 14.0)))


def plot_potentials(classifier: Classifier, row: Any, ax: Axes | None = None) -> Axes:
    """Plot the potentials for one sample. Dots mark spikes."""
    return _potentials(classifier, activity(classifier, row), axes(ax, 7.5))


def plot_activity(classifier: Classifier, sample: Any, ax: Axes | None = None) -> Axes:
    """Plot one sample's way to its class, in panels that share the axis of time.

    They show the signal if there is one, the spikes, and then the evidence for each class or the
    outputs' potentials. The last panel is returned.
    """
    shown = activity(classifier, sample)
    heights = [1.0 + 0.1 * min(len(shown.signal), 16)] * bool(shown.signal) + [2.4, 2.2]
    panels = split(axes(ax, 8.0, 0.5 + sum(heights)), len(heights), 1, height_ratios=heights)
    if shown.signal:
        _signal(shown, panels[0])
    _raster(classifier, shown, panels[-2])
    if len(shown.evidence):
        evidence_chart(classifier, shown).draw(panels[-1], **_BESIDE)
    else:
        _potentials(classifier, shown, panels[-1])
    for panel in panels[:-1]:
        panel.sharex(panels[-1])
        panel.set_xlabel("")
        panel.tick_params(labelbottom=False)
    return panels[-1]


def _signal(shown: Activity, ax: Axes) -> None:
    """Channels differ in their units, so each has a height of its own."""
    for place, (_, step_ms, values) in enumerate(shown.signal):
        heights = place + 0.45 - 0.9 * spread(values)
        ax.plot(step_ms * np.arange(len(values)), heights, color=INK, lw=1)
    _name_lanes(ax, {"channels": [one.name for one in shown.signal]})


def _raster(classifier: Classifier, shown: Activity, ax: Axes) -> Axes:
    names, kinds, trains = classifier.names, roles(classifier.network), shown.spikes_ms
    if trains:
        colours, width = [ROLE_COLOURS[kinds[n]] for n in trains], 1.8 if len(trains) < 20 else 1.2
        length = max(0.75, len(trains) / 60)
        ax.eventplot([*trains.values()], colors=colours, linelengths=length, linewidths=width)
    _name_lanes(
        ax, {words: [names[n] for n in trains if kinds[n] == role] for role, words in _GROUPS}
    )
    ax.set(xlim=shown.time.ends, xlabel=shown.time.title)
    return _with_targets(ax, classifier)


def _name_lanes(ax: Axes, groups: dict[str, list[str]]) -> None:
    """Name each lane, from the top down, or each group where names would be too small to read."""
    names = [name for own in groups.values() for name in own]
    size = min(9.0, 0.8 * points(ax)[1] / max(1, len(names)))
    if size >= _SMALLEST_TEXT:
        ax.set_yticks(range(len(names)), shortened(names), size=size, **literal())
        ax.grid(axis="y", color=PALE, lw=0.5)
    else:
        counts = {
            f"{len(own)} {words}" if own[1:] else short(own[0]): len(own)
            for words, own in groups.items()
            if own
        }
        sizes = np.array([*counts.values()])
        ax.set_yticks(sizes.cumsum() - (sizes + 1) / 2, [*counts], size=9)
        ax.tick_params(axis="y", length=0)
    ax.set(ylim=(len(names) - 0.4, -0.6), axisbelow=True)
    ax.spines[["top", "right"]].set_visible(False)


def _potentials(classifier: Classifier, shown: Activity, ax: Axes) -> Axes:
    network, series = classifier.network, []
    names = shortened(classifier.names[network.n_inputs :], 24)
    # Many resets of many hidden neurons would hide the outputs.
    for place in range(network.n_hidden if classifier.readout.ONCE else 0):
        series += shown.curve(place, "0.72", "" if place else "hidden", width=0.9)
    # If no output has a potential, a few hidden neurons take their place.
    named = range(network.n_hidden, len(shown.values)) or range(len(shown.values))[:_FEW]
    for colour, place in enumerate(named):
        series += shown.curve(place, class_colour(colour), names[place])
    if not series:
        raise SpikefrontError("This network has no neuron with a potential.")
    return _with_targets(shown.chart(series).draw(ax, **_BESIDE), classifier)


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

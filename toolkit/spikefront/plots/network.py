"""A classifier's network, as a graph or as a table of sources and targets."""

from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from spikefront.classifier import Classifier, as_classifier
from spikefront.errors import SpikefrontError, suggestion
from spikefront.network import Network
from spikefront.plots import layout
from spikefront.plots.names import longest, shortened
from spikefront.plots.style import GREY, INK, LETTER, axes, literal, name_cells, points

_STYLES = ("auto", "graph", "outline", "matrix")
#: A matrix of more connections takes seconds to draw, and is larger than any screen.
_MOST_CELLS = 300
_NAME_SIZE = 9.5
_SMALLEST_TEXT = 3.5
_SIGNED = LinearSegmentedColormap.from_list("weights", ["#f2a566", "white", "#7fb2e0"])


def plot_network(
    classifier: Classifier,
    ax: Axes | None = None,
    style: Literal["auto", "graph", "outline", "matrix"] = "auto",
) -> Axes:
    """Draw a network with its feature names, weights and delays.

    The ``"graph"`` labels up to 30 connections, and beyond that is the ``"outline"``, which shows
    weights by line width alone. The ``"matrix"`` has a cell for each connection. ``"auto"`` is the
    matrix for 31 to 300 connections, and else the graph.
    """
    if style not in _STYLES:
        raise SpikefrontError(f"Unknown style {style!r}. {suggestion(style, _STYLES)}")
    network, names = as_classifier(classifier).network, classifier.names
    suits_matrix = layout.MOST_LABELLED < network.n_connections <= _MOST_CELLS
    if style == "matrix" or (style == "auto" and suits_matrix):
        ax = _matrix(network, shortened(names), ax)
        key = f"{layout.weight_words(classifier)} · delay (ms)"
    else:
        plan = layout.lay_out(network, labels_wanted=style != "outline")
        ax = _graph(plan, layout.roles(network), layout.captions(classifier), ax)
        key = layout.weight_words(classifier) + (" · delay" if plan.labels else " as line width")
    caption = f"{key}; blue is positive, orange negative"
    ax.set_xlabel(caption, color=GREY, size=min(8.5, points(ax)[0] / 36), **literal())
    ax.spines[:].set_visible(False)
    return ax


def _graph(plan: layout.Layout, roles: list[str], names: list[str], ax: Axes | None) -> Axes:
    sides = ([names[n] for n in plan.places if roles[n] == role] for role in ("input", "output"))
    left, right = (2.5 * layout.RADIUS + _NAME_SIZE * LETTER * longest(side) for side in sides)
    width = left + plan.width + right
    ax = axes(ax, width / 72 + 0.2, plan.height / 72 + 0.5)
    # Marks shrink with the axes, so that what the layout keeps apart stays apart.
    room = points(ax)
    least = 1.0 if plan.labels else 0.3  # Connections with no labels can be short.
    scale = min(1.3, room[0] / (left + least * plan.width + right), room[1] / plan.height)
    squeeze = min(1.0, (room[0] / scale - left - right) / plan.width)
    left, right = left / squeeze, right / squeeze
    for edge, curve, stroke in zip(plan.connections, plan.curves, plan.strokes, strict=True):
        path = Path(curve, [Path.MOVETO] + [Path.CURVE4] * (len(curve) - 1))
        ax.add_artist(PathPatch(path, fill=False, ec=edge.colour, lw=stroke * scale, alpha=0.75))
    for edge, (x, y) in zip(plan.connections, plan.labels, strict=False):
        box = {"boxstyle": "round,pad=0.15", "fc": "white", "ec": "none", "alpha": 0.92}
        font = {"size": 0.92 * layout.LABEL_SIZE * scale, "color": edge.colour}
        ax.text(x, y, edge.label(), font, ha="center", va="center", bbox=box)
    for neuron, (x, y) in plan.places.items():
        is_input, is_output = roles[neuron] == "input", roles[neuron] == "output"
        ax.plot(
            x,
            y,
            "s" if is_input else "o",
            ms=layout.RADIUS * scale * (1.1 if is_input else 2),
            mfc=INK if is_output else GREY if is_input else "white",
            mec="white" if is_input else INK,
            mew=scale,
        )
        side = is_output - is_input
        ax.annotate(
            names[neuron],
            (x, y),
            (1.5 * layout.RADIUS * scale * side, 0),
            textcoords="offset points",
            ha=("right", "center", "left")[side + 1],
            va="center",
            size=(_NAME_SIZE if side else 7) * scale,
            color=INK,
            in_layout=False,
            **literal(),
        )
    ax.set(xlim=(-left, plan.width + right), ylim=(plan.height, 0), xticks=[], yticks=[])
    return ax


def _matrix(network: Network, names: list[str], ax: Axes | None) -> Axes:
    edges = layout.connections(network)
    if not edges:
        raise SpikefrontError("This network has no connection on a path to an output.")
    sources, ys = np.unique([edge.source for edge in edges], return_inverse=True)
    targets, xs = np.unique([edge.target for edge in edges], return_inverse=True)
    texts = [edge.label(unit="") for edge in edges]
    letters, lines = longest(texts), max(text.count("\n") for text in texts) + 1
    cell = np.array([0.53 * letters + 0.6, 1.25 * lines + 0.55])  # in font sizes
    counts = np.array([len(targets), len(sources)])
    margin = LETTER * longest([names[neuron] for neuron in sources]) + 3
    needed = cell * counts + (margin, 9)
    ax = axes(ax, *np.maximum(needed * 7.5 / 72 + 0.4, (5, 2.5)))
    size = min(9.0, *points(ax) / needed)
    weights = np.full((len(sources), len(targets)), np.nan)
    weights[ys, xs] = [edge.weight for edge in edges]
    # Even the weakest connection is tinted, so that it stands out from no connection.
    shade = np.sign(weights) * (0.2 + 0.8 * np.abs(weights) / (np.nanmax(np.abs(weights)) or 1))
    ax.imshow(shade, cmap=_SIGNED, vmin=-1, vmax=1, aspect="auto", interpolation="nearest")
    for x, y, text in zip(xs, ys, texts, strict=True):
        if size >= _SMALLEST_TEXT:
            ax.text(x, y, text, size=0.9 * size, ha="center", va="center", in_layout=False)
    ax.tick_params(labeltop=True, labelbottom=False)
    down, across = ([names[neuron] for neuron in side] for side in (sources, targets))
    name_cells(ax, down, across, min(9.0, 0.7 * points(ax)[1] / len(sources)))
    ax.set_title("from each row to each column", color=GREY, size=8.5)
    first_output = network.n_inputs + network.n_hidden
    for neurons, boundary, lines_at, span in (
        (sources, network.n_inputs, ax.hlines, len(targets)),
        (targets, first_output, ax.vlines, len(sources)),
    ):
        lines_at(np.arange(len(neurons) + 1) - 0.5, -0.5, span - 0.5, color="0.88", lw=0.4)
        lines_at(np.searchsorted(neurons, boundary) - 0.5, -0.5, span - 0.5, color=GREY, lw=0.9)
    return ax

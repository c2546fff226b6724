"""Where the neurons, connections and labels of a diagram go, for Matplotlib and the report alike.

Lengths are in points, with y downwards. The names of inputs and outputs lie outside the width.
"""

from dataclasses import dataclass

import numpy as np

from spikefront.arrays import Floats
from spikefront.classifier import Classifier
from spikefront.network import Network, Population
from spikefront.plots.names import shortened
from spikefront.plots.style import BLUE, GREY, ORANGE, number

ROLE_COLOURS = {"input": GREY, "hidden": BLUE, "output": ORANGE}
#: With more connections than this, their labels would cover the diagram.
MOST_LABELLED = 30
RADIUS = 9.0
LABEL_SIZE = 8.0
_LISTED_TERMINALS = 3
_SWEEPS = 4


@dataclass(frozen=True)
class Connection:
    """The terminals between two neurons."""

    source: int
    target: int
    weights: list[float]
    delays_ms: list[float]

    @property
    def weight(self) -> float:
        """The sum of the terminals' weights."""
        return sum(self.weights)

    @property
    def colour(self) -> str:
        """Blue for a positive weight, and orange for a negative one."""
        return BLUE if self.weight >= 0 else ORANGE

    def label(self, unit: str = " ms") -> str:
        """Return a line for each terminal, or a summary of many."""
        if len(self.weights) > _LISTED_TERMINALS:
            span = f"{number(self.delays_ms[0])}\N{EN DASH}{number(self.delays_ms[-1])}"
            return f"sum of {len(self.weights)}:\n{number(self.weight)} · {span}{unit}"
        pairs = zip(self.weights, self.delays_ms, strict=True)
        return "\n".join(f"{number(weight)} · {number(delay)}{unit}" for weight, delay in pairs)


@dataclass(frozen=True)
class Layout:
    """A network in columns, from the inputs on the left to the outputs on the right."""

    width: float
    height: float
    #: The (x, y) of each neuron that is drawn: every output, and all that a connection touches.
    places: dict[int, tuple[float, float]]
    connections: list[Connection]
    #: The control points of each connection's cubic Bézier curves, and its line width.
    curves: list[Floats]
    strokes: list[float]
    #: The centre of each connection's label; empty if there are too many to label.
    labels: list[tuple[float, float]]
    #: The most neurons in a column after the inputs.
    crowd: int


def roles(network: Network) -> list[str]:
    """Return "input", "hidden" or "output" for each neuron."""
    counts = network.n_inputs, network.n_hidden, network.n_outputs
    return list(np.repeat(list(ROLE_COLOURS), counts).tolist())


def targets(classifier: Classifier, most: int) -> list[tuple[str, float]]:
    """Return the `shortened` classes of a single output, each with its target time."""
    return list(zip(shortened(classifier.classes, most), classifier.readout.marks_ms, strict=False))


def captions(classifier: Classifier, most: int = 34) -> list[str]:
    """Return the text beside each neuron: its name, and under a single output the target times."""
    *names, last = shortened(classifier.names, most)
    times = [f"{name}: {number(ms)} ms" for name, ms in targets(classifier, most)]
    return [*names, "\n".join([last, *times])]


def weight_words(classifier: Classifier) -> str:
    """Return the word "weight", with its unit if it has one."""
    unit = classifier.neuron.weight_unit
    return "weight" if unit == "1" else f"weight ({' '.join(unit.split())})"


def connections(network: Network) -> list[Connection]:
    """Group the terminals that lie on a path from an input to an output, earliest first."""
    (live,) = Population.of([network]).live_terminals().nonzero()
    pairs: dict[tuple[int, int], Connection] = {}
    for terminal in live[np.lexsort((network.delay_ms[live], network.source[live]))]:
        pair = int(network.source[terminal]), int(network.target[terminal])
        connection = pairs.setdefault(pair, Connection(*pair, [], []))
        connection.weights.append(float(network.weight[terminal]))
        connection.delays_ms.append(float(network.delay_ms[terminal]))
    return [pairs[pair] for pair in sorted(pairs)]


def lay_out(network: Network, labels_wanted: bool = True) -> Layout:
    """Place a network so that few connections cross and none runs through a neuron."""
    edges = connections(network)
    columns = _columns(network, edges)
    labelled = labels_wanted and len(edges) <= MOST_LABELLED
    crowd = max(map(len, columns[1:]))
    tallest = max((42.0 if labelled else 14.0) * len(columns[0]), 32.0 * crowd)
    lines = sum(edge.label().count("\n") + 1 for edge in edges) if labelled else 0
    height = max(120.0, tallest, 15.0 * lines)
    width = max(380.0, 170.0 * (len(columns) - 1), min(height, 700.0))
    # Most connections of a large network leave the inputs, so those get twice the room.
    xs = np.cumsum([0, 1 if labelled else 2] + [1] * (len(columns) - 2), dtype=float)
    xs *= width / xs[-1]
    y = _heights(network, edges, columns) * height
    level = {neuron: index for index, column in enumerate(columns) for neuron in column}
    places = {neuron: (float(xs[index]), float(y[neuron])) for neuron, index in level.items()}
    taken = [np.sort(y[column]) for column in columns]
    curves = []
    for edge in edges:
        first, last = level[edge.source], level[edge.target]
        way = np.linspace(y[edge.source], y[edge.target], last - first + 1)
        for index in range(first + 1, last):
            way[index - first] = _beside(way[index - first], taken[index])
        curves.append(_curve(xs[first : last + 1], way))
    strongest = max((abs(edge.weight) for edge in edges), default=0.0) or 1.0
    thinnest, range_ = (0.7, 2.8) if labelled else (0.35, 2.2)
    strokes = [thinnest + range_ * abs(edge.weight) / strongest for edge in edges]
    labels = _place_labels(edges, curves, places) if labelled else []
    return Layout(width, height, places, edges, curves, strokes, labels, crowd)


def _columns(network: Network, edges: list[Connection]) -> list[list[int]]:
    first_output = network.n_inputs + network.n_hidden
    depth = {edge.source: 0 for edge in edges if edge.source < network.n_inputs}
    for edge in edges:  # They are sorted by source, so each source's depth is final.
        if edge.target < first_output:
            depth[edge.target] = max(depth.get(edge.target, 0), depth[edge.source] + 1)
    depth |= dict.fromkeys(range(first_output, network.n_neurons), max([0, *depth.values()]) + 1)
    for edge in edges:
        if edge.source >= first_output:
            depth[edge.target] = max(depth[edge.target], depth[edge.source] + 1)
    columns: list[list[int]] = [[] for _ in range(max(depth.values()) + 1)]
    for neuron in sorted(depth):
        columns[depth[neuron]].append(neuron)
    return columns


def _heights(network: Network, edges: list[Connection], columns: list[list[int]]) -> Floats:
    """Return heights from 0 to 1. Each neuron is sorted by the mean height of its neighbours."""
    y = np.zeros(network.n_neurons)
    ends = np.array([(edge.source, edge.target) for edge in edges], np.intp).reshape(-1, 2)
    own, other = ends.ravel(), ends[:, ::-1].ravel()
    degree = np.maximum(1, np.bincount(own, minlength=len(y)))
    first_output = network.n_inputs + network.n_hidden
    outputs = np.arange(first_output, network.n_neurons)
    for column in columns:
        y[column] = (np.arange(len(column)) + 0.5) / max(1, len(column))
    y[outputs] = (np.arange(len(outputs)) + 0.5) / len(outputs)
    # Outputs stay in the order of the classes, and many inputs in that of the table's columns.
    movable = [c for c in columns[len(edges) > MOST_LABELLED :] if c and c[0] < first_output]
    for column in movable[::-1] * _SWEEPS:
        pull = (np.bincount(own, y[other], len(y)) / degree)[column]
        y[np.array(column)[np.argsort(pull, kind="stable")]] = np.sort(y[column])
    return y


def _beside(y: float, neurons: Floats) -> float:
    """Move a height out of the way of a column's neurons, keeping the order of nearby lines."""
    offset = y - (nearest := neurons[np.abs(neurons - y).argmin()])
    reach = min(4 * RADIUS, np.diff(neurons).min(initial=np.inf) / 2)
    clear = min(2 * RADIUS, 0.9 * reach)
    if abs(offset) >= reach:
        return y
    return float(nearest + np.copysign(clear + abs(offset) * (1 - clear / reach), offset))


def _curve(x: Floats, y: Floats) -> Floats:
    """Return a smooth curve through points, which leaves and reaches its ends at half its slope."""
    through = np.column_stack([x, y])
    tangent = np.gradient(through, axis=0) / 3
    tangent[[0, -1], 1] /= 2
    parts = np.stack([through[:-1] + tangent[:-1], through[1:] - tangent[1:], through[1:]], axis=1)
    return np.vstack([through[:1], parts.reshape(-1, 2)])


def _along(curve: Floats, shares: Floats) -> Floats:
    """Return the points at these shares, from 0 up to 1, of a curve's length in x."""
    part, t = np.divmod(shares * (len(curve) // 3), 1)
    blend = np.column_stack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    controls = curve[3 * part.astype(int)[:, None] + np.arange(4)]
    return np.asarray((blend[..., None] * controls).sum(axis=1))


def _place_labels(
    edges: list[Connection], curves: list[Floats], places: dict[int, tuple[float, float]]
) -> list[tuple[float, float]]:
    """Put each label on its own curve, clear of neurons, labels and, if it can, other curves."""
    shares = np.linspace(0.04, 0.96, 47)
    tracks = np.array([_along(curve, shares) for curve in curves])
    texts = [edge.label().split("\n") for edge in edges]
    halves = [LABEL_SIZE * np.array([0.29 * max(map(len, t)) + 0.3, 0.68 * len(t)]) for t in texts]
    centres = np.array([*[(np.inf, np.inf)] * len(edges), *places.values()])
    sizes = np.array([*halves, *[(RADIUS + 3, RADIUS)] * len(places)])
    crossings = [
        (np.abs(np.delete(tracks, index, 0)[None] - track[:, None, None]) < halves[index])
        .all(axis=-1)
        .any(axis=-1)
        .sum(axis=-1)
        for index, track in enumerate(tracks)
    ]
    for index in list(range(len(edges))) * 3:
        centres[index] = np.inf
        gap = sizes + sizes[index] - np.abs(centres - tracks[index][:, None])
        overlap = gap.clip(0).prod(axis=-1).sum(axis=-1)
        cost = 20 * (overlap > 0) + overlap + crossings[index] + np.abs(shares - 0.45)
        centres[index] = tracks[index][cost.argmin()]
    return [(x, y) for x, y in centres[: len(edges)].tolist()]

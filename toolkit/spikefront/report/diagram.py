"""A network's layout in the form that the page draws."""

from typing import Any

from spikefront.classifier import Classifier
from spikefront.plots.layout import lay_out
from spikefront.plots.style import number


def diagram(classifier: Classifier) -> tuple[dict[str, Any], list[int]]:
    """Return the diagram, and the number in the network of each neuron that it lists."""
    network, names = classifier.network, classifier.names
    plan = lay_out(network)
    roles = ["input"] * network.n_inputs + ["hidden"] * network.n_hidden
    roles += ["output"] * network.n_outputs
    # In reading order, which the arrow keys follow.
    order = sorted(plan.places, key=plan.places.__getitem__)
    place = {neuron: index for index, neuron in enumerate(order)}
    neurons: list[dict[str, Any]] = [
        {"name": names[neuron], "role": roles[neuron], "at": _rounded(plan.places[neuron])}
        for neuron in order
    ]
    neurons[-1]["notes"] = [f"{name}: {number(ms)} ms" for name, ms in classifier.marks_ms]
    edges = []
    for index, edge in enumerate(plan.connections):
        x, y, *controls = plan.curves[index].ravel().round().astype(int).tolist()
        edges.append(
            {
                "source": place[edge.source],
                "target": place[edge.target],
                "path": f"M{x} {y}C{' '.join(map(str, controls))}",
                "stroke": round(plan.strokes[index], 2),
                "negative": edge.weight < 0,
                "label": edge.label(),
                "at": _rounded(plan.labels[index]) if plan.labels else None,
                "weights": [f"{weight:.5g}" for weight in edge.weights],
                "delays": [f"{delay:.5g}" for delay in edge.delays_ms],
            }
        )
    return {"height": plan.height, "neurons": neurons, "edges": edges}, order


def _rounded(point: tuple[float, float]) -> list[int]:
    return [round(value) for value in point]

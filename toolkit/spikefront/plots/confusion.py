"""Which classes a classifier takes for which."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from spikefront.arrays import Floats
from spikefront.classifier import Classifier, as_classifier
from spikefront.coding import Decisions
from spikefront.coding.labels import class_numbers
from spikefront.plots.names import shortened
from spikefront.plots.style import INK, axes, name_cells, points


@dataclass(frozen=True)
class Confusion:
    """Counts of samples by true and predicted class. All off a class's diagonal is wrong."""

    true: list[str]
    predicted: list[str]
    counts: NDArray[np.intp]

    @property
    def shares(self) -> Floats:
        """The counts as shares of their true class."""
        return np.asarray(self.counts / np.maximum(1, self.counts.sum(axis=1, keepdims=True)))

    def mistakes(self, n_classes: int) -> list[tuple[str, str, int]]:
        """Return each true and predicted class that differ with their count, commonest first."""
        cells = [(y, x) for y, x in np.argwhere(self.counts) if x != y or x == n_classes]
        cells.sort(key=lambda cell: -self.counts[cell])
        return [(self.true[y], self.predicted[x], int(self.counts[y, x])) for y, x in cells]


def confusion(classifier: Classifier, decisions: Decisions, labels: NDArray[np.intp]) -> Confusion:
    """Count decisions, with places for unknown classes and for silence that is an error."""
    names, n = [str(label) for label in classifier.classes], len(classifier.classes)
    unknown, silent = labels < 0, decisions.silent & classifier.silence_is_error
    true = names + ["(not in training)"] * bool(unknown.any())
    predicted = names + ["(silent)"] * bool(silent.any())
    counts = np.zeros((len(true), len(predicted)), np.intp)
    np.add.at(counts, (np.where(unknown, n, labels), np.where(silent, n, decisions.label)), 1)
    return Confusion(true, predicted, counts)


def plot_confusion(classifier: Classifier, X: Any, y: Any, ax: Axes | None = None) -> Axes:
    """Plot the confusion matrix of labelled rows, shaded by the share of each true class."""
    decisions = as_classifier(classifier).decide(X)
    labels = class_numbers(y, classifier.classes, len(decisions.label))
    matrix = confusion(classifier, decisions, labels)
    counts, shares, side = matrix.counts, matrix.shares, max(matrix.counts.shape)
    ax = axes(ax, 3.4 + 0.42 * side, 2.8 + 0.42 * side)
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    cell = 0.75 * min(points(ax)) / side
    size = min(10.0, 1.3 * cell / max(2, len(f"{counts.max():,}")))
    for y, x in np.argwhere(counts).tolist() if size >= 4 else ():
        colour = "white" if shares[y, x] > 0.55 else INK
        ax.text(x, y, f"{counts[y, x]:,}", ha="center", va="center", size=size, color=colour)
    true, predicted = shortened(matrix.true, 22), shortened(matrix.predicted, 22)
    name_cells(ax, true, predicted, min(10.0, 0.8 * cell))
    ax.set(xlabel="predicted class", ylabel="true class")
    ax.spines[:].set(visible=True, color="0.8")
    return ax

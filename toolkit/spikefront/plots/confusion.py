"""Which classes a classifier takes for which."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from spikefront.classifier import Classifier
from spikefront.coding import Decisions
from spikefront.coding.labels import class_numbers
from spikefront.plots.style import INK, axes, literal, points, short


@dataclass(frozen=True)
class Confusion:
    """Counts of rows by true and predicted class. All that lies off a class's diagonal is wrong."""

    true: list[str]
    predicted: list[str]
    counts: NDArray[np.intp]


def confusion(classifier: Classifier, decisions: Decisions, labels: NDArray[np.intp]) -> Confusion:
    """Count decisions, with a row for unknown classes and a column for silence that is an error."""
    names, n = [str(label) for label in classifier.classes], len(classifier.classes)
    unknown, silent = labels < 0, decisions.silent & classifier.silence_is_error
    true = names + ["(not in training)"] * bool(unknown.any())
    predicted = names + ["(silent)"] * bool(silent.any())
    counts = np.zeros((len(true), len(predicted)), np.intp)
    np.add.at(counts, (np.where(unknown, n, labels), np.where(silent, n, decisions.label)), 1)
    return Confusion(true, predicted, counts)


def plot_confusion(classifier: Classifier, X: Any, y: Any, ax: Axes | None = None) -> Axes:
    """Plot the confusion matrix of labelled rows, shaded by the share of each true class."""
    decisions = classifier.decide(X)
    labels = class_numbers(y, classifier.classes, len(decisions.label))
    matrix = confusion(classifier, decisions, labels)
    counts, side = matrix.counts, max(matrix.counts.shape)
    ax = axes(ax, 3.4 + 0.42 * side, 2.8 + 0.42 * side)
    shares = counts / np.maximum(1, counts.sum(axis=1, keepdims=True))
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    cell = 0.75 * min(points(ax)) / side
    size = min(10.0, 1.3 * cell / max(2, len(f"{counts.max():,}")))
    for row, column in np.argwhere(counts).tolist() if size >= 4 else ():
        colour = "white" if shares[row, column] > 0.55 else INK
        text = f"{counts[row, column]:,}"
        ax.text(column, row, text, ha="center", va="center", size=size, color=colour)
    font = {"size": min(10.0, 0.8 * cell), **literal()}
    true, predicted = ([short(n, 22) for n in names] for names in (matrix.true, matrix.predicted))
    if 0.6 * font["size"] * max(map(len, predicted)) > cell:
        ax.tick_params(axis="x", labelrotation=90)
    ax.set_xticks(range(len(predicted)), predicted, **font)
    ax.set_yticks(range(len(true)), true, **font)
    ax.set(xlabel="predicted class", ylabel="true class")
    ax.tick_params(length=0)
    ax.spines[:].set(visible=True, color="0.8")
    return ax

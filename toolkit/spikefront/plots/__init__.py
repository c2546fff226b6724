"""Matplotlib plots. Each draws on the `ax` that it is given, or on a new figure, and returns it."""

from spikefront.plots.confusion import plot_confusion
from spikefront.plots.front import plot_front, plot_progress
from spikefront.plots.network import plot_network
from spikefront.plots.style import new_figure, save, write

__all__ = [
    "new_figure",
    "plot_confusion",
    "plot_front",
    "plot_network",
    "plot_progress",
    "save",
    "write",
]

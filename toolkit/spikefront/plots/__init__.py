"""Matplotlib plots. Each draws on the `ax` that it is given, or on a new figure, and returns it."""

from spikefront.plots.comparison import plot_comparison
from spikefront.plots.confusion import plot_confusion
from spikefront.plots.front import plot_front, plot_progress
from spikefront.plots.memberships import plot_memberships
from spikefront.plots.network import plot_network
from spikefront.plots.spikes import plot_activity, plot_potentials, plot_response, plot_spikes
from spikefront.plots.style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PALE,
    axes,
    literal,
    new_figure,
    save,
    write,
)
from spikefront.plots.tolerance import plot_tolerance

__all__ = [
    "BLUE",
    "GREEN",
    "GREY",
    "INK",
    "ORANGE",
    "PALE",
    "axes",
    "literal",
    "new_figure",
    "plot_activity",
    "plot_comparison",
    "plot_confusion",
    "plot_front",
    "plot_memberships",
    "plot_network",
    "plot_potentials",
    "plot_progress",
    "plot_response",
    "plot_spikes",
    "plot_tolerance",
    "save",
    "write",
]

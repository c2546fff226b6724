"""Error against bits, mismatch and jitter."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from spikefront.errors import SpikefrontError
from spikefront.plots.chart import Axis, Chart, Series
from spikefront.plots.style import GREY, ORANGE, axes, split

_TITLES = {"bits": "bits of a weight", "mismatch": "mismatch of weights", "jitter": "input jitter"}
#: The two are often equal, so one is a band on which the other shows.
_LEVELS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "none": ("as stored", GREY, {"width": 5, "dashed": False, "opacity": 0.35}),
    "hardware": ("on its chips", ORANGE, {}),
}


def tolerance_charts(table: pd.DataFrame) -> list[Chart]:
    """Return a chart for each perturbation. The last one has the legend."""
    curves, highest = dict(list(table.groupby("perturbation"))), max(table["error"].max(), 0.05)
    error = Axis("error", -0.04 * highest, 1.08 * highest, percent=True)
    charts: list[Chart] = []
    drawn = [name for name in _TITLES if name in curves]
    for name in drawn:
        words = tuple(f"{one:g}" if name == "bits" else f"{one:.0%}" for one in curves[name].level)
        places = np.arange(len(words), dtype=float)
        axis = Axis.around(_TITLES[name], places, words=words)
        series = [Series(places, curves[name]["error"].to_numpy(), marker="dot")]
        for level, (label, colour, style) in _LEVELS.items():
            for value in curves[level]["error"] if level in curves else ():
                line = axis.level(value, colour, label if name == drawn[-1] else "")
                series.insert(-1, replace(line, **style))
        charts.append(Chart(axis, replace(error, title="") if charts else error, series))
    return charts


def plot_tolerance(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the table of ``classifier.tolerance``, with a panel for each perturbation."""
    if "perturbation" not in getattr(table, "columns", ()):
        raise SpikefrontError("Give the table of classifier.tolerance(X, y).")
    ax, charts = axes(ax, 8.5, 3.0), tolerance_charts(table)
    for chart, panel in zip(charts, split(ax, 1, len(charts)), strict=True):
        chart.draw(panel, loc="upper left", fontsize=9)
    return ax

"""Error against bits, mismatch and jitter."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from spikefront.plots.style import BLUE, GREY, ORANGE, PALE, axes

_TITLES = {"bits": "bits of a weight", "mismatch": "mismatch of weights", "jitter": "input jitter"}
_LINES = {"none": ("as stored", GREY), "hardware": ("on the hardware's chips", ORANGE)}


def plot_tolerance(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the table of ``classifier.tolerance``, with a panel for each perturbation."""
    ax = axes(ax, 8.5, 3.0)
    place = ax.get_subplotspec()
    assert place is not None
    grid = place.subgridspec(1, len(_TITLES))
    ax.set_subplotspec(grid[0])
    panels = [ax, *(ax.figure.add_subplot(grid[n], sharey=ax) for n in (1, 2))]
    curves = dict(list(table.groupby("perturbation")))
    for panel, (name, title) in zip(panels, _TITLES.items(), strict=True):
        levels = [f"{one:g}" if name == "bits" else f"{one:.0%}" for one in curves[name]["level"]]
        panel.plot(levels, curves[name]["error"], "o-", color=BLUE, ms=4.5, lw=1.4)
        for line, (label, colour) in _LINES.items():
            if line in curves:
                panel.axhline(
                    curves[line]["error"].item(), color=colour, ls="--", lw=1, label=label
                )
        panel.set(xlabel=title, axisbelow=True)
        panel.grid(color=PALE, lw=0.6)
        panel.spines[["top", "right"]].set_visible(False)
    highest = max(table["error"].max(), 0.05)
    ax.set(ylabel="error", ylim=(-0.04 * highest, 1.08 * highest))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    panels[-1].legend(frameon=False, loc="upper left", fontsize=9)
    return ax

"""A front, and the search that led to it."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import (
    LogLocator,
    MaxNLocator,
    NullFormatter,
    StrMethodFormatter,
)

from spikefront.errors import SpikefrontError
from spikefront.evolution import Front
from spikefront.plots.style import BLUE, GREEN, INK, ORANGE, PALE, axes, literal

_TITLES = {
    "delays_ms": "summed delays (ms)",
    "train_error": "training error",
    "train_loss": "training loss",
    "train_rmse_ms": "training RMSE (ms)",
    "train_spikes": "spikes a decision",
    "train_decision_ms": "decision time (ms)",
}


def title(column: str) -> str:
    """Return the words for a column of a front's table."""
    return _TITLES.get(column, column.replace("_", " "))


def is_wide(values: Any) -> bool:
    """Whether values span enough to need a logarithmic axis."""
    return bool(0 < 20 * np.min(values) < np.max(values))


def runs_of(front: Front) -> list[pd.DataFrame]:
    """Return the history of each run that a front was merged from."""
    history = front.history
    return [run for _, run in history.groupby("run")] if "run" in history else [history]


def _percent(value: float, _place: float) -> str:
    return f"{100 * value:.3g}%"


def plot_front(front: Front, ax: Axes | None = None, chosen: int | None = None) -> Axes:
    """Plot errors against size, and mark the knee and the row `chosen`, by default the front's."""
    ax = axes(ax)
    table = front.table.sort_values(front.size, kind="stable")
    size, error = table[front.size], table["train_error"]
    # With a third objective, networks of one size differ in error, and a line would zigzag.
    line = "-" if size.is_unique else ""
    ax.plot(size, error, f"o{line}", color=BLUE, ms=4.5, lw=1.4, label="training")
    if "test_error" in table:
        ax.plot(size, table["test_error"], f"s{line}", color=ORANGE, ms=4, lw=0.9, label="test")
    for row, name, marker, colour, width in (
        (front.knee, "knee", "D", GREEN, 10),
        (front.choose() if chosen is None else chosen, "chosen", "o", INK, 16),
    ):
        label = f"{name}: {size[row]:.4g}, {error[row]:.1%} in training"
        ax.plot(size[row], error[row], marker, ms=width, mfc="none", mec=colour, label=label)
    if is_wide(size):
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        ax.xaxis.set_minor_formatter(NullFormatter())
    else:
        ax.xaxis.set_major_locator(MaxNLocator(integer=size.dtype.kind in "iu", min_n_ticks=1))
    ax.set_xlabel(title(front.size), **literal())
    highest = table.filter(["train_error", "test_error"]).to_numpy(float).max()
    ax.set(ylabel="error", ylim=np.array([-0.04, 1.08]) * max(highest, 0.01), axisbelow=True)
    ax.yaxis.set_major_formatter(_percent)
    ax.grid(color=PALE, lw=0.6)
    ax.legend(frameon=False, labelspacing=0.8)
    return ax


def plot_progress(front: Front, ax: Axes | None = None) -> Axes:
    """Plot the best fit of each generation, with a line for each run."""
    if front.history.empty:
        raise SpikefrontError("This front has no history of a search to plot.")
    ax = axes(ax, height=3.4)
    runs = runs_of(front)
    for run in runs:
        ax.plot(
            run["generation"],
            run["fit"],
            color=BLUE,
            alpha=1 if len(runs) == 1 else 0.55,
            drawstyle="steps-post",
            marker="o" if len(run) == 1 else "",
        )
    ax.update_datalim([(0, 0)], updatex=False)  # The margin above then goes by the whole height.
    ax.autoscale_view()
    ax.set(xlabel="generation", ylim=(0, None), axisbelow=True)
    ax.set_ylabel(f"lowest {title(front.objectives[0])}", **literal())
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if front.objectives[0] == "train_error":
        ax.yaxis.set_major_formatter(_percent)
    ax.grid(color=PALE, lw=0.6)
    return ax

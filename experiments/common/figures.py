"""Figures in the manner of Jin et al. (2007)."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, NullFormatter, PercentFormatter

from common.jin2007 import MOST_CONNECTIONS, Runs
from spikefront import plots
from spikefront.plots import BLUE, GREEN, GREY, INK, ORANGE, PALE, axes, literal

_SIZES = {"connections": "connections", "delays_ms": "summed delays (ms)"}
_MARKS = ((r"$\ast$", BLUE), ("o", ORANGE), ("s", GREEN), ("^", INK), ("v", GREY))


def training_and_test(
    runs: Mapping[str, Runs], size: str = "connections", fit: str = "error"
) -> Figure:
    """Plot every network of every run: `fit` against `size`, on training and on test rows."""
    figure = plots.new_figure(figsize=(8, 3.3))
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    for ax, rows, heading in zip(panels, ("train", "test"), ("training", "test"), strict=True):
        _scatter(ax, runs, size, f"{rows}_{fit}")
        ax.set_title(heading)
    panels[1].set_ylabel("")
    _legend(panels[1])
    return figure


def fronts_and_hypervolumes(runs: Mapping[str, Runs]) -> Figure:
    """Plot every network's training error, and beside it each run's hypervolume."""
    figure = plots.new_figure(figsize=(8, 3.3))
    fronts, volumes = figure.subplots(1, 2, width_ratios=(1.4, 1))
    _scatter(fronts, runs, "connections", "train_error")
    fronts.set_ylabel("training error")
    _rows(volumes, {name: own.hypervolumes for name, own in runs.items()}, marked=True)
    volumes.set_xlabel(f"hypervolume to {MOST_CONNECTIONS} connections")
    return figure


def test_errors(errors: Mapping[str, Mapping[str, pd.Series[float]]]) -> Figure:
    """Plot the test errors of each method, in a panel for each table."""
    figure = plots.new_figure(figsize=(8, 2.4))
    panels = figure.subplots(1, len(errors), sharey=True, squeeze=False)[0]
    for ax, (table, methods) in zip(panels, errors.items(), strict=True):
        _rows(ax, methods, marked=False)
        ax.set(title=table, xlabel="test error")
        ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        ax.locator_params(axis="x", nbins=5, steps=[1, 2, 5, 10])
    return figure


def _scatter(ax: Axes, runs: Mapping[str, Runs], size: str, fit: str) -> None:
    for (name, own), (marker, colour) in zip(runs.items(), cycle(_MARKS)):
        x, y = own.networks[size], own.networks[fit]
        ax.plot(x, y, ls="", marker=marker, color=colour, mfc="none", ms=5, mew=0.7, label=name)
    is_error = fit.endswith("error")
    scale, unit = (100, "%") if is_error else (1, "")
    axes(ax).set(xlabel=_SIZES[size], ylabel="classification error" if is_error else "RMSE (ms)")
    # Most networks are small and nearly right, which logarithmic axes spread out.
    ticks = np.outer(10.0 ** np.arange(4), [1, 2, 3, 5]).ravel()
    ax.set_xscale("log")
    ax.xaxis.set_major_locator(FixedLocator(ticks.tolist()))
    values = pd.concat(own.networks[fit] for own in runs.values())
    if values.max() > 3 * values.min():
        ax.set_yscale("symlog", linthresh=1 / scale, linscale=0.3)
        ax.yaxis.set_major_locator(FixedLocator([0, *ticks / scale]))
    ax.autoscale()  # The margins were made for linear scales.
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_formatter(NullFormatter())
    ax.yaxis.set_major_formatter(lambda value, _: f"{value * scale:g}{unit}")
    ax.set_axisbelow(True)
    ax.grid(color=PALE, lw=0.6)


def _rows(ax: Axes, values: Mapping[str, pd.Series[float]], marked: bool) -> None:
    """Draw a row of points for each name, with a bar at their median."""
    marks = cycle(_MARKS if marked else [("o", BLUE)])
    for row, (own, (marker, colour)) in enumerate(zip(values.values(), marks, strict=False)):
        spread = row + np.linspace(-0.2, 0.2, len(own) + 2)[1:-1]
        ax.plot(own, spread, ls="", marker=marker, color=colour, mfc="none", ms=5, mew=0.7)
        ax.plot([own.median()] * 2, [row - 0.3, row + 0.3], color=colour)
    axes(ax).set_yticks(range(len(values)), list(values), **literal())
    ax.set(ylim=(len(values) - 0.5, -0.5), axisbelow=True)
    ax.grid(axis="x", color=PALE, lw=0.6)


def _legend(ax: Axes) -> None:
    for text in ax.legend(loc="upper right", fontsize="small").get_texts():
        text.update(literal())

"""The fronts of several methods, with their spread over the folds of a comparison."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from spikefront.plots.chart import Axis, Chart, Series
from spikefront.plots.names import shortened
from spikefront.plots.style import axes, class_colour


def plot_comparison(
    summary: pd.DataFrame, fronts: pd.DataFrame, size: str, ax: Axes | None = None
) -> Axes:
    """Plot the `summary` and the `fronts` of a comparison, whose sizes are in the column `size`.

    A line is the mean error within a limit on size, and its band holds the middle half of the
    folds. A point is what training chose, with the interval of its error. An estimator of unknown
    size is a dashed line.
    """
    ax = axes(ax, 8.4, 4.4)
    sizes = np.array([*fronts["limit"], *summary[size].dropna()] or [1, 10], float).clip(1)
    x = Axis.around(size, [sizes.min(), 1.1 * sizes.max()], log=True)
    series, highest = [], max(summary["error_high"].max(), 0.01)
    names = shortened(summary["method"], 48)
    for place, row in enumerate(summary.to_dict("records")):
        name, colour, error = names[place], class_colour(place), row["error"]
        if np.isnan(row[size]):
            series.append(Series(np.array(x.ends), np.full(2, error), colour, name, dashed=True))
            continue
        if len(own := fronts[fronts["method"] == row["method"]]):
            # From the first limit that every fold can meet.
            steps = own.pivot(index="limit", columns="fold", values="error").ffill().dropna()
            limits = np.append(steps.index, _end(fronts)).repeat(2)[1:-1]
            low, high = steps.quantile([0.25, 0.75], axis=1).to_numpy().repeat(2, axis=1)
            ax.fill_between(limits, low, high, color=colour, alpha=0.15, lw=0)
            series.append(Series(limits, steps.mean(axis=1).to_numpy().repeat(2), colour))
            highest = max(highest, min(high.max(), 3 * summary["error_high"].max()))
        at = np.array([max(row[size], 1)])
        ax.vlines(at, row["error_low"], row["error_high"], color=colour, lw=1.2)
        marker = "dot" if len(own) else "square"
        series.append(
            Series(at, np.array([error]), colour, name, 1.4 * bool(len(own)), marker=marker)
        )
    y = Axis("cross-validated error", -0.02 * highest, 1.05 * highest, percent=True)
    ax = Chart(x, y, series).draw(ax, loc="upper left", bbox_to_anchor=(1, 1))
    key = "Bands: the middle half of the folds. Points: as chosen in training, with 95% intervals."
    ax.set_title(key, loc="left", fontsize=8.5)
    return ax


def _end(fronts: pd.DataFrame) -> float:
    return 1.1 * float(fronts["limit"].max())

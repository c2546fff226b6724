"""A front, and the search that led to it."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from spikefront.errors import SpikefrontError
from spikefront.evolution import Front
from spikefront.evolution.front import as_front
from spikefront.plots.chart import Axis, Chart, Series
from spikefront.plots.style import BLUE, GREEN, INK, ORANGE, axes

_TITLES = {
    "delays_ms": "summed delays (ms)",
    "train_error": "training error",
    "train_loss": "training loss",
    "train_rmse_ms": "training RMSE (ms)",
    "train_spikes": "spikes a decision",
    "train_decision_ms": "decision time (ms)",
}
#: The measures that are shown beside the objectives, if the front has them.
_MEASURES = ("rules", "connections", "train_error", "test_error", "features")


def title(column: str) -> str:
    """Return the words for a column of a front's table."""
    return _TITLES.get(column, column.replace("_", " "))


def overview(front: Front) -> pd.DataFrame:
    """Return the main columns of a front's table as text, under their titles."""
    table, shown = front.table, {}
    for name in (*front.objectives[1:], *table.filter(_MEASURES), front.objectives[0]):
        form = "{:,}" if table[name].dtype.kind in "iu" else "{:.4g}"
        form = "{:.1%}" if name in ("train_error", "test_error", "search_error") else form
        words = f"{front.chosen.coding.FEATURE}s" if name == "features" else title(name)
        shown[words] = table[name].map(form.format)
    return pd.DataFrame(shown)


def marks(front: Front, chosen: int | None = None) -> list[list[str]]:
    """Return for each network whether it is the one `chosen` and the knee, in words."""
    places = {"chosen": front.choose() if chosen is None else chosen, "knee": front.knee}
    places = places if len(front) > 1 else {}
    return [[mark for mark, at in places.items() if at == place] for place in range(len(front))]


def front_chart(front: Front, chosen: int | None = None) -> Chart:
    """Return errors against size, with the knee and the network `chosen` marked."""
    size = front.table[front.size].to_numpy()
    training, *test = errors = front.table.filter(["train_error", "test_error"]).to_numpy(float).T
    # With a third objective, networks of one size differ in error, and a line would zigzag.
    joined = front.table[front.size].is_unique
    series = [Series(size, training, BLUE, "training", 1.4 * joined, marker="dot")]
    series += [Series(size, own, ORANGE, "test", 0.9 * joined, marker="square") for own in test]
    for place, name, colour, marker in (
        (front.knee, "knee", GREEN, "diamond"),
        (front.choose() if chosen is None else chosen, "chosen", INK, "ring"),
    ):
        label = f"{name}: {size[place]:.4g}, {training[place]:.1%} in training"
        series.append(Series(size[[place]], training[[place]], colour, label, 0, marker=marker))
    wide, highest = bool(0 < 20 * size.min() < size.max()), max(errors.max(), 0.01)
    return Chart(
        Axis.around(title(front.size), size, log=wide, whole=size.dtype.kind in "iu"),
        Axis("error", -0.07 * highest, 1.08 * highest, percent=True),
        series,
    )


def progress_chart(front: Front, column: str = "fit") -> Chart:
    """Return the ``fit`` or the ``front_size`` of each generation, with a line for each run."""
    history, fit = front.history[np.isfinite(front.history[column])], front.objectives[0]
    runs = [run for _, run in history.groupby("run")] if "run" in history else [history]
    series = []
    for run in runs:
        changes = run[column].diff().ne(0) | (run.index == run.index[-1])
        x, y = run.loc[changes, ["generation", column]].to_numpy(float).repeat(2, axis=0).T
        opacity = 1 if len(runs) == 1 else 0.55
        series.append(Series(x[1:], y[:-1], marker="dot" if len(run) == 1 else "", opacity=opacity))
    highest = 1.05 * history[column].max() or 1
    return Chart(
        Axis.around("generation", history["generation"], whole=True),
        Axis(f"lowest {title(fit)}", 0, highest, percent=fit == "train_error")
        if column == "fit"
        else Axis("networks on the front", 0, highest, whole=True),
        series,
    )


def plot_front(front: Front, ax: Axes | None = None, chosen: int | None = None) -> Axes:
    """Plot errors against size, and mark the knee and the row `chosen`, by default the front's."""
    ax = front_chart(as_front(front), chosen).draw(axes(ax), labelspacing=0.8)
    ax.autoscale(axis="x")  # There may be another front on these axes.
    return ax


def plot_progress(front: Front, ax: Axes | None = None) -> Axes:
    """Plot the best fit of each generation, with a line for each run."""
    if as_front(front).history.empty:
        raise SpikefrontError("This front has no history of a search to plot.")
    ax = progress_chart(front).draw(axes(ax, height=3.4))
    ax.autoscale(axis="x")
    return ax

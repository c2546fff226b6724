"""The membership functions of a fuzzy classifier."""

import math

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from scipy.stats import norm

from spikefront.coding import Coding
from spikefront.fuzzy import Condition, FuzzyClassifier
from spikefront.plots.style import BLUE, GREEN, GREY, ORANGE, axes, legend, literal, short

_MOST_PANELS = 36
_MOST_NAMED_CLASSES = 12


def plot_memberships(classifier: FuzzyClassifier, ax: Axes | None = None) -> Axes:
    """Draw each rule's conditions, with a panel for each input and a colour for each conclusion.

    Of more than 36 inputs, those that set the rules apart most are shown.
    """
    curves: dict[tuple[str, str | None], list[tuple[Condition, int]]] = {}
    for rule in classifier.rules:
        for condition in rule.conditions:
            own = curves.setdefault((condition.column, condition.category), [])
            own.append((condition, classifier.classes.index(rule.conclusion)))
    coding = Coding.of(classifier.coding)
    channels = [c for c in coding.channels if (c.column, c.category) in curves]
    contrast = [_contrast(curves[str(c.column), c.category]) for c in channels]
    shown = [channels[place] for place in sorted(np.argsort(contrast)[::-1][:_MOST_PANELS])]
    n_columns = min(len(shown), max(2, math.ceil(math.sqrt(len(shown)))), 5)
    n_rows = math.ceil(len(shown) / n_columns)
    ax = axes(ax, max(4.5, 2.4 * n_columns + 0.4), 1.5 * n_rows + 0.9)
    ax.set_axis_off()
    place = ax.get_subplotspec()
    assert place is not None
    colours = _colours(len(classifier.classes))
    named = list(zip(colours, classifier.classes, strict=True))[:_MOST_NAMED_CLASSES]
    # The given axes become a strip for the legend, above the panels.
    strip = 0.15 * math.ceil(len(named) / (n_columns + 1)) + 0.2 * (len(shown) < len(channels))
    grid = place.subgridspec(n_rows + 1, n_columns, height_ratios=[strip] + [1] * n_rows)
    ax.set_subplotspec(grid[0, :])
    for index, channel in enumerate(shown):
        panel = ax.figure.add_subplot(grid[n_columns + index])
        values = np.linspace(channel.knots[0], channel.knots[-1], 200)
        for condition, label in curves[str(channel.column), channel.category]:
            bell = norm.pdf((values - condition.centre) / condition.width) / norm.pdf(0)
            panel.plot(values, bell, color=colours[label], lw=1.3)
        panel.set(xlim=channel.knots, ylim=(0, 1.05), yticks=[0, 1])
        panel.set_xlabel(short(channel.name, 28), size=9, **literal())
        panel.set_ylabel("" if index % n_columns else "membership", size=8, color=GREY)
        panel.locator_params("x", nbins=4)
        if channel.category is not None:
            panel.set_xticks([0, 1], ["no", "yes"])
        panel.tick_params(labelsize=8)
        panel.spines[["top", "right"]].set_visible(False)
    left_out = len(channels) - len(shown)
    legend(
        ax,
        [(Line2D([], [], color=colour), str(label)) for colour, label in named],
        title=f"{left_out} more inputs are not shown" if left_out else None,
        loc="center",
        ncols=n_columns + 1,
        fontsize=9,
    )
    return ax


def _contrast(curves: list[tuple[Condition, int]]) -> float:
    return float(np.std([c.centre for c, _ in curves]) / np.mean([c.width for c, _ in curves]))


def _colours(count: int) -> list[str]:
    if count <= 3:
        return [BLUE, ORANGE, GREEN][:count]
    palette = mpl.colormaps["tab10" if count <= 10 else "tab20"]
    return [mpl.colors.to_hex(palette(index % palette.N)) for index in range(count)]

"""The membership functions of a classifier's rules."""

import math
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from spikefront.classifier import Classifier, as_classifier
from spikefront.errors import SpikefrontError
from spikefront.plots.chart import Axis, Chart, Series
from spikefront.plots.names import shortened
from spikefront.plots.style import GREY, axes, class_colour, legend

_MOST_PANELS = 36
_MOST_NAMED_CLASSES = 12
#: A membership function: distances from its centre in widths, and its value at each.
BELL = (_z := np.linspace(-6, 6, 241)), np.exp(-(_z**2) / 2)


class Membership(NamedTuple):
    """One condition of a rule, in the colour of the rule's conclusion."""

    rule: int
    centre: float
    width: float
    colour: str


def memberships(classifier: Classifier) -> dict[Axis, list[Membership]]:
    """Return the axis of each input that a rule reads, with the conditions on it."""
    found: dict[Axis, list[Membership]] = {}
    for place, rule in enumerate(classifier.rules):
        colour = class_colour(classifier.classes.index(rule.conclusion))
        for one in rule.conditions:
            words = () if one.category is None else ("no", "yes")
            axis = Axis(one.input, one.ends[0], one.ends[1], words=words)
            found.setdefault(axis, []).append(Membership(place, one.centre, one.width, colour))
    inputs = classifier.coding.names
    return dict(sorted(found.items(), key=lambda item: inputs.index(item[0].title)))


def plot_memberships(classifier: Classifier, ax: Axes | None = None) -> Axes:
    """Draw each rule's conditions, with a panel for each input and a colour for each conclusion.

    Of more than 36 inputs, those that set the rules apart most are shown.
    """
    if not (found := memberships(as_classifier(classifier))):
        raise SpikefrontError("This classifier has no rules, and so no membership functions.")
    telling = sorted(found, key=lambda axis: _contrast(found[axis]))[-_MOST_PANELS:]
    shown, left_out = [axis for axis in found if axis in telling], len(found) - len(telling)
    n_columns = min(len(shown), max(2, math.ceil(math.sqrt(len(shown)))), 5)
    n_lines = math.ceil(len(shown) / n_columns)
    ax = axes(ax, max(4.5, 2.4 * n_columns + 0.4), 1.5 * n_lines + 0.9)
    ax.set_axis_off()
    place = ax.get_subplotspec()
    assert place is not None
    named = shortened(classifier.classes, 24)[:_MOST_NAMED_CLASSES]
    # The given axes become a strip for the legend, above the panels.
    strip = 0.15 * math.ceil(len(named) / (n_columns + 1)) + 0.2 * bool(left_out)
    grid = place.subgridspec(n_lines + 1, n_columns, height_ratios=[strip] + [1] * n_lines)
    ax.set_subplotspec(grid[0, :])
    titles = shortened((axis.title for axis in shown), 28)
    for index, axis in enumerate(shown):
        bells = [Series(c.centre + c.width * BELL[0], BELL[1], c.colour) for c in found[axis]]
        degree = Axis("" if index % n_columns else "membership", 0, 1.05, whole=True)
        panel = Chart(axis, degree, bells).draw(ax.figure.add_subplot(grid[n_columns + index]))
        panel.xaxis.label.set(text=titles[index], size=9)
        panel.yaxis.label.set(size=8, color=GREY)
        panel.tick_params(labelsize=8)
    legend(
        ax,
        [(Line2D([], [], color=class_colour(place)), name) for place, name in enumerate(named)],
        title=f"{left_out} more inputs are not shown" if left_out else None,
        loc="center",
        ncols=n_columns + 1,
        fontsize=9,
    )
    return ax


def _contrast(bells: list[Membership]) -> float:
    return float(np.std([one.centre for one in bells]) / np.mean([one.width for one in bells]))

"""Charts of lines and points, described once. Matplotlib and the report each draw the result."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

from spikefront.arrays import Floats
from spikefront.plots.style import BLUE, PALE, legend, literal, number


@dataclass(frozen=True)
class Axis:
    """A range of values, and how its ticks are placed and written."""

    title: str
    low: float
    high: float
    log: bool = False
    whole: bool = False
    percent: bool = False
    #: The words at 0, 1 and so on, in the place of numbers.
    words: tuple[str, ...] = ()

    @classmethod
    def around(cls, title: str, values: Any, **options: Any) -> Self:
        """Return an axis with a margin on each side of `values`."""
        low, high = float(np.nanmin(values)), float(np.nanmax(values))
        if options.get("log"):
            return cls(title, low * (low / high) ** 0.05, high * (high / low) ** 0.05, **options)
        margin = 0.05 * (high - low) or 1
        return cls(title, low - margin, high + margin, **options)

    def locator(self, most: Any = "auto") -> ticker.Locator:
        """Return what places the ticks, with at most so many gaps between them."""
        if self.words:
            return ticker.FixedLocator(range(len(self.words)))
        if self.log:
            return ticker.LogLocator(subs=(1, 2, 5) if self.high < 1000 * self.low else (1,))
        fewest = 1 if self.whole else 2
        return ticker.MaxNLocator(most, steps=[1, 2, 5, 10], integer=self.whole, min_n_ticks=fewest)

    def text(self, value: float, _place: object = None) -> str:
        """Return the label of a tick."""
        if self.words:
            return self.words[round(value)]
        return f"{number(100 * value)}%" if self.percent else number(value, digits=8)

    def ticks(self, most: int) -> list[tuple[float, str]]:
        """Return the `place` and the label of each tick."""
        values = self.locator(most).tick_values(self.low, self.high)
        return [(at, self.text(value)) for value in values if 0 <= (at := self.place(value)) <= 100]

    def place(self, values: Any) -> Any:
        """Return where values lie, from 0 at the low end to 100 at the high one."""
        warp: Any = np.log if self.log else np.asarray
        return np.round(100 * (warp(values) - warp(self.low)) / np.ptp(warp(self.ends)), 2)

    def level(self, value: float, colour: str, name: str) -> Series:
        """Return a dashed line along this axis."""
        return Series(np.array(self.ends), np.full(2, value), colour, name, 0.9, dashed=True)

    @property
    def ends(self) -> tuple[float, float]:
        """The two ends."""
        return self.low, self.high


@dataclass(frozen=True)
class Series:
    """Points, joined by a line unless its `width` is 0. One with a `name` is in the legend."""

    x: Floats
    y: Floats
    colour: str = BLUE
    name: str = ""
    width: float = 1.4
    dashed: bool = False
    #: A name in `_MARKERS`.
    marker: str = ""
    opacity: float = 1.0


_MARKERS: dict[str, dict[str, Any]] = {
    "": {},
    "dot": {"marker": "o", "ms": 4.5},
    "square": {"marker": "s", "ms": 4},
    "diamond": {"marker": "D", "ms": 10, "mfc": "none"},
    "ring": {"marker": "o", "ms": 16, "mfc": "none"},
}


@dataclass(frozen=True)
class Chart:
    """Series between two axes."""

    x: Axis
    y: Axis
    series: list[Series]

    def draw(self, ax: Axes, **legend_options: Any) -> Axes:
        """Draw with Matplotlib."""
        named = []
        for one in self.series:
            style = {"lw": one.width, "ls": "--" if one.dashed else "-", "alpha": one.opacity}
            (line,) = ax.plot(one.x, one.y, color=one.colour, **_MARKERS[one.marker])
            line.set(label=one.name or line.get_label(), **style)
            named += [(line, one.name)] * bool(one.name)
        scale = "log" if self.x.log else "linear"
        ax.set(xscale=scale, xlim=self.x.ends, ylim=self.y.ends, axisbelow=True)
        for axis, drawn in ((self.x, ax.xaxis), (self.y, ax.yaxis)):
            drawn.set_label_text(axis.title, **literal())
            drawn.set_major_locator(axis.locator())
            drawn.set_major_formatter(axis.text)
            drawn.set_minor_formatter(ticker.NullFormatter())
        ax.grid(color=PALE, lw=0.6)
        ax.spines[["top", "right"]].set_visible(False)
        if named:
            legend(ax, named, **legend_options)
        return ax

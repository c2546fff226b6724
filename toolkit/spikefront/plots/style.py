"""What all plots share: colours, axes, users' text, and files."""

import io
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from spikefront import files, thread_warnings
from spikefront.errors import SpikefrontError, suggestion
from spikefront.plots.names import longest

BLUE, ORANGE, GREEN, INK, GREY, PALE = (
    "#2166ac",
    "#d6600a",
    "#1b7f5c",
    "#1f2933",
    "#7b8794",
    "#e4e7eb",
)

# Red comes late, as it is hard to tell from orange.
_PLACES_IN_TAB20 = [8, 18, 12, 16, 10, 6, 14, *range(1, 20, 2)]
_CLASS_COLOURS = (BLUE, ORANGE, GREEN, *map(to_hex, mpl.colormaps["tab20"](_PLACES_IN_TAB20)))
#: The mean width of a letter, as a share of the font's size.
LETTER = 0.6
_DPI = 150
_LARGEST_INCHES = 40.0
_MOST_PIXELS = 900
# Matplotlib's own font has no Chinese, Japanese or Korean.
_WIDER_FONTS = ("Noto Sans CJK JP", "Hiragino Sans", "Microsoft YaHei", "Arial Unicode MS")


class _FittedFigure(Figure):
    """A figure that takes whatever size its plot asks for."""


def new_figure(**options: Any) -> Figure:
    """Return a figure that pyplot does not know of. `options` go to Matplotlib's ``Figure``."""
    return Figure(**{"layout": "constrained", **options})


def axes(ax: Axes | None, width: float = 6.4, height: float = 4.2) -> Axes:
    """Return `ax`, or else the axes of a new pyplot figure of this many inches."""
    size = min(width, _LARGEST_INCHES), min(height, _LARGEST_INCHES)
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=size, layout="constrained").add_subplot()
    elif isinstance(ax.figure, _FittedFigure):
        ax.figure.set_size_inches(size)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def split(ax: Axes, down: int, across: int, **options: Any) -> list[Axes]:
    """Divide the place of `ax` into a grid, and return its panels. The first is `ax` itself."""
    place = ax.get_subplotspec()
    if place is None:
        raise SpikefrontError("This plot has panels: give it an ax from subplots or add_subplot.")
    grid = place.subgridspec(down, across, **options)
    ax.set_subplotspec(grid[0])
    return [ax, *(ax.figure.add_subplot(grid[index]) for index in range(1, down * across))]


def points(ax: Axes) -> tuple[float, float]:
    """Return about how wide and high `ax` is, in points."""
    scale = 72 / ax.figure.dpi
    if len(ax.figure.axes) == 1 and ax.figure.get_constrained_layout():
        return ax.figure.bbox.width * scale - 12, ax.figure.bbox.height * scale - 30
    return ax.bbox.width * scale, ax.bbox.height * scale


def literal() -> dict[str, Any]:
    """Return the text properties under which a user's name is drawn as it is written."""
    family = [*mpl.rcParams["font.family"], *_installed_fonts()]
    return {"parse_math": False, "usetex": False, "fontfamily": family}


@cache
def _installed_fonts() -> list[str]:
    return [name for name in _WIDER_FONTS if name in font_manager.get_font_names()]


def name_cells(ax: Axes, down: Sequence[str], across: Sequence[str], size: float) -> None:
    """Write names beside a grid of cells. Those across stand upright if they would touch."""
    upright = LETTER * size * longest(across) > 0.75 * points(ax)[0] / len(across)
    ax.set_xticks(range(len(across)), across, size=size, rotation=90 * upright, **literal())
    ax.set_yticks(range(len(down)), down, size=size, **literal())
    ax.tick_params(length=0)


def legend(ax: Axes, entries: Sequence[tuple[Artist, str]], **options: Any) -> None:
    """Add a legend of users' names, of which Matplotlib would read ``$`` and a leading ``_``."""
    made = ax.legend(
        [artist for artist, _ in entries], [" "] * len(entries), frameon=False, **options
    )
    for text, (_, name) in zip(made.get_texts(), entries, strict=True):
        text.set(text=name, **literal())


def class_colour(place: int) -> str:
    """Return the colour of the class with this number."""
    return _CLASS_COLOURS[place % len(_CLASS_COLOURS)]


def number(value: float, digits: int = 3) -> str:
    """Return a rounded number, with a true minus sign."""
    return f"{float(f'{value:.{digits}g}'):.{max(6, digits)}g}".replace("-", "\N{MINUS SIGN}")


def save(figure: Any, path: str | Path) -> None:
    """Write a figure atomically, in the format that the ending of `path` names."""
    path, endings = Path(path), [f".{name}" for name in FigureCanvasBase.get_supported_filetypes()]
    if path.suffix.lower() not in endings:
        raise SpikefrontError(
            f"{path}: the ending names no picture format. {suggestion(path.suffix, endings)}"
        )
    with files.replacing(path) as draft:
        _print(figure, draft, dpi=_DPI)


def write(path: str | Path, plot: Callable[..., Axes], *arguments: Any, **options: Any) -> None:
    """Draw ``plot(*arguments, **options)`` at the size that suits it, and `save` it."""
    figure = _FittedFigure(layout="constrained")
    plot(*arguments, ax=figure.add_subplot(), **options)
    save(figure, path)


def png(plot: Callable[..., Axes]) -> bytes:
    """Like `write`, for a small picture in memory."""
    figure, picture = _FittedFigure(layout="constrained"), io.BytesIO()
    plot(ax=figure.add_subplot())
    _print(
        figure, picture, format="png", dpi=min(_DPI, _MOST_PIXELS / max(figure.get_size_inches()))
    )
    return picture.getvalue()


def _print(figure: Any, target: Any, **options: Any) -> None:
    # One warning for each letter would bury a run's output; the picture shows a box.
    with thread_warnings.filtered("ignore", "Glyph .* missing from|Matplotlib currently does not"):
        figure.savefig(target, **options)

"""What all plots share: colours, axes, users' text, and files."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from spikefront import files, thread_warnings
from spikefront.errors import SpikefrontError, suggestion

BLUE, ORANGE, GREEN, INK, GREY, PALE = (
    "#2166ac",
    "#d6600a",
    "#1b7f5c",
    "#1f2933",
    "#7b8794",
    "#e4e7eb",
)

_DPI = 150
_LARGEST_INCHES = 40.0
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


def legend(ax: Axes, entries: Sequence[tuple[Artist, str]], **options: Any) -> None:
    """Add a legend of users' names, of which Matplotlib would read ``$`` and a leading ``_``."""
    made = ax.legend(
        [artist for artist, _ in entries], [" "] * len(entries), frameon=False, **options
    )
    for text, (_, name) in zip(made.get_texts(), entries, strict=True):
        text.set(text=short(name, 24), **literal())


def short(label: object, most: int = 34) -> str:
    """Return a label on one line, with its middle left out if it is long."""
    text = " ".join("".join(c if c.isprintable() else " " for c in str(label)).split())
    tail = (most - 1) // 2
    return text if len(text) <= most else f"{text[: most - 1 - tail]}…{text[-tail:]}"


def number(value: float) -> str:
    """Return a number to three digits, with a true minus sign."""
    return f"{float(f'{value:.3g}'):g}".replace("-", "\N{MINUS SIGN}")


def save(figure: Any, path: str | Path) -> None:
    """Write a figure atomically, in the format that the ending of `path` names."""
    path, endings = Path(path), [f".{name}" for name in FigureCanvasBase.get_supported_filetypes()]
    if path.suffix.lower() not in endings:
        raise SpikefrontError(
            f"{path}: the ending names no picture format. {suggestion(path.suffix, endings)}"
        )
    # One warning for each letter would bury a run's output; the picture shows a box.
    lacking_glyphs = "Glyph .* missing from|Matplotlib currently does not"
    with files.replacing(path) as draft, thread_warnings.filtered("ignore", lacking_glyphs):
        figure.savefig(draft, dpi=_DPI)


def write(path: str | Path, plot: Callable[..., Axes], *arguments: Any, **options: Any) -> None:
    """Draw ``plot(*arguments, **options)`` at the size that suits it, and `save` it."""
    figure = _FittedFigure(layout="constrained")
    plot(*arguments, ax=figure.add_subplot(), **options)
    save(figure, path)

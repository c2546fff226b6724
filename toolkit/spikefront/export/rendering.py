"""The templates of exported files."""

from collections.abc import Callable
from typing import Any

import jinja2

from spikefront import __version__


def render(template: str, filters: dict[str, Callable[..., str]], **values: Any) -> str:
    """Fill a template. Users' text must pass through a filter that makes a literal of it."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("spikefront.export"),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(filters)
    return templates.get_template(template).render(version=__version__, **values)

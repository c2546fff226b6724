"""Find the noise in a model's text, and take it out."""

import re
from dataclasses import replace

from spikefront.equations import syntax

_DRAW = re.compile(rf"\b(?:({'|'.join(syntax.DRAWS)})\s*\(\s*\)|{syntax.WHITE_NOISE.pattern}\b)")


def is_in(text: str) -> bool:
    """Whether checked text holds ``xi``, ``rand()`` or ``randn()``."""
    return bool(_DRAW.search(syntax.without_comments(text)))


def taken_out(text: str, uniform: float) -> str:
    """Return checked text with `uniform` for each ``rand()``, and 0 for other noise."""
    values = {"rand": repr(uniform), "randn": "0.0", None: "(0 * second**-0.5)"}
    return _DRAW.sub(lambda found: values[found[1]], syntax.without_comments(text))


def taken_out_of_equations(definitions: list[syntax.Definition], uniform: float) -> str:
    """Like `taken_out`. What was stored only to keep a draw for one step is stored no more."""
    changing = {line.name for line in definitions} | {"t"}
    lines = []
    for line in definitions:
        fixed = line.expression and changing.isdisjoint(syntax.names_in(line.expression))
        flags = tuple(flag for flag in line.flags if not (fixed and flag == syntax.ONCE_A_STEP))
        lines.append(taken_out(str(replace(line, flags=flags)), uniform))
    return "\n".join(lines)

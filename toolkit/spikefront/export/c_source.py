"""What all C files share: literals, tables in the narrowest types, and prefixed names."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from spikefront.codegen.program import Program
from spikefront.codegen.train_program import TrainProgram
from spikefront.errors import SpikefrontError
from spikefront.export.deployed import Deployed, wrapped

#: A table of a C file: the values of each member of its struct, whole numbers or texts.
Columns = Mapping[str, Sequence[Any]]

#: The user's switches, which act on all networks of a program.
_SWITCHES = {"PREDICT_DECLARATIONS", "PREDICT_SINGLE"}
_NO_CODE = r'"[^"\n]*"|#include.*|/\*(?s:.*?)\*/'
_PUBLIC = re.compile(r"\b(?:predict|PREDICT)\w*")
_DEFINED = re.compile(
    r"^#define (\w+)|^typedef [\w ]+ (\w+);|struct (\w+) \{|^static [\w *]+?(\w+)[(\[]|\}\s(\w+)\[",
    re.MULTILINE,
)


def c_source(deployed: Deployed, template: str, name: str | None, **values: Any) -> str:
    """Fill the template of a C file, and put `name` before all that the file defines."""
    if name is not None and not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,39}", name):
        raise SpikefrontError(
            f"The name {name!r:.60} cannot begin a name in C. Give a letter from A to Z, then up "
            "to 39 more, digits or underscores."
        )
    filters: dict[str, Any] = {"string": string, "real": real, "narrowest": narrowest}
    source = deployed.render(template, filters, struct=struct, **values)
    return source if name is None else _prefixed(source, name.removesuffix("_"))


def _prefixed(source: str, prefix: str) -> str:
    code = re.sub(_NO_CODE, "", source)
    own = {"".join(found) for found in _DEFINED.findall(code)} | {*_PUBLIC.findall(code)}

    def renamed(token: re.Match[str]) -> str:
        if token[0].startswith("/*"):
            return _PUBLIC.sub(renamed, token[0])
        if token[0] not in own or token[0] in _SWITCHES:
            return token[0]
        return f"{prefix.upper() if token[0].isupper() else prefix}_{token[0]}"

    return re.sub(rf"{_NO_CODE}|\w+", renamed, source)


def text_tables(deployed: Deployed) -> dict[str, Columns]:
    """Return the tables with which C finds a text's category as the toolkit does."""
    entries = deployed.table.spellings or [(-1, "", -1)]
    folded = [text.casefold() for _, text, _ in entries]
    every = "\n".join(folded)
    folds = {letter: to for letter, to in _folds().items() if to == " " or to in every}
    return {
        "categories": {
            "column": [column for column, _, _ in entries],
            "code": [-2 if code is None else code for _, _, code in entries],
            "text": [text for _, text, _ in entries],
            "folded": folded,
        },
        "folds": {"from": [*folds], "to": [*folds.values()]},
    }


@cache
def _folds() -> dict[str, str]:
    """Return what each character outside ASCII counts as, where that is not itself."""
    letters = map(chr, range(128, 0x20000))  # No later one has a case.
    return {
        c: " " if c.isspace() else c.casefold() for c in letters if c.isspace() or c != c.casefold()
    }


def narrowest(numbers: Iterable[int]) -> str:
    """Return the smallest C type that holds these whole numbers."""
    low, high = min(values := [0, *numbers]), max(values)
    for bits in (8, 16, 32, 64):
        if low == 0 and high < 2**bits and bits < 32:
            return f"uint{bits}_t"
        if -(2 ** (bits - 1)) <= low and high < 2 ** (bits - 1):
            return f"int{bits}_t"
    raise AssertionError(f"{low} to {high} was not refused.")


def _members(table: Columns) -> list[tuple[int, int, str, str]]:
    """Return each member's alignment, size, name and declaration, in an order with no gaps."""
    members = []
    for name, values in table.items():
        if any(isinstance(value, str) for value in values):
            size = 1 + max(len(value.encode(errors="replace")) for value in values)
            members.append((1, size, name, f"char {name}[{size}];"))
        else:
            size = int(re.sub(r"\D", "", kind := narrowest(values))) // 8
            members.append((size, size, name, f"{kind} {name};"))
    return sorted(members, key=lambda member: -member[0])


def size_of(table: Columns) -> int:
    """Return the bytes of a table on a processor that aligns each member."""
    members = _members(table)
    size = sum(member[1] for member in members)
    return (size + -size % members[0][0]) * max(1, *map(len, table.values()))


def struct(kind: str, name: str, table: Columns) -> str:
    """Return the definition of a table in flash. An empty one, which C forbids, gets a row of 0."""
    _, _, names, declarations = zip(*_members(table), strict=True)
    rows = zip(*(table[member] or [0] for member in names), strict=True)
    cells = ([string(one) if isinstance(one, str) else str(one) for one in row] for row in rows)
    body = wrapped("{" + ", ".join(row) + "}" for row in cells)
    members = "".join(f"    {declaration}\n" for declaration in declarations)
    return f"static const struct {kind} {{\n{members}}} {name}[] FLASH = {{\n    {body}\n}};"


def string(text: object) -> str:
    """Return a C literal of UTF-8 text, in plain ASCII that holds no trigraph or comment mark."""
    data = str(text).encode(errors="replace")
    plain = (chr(b) if 32 <= b < 127 and b not in b'"\\?*' else f"\\{b:03o}" for b in data)
    return f'"{"".join(plain)}"'


def real(value: float) -> str:
    """Return a C literal that reads back as the same double."""
    return repr(float(value)) if math.isfinite(value) else str(value).replace("inf", "INFINITY")


def bodies_of(program: Program | TrainProgram) -> dict[str, list[str]]:
    """Return the lines of each of a neuron's C functions."""
    bodies = {
        "integrate": program.integrate,
        "fires": program.threshold,
        "receive": program.receive,
    }
    if isinstance(program, TrainProgram):
        bodies |= {"fire": program.fire, "reset": program.reset}
    return {name: _used(lines) for name, lines in bodies.items()}


def _used(lines: list[str]) -> list[str]:
    """Drop definitions that nothing reads, of which a compiler would warn."""
    kept: list[str] = []
    read: set[str] = set()
    for line in reversed(lines):
        defined = re.match(r"const Real (\w+) =", line)
        if not defined or defined[1] in read:
            kept.append(line)
            read.update(re.findall(r"\w+", line))
    return kept[::-1]

"""An evolved classifier as one C99 file."""

import math
import re
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from spikefront.classifier import Classifier, FirstSpikeClassifier
from spikefront.codegen.program import first_spike_program
from spikefront.coding import Coding, NearestTarget
from spikefront.errors import SpikefrontError
from spikefront.export.rendering import render
from spikefront.network import Population
from spikefront.simulation.clock import HALF_UP, Clock

#: The functions of equations that <math.h> lacks or names otherwise: parameters, and a body.
#: avr-libc has no expm1 or log1p. Their quotients here cancel the error of rounding u.
_EXPREL = "const Real u = MATH(exp)(x); return u == 1 ? {} : MATH(fabs)(x) < 1 ? {} : {};"
_FUNCTIONS = {
    "truth": ("int holds", "return holds ? 1 : 0;"),
    "abs": ("Real x", "return MATH(fabs)(x);"),
    "int": ("Real x", "return MATH(trunc)(x);"),
    "sign": ("Real x", "return x > 0 ? 1 : x < 0 ? -1 : x;"),
    "clip": (
        "Real x, Real low, Real high",
        "return x > high || low > high ? high : x < low ? low : x;",
    ),
    "expm1": ("Real x", _EXPREL.format("x", "(u - 1) * x / MATH(log)(u)", "u - 1")),
    "exprel": ("Real x", _EXPREL.format("1", "(u - 1) / MATH(log)(u)", "(u - 1) / x")),
    "log1p": (
        "Real x",
        "const Real u = 1 + x; return u == 1 || x == INFINITY ? x : MATH(log)(u) * (x / (u - 1));",
    ),
    "mod": (
        "Real x, Real y",
        "const Real r = MATH(fmod)(x, y); return r != 0 && (r < 0) != (y < 0) ? r + y : r;",
    ),
    "pow": ("Real x, Real y", "return MATH(pow)(x, y);"),
    **{f"arc{name}": ("Real x", f"return MATH(a{name})(x);") for name in ("sin", "cos", "tan")},
}


def to_c(classifier: Classifier) -> str:
    """Return a C99 file whose function ``predict`` gives the classifier's predictions.

    It needs only the C library, uses no heap, and keeps all its tables constant.
    """
    if not isinstance(classifier, FirstSpikeClassifier):
        raise SpikefrontError(
            "Only an evolved network can be exported to C. Export this classifier to brian2."
        )
    network, readout = classifier.network, classifier.readout
    clock = Clock(classifier.duration_ms, classifier.dt_ms)
    program = first_spike_program(classifier.neuron, clock.dt_ms, centred=True)
    bodies = {name: _used(getattr(program, name)) for name in ("integrate", "threshold", "receive")}
    called = re.findall(r"\bsf_(\w+)", " ".join(line for body in bodies.values() for line in body))
    population, delay = Population.of([network]), clock.delay_steps(network.delay_ms)
    live = population.live_terminals(from_input=False) & (delay < clock.n_steps)
    rows = population.delivery_order(delay)
    rows = rows[live[rows]]
    rows = rows[np.argsort(network.target[rows], kind="stable")]
    neurons = np.arange(network.n_inputs, network.n_neurons + 1)
    return render(
        "network.c.j2",
        {"string": string, "real": real, "wrapped": _wrapped},
        classifier=classifier,
        code=classifier.neuron.code,
        network=network,
        clock=clock,
        half_up=HALF_UP,
        program=program,
        bodies=bodies,
        functions={
            name: _FUNCTIONS.get(name, ("Real x", f"return MATH({name})(x);"))
            for name in sorted(called)
        },
        terminals=[(network.source[row], int(delay[row]), network.weight[row]) for row in rows],
        first_terminals=np.searchsorted(network.target[rows], neurons),
        targets=[*readout.target_steps(clock.dt_ms)] if isinstance(readout, NearestTarget) else [],
        **_inputs(Coding.of(classifier.coding)),
    )


def _inputs(coding: Coding) -> dict[str, Any]:
    """Return the tables of a coding. Each category that an input reads gets a code."""
    categories: dict[tuple[int, str], int] = {}
    inputs, points = [], list[tuple[float, float]]()
    for channel, column in zip(coding.channels, coding.features.tolist(), strict=True):
        code = -1
        if channel.category is not None:
            code = categories.setdefault((column, channel.category), len(categories))
        inputs.append((channel, column, code, len(points)))
        points += zip(channel.knots, channel.values, strict=True)
    return {
        "inputs": inputs,
        "points": points,
        "categories": list(_spellings(coding, categories)),
        "read": set(coding.features.tolist()),
    }


def _spellings(coding: Coding, codes: dict[tuple[int, str], int]) -> Iterator[tuple[int, str, str]]:
    """Yield the column, text and value of each spelling without which a text could be misread."""
    for place, column in enumerate(coding.columns):
        if column in coding.text_columns and place in {own for own, _ in codes}:
            values = {
                text: "NAN" if category is None else str(codes.get((place, category), -1))
                for text, category in coding.spellings(column).items()
            }
            needed = {text.casefold() for text, value in values.items() if value != "-1"} - {""}
            yield from (
                (place, *entry) for entry in values.items() if entry[0].casefold() in needed
            )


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


def string(text: object) -> str:
    """Return a C literal of UTF-8 text, in plain ASCII that holds no trigraph or comment mark."""
    data = str(text).encode(errors="replace")
    plain = (chr(b) if 32 <= b < 127 and b not in b'"\\?*' else f"\\{b:03o}" for b in data)
    return f'"{"".join(plain)}"'


def real(value: float) -> str:
    """Return a C literal that reads back as the same double."""
    return repr(float(value)) if math.isfinite(value) else str(value).replace("inf", "INFINITY")


def _wrapped(items: Iterable[object]) -> str:
    """Return the numbers of an initialiser, which C does not allow to be empty."""
    text = ", ".join(map(str, items)) or "0"
    return textwrap.fill(text, 96, subsequent_indent="    ", break_on_hyphens=False)

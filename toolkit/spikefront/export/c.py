"""An evolved classifier as one C99 file."""

import math
import re

from spikefront.classifier import Classifier
from spikefront.codegen.program import first_spike_program
from spikefront.errors import SpikefrontError
from spikefront.export.deployed import Deployed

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
    deployed = Deployed(classifier, "c", "c")
    program = first_spike_program(classifier.neuron, classifier.dt_ms, centred=True)
    if program.noisy:
        raise SpikefrontError(
            f"{classifier.neuron.origin} has noise, which the C file cannot draw. Export to "
            "brian2, or take it out: classifier.replace(neuron=classifier.neuron.without_noise())."
        )
    bodies = {name: _used(getattr(program, name)) for name in ("integrate", "threshold", "receive")}
    called = re.findall(r"\bsf_(\w+)", " ".join(line for body in bodies.values() for line in body))
    return deployed.render(
        "c/network.j2",
        {"string": string, "real": real},
        table=deployed.table,
        program=program,
        bodies=bodies,
        functions={
            name: _FUNCTIONS.get(name, ("Real x", f"return MATH({name})(x);"))
            for name in sorted(called)
        },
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

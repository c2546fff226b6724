"""An evolved classifier as one C99 file."""

import re

from spikefront.classifier import Classifier
from spikefront.codegen.program import first_spike_program
from spikefront.export.c_source import c_source, text_tables, used
from spikefront.export.deployed import Deployed
from spikefront.export.integer.checking import IntegerC
from spikefront.export.integer.rows import integer_rows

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


def to_c(classifier: Classifier, name: str | None = None) -> str:
    """Return a C99 file whose function ``predict`` gives the classifier's predictions.

    It needs only the C library, uses no heap, and keeps all its tables constant. With a `name`
    such as ``"wine"``, the function is ``wine_predict``, and every other symbol begins so too.
    """
    deployed = Deployed(classifier, "C", "c")
    program = first_spike_program(classifier.neuron, classifier.dt_ms, centred=True)
    bodies = {name: used(getattr(program, name)) for name in ("integrate", "threshold", "receive")}
    called = re.findall(r"\bsf_(\w+)", " ".join(line for body in bodies.values() for line in body))
    return c_source(
        deployed,
        "c/float.j2",
        name,
        **text_tables(deployed),
        table=deployed.table,
        program=program,
        bodies=bodies,
        functions={
            name: _FUNCTIONS.get(name, ("Real x", f"return MATH({name})(x);"))
            for name in sorted(called)
        },
    )


def to_integer_c(classifier: Classifier, name: str | None = None) -> IntegerC:
    """Like `to_c`, with no floating point. The result holds the ``source``, and how well it agrees.

    The neuron must be linear, or have a state of whole numbers. The file is compiled and run on
    inputs that span the coding, and refused if it does not give the classifier's classes.
    """
    return integer_rows(Deployed(classifier, "integer C", "integer"), name)

"""An evolved classifier as one C99 file."""

import re
from typing import Any

from spikefront.classifier import Classifier
from spikefront.codegen.program import Program, first_spike_program
from spikefront.codegen.train_program import TrainProgram, train_program
from spikefront.export.c_source import bodies_of, c_source, text_tables
from spikefront.export.deployed import Deployed
from spikefront.export.integer.checking import IntegerC
from spikefront.export.integer.rows import integer_rows
from spikefront.export.integer.streams import integer_stream
from spikefront.export.stream import MOST_STEPS, Rings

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

    That of a signal network has ``predict_reset``, ``predict_step`` and ``predict_class``. It needs
    only the C library, uses no heap, and keeps all its tables constant. With a `name` such as
    ``"wine"``, the function is ``wine_predict``, and every other symbol begins so too.
    """
    deployed = Deployed(classifier, "C", "c")
    neuron, dt_ms = classifier.neuron, classifier.dt_ms
    if not classifier.readout.SUMS:
        values = _neuron(first_spike_program(neuron, dt_ms, centred=True)) | text_tables(deployed)
        return c_source(deployed, "c/float.j2", name, table=deployed.table, **values)
    program = train_program(neuron, [], dt_ms)
    values = _neuron(program) | Rings(deployed).values("double")
    values |= {"initial": program.initial, "additive": program.additive, "most_steps": MOST_STEPS}
    return c_source(deployed, "c/float_stream.j2", name, **values)


def _neuron(program: Program | TrainProgram) -> dict[str, Any]:
    bodies = bodies_of(program)
    called = re.findall(r"\bsf_(\w+)", " ".join(line for body in bodies.values() for line in body))
    functions = {
        name: _FUNCTIONS.get(name, ("Real x", f"return MATH({name})(x);"))
        for name in sorted(called)
    }
    return {"program": program, "bodies": bodies, "functions": functions}


def to_integer_c(classifier: Classifier, name: str | None = None) -> IntegerC:
    """Like `to_c`, with no floating point. The result holds the ``source``, and how well it agrees.

    The neuron must be linear, or have a state of whole numbers. The file is compiled and run on
    inputs that span the coding, and refused if it does not give the classifier's classes.
    """
    deployed = Deployed(classifier, "integer C", "integer", "c")
    return (integer_stream if classifier.readout.SUMS else integer_rows)(deployed, name)

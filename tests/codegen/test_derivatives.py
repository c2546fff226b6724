import ctypes

import numpy as np

from spikefront.codegen.derivatives import RESULT, backward
from spikefront.codegen.lowering import Block
from spikefront.equations.syntax import FUNCTIONS
from spikefront.simulation import build

STEPPED = {"floor", "ceil", "int", "sign", "timestep", "clip", "rand", "randn", "poisson"}
EXPRESSIONS = [
    *(f"{name}(0.7*x - 0.2*y)" for name in sorted(FUNCTIONS.keys() - STEPPED)),
    "x / (y + x*x)",
    "x**y + y**3",
    "x % (0.3*y)",
    "clip(x, y, 2*y) + clip(3*x, 0, y)",
    "exprel(1e-5*x) * 1e5",
    "x * int(x > y) + y*y * int(x <= y) + sign(x)",
]


def test_each_function_has_the_derivative_that_finite_differences_give():
    slots, bodies = [], []
    for expression in [*EXPRESSIONS, "floor(3*x) + ceil(2*y)"]:
        block = Block(slots, {})
        block.bind("x", "x[0]")
        block.bind("y", "x[1]")
        name = block.name(block.value(expression))
        lines = backward(
            [*block.lines, f"return {name};"],
            {RESULT: "splat(1)"},
            {"x[0]": "g[0]", "x[1]": "g[1]"},
        )
        bodies.append(
            f"{{ {' '.join(lines)} *to++ = {name}[0]; *to++ = g[0][0]; *to++ = g[1][0]; }}"
        )
    constants = ", ".join(f"splat({float(slot)!r})" for slot in slots)
    library = build.load_library(
        f"typedef double Scalar;\n{build.render('lanes.hpp')}{build.render('functions.hpp')}"
        f'extern "C" void run(double a, double b, double* to) {{ const Real k[] = {{{constants}}}, '
        f"x[] = {{splat(a), splat(b)}}; Real g[2]; {' '.join(bodies)} }}"
    )

    def at(x, y):
        result = np.empty((len(bodies), 3))
        library.run(ctypes.c_double(x), ctypes.c_double(y), ctypes.c_void_p(result.ctypes.data))
        return result

    for x, y in [(0.83, 0.61), (0.47, 0.92)]:
        differences = [at(x + a, y + b) - at(x - a, y - b) for a, b in 1e-5 * np.eye(2)]
        expected = np.transpose(differences)[0] / 2e-5
        expected[-1] = 3, 2  # Rounding passes the gradient on.
        np.testing.assert_allclose(at(x, y)[:, 1:], expected, rtol=1e-5, atol=1e-6)
